#include "rtl/structure.h"

#include "support/limits.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

/// `FORMAL => ACTUAL`, or an actual alone.
std::pair<std::string, std::string> association(const HdlWords& words, HdlWords::Range item) {
    const size_t arrow = words.find(item, "=>");
    if (arrow == item.end)
        return {"", words.join(item.first, item.end)};
    return {words.join(item.first, arrow), words.join(arrow + 1, item.end)};
}

/// `LABEL : [entity work.]NAME[(ARCHITECTURE)] [generic map (...)] port map (...);`
std::optional<Instance> vhdlInstance(const HdlWords& words, size_t first) {
    if (!words.is(first + 1, ":"))
        return {};
    size_t at = first + 2;
    at += words.is(at, "entity") || words.is(at, "component") ? 1 : 0;
    at += words.is(at + 1, ".") ? 2 : 0;
    const size_t module = at++;
    const bool hasArchitecture = words.is(at, "(") && words.is(at + 2, ")");
    at += hasArchitecture ? 3 : 0;
    if (!words.is(at + 1, "map") || !isIdentifier(words[first]) || !isIdentifier(words[module]))
        return {};

    Instance instance{words.name(first), words.name(module),
                      hasArchitecture ? words.name(module + 2) : ""};
    for (; words.is(at + 1, "map"); at = words.after(at + 2))
        for (const HdlWords::Range item : words.items(at + 2, ",")) {
            auto [formal, actual] = association(words, item);
            if (words.is(at, "generic"))
                instance.generics.emplace_back(std::move(formal), std::move(actual));
            else
                instance.ports.push_back({std::move(formal), {lowerCase(actual)}});
        }
    instance.begin = words.offsetOf(first);
    instance.end = words.offsetOf(at) + words[at].size();
    return instance;
}

/// `NAME [#(...)] LABEL (.FORMAL(ACTUAL), ...);`
std::optional<Instance> verilogInstance(const HdlWords& words, size_t first) {
    const bool hasGenerics = words.is(first + 1, "#") && words.is(first + 2, "(");
    const size_t label = hasGenerics ? words.after(first + 2) : first + 1;
    if (!words.is(label + 1, "(") || !words.is(label + 2, ".") || !isIdentifier(words[first]) ||
        !isIdentifier(words[label]))
        return {};

    Instance instance{words.name(label), words.name(first)};
    for (const auto [begin, end] :
         hasGenerics ? words.items(first + 2, ",") : std::vector<HdlWords::Range>())
        if (words.is(begin, "."))
            instance.generics.emplace_back(words[begin + 1], words.join(begin + 3, end - 1));
        else
            instance.generics.emplace_back("", words.join(begin, end));
    for (const auto [begin, end] : words.items(label + 1, ",")) {
        Instance::Port& port =
            instance.ports.emplace_back(Instance::Port{words.name(begin + 1), {}});
        for (const HdlWords::Range part :
             words.items(words.is(begin + 3, "{") ? begin + 3 : begin + 2, ","))
            port.actuals.push_back(words.join(part.first, part.end));
    }
    const size_t last = words.after(label + 1);
    instance.begin = words.offsetOf(first);
    instance.end = words.offsetOf(last) + words[last].size();
    return instance;
}

std::optional<Net> vectorNet(std::string name, std::string_view highest) {
    const auto high = toNumber<unsigned>(highest);
    return high && *high < limits::integerBits
               ? std::optional(Net{std::move(name), *high + 1, true})
               : std::nullopt;
}

std::optional<Net> netAt(const HdlWords& words, size_t at) {
    if (words.language() == Language::Verilog) {
        if (!words.is(at, "wire") && !words.is(at, "input") && !words.is(at, "output"))
            return {};
        return words.is(at + 1, "[") ? vectorNet(words.name(at + 6), words[at + 2])
                                     : Net{words.name(at + 1)};
    }
    if (!words.is(at + 1, ":"))
        return {};
    const size_t type = at + (words.is(at + 2, "in") || words.is(at + 2, "out") ? 3 : 2);
    if (words.is(type, "std_logic"))
        return Net{words.name(at)};
    return words.is(type, "std_logic_vector") ? vectorNet(words.name(at), words[type + 2])
                                              : std::nullopt;
}

/// `a, b : [MODE] TYPE [:= INITIAL]; ...`
std::vector<Entity::Member> membersOf(const HdlWords& words, size_t open) {
    std::vector<Entity::Member> members;
    for (const HdlWords::Range item : words.items(open, ";")) {
        const size_t colon = words.find(item, ":");
        const size_t initial = words.find(item, ":=");
        const bool hasMode = words.is(colon + 1, "in") || words.is(colon + 1, "out") ||
                             words.is(colon + 1, "buffer");
        for (size_t at =
                 item.first +
                 (words.is(item.first, "constant") || words.is(item.first, "signal") ? 1 : 0);
             at < colon; at += 2)
            members.push_back({words.name(at), words.join(colon + (hasMode ? 2 : 1), initial),
                               words.join(initial + 1, item.end)});
    }
    return members;
}

} // namespace

std::vector<Instance> findInstances(const HdlWords& words) {
    std::vector<Instance> all;
    for (size_t at = 0; at < words.size(); ++at) {
        if (!all.empty() && words.offsetOf(at) < all.back().end)
            continue;
        if (auto instance = words.language() == Language::Vhdl ? vhdlInstance(words, at)
                                                               : verilogInstance(words, at))
            all.push_back(std::move(*instance));
    }
    return all;
}

std::vector<Net> findNets(const HdlWords& words) {
    std::vector<Net> all;
    for (size_t at = 0; at < words.size(); ++at)
        if (auto net = netAt(words, at); net && isIdentifier(net->name))
            all.push_back(std::move(*net));
    return all;
}

std::optional<Entity> findEntity(const HdlWords& words, std::string_view name) {
    Entity entity;
    for (size_t at = 0; at < words.size(); ++at) {
        const bool starts = at == 0 || words.is(at - 1, ";");
        if (starts && (words.is(at, "library") || words.is(at, "use") || words.is(at, "context")))
            entity.context += words.join(at, words.find({at, words.size()}, ";") + 1) + '\n';
        if (starts && (words.is(at, "architecture") || words.is(at, "package")))
            entity.context.clear();
        if (!words.is(at, "entity") || !words.is(at + 2, "is") || words.name(at + 1) != name)
            continue;
        for (at += 3; words.is(at, "generic") || words.is(at, "port"); at = words.after(at + 1) + 1)
            (words.is(at, "port") ? entity.ports : entity.generics) = membersOf(words, at + 1);
        return entity;
    }
    return {};
}

} // namespace sluice::rtl
