#pragma once

#include "engine/fanout.h"
#include "engine/index_set.h"
#include "engine/partial.h"
#include "engine/replay/control_states.h"
#include "engine/replay/folds.h"
#include "engine/replay/instruction.h"
#include "engine/state.h"

namespace sluice::engine {

/// What one cycle does, from one control state, if its guards go one way.
struct Recording {
    std::vector<Instruction> instructions; ///< without the `End`
    std::vector<ControlStates::Change> changes;
    std::vector<uint32_t> tallies;
};

/// Works out what the next cycle will do, without doing it.
///
/// It keeps the control nodes evaluated as far as the control registers alone allow, and updates
/// them by events. That leaves a few effects whose enables may hold. For each it works backwards
/// through what is still unknown. Data operations become instructions, and a `Decide` becomes a
/// guard on the value that its bit has now. The cost is that of the activity, not of the circuit.
///
/// Two recordings of one state are alike up to the first guard that goes another way.
class Recorder {
public:
    /// Takes the control registers from the state.
    Recorder(const logic::Netlist& netlist, State& state, const Folds& folds);

    void setControl(uint32_t reg, uint64_t value);
    /// Records the cycle for the control registers as set, and the data of the state.
    Recording& record();

private:
    /// A signal in the cycle that is being recorded.
    struct Value {
        uint64_t now = 0;
        Slot slot = fixed; ///< where it will be when the cycle is replayed
        uint32_t recording = 0;
    };
    /// Stands for the slot of a value that is the same whenever the path is taken.
    static constexpr Slot fixed{UINT32_MAX};
    struct Move {
        Slot to;
        Slot from;
    };

    class DeviceTracer;

    void settleControl();
    /// The state of the device that a register is a word of, if that is folded, and else 0.
    uint32_t foldedStateOf(uint32_t reg) const;
    void trace(uint32_t device);
    void load(uint32_t reg, const Value& value);
    void prepare(const logic::Effect& effect);
    void addEffect(const logic::Effect& effect);
    void addMoves();

    const Value& resolve(logic::Signal root);
    bool isResolved(logic::Signal signal);
    logic::Signal missingOperand(const logic::Node& node);
    Value compute(const logic::Node& node);
    Value computeOperator(const logic::Node& node);
    Value guard(const Value& bit);
    Value emit(Instruction instruction, uint64_t now);
    void passArguments(std::span<const logic::Signal> signals);
    Slot slotOf(logic::Signal signal) { return slotOf(values_[signal]); }
    Slot slotOf(const Value& value);

    const logic::Netlist& netlist_;
    State& state_;
    const Folds& folds_;
    std::vector<uint32_t> foldedStates_; ///< of each device
    Slot firstArgument_;
    Slot firstScratch_;
    Fanout fanout_;
    std::vector<Partial> control_;
    IndexSet agenda_;
    IndexSet candidates_; ///< effects whose enables are not known to be 0

    Recording recording_;
    uint32_t serial_ = 0;
    Slot nextScratch_{};
    std::vector<Value> values_;
    std::vector<logic::Signal> stack_;
    std::vector<uint32_t> guardedIn_; ///< for each slot, the last recording with a guard on it
    std::vector<const logic::Effect*> enabled_;
    std::vector<Move> moves_;
    std::vector<Instruction> constantLoads_;
    std::vector<uint32_t> readers_; ///< for each register, the moves that have yet to read it
    std::vector<uint32_t> moveInto_;
};

} // namespace sluice::engine
