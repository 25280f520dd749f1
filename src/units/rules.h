#pragma once

// What a unit does in token order, which it may state beside its equations. The tier that runs such
// rules is in src/simulation/token_order. A circuit in which any unit states none is not run there.
//
// Let V be the first cycle in which a token is valid on its channel, and T the cycle of its
// transfer. A rule says which tokens go together, and so gives V and T as maxima and sums. The
// values are not stated twice: they are what the equations drive the outputs with.

#include <optional>

#include "support/words.h"
#include "units/wiring.h"

namespace sluice::units {

/// The registers and arrays of a netlist, between two cycles.
struct Storage {
    std::span<uint64_t> registers;
    std::span<Words> arrays;

    uint64_t& operator[](const Flag& flag) const { return registers[flag.index]; }
    std::span<uint64_t> operator[](const logic::Register& reg) const {
        return registers.subspan(reg.index, reg.limbs());
    }
};

/// A token inside a buffer.
struct HeldToken {
    uint64_t stage = 0; ///< from 0 at the input
    Limbs value;
};

/// The room of a buffer, which is divided evenly among its stages. For token k,
///
///     T_in(k)  = max(V_in(k), T_out(k - capacity) + readyLatency)
///     V_out(k) = max(T_in(k) + latency, T_out(k - 1) + 1)
struct BufferRoom {
    uint64_t capacity = 1;
    uint64_t stages = 1;
    uint64_t latency = 1;
    uint64_t readyLatency = 1;
    /// Read the tokens from the registers of the equations, and write them back. The oldest is
    /// first.
    std::function<std::vector<HeldToken>(const Storage&)> get = {};
    std::function<void(const Storage&, std::span<const HeldToken>)> set = {};
};

/// A condition under which a unit warns or stops the run. Such a cycle is left to the equations.
struct Alarm {
    Bit when;
    std::optional<Flag> given = {}; ///< of a warning
};

struct Rule {
    /// All but a buffer offer their outputs at the latest V of the inputs that they take, and give
    /// those inputs the latest T of the outputs. Without outputs, that is V.
    enum class Kind : uint8_t {
        Join,   ///< takes every input, and offers on every output
        Branch, ///< takes both inputs, and offers on the first output if the first input is 1
        Mux,    ///< takes the first input, and the one of the rest that its low bits name
        Merge,  ///< takes the input that comes. That no other came as early is checked
        Buffer, ///< takes every input into its room
        Never,
    };
    /// A word that is read while the tokens are offered, or written when they are taken. That the
    /// accesses to an array happen in their token order is checked.
    struct Access {
        logic::Array array;
        bool writes = false;
        Word address = {};
        Word value = {};
    };

    Kind kind = Kind::Join;
    /// If both are left empty, they are all of the unit's.
    std::vector<Link> ins = {};
    std::vector<Link> outs = {};
    std::vector<Flag> sent = {}; ///< for each output: it has the token that others still wait for
    std::vector<Flag> held = {}; ///< for each input of a merge that keeps its choice: it is chosen
    /// It has no such flags, so the rule holds only if all outputs take the token in one cycle.
    bool takenTogether = false;
    /// Its warning depends on tokens that it does not take, so the rule holds once that is given.
    bool afterWarning = false;
    std::optional<BufferRoom> room = {};
    std::optional<Access> access = {};
    std::vector<Alarm> alarms = {}; ///< those that its unit has raised since the rule before. A
                                    ///< rule without outputs can have none
};

/// Registers that remember a token which some outputs of its consumer have, and others not yet.
struct PartlyTaken {
    ChannelId channel;
    Flag holds;
    logic::Register value = {};
};

struct Rules {
    std::vector<Rule> all;
    std::vector<PartlyTaken> partlyTaken;
    std::vector<Alarm> unclaimed; ///< by any rule so far
};

} // namespace sluice::units
