#pragma once

#include <cstdint>
#include <functional>

namespace sluice {

namespace units {
class Wiring;
}

/// What a unit is for. Each declares that beside its equations, so no analysis knows an op by name.
enum class UnitRole : uint8_t {
    Opaque, ///< it has declared nothing, so nothing is assumed of it
    Argument,
    Result,
    Instance, ///< only before inlining
    Wire,
    Source,
    Sink,
    Fork,
    Unpack,
    Buffer,
    Merge,
    Mux, ///< its first input says which of the others passes; the rest wait
    Branch,
    Select, ///< its first input says which of the other two gives the value; both are taken
    Resize, ///< it gives the same integer in another width
    Operator,
    Load,
    Store,
    Memory,
    Sharer,     ///< it lets several operations take turns at one operator
    Speculator, ///< it makes guesses
    SaveCommit, ///< it keeps copies of tokens while guesses are open
    Commit,     ///< it keeps or drops each token that depends on a guess
};

constexpr bool speculates(UnitRole role) {
    return role == UnitRole::Speculator || role == UnitRole::SaveCommit || role == UnitRole::Commit;
}

/// Whether its first input only says which way tokens go, or which value is taken.
constexpr bool isSteered(UnitRole role) {
    return role == UnitRole::Mux || role == UnitRole::Branch || role == UnitRole::Select;
}

/// The size of a unit that an option may change.
enum class Knob : uint8_t { None, Slots, Latency, Depths };

/// How units of one role differ.
struct Traits {
    bool splits = false;         ///< its outputs may take one token in different cycles
    bool lazy = false;           ///< it offers on an output only while the others are ready
    bool wavers = false;         ///< it can change or withdraw an offer that has not been taken
    bool constant = false;       ///< its value comes from none of its inputs
    bool pairsOutputs = false;   ///< they must reach their consumer in the same cycle
    bool ordersAccesses = false; ///< it holds loads and stores back until their turn
    bool breaksReady = false;    ///< a buffer whose input is ready or not, whatever its output is
    bool endsOnce = false;       ///< only a reset readies it for a second call of the circuit
    bool asserts = false;        ///< its fault is a check that the user has written
    Knob knob = Knob::None;
};

/// What a unit is and does. src/units has them all; the graph only carries them.
struct Behaviour {
    UnitRole role = UnitRole::Opaque;
    std::function<void(units::Wiring&)> equations = {};
    Traits traits = {};
};

} // namespace sluice
