#include "io/names.h"

#include <fmt/ranges.h>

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

std::string describeArray(std::span<const int64_t> shape, const Type& element) {
    return fmt::format("{} {}", shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, "x")),
                       element.spelling());
}

} // namespace sluice::io
