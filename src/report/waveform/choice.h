#pragma once

#include <filesystem>

#include "circuit/circuit.h"
#include "report/window.h"

namespace sluice::report {

struct WaveformSettings {
    std::optional<std::filesystem::path> file;
    std::vector<std::string> channels; ///< patterns; none means all
    Window window;
    bool occupancy = false;

    bool operator==(const WaveformSettings&) const = default;
};

/// What a waveform shows, and under which names.
struct WaveChoice {
    WaveChoice(const Circuit& of, const WaveformSettings& settings);

    /// A channel has one in each scope that it is seen in.
    struct Name {
        size_t channel; ///< its position
        std::string identifier;
        std::string written; ///< as the file has it
    };
    /// The tokens in a buffer, the loads or the stores in a queue, or a register of an imported
    /// unit.
    struct Level {
        UnitId unit;
        std::string_view of;
        std::optional<size_t> reg; ///< among those of its unit
        std::string identifier = {};
    };
    struct InScope {
        std::vector<Name> names;
        std::vector<size_t> levels;
        std::vector<ScopeId> children;
    };

    const Type& typeOf(size_t channel) const { return circuit.channels[channels[channel]].type; }

    const Circuit& circuit;
    std::vector<ChannelId> channels;
    std::vector<Level> levels;
    IdVector<ScopeId, InScope> scopes;
    uint64_t first, end; ///< steps
};

} // namespace sluice::report
