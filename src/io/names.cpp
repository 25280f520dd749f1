#include "io/names.h"

#include "support/text.h"

namespace sluice::io {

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

ChannelIndex::ChannelIndex(const Circuit& circuit) : circuit_(circuit) {
    for (const ChannelAlias& alias : circuit.channelNames())
        byName_[names_.emplace_back(circuit.nameOf(alias))] = alias.channel;
}

ChannelId ChannelIndex::require(const std::string& name, Location where) const {
    const auto found = byName_.find(name);
    if (found == byName_.end())
        fail(where, "@{} has no channel '{}'; {}", circuit_.name, name, suggest(name, names_));
    return found->second;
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

} // namespace sluice::io
