#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace sluice::engine {

/// An engine does not run `Tokens` itself, but lets its user leap.
enum class Method { Events, Replay, Tables, Tokens, Fastest };

/// These change the speed, and never the outcome. Tests turn them down to reach the rare cases.
struct Tuning {
    Method method = Method::Fastest;
    bool native = true; ///< or else blocks are interpreted
    /// The cap on all that the tiers learn: records, samples, tables and code. With 0 it is 64 MB,
    /// or more for a large netlist.
    size_t bytes = 0;

    /// To compile an instruction takes as long as to interpret it this often.
    uint64_t runsToCompile = 40;
    /// Loops are fused once their states have run this often, which is when that has paid.
    uint64_t runsToFuse = 10'000;
    /// Devices are first folded after so many cycles on replay.
    uint64_t cyclesToFold = 30'000;
    /// The cycles that tables are first planned from. A multiple of 64, up to 1,024.
    uint32_t sampleCycles = 1024;
    /// The most different cycles that a cluster may show in them. A run shows several times more,
    /// and the entries of all clusters should stay in the cache.
    uint32_t variety = 160;
    /// If it is not 0, the tiers take turns after this many cycles, whatever they cost.
    uint64_t turnCycles = 0;

    /// Gets each block before the passes and after each.
    std::shared_ptr<const std::function<void(std::string_view stage, const std::string& text)>>
        dump = {};

    bool operator==(const Tuning&) const = default;
};

/// A tuning as users choose it.
struct NamedTuning {
    std::string name;
    Tuning tuning;
};

/// Those that this build has: each tier alone, without native code and with it, and last the
/// default, which chooses.
std::vector<NamedTuning> namedTunings();

struct Statistics {
    uint64_t eventCycles = 0;
    uint64_t gateCycles = 0; ///< that were sampled for tables on the compiled netlist
    uint64_t replayCycles = 0;
    uint64_t tableCycles = 0;
    uint64_t nativeCycles = 0; ///< of those two
    uint64_t tokenCycles = 0;
    uint64_t switches = 0;  ///< from one to the other
    uint64_t peakBytes = 0; ///< of what the cap is on

    uint64_t recordings = 0;
    uint64_t states = 0; ///< in replay's table now
    uint64_t paths = 0;
    uint64_t foldedCycles = 0;
    uint64_t clears = 0; ///< how often that table reached its cap

    uint64_t plans = 0;
    uint64_t tables = 0; ///< in the last plan
    uint64_t fills = 0;
    uint64_t sections = 0; ///< in all plans

    uint64_t leaps = 0;
    uint64_t lostLeaps = 0;
    uint64_t tokenBlocks = 0;
    uint64_t tokenInstructions = 0; ///< that their code has run, about
    std::string whyNoTokens = {};

    uint64_t compilations = 0;
    uint64_t instructions = 0; ///< of the IR, after the passes
    bool codeRefused = false;  ///< the system gave no executable memory
};

} // namespace sluice::engine
