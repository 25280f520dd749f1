#include "circuit/names.h"

#include <fnmatch.h>

#include "support/text.h"

namespace sluice {
namespace {

/// The uses that a channel leads to through the forks and buffers that sluice has added.
void findUses(const Circuit& circuit, ChannelId channel, UnitId user,
              std::vector<ChannelId>& uses) {
    if (circuit.channels[channel].to.unit == user)
        uses.push_back(channel);
    else if (circuit.consumer(channel).added)
        for (const ChannelId next : circuit.consumer(channel).outputs)
            findUses(circuit, next, user, uses);
}

} // namespace

std::optional<size_t> findPort(std::span<const Port> ports, std::string_view name) {
    for (size_t i = 0; i < ports.size(); ++i)
        if (ports[i].name == name)
            return i;
    for (size_t i = 0; i < ports.size(); ++i)
        if (ports[i].ssaName == name)
            return i;
    if (const auto position = toNumber<size_t>(name))
        return *position < ports.size() ? position : std::nullopt;
    return name.starts_with('%') ? std::nullopt : findPort(ports, fmt::format("%{}", name));
}

MemoryId findMemory(const Circuit& circuit, std::string_view name) {
    for (const MemoryId id : circuit.memories.ids())
        if (name.ends_with(circuit.memories[id].name) &&
            circuit.nameOf(circuit.memories[id]) == name)
            return id;
    const auto argument = findPort(circuit.arguments, name);
    return argument ? circuit.arguments[*argument].memory : MemoryId{};
}

MemoryId requireMemory(const Circuit& circuit, std::string_view name, Location where) {
    const MemoryId memory = findMemory(circuit, name);
    if (!memory)
        fail(where, "@{} has no memory '{}'; {}", circuit.name, name,
             suggest(name, memoryNames(circuit)));
    return memory;
}

bool isPort(const Circuit& circuit, std::string_view name) {
    return findPort(circuit.arguments, name) || findPort(circuit.results, name);
}

size_t requireResult(const Circuit& circuit, std::string_view name) {
    const auto index = findPort(circuit.results, name);
    if (!index)
        fail({}, "@{} has no result '{}'; {}", circuit.name, name,
             suggest(name, portNames(circuit.results)));
    return *index;
}

UnitId findUnit(const Circuit& circuit, std::string_view name) {
    for (const UnitId id : circuit.units.ids())
        if (const Unit& unit = circuit.units[id];
            !unit.added && name.ends_with(unit.name) && circuit.nameOf(unit) == name)
            return id;
    return {};
}

std::string called(const Circuit& circuit, UnitId id) {
    return fmt::format("{} {}", circuit.units[id].op, circuit.nameOf(circuit.units[id]));
}

std::string nameForRoom(const Circuit& circuit, ChannelId channel) {
    const std::string name = circuit.nameOf(circuit.channels[channel]);
    bool shared = false;
    for (ChannelId at = channel; circuit.producer(at).added; at = circuit.producer(at).inputs[0])
        shared = shared || circuit.producer(at).is(UnitRole::Fork);
    return shared
               ? name + ":" + circuit.nameOf(circuit.consumer(behindAddedBuffers(circuit, channel)))
               : name;
}

std::vector<ChannelId> channelsForRoom(const Circuit& circuit, const ChannelIndex& index,
                                       std::string_view name) {
    // Both halves of CHANNEL:UNIT may have colons of their own.
    for (size_t colon = name.find(':'); colon != name.npos && !index.find(name);
         colon = name.find(':', colon + 1)) {
        const ChannelId channel = index.find(name.substr(0, colon));
        if (!channel)
            continue;
        std::vector<ChannelId> uses;
        for (const UnitId id : circuit.units.ids())
            if (!circuit.units[id].added &&
                circuit.nameOf(circuit.units[id]) == name.substr(colon + 1))
                findUses(circuit, channel, id, uses);
        if (uses.empty())
            fail(circuit.producer(channel).location, "no unit '{}' uses {}", name.substr(colon + 1),
                 name.substr(0, colon));
        return uses;
    }
    return {index.require(name, {})};
}

std::string identifierOf(std::string_view name) {
    std::string identifier;
    for (const char c : name)
        identifier += c == '%'                                                  ? 'v'
                      : std::isalnum(static_cast<unsigned char>(c)) || c == '.' ? c
                                                                                : '_';
    return identifier.empty() ? "_" : identifier;
}

std::vector<ChannelAlias> chooseChannels(const Circuit& circuit,
                                         const std::vector<std::string>& patterns,
                                         std::string_view asker) {
    std::vector<ChannelAlias> all = circuit.channelNames();
    if (patterns.empty())
        return all;
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const ChannelAlias& alias : all)
        names.push_back(circuit.nameOf(alias));
    std::vector<bool> wanted(all.size());
    for (const std::string& pattern : patterns) {
        bool found = false;
        for (size_t i = 0; i < all.size(); ++i) {
            // A unit's name stands for all its outputs.
            const std::array spellings{names[i], names[i].substr(0, names[i].rfind('#')),
                                       circuit.qualified(all[i].scope, identifierOf(all[i].name))};
            if (std::ranges::any_of(spellings, [&](const std::string& name) {
                    return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
                }))
                wanted[i] = found = true;
        }
        if (!found)
            fail({}, "{}: no channel matches '{}'; {}", asker, pattern, suggest(pattern, names));
    }
    std::vector<ChannelAlias> chosen;
    for (size_t i = 0; i < all.size(); ++i)
        if (wanted[i])
            chosen.push_back(std::move(all[i]));
    return chosen;
}

IdVector<UnitId, bool> unitsAt(const Circuit& circuit, std::span<const ChannelAlias> channels) {
    IdVector<UnitId, bool> touched(circuit.units.size());
    for (const ChannelAlias& alias : channels)
        for (const Pin pin :
             {circuit.channels[alias.channel].from, circuit.channels[alias.channel].to,
              circuit.channels[behindAddedBuffers(circuit, alias.channel)].to})
            touched[pin.unit] = true;
    return touched;
}

ChannelIndex::ChannelIndex(const Circuit& circuit) : circuit_(circuit) {
    const std::vector<ChannelAlias> aliases = circuit.channelNames();
    names_.reserve(aliases.size()); // the keys point into them
    for (const ChannelAlias& alias : aliases)
        byName_[names_.emplace_back(circuit.nameOf(alias))] = alias.channel;
}

ChannelId ChannelIndex::find(std::string_view name) const {
    const auto found = byName_.find(name);
    return found == byName_.end() ? ChannelId{} : found->second;
}

ChannelId ChannelIndex::require(std::string_view name, Location where) const {
    const ChannelId channel = find(name);
    if (!channel)
        fail(where, "@{} has no channel '{}'; {}", circuit_.name, name, suggest(name, names_));
    return channel;
}

std::vector<std::string> portNames(std::span<const Port> ports) {
    std::vector<std::string> names;
    for (const Port& port : ports)
        if (!port.memory)
            names.push_back(port.name);
    return names;
}

std::vector<std::string> memoryNames(const Circuit& circuit) {
    std::vector<std::string> names;
    for (const Memory& memory : circuit.memories)
        names.push_back(circuit.nameOf(memory));
    return names;
}

} // namespace sluice
