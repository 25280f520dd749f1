#include "rtl/top_level.h"

#include <algorithm>
#include <set>

#include "rtl/workshop.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

using Role = Connection::Role;

constexpr std::string_view validEnding = "_valid";

/// The role of a signal that is part of no channel.
std::optional<Role> roleByName(const std::string& signal) {
    constexpr std::pair<std::string_view, Role> endings[] = {
        {"_loaden", Role::LoadEnable},      {"_loadaddr", Role::LoadAddress},
        {"_loaddata", Role::LoadData},      {"_storeen", Role::StoreEnable},
        {"_storeaddr", Role::StoreAddress}, {"_storedata", Role::StoreData}};
    if (signal == "clk" || signal == "rst")
        return signal == "clk" ? Role::Clock : Role::Reset;
    const std::string lower = lowerCase(signal);
    for (const auto& [ending, role] : endings)
        if (lower.ends_with(ending))
            return role;
    return {};
}

} // namespace

TopLevel::TopLevel(const HdlFile& file) : file_(file) {
    const HdlWords words(file.source->text(), file.language);
    nets_ = findNets(words);
    for (size_t i = 0; i < nets_.size(); ++i)
        positions_.try_emplace(nets_[i].name, i);
    for (Instance& instance : findInstances(words))
        if (lowerCase(instance.label).starts_with("ii_monitor"))
            monitors_.push_back(std::move(instance));
        else
            instances_.try_emplace(instance.label, std::move(instance));
    findResults();
}

/// A result's signals start with the label. Of two labels that fit, the longer is meant.
void TopLevel::findResults() {
    for (const Net& net : nets_) {
        const bool isValid = net.name.ends_with(validEnding);
        const std::string stem = net.name.substr(0, net.name.rfind('_'));
        const bool isBare = !isValid && !netNamed(stem + "_valid") &&
                            !netNamed(net.name + "_valid") &&
                            !roleByName(net.name); // as one of `unbundle` is
        for (size_t end = net.name.rfind('_');
             (isValid || isBare) && end > 0 && end != std::string::npos;
             end = net.name.rfind('_', end - 1)) {
            const auto owner = instances_.find(net.name.substr(0, end));
            const auto hasIt = [&](const Instance::Port& port) {
                return std::ranges::count(port.actuals, net.name) > 0;
            };
            if (owner != instances_.end() && std::ranges::any_of(owner->second.ports, hasIt)) {
                results_[owner->first].push_back(isValid ? stem : net.name);
                break;
            }
        }
    }
}

const Net* TopLevel::netNamed(const std::string& name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &nets_[found->second];
}

const Instance* TopLevel::instanceOf(std::string_view unit) const {
    const auto found = instances_.find(canonical(unit, file_.language));
    return found == instances_.end() ? nullptr : &found->second;
}

std::vector<Type> TopLevel::resultTypes(std::string_view unit) const {
    std::vector<Type> types;
    const auto results = results_.find(canonical(unit, file_.language));
    for (const std::string& signal :
         results == results_.end() ? std::vector<std::string>() : results->second) {
        const Type type = netNamed(signal) ? Type::integer(netNamed(signal)->width) : Type::none();
        types.push_back(netNamed(signal + "_spec") ? type.withMark() : type);
    }
    return types;
}

void TopLevel::requireNoOtherInstance(const Circuit& function) const {
    std::set<std::string> names;
    for (const Unit& unit : function.units)
        names.insert(canonical(unit.name, file_.language));
    for (const Memory& memory : function.memories)
        names.insert(canonical(memory.name.substr(memory.name.find(':') + 1), file_.language));
    for (const auto& [label, instance] : instances_)
        if (!names.contains(label))
            throw Stale{fmt::format("it has an instance {}, and the circuit no such op", label)};
}

std::string TopLevel::signalOf(const Circuit& function, ChannelId channel) const {
    const Unit& producer = function.producer(channel);
    std::string name = canonical(producer.name, file_.language);
    if (producer.is(UnitRole::Argument))
        return name;
    const auto results = results_.find(name);
    if (results == results_.end() || results->second.size() != producer.outputs.size() ||
        producer.added)
        throw Stale{fmt::format("{} has other results there", producer.name)};
    return results->second[function.channels[channel].from.number];
}

std::map<std::string, Connection> TopLevel::signalsOf(const Circuit& function,
                                                      const Unit& unit) const {
    std::map<std::string, Connection> signals;
    for (const bool ofResult : {false, true}) {
        const std::vector<ChannelId>& channels = ofResult ? unit.outputs : unit.inputs;
        for (size_t i = 0; i < channels.size(); ++i) {
            const std::string signal = signalOf(function, channels[i]);
            const Type& type = function.channels[channels[i]].type;
            const auto add = [&](const std::string& name, Role role, unsigned width) {
                signals[name] = {role, "", width, 0, ofResult, i};
            };
            if (ofResult && !netNamed(signal + "_valid") && function.consumer(channels[i]).added &&
                function.consumer(channels[i]).is(UnitRole::Sink)) {
                signals[signal] = {Role::Unused, "", type.width()};
                continue;
            }
            if (!netNamed(signal + "_valid") && netNamed(signal))
                throw ToolFailure{fmt::format(
                    "{} is a signal with no valid and no ready, which sluice does not model",
                    signal)};
            add(signal + "_valid", Role::Valid, 1);
            add(signal + "_ready", Role::Ready, 1);
            if (type.width() > 0)
                add(signal, Role::Data, type.width());
            if (type.hasMark())
                add(signal + "_spec", Role::Mark, 1);
        }
    }
    return signals;
}

std::pair<Part::Cut, Connections> TopLevel::cutOut(const Circuit& function,
                                                   const Unit& unit) const {
    const Instance* instance = instanceOf(unit.name);
    if (!instance)
        throw Stale{fmt::format("it has no instance {}", unit.name)};
    std::map<std::string, Connection> signals = signalsOf(function, unit);

    Part::Cut cut{*instance, {}};
    cut.instance.label = "sluice_unit";
    Connections connections;
    const auto portFor = [&](const std::string& actual) {
        const Net* net = netNamed(actual);
        if (net && !signals.contains(actual))
            if (const auto role = roleByName(actual);
                role && (unit.memory || *role > Role::LoadData))
                signals.try_emplace(actual, Connection{*role, "", net->width});
        const auto own = signals.find(actual);
        if (own == signals.end() && net &&
            signals.contains(actual.substr(0, actual.rfind('_')) + "_valid"))
            throw ToolFailure{
                fmt::format("it has the extra signal {}, which sluice does not model", actual)};
        if (own == signals.end() || !net || net->width != own->second.width)
            throw Stale{fmt::format(
                "there, {} has the signal {}, which is none of its channels or has another width",
                unit.name, clip(actual))};
        if (own->second.port.empty()) {
            own->second.port = fmt::format("p{}", connections.size());
            cut.ports.push_back({{own->second.port, net->width, net->isVector},
                                 connections.emplace_back(own->second).isOutput()});
        }
        return own->second.port;
    };
    for (Instance::Port& port : cut.instance.ports)
        for (std::string& actual : port.actuals)
            actual = isIdentifier(actual) && actual != "open" ? portFor(actual) : actual;

    for (const auto& [signal, connection] : signals)
        if (connection.port.empty())
            throw Stale{fmt::format("there, {} is not connected to {}", unit.name, signal)};
    return {std::move(cut), std::move(connections)};
}

} // namespace sluice::rtl
