#pragma once

#include <optional>
#include <unordered_map>

#include "circuit/circuit.h"

namespace sluice {

/// The port that goes by `name`: its given name, its SSA name, or its position.
std::optional<size_t> findPort(std::span<const Port> ports, std::string_view name);

bool isPort(const Circuit& circuit, std::string_view name);

/// Like `findPort` for the results, but it stops with the nearest name if there is none.
size_t requireResult(const Circuit& circuit, std::string_view name);

/// An internal memory by its name, or an array argument by any of its.
MemoryId findMemory(const Circuit& circuit, std::string_view name);

/// Like `findMemory`, but it stops with the nearest name if there is none.
MemoryId requireMemory(const Circuit& circuit, std::string_view name, Location where);

/// A unit of the file, if there is one of that name.
UnitId findUnit(const Circuit& circuit, std::string_view name);

/// A unit as a message calls it, by op and name.
std::string called(const Circuit& circuit, UnitId id);

/// The name by which `--room` means just this channel: `CHANNEL:UNIT` for one use of a value that
/// has several.
std::string nameForRoom(const Circuit& circuit, ChannelId channel);

/// The channels that match some of the patterns, as a shell would match them; with none, all. A
/// unit's name stands for its outputs. `asker` starts the message if a pattern matches nothing.
std::vector<ChannelAlias> chooseChannels(const Circuit& circuit,
                                         const std::vector<std::string>& patterns,
                                         std::string_view asker);

/// For each unit, whether it is at an end of one of those channels.
IdVector<UnitId, bool> unitsAt(const Circuit& circuit, std::span<const ChannelAlias> channels);

/// `%12#0` as `v12_0`. Whatever else could mean something to the reader of a waveform becomes `_`
/// too.
std::string identifierOf(std::string_view name);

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

/// The channels that `--room` means by a name.
std::vector<ChannelId> channelsForRoom(const Circuit& circuit, const ChannelIndex& index,
                                       std::string_view name);

std::vector<std::string> portNames(std::span<const Port> ports);
std::vector<std::string> memoryNames(const Circuit& circuit);

} // namespace sluice
