#pragma once

// What stands in for the world outside a circuit: a memory behind its ports, and a function of the
// user's program.

#include "units/wiring.h"

namespace sluice::units {

/// The cycles from a request to its answer, which are drawn anew for each request.
struct AnswerTime {
    uint64_t least = 1;
    uint64_t most = 1;
    uint64_t seed = 0;

    bool operator==(const AnswerTime&) const = default;
};

/// Inputs: each load's address, and then each store's address and data, or one tuple of the two.
/// Outputs: each port's answer, and after a load's its done signal, if it has one. Every port takes
/// a request in each cycle, if the unit's `Bandwidth` allows, reads or writes in that cycle, and
/// answers in order. A load sees no store of the same cycle.
Behaviour portMemory(std::vector<bool> loadsWithDone, AnswerTime time);

/// A function that a unit calls once for each set of tokens that it takes.
struct Callback {
    /// From the limbs of all arguments to those of all results, for each set of them.
    using Function = std::function<std::vector<Limbs>(std::span<const Type> arguments,
                                                      std::span<const Type> results, LimbSpan)>;

    std::function<Function()> make;
    bool isPerRun = false; ///< each that is made has a state of its own
    uint64_t latency = 1;  ///< at least 1
    uint64_t interval = 1; ///< the least cycles from one call to the next
    bool yields = false;   ///< a call may give any number of sets, and not just one
};

/// Joins its inputs into a pipeline, and forks the results.
Behaviour callOut(std::shared_ptr<const Callback> callback, std::vector<Type> arguments,
                  std::vector<Type> results);

} // namespace sluice::units
