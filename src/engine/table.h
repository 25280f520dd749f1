#pragma once

#include "engine/recorder.h"

namespace sluice::engine {

using StateNumber = uint32_t;

/// The recorded cycles. Those of one state form a tree, which forks at guards.
struct Table {
    /// Instruction 0 is a `Miss`. Whatever has not been recorded leads there.
    static constexpr uint32_t unrecorded = 0;

    /// One way from a state's first instruction to an `End`. What it counts is fixed, so a count
    /// of its runs gives all tallies.
    struct Path {
        Tally runs;
        uint32_t firstTally = 0;
        uint32_t tallyCount = 0;
    };

    /// The number of the state with this root. A new state has nothing recorded.
    StateNumber stateOf(uint32_t region, ControlStates::Root root);
    /// Adds what a recording has beyond the paths that the state has already.
    void add(StateNumber state, const Recording& recording, StateNumber next, uint32_t nextRegion,
             uint64_t cycle);
    /// Marks a hot state as compiled, with the warm ones that follow it or `others`, and gives them
    /// in an order in which each is likely to lead to the next.
    std::vector<StateNumber> takeWarmStates(StateNumber hot, std::span<const StateNumber> others);
    /// Adds to `into` what the paths have counted since the last call.
    void settleTallies(std::vector<Tally>& into);
    size_t bytes() const;

    std::vector<Instruction> code{Instruction{}};
    std::vector<uint32_t> entries; ///< the first instruction of each state
    std::vector<ControlStates::Root> roots;
    std::vector<uint32_t> regions;
    std::vector<int32_t> heat; ///< how often each was interpreted, less what compiling it has cost
    std::vector<uint8_t> compiled;
    std::vector<Path> paths;
    std::vector<uint32_t> tallies;
    InternTable numbers;
};

} // namespace sluice::engine
