#include "circuit/names.h"

#include "support/text.h"

namespace sluice {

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
