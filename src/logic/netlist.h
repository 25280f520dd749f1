#pragma once

// A netlist is a synchronous circuit that knows nothing of tokens. In each cycle its *nodes* are
// computed from the registers and arrays, and then the *effects* that are enabled all happen at
// once: registers load, arrays are written, and probes fire.
//
// Registers are of two kinds. Control registers say where tokens are, and data registers hold
// their values. A node is control if it is made only of constants, control registers and `Decide`
// nodes. Every enable is control, and so is whatever a control register loads. Data therefore
// steers a cycle only through `Decide`, which is what the fast tiers rely on.
//
// Once compiled, a control register's operand is its next value in every cycle, and its enable
// only says that this differs from the present one.

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "logic/device.h"
#include "logic/operators.h"
#include "support/id.h"

namespace sluice::logic {

/// The index of a node. Its value has at most 64 bits. It serves as an index, but no number and no
/// other id stands in for it.
enum Signal : uint32_t {};
constexpr Signal noSignal{UINT32_MAX};

/// Every netlist starts with these two constants.
constexpr Signal zeroSignal{0};
constexpr Signal oneSignal{1};

constexpr Signal signalAt(size_t index) {
    return static_cast<Signal>(index);
}

/// The same for the registers, the arrays and the tallies of a netlist.
enum RegisterId : uint32_t {};
enum ArrayId : uint32_t {};
enum TallyId : uint32_t {};

/// Besides an operator, a node can be:
///
///     Constant   fields: the low and the high half of the value
///     Register   fields: the register
///     Read       fields: the address, the array
///     Call       fields: the function, and the start and length of its operands in `lists`
///     Decide     fields: a data bit. It has that bit's value, as control
///     Wire       fields: its driver. Only a draft has wires
struct Node {
    Op op = Op::Constant;
    uint8_t width = 1;
    bool control = false;
    std::array<Signal, 3> fields = {};

    static Node constant(uint64_t value) {
        return {Op::Constant, 64, true, {signalAt(value), signalAt(value >> 32)}};
    }
    static Node ofRegister(size_t reg, uint8_t width, bool control) {
        return {Op::Register, width, control, {signalAt(reg)}};
    }
    static Node read(Signal address, size_t array) {
        return {Op::Read, 64, false, {address, signalAt(array)}};
    }
    static Node call(size_t function, size_t first, size_t count) {
        return {Op::Call, 64, false, {signalAt(function), signalAt(first), signalAt(count)}};
    }
    uint64_t value() const { return uint64_t{fields[1]} << 32 | fields[0]; }
    bool operator==(const Node&) const = default;
};

enum class Role : uint8_t { Control, Data };

struct RegisterSpec {
    Role role = Role::Data;
    uint8_t width = 0;
    uint64_t initial = 0;
    bool driven = false; ///< the engine's user sets it often, so no tier takes it for a constant
};

struct ArraySpec {
    size_t size; ///< a power of two, so that a mask keeps every address inside
    Limbs initial;
    unsigned bytes = 8; ///< of each word
};

enum class Action : uint8_t {
    Load,   ///< the target is a register; the operand is its next value
    Write,  ///< the target is an array; the operands are address and value. The last write wins
    Count,  ///< the target is a tally
    Report, ///< the target is a tag, which the listener gets with the operands' values
    Step,   ///< the target is a device, which steps after all else; the operands are its inputs
    Pause,  ///< the engine returns to its user after this cycle. It must be rare
};

struct Effect {
    Action action;
    Signal enable;
    uint32_t target;
    uint32_t first; ///< of its operands in `lists`
    uint32_t count;
};

/// A pure function, for what is too rare or too wide to be an operator.
using Function = std::function<uint64_t(LimbSpan)>;

struct DeviceSpec {
    std::shared_ptr<const Device> device;
    Limbs initial;
    uint32_t shared = 0; ///< its inputs and outputs are among this many first words
    RegisterId firstRegister = {};
    RegisterId folded = {}; ///< a control register for its state while it is folded, and else 0
};

/// Why a register that counts goes up or down. Its equations alone leave that open, since it also
/// depends on itself.
struct UpDownCounter {
    RegisterId reg;
    Signal rises;
    Signal falls;
};

struct Netlist {
    std::vector<Node> nodes; ///< once compiled, each comes after its operands
    std::vector<Effect> effects;
    std::vector<Signal> lists;
    std::vector<RegisterSpec> registers;
    std::vector<ArraySpec> arrays;
    std::vector<Function> functions;
    std::vector<DeviceSpec> devices;
    std::vector<UpDownCounter> counters; ///< only in a draft
    uint32_t tallies = 0;

    /// Those that exist now.
    IdRange<Signal> signals() const { return {static_cast<uint32_t>(nodes.size())}; }
    std::span<const Signal> operands(const Node& node) const {
        if (node.op == Op::Call)
            return {lists.data() + node.fields[1], node.fields[2]};
        return {node.fields.data(), arityOf(node.op)};
    }
    std::span<const Signal> operands(const Effect& effect) const {
        return {lists.data() + effect.first, effect.count};
    }
    bool loadsControl(const Effect& effect) const {
        return effect.action == Action::Load && registers[effect.target].role == Role::Control;
    }
};

} // namespace sluice::logic
