#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sluice::engine {

enum class Tier { Events, Replay, Native };

/// The tiers that this build has, the slowest first.
std::vector<Tier> tiers();
std::string_view nameOf(Tier tier);

/// These change the speed, and never the outcome. Tests turn them down to reach the rare cases.
struct Tuning {
    Tier top = Tier::Native;
    /// Native code counts too. A vector that grows may hold three times its size for a moment.
    size_t tableBytes = size_t{64} << 20;
    /// After this many cycles that needed a recording, the engine judges whether they have paid.
    uint64_t trial = 256;
    /// A state is compiled once it has been interpreted this often.
    int32_t heat = 200;
    /// With this many paths, and one more for each control register, the netlist is split.
    /// Half as many will do while few cycles repeat. With 0 it is split after the first trial.
    uint64_t pathsToSplit = 512;
};

struct Statistics {
    uint64_t eventCycles = 0;
    uint64_t replayCycles = 0; ///< with those in native code
    uint64_t nativeCycles = 0;
    uint64_t recordings = 0;
    uint64_t states = 0; ///< in the table now
    uint64_t paths = 0;
    uint64_t clears = 0; ///< how often the table reached its cap
    uint64_t regions = 1;
    uint64_t compilations = 0;
    uint64_t codeBytes = 0;
    bool codeRefused = false; ///< the system gave no executable memory
};

} // namespace sluice::engine
