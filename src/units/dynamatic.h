#pragma once

// The units of Dynamatic's back ends. Almost none has the equations of its namesake in CIRCT.
// Ready does not imply valid here, and through `lazy_fork` an idle ready decides a valid, so the
// equations are the hardware's own, and not merely equal to them on transfers.

#include "units/arithmetic.h"
#include "units/buffers.h"
#include "units/lsq_device.h"

namespace sluice::units::dynamatic {

enum class Hdl : uint8_t { Vhdl, Verilog };
/// Whose cores compute floats.
enum class Cores : uint8_t { Flopoco, Vivado };

/// `ONE_SLOT_BREAK_R` at a depth of 1, which several units have inside them too.
constexpr FifoKind slot = transparentFifo;
constexpr FifoKind breaksDataAndValid{.transparent = false, .passesReady = true};
constexpr FifoKind breaksNothing{.transparent = true, .passesReady = true};
constexpr FifoKind breaksEverything{.transparent = false, .passesReady = false};

/// Offers one token once to each output, each with its own data.
void forkInto(const Wiring& unit, const Link& in, Links outs, const std::vector<Word>& data);
/// Offers `data` when all inputs are valid. Each is ready when the output is and the others are
/// valid.
void joinInto(const Wiring& unit, Links ins, const Link& out, Word data = {});

/// Joins the two inputs, and offers `token` on the first output or on the second.
void branch(const Wiring& unit, Word toFirst, Word token);

Behaviour fork();
Behaviour lazyFork();
/// Also `blocker`: the data is that of the first input.
Behaviour join();
Behaviour conditionalBranch();
Behaviour select();
Behaviour merge(Hdl hdl);
Behaviour mux(Hdl hdl);
Behaviour controlMerge();
Behaviour init(bool ones);
Behaviour shiftRegister(uint64_t stages);
Behaviour counterBuffer(uint64_t stated);
/// A buffer from before there were types. An opaque one cuts data and valid.
Behaviour olderBuffer(uint64_t slots, bool opaque);

/// Inputs and outputs: the address, the data.
Behaviour load();
Behaviour store();
/// The `return` of older files: each input goes to its output.
Behaviour wires();

/// The two ops of rigidification.
Behaviour readyRemover();
Behaviour validMerger();
/// Inputs: the operands of each operation, then the shared op's result.
/// Outputs: each operation's result, then the shared op's operands.
Behaviour sharingWrapper(std::vector<uint64_t> credits, uint64_t latency);

Behaviour operation(const Operation& operation, uint64_t stated, Hdl hdl, Cores cores);

/// What a memory interface is connected to.
struct Surroundings {
    bool internal = false; ///< a `ram`, and not an argument in the testbench
    /// Its first input is `memStart` and its last `ctrlEnd`. Older files have neither.
    bool framed = true;
};

/// The raw signals with which a memory interface reaches its array.
struct ArrayPorts {
    Bit loadEnable;
    Word loadAddress;
    Bit storeEnable;
    Word storeAddress, storeData;
};

/// Puts the unit's array behind those, and gives `loadData`.
Word arrayPorts(const Wiring& unit, const ArrayPorts& ports);

enum class ControllerPort : uint8_t { Count, Load, Store };

/// A store has two inputs, address and data. Outputs: data for each load, then `memEnd`.
Behaviour memoryController(std::vector<ControllerPort> ports, Surroundings surroundings);

/// Inputs: each group's control and then its accesses. Outputs: data for each load, then `memEnd`.
Behaviour masterQueue(QueueShape shape, Surroundings surroundings);
/// Its last input is the controller's reply, and its last outputs are its requests to that.
Behaviour slaveQueue(QueueShape shape);

} // namespace sluice::units::dynamatic
