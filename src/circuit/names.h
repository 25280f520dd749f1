#pragma once

#include <optional>
#include <unordered_map>

#include "circuit/circuit.h"

namespace sluice {

/// The port that goes by `name`: its given name, its SSA name, or its position.
std::optional<size_t> findPort(std::span<const Port> ports, std::string_view name);

/// Like `findPort` for the results, but it stops with the nearest name if there is none.
size_t requireResult(const Circuit& circuit, std::string_view name);

/// An internal memory by its name, or an array argument by any of its.
MemoryId findMemory(const Circuit& circuit, std::string_view name);

/// Like `findMemory`, but it stops with the nearest name if there is none.
MemoryId requireMemory(const Circuit& circuit, std::string_view name, Location where);

/// A unit of the file, if there is one of that name.
UnitId findUnit(const Circuit& circuit, std::string_view name);

/// Finds channels by name.
class ChannelIndex {
public:
    explicit ChannelIndex(const Circuit& circuit);
    ChannelIndex(const ChannelIndex&) = delete;
    ChannelIndex& operator=(const ChannelIndex&) = delete;

    const std::vector<std::string>& names() const { return names_; }
    /// Stops with the nearest name if there is none.
    ChannelId require(std::string_view name, Location where) const;
    ChannelId find(std::string_view name) const;

private:
    const Circuit& circuit_;
    std::vector<std::string> names_;
    std::unordered_map<std::string_view, ChannelId> byName_;
};

std::vector<std::string> portNames(std::span<const Port> ports);
std::vector<std::string> memoryNames(const Circuit& circuit);

} // namespace sluice
