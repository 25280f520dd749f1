#pragma once

#include "simulation/outcome.h"

namespace sluice::analysis {

/// Two accesses to one word, of which at least one is a store, that a second run has swapped. Or
/// two tokens at a merge, which is then both units.
struct Race {
    MemoryId memory = {};
    uint64_t address = 0;
    UnitId first = {}, second = {}; ///< in the order of the plain run
    bool firstWrites = false, secondWrites = false;
    std::array<int64_t, 2> cycles = {};
    /// What swapped them: a delay before `first`, and perhaps room on all other channels.
    uint64_t delay = 0;
    std::vector<ChannelId> delayed = {};
    bool roomEverywhere = false;
    std::vector<ChannelId> inputs = {}; ///< on which the two tokens come

    std::string_view kind() const {
        return !memory ? "order" : !firstWrites ? "WAR" : secondWrites ? "WAW" : "RAW";
    }
};

/// Unless the causal order settles them, it delays each load and store that shares a word with
/// another, and each input of a merge. It compares the order with that of the plain run, which
/// takes `cycles`. Each pair of ops is listed once.
std::vector<Race> findRaces(const Experiment& experiment, uint64_t cycles, uint64_t seed,
                            std::vector<Diagnostic>& notes);

Diagnostic describe(const Circuit& circuit, const Race& race);

} // namespace sluice::analysis
