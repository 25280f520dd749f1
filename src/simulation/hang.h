#pragma once

#include <optional>

#include "engine/forecast.h"
#include "units/testbench.h"

namespace sluice {

/// The proof that some output will never be completed.
struct Hang {
    /// The positions of those results.
    std::vector<size_t> results;
    /// The channels that will never transfer again.
    IdVector<ChannelId, bool> dead;
    /// If it is not 0, tokens still move, but the whole state comes back after this many cycles.
    uint64_t period = 0;
};

/// Looks at a run now and then, and says when it can never finish.
///
/// It looks in cycles that depend on the circuit alone, so every engine gives the same outcome. The
/// gaps grow with the run, and are long enough that the looks cost a small share of it.
class HangDetector {
public:
    HangDetector(const units::Hardware& hardware, const units::Testbench& testbench,
                 const logic::Compiled& compiled);

    /// The cycle count at which `look` wants to be called.
    uint64_t nextLook() const { return nextLook_; }
    std::optional<Hang> look(const engine::State& state);
    /// Whether an incomplete output is certain never to transfer again.
    std::optional<Hang> proveStuck(const engine::State& state);

private:
    /// A state that later ones are compared with, to find a loop that repeats for ever.
    struct Snapshot {
        uint64_t cycle;
        Limbs registers;
        std::vector<Limbs> arrays;
    };

    std::optional<Hang> compareWithSnapshot(const engine::State& state);
    Hang hangOf(const engine::State& state, bool allIncomplete);

    const units::Hardware& hardware_;
    const units::Testbench& testbench_;
    const logic::Compiled& compiled_;
    std::optional<engine::Forecast> forecast_;
    std::optional<Snapshot> snapshot_;
    uint64_t shortestGap_;
    uint64_t nextProof_;
    uint64_t nextLook_;
};

} // namespace sluice
