// What a unit declares if it cannot tell the time.
//
// Such a unit gives the same tokens whenever its operands come, and however long its outputs are
// stalled. It never withdraws an offer. The proofs of `verify` rest on these declarations, and a
// unit that makes none stands in their way.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace sluice::units {

/// Ports of a unit that depend on each other, and not on its other ports.
struct Lane {
    std::vector<size_t> inputs;
    std::vector<size_t> outputs;
};

/// A way on which tokens pass through a unit, in order.
struct Passage {
    static constexpr uint64_t anyRoom = UINT32_MAX;

    enum class Kind : uint8_t {
        Join,   ///< it takes a token from each input, and gives one to each output
        Eager,  ///< the same, but it is sure to wait only for its first input
        Branch, ///< it gives one to just one output
        Mux,    ///< it takes one from its first input, and from one of the others
        Merge,  ///< it takes one from any input, so their order matters
        Turn,   ///< the order among all such inputs of the unit matters
        End,    ///< it gives a token once its last input has one, and all stores are made
    };
    /// For ports that lose or repeat tokens unless they all move in the same cycles.
    enum class InStep : uint8_t { None, Inputs, Outputs };

    Kind kind = Kind::Join;
    std::optional<Lane> lane = {}; ///< by default, all the unit's ports
    uint64_t room = 0; ///< the most tokens inside. With any, it takes a token before it offers it
    uint64_t latency = 0; ///< the fewest cycles that a token takes
    /// It stalls as a whole, so timing decides whether it holds more than one token. With its knob
    /// at 1, it holds just that.
    bool shrinks = false;
    InStep inStep = InStep::None;
    bool latches = false; ///< a merge that keeps to its choice once it has offered a token
    /// For an end: the inputs that tell it of stores, which must all have done so by then.
    std::vector<size_t> awaits = {};

    static Passage ofPipeline(uint64_t stages) {
        return {.room = stages, .latency = stages, .shrinks = stages > 1};
    }
};

} // namespace sluice::units
