#pragma once

#include <cstdint>
#include <functional>

namespace sluice {

namespace units {
class Wiring;
}

/// The size of a unit that an option may change.
enum class Knob : uint8_t { None, Slots, Latency, Depths };

/// What code that walks the graph must know of a unit, besides its kind. Each unit declares these
/// beside its equations, so that no analysis needs to know an op by its name.
struct Traits {
    bool splits = false;   ///< its outputs may take one token in different cycles
    bool lazy = false;     ///< it offers on an output only while the others are ready
    bool wavers = false;   ///< it can change or withdraw an offer that has not been taken
    bool constant = false; ///< its value comes from none of its inputs
    /// An output's tokens come from some of the inputs' tokens, so the two do not count alike.
    bool steers = false;
    bool pairsOutputs = false;   ///< they must reach their consumer in the same cycle
    bool ordersAccesses = false; ///< it holds loads and stores back until their turn
    bool chooses = false;        ///< its first input says which of the other two gives the value
    bool resizes = false;        ///< it gives the same integer in another width
    bool speculates = false;     ///< it makes, keeps or settles guesses
    bool breaksReady = false;    ///< a buffer whose input is ready or not, whatever its output is
    Knob knob = Knob::None;
};

/// The equations of a unit, and its traits. src/units has them all; the graph only carries them.
struct Behaviour {
    using Equations = std::function<void(units::Wiring&)>;

    Behaviour() = default;
    template <std::invocable<units::Wiring&> Function>
    Behaviour(Function function) : equations(std::move(function)) {}
    Behaviour(Traits declared, Equations function)
        : traits(declared), equations(std::move(function)) {}

    Traits traits;
    Equations equations;
};

} // namespace sluice
