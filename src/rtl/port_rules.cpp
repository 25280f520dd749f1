#include "rtl/port_rules.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "rtl/workshop.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

using Role = Connection::Role;

/// The ports `X_valid`, `X_ready` and perhaps `X` and `X_spec`, which carry a channel for each bit
/// of the first.
struct Bundle {
    std::string name;
    unsigned channels;
    unsigned dataBits;
    bool marked;
};

std::vector<Bundle> bundlesOf(const Module& module, bool ofResults,
                              const std::vector<std::string>& names) {
    std::vector<Bundle> bundles;
    for (const Module::Port& valid : module.ports) {
        if (!valid.name.ends_with("_valid") || valid.isOutput != ofResults)
            continue;
        const std::string name = valid.name.substr(0, valid.name.rfind('_'));
        const Module::Port* ready = module.port(name + "_ready");
        const Module::Port* data = module.port(name);
        if (!ready || ready->isOutput == ofResults || ready->bits.size() != valid.bits.size() ||
            valid.bits.empty())
            throw ToolFailure{fmt::format("its port {0}_valid needs a port {0}_ready of the same "
                                          "width, in the other direction",
                                          name)};
        bundles.push_back({name, static_cast<unsigned>(valid.bits.size()),
                           data ? static_cast<unsigned>(data->bits.size()) : 0,
                           module.port(name + "_spec") != nullptr});
    }
    if (names.empty())
        return bundles;

    std::vector<Bundle> named;
    for (const std::string& name : names) {
        auto found = std::ranges::find(bundles, name, &Bundle::name);
        found = found != bundles.end() ? found
                                       : std::ranges::find(bundles, lowerCase(name), &Bundle::name);
        if (found == bundles.end())
            throw ToolFailure{fmt::format("it has no {} port {}_valid for the {} of that name",
                                          ofResults ? "output" : "input", name,
                                          ofResults ? "result" : "argument")};
        named.push_back(*found);
    }
    return named;
}

void connectSide(const Module& module, const Circuit& function, const Unit& unit, bool ofResult,
                 Match& match) {
    const std::vector<ChannelId>& channels = ofResult ? unit.outputs : unit.inputs;
    const std::string_view side = ofResult ? "result" : "operand";
    const std::vector<Bundle> bundles = bundlesOf(
        module, ofResult, ofResult ? unit.request->resultNames : unit.request->operandNames);
    size_t count = 0;
    std::vector<std::string> names;
    for (const Bundle& bundle : bundles) {
        count += bundle.channels;
        names.push_back(bundle.name);
    }
    if (count != channels.size())
        throw ToolFailure{fmt::format("it has ports for {}, and the op has {}",
                                      counted(count, side), channels.size())};
    if (count > 0)
        match.description += fmt::format("{}{}s {}", match.description.empty() ? "" : "; ", side,
                                         fmt::join(names, ", "));

    size_t channel = 0;
    for (const auto& [name, share, dataBits, marked] : bundles) {
        unsigned used = 0;
        for (unsigned i = 0; i < share; ++i, ++channel) {
            const Type& type = function.channels[channels[channel]].type;
            if (type.isComposite())
                throw ToolFailure{
                    fmt::format("{} {} is a {}, and sluice connects only numbers to RTL", side,
                                channel, type.is(Type::Kind::Tuple) ? "tuple" : "vector")};
            match.connections.push_back({Role::Valid, name + "_valid", 1, i, ofResult, channel});
            match.connections.push_back({Role::Ready, name + "_ready", 1, i, ofResult, channel});
            if (type.width() > 0)
                match.connections.push_back(
                    {Role::Data, name, type.width(), used, ofResult, channel});
            if (marked)
                match.connections.push_back({Role::Mark, name + "_spec", 1, i, ofResult, channel});
            used += type.width();
        }
        if (used != dataBits)
            throw ToolFailure{fmt::format("its port {} has {}, but the op's {}s have {} for it",
                                          name, counted(dataBits, "bit"), side, used)};
    }
}

bool declaresParameter(const HdlWords& words, const std::string& module, const std::string& name) {
    size_t at = 0;
    while (at < words.size() && !(words.is(at, "module") && words[at + 1] == module))
        ++at;
    for (bool inParameters = false; at < words.size() && !words.is(at, "endmodule"); ++at) {
        inParameters = words.is(at, "parameter") ||
                       (inParameters && !words.is(at, ";") && !words.is(at, "localparam"));
        if (inParameters && words[at] == name && words.is(at + 1, "="))
            return true;
    }
    return false;
}

std::string asVerilogValue(const std::string& value) {
    if (const auto number = toNumber<int32_t>(value); number && *number < 0)
        return fmt::format("32'sh{:x}", static_cast<uint32_t>(*number));
    return value == "true" ? "1" : value == "false" ? "0" : value;
}

} // namespace

std::vector<std::pair<std::string, std::string>>
genericsFor(const HdlFile& file, const std::string& module, const RtlRequest& request) {
    const HdlWords words(file.source->text(), file.language);
    const bool vhdl = file.language == Language::Vhdl;
    const Entity entity = vhdl ? findEntity(words, module).value_or(Entity()) : Entity();
    std::vector<std::pair<std::string, std::string>> generics;
    for (const auto& [name, value] : request.parameters) {
        if (!isIdentifier(name) ||
            !(vhdl ? std::ranges::count(entity.generics, lowerCase(name), &Entity::Member::name) > 0
                   : declaresParameter(words, module, name)))
            continue;
        if (value.empty())
            throw ToolFailure{fmt::format("the parameter {} must be an integer, a boolean, a type, "
                                          "or a string of letters and digits",
                                          name)};
        generics.emplace_back(name, vhdl ? value : asVerilogValue(value));
    }
    return generics;
}

std::vector<Type> resultTypesOf(const Module& module, const RtlRequest& request) {
    std::vector<Type> types;
    for (const auto& [name, channels, dataBits, marked] :
         bundlesOf(module, true, request.resultNames)) {
        const Type type = dataBits >= channels ? Type::integer(dataBits / channels) : Type::none();
        types.insert(types.end(), channels, marked ? type.withMark() : type);
    }
    return types;
}

Match matchPorts(const Module& module, const Circuit& function, const Unit& unit) {
    if (unit.memory)
        throw ToolFailure{"sluice connects an array only to RTL of an output folder"};
    Match match;
    connectSide(module, function, unit, false, match);
    connectSide(module, function, unit, true, match);
    for (const auto& [name, isOutput, bits] : module.ports) {
        const bool clock = name == "clk" || name == "clock";
        if ((clock || name == "rst" || name == "reset") && !isOutput && bits.size() == 1)
            match.connections.push_back({clock ? Role::Clock : Role::Reset, name});
        else if (std::ranges::count(match.connections, name, &Connection::port) == 0)
            throw ToolFailure{fmt::format("its port {} fits no rule: a port is clk or clock, rst "
                                          "or reset, or X, X_valid or X_ready of a channel",
                                          name)};
    }
    return match;
}

} // namespace sluice::rtl
