#pragma once

#include <optional>

#include "circuit/circuit.h"

namespace sluice::io {

/// The port that goes by `name`: its given name, its SSA name, or its position.
std::optional<size_t> findPort(std::span<const Port> ports, std::string_view name);

/// An internal memory by its name, or an array argument by any of its.
MemoryId findMemory(const Circuit& circuit, std::string_view name);

std::vector<std::string> portNames(std::span<const Port> ports);
std::vector<std::string> memoryNames(const Circuit& circuit);

/// "4x6x3 f32"
std::string describeArray(std::span<const int64_t> shape, const Type& element);

} // namespace sluice::io
