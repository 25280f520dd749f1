#pragma once

#include "engine/replay/recorder.h"

namespace sluice::engine {

enum StateNumber : uint32_t {};
enum PathNumber : uint32_t {};
constexpr PathNumber noPath{UINT32_MAX};

/// The recorded cycles. Those of one state form a tree, which forks at guards.
struct Table {
    /// Instruction 0 is a `Miss`. Whatever has not been recorded leads there.
    static constexpr uint32_t unrecorded = 0;

    /// One way from a state's first instruction to an `End`. What it counts is fixed, so a count
    /// of its runs gives all tallies.
    struct Path {
        Tally runs;
        uint64_t runsSettled = 0;
        uint32_t firstTally = 0;
        uint32_t tallyCount = 0;
        uint32_t end = 0;          ///< its last instruction
        PathNumber older = noPath; ///< of the same state
        bool pauses = false;

        uint64_t allRuns() const { return runsSettled + runs.count; }
    };

    /// The number of the state with this root. A new state has nothing recorded.
    StateNumber stateOf(ControlStates::Root root);
    /// Adds what a recording has beyond the paths that the state has already.
    void add(StateNumber state, const Recording& recording, StateNumber next);
    /// A path as it was recorded.
    std::vector<Instruction> instructionsOf(StateNumber state, PathNumber path) const;
    StateNumber stateAfter(PathNumber path) const { return StateNumber{code[paths[path].end].to}; }
    uint32_t lengthOf(PathNumber path) const { return code[paths[path].end].b; }
    /// Adds to `into` what the paths have counted since the last call.
    void settleTallies(std::vector<Tally>& into);
    size_t bytes() const;

    std::vector<Instruction> code{Instruction{}};
    std::vector<uint32_t> entries; ///< the first instruction of each state
    std::vector<ControlStates::Root> roots;
    std::vector<PathNumber> newestPaths;
    std::vector<Path> paths;
    std::vector<uint32_t> forks; ///< for each path, the guard at which it leaves an older one
    std::vector<uint32_t> tallies;
    InternTable numbers;
};

} // namespace sluice::engine
