#pragma once

#include "simulation/token_order/runner.h"

namespace sluice::token_order {

/// The domain in which the machine writes a block.
class Instructions {
public:
    using Value = code::Value;

    explicit Instructions(const Graph& graph)
        : graph_(graph), stored_(graph.slots.size(), code::noValue) {}

    code::Block block;
    size_t mostSize = 0;
    /// While one of two ways is written, this says whether it is taken.
    Value taken = code::noValue;
    bool hasEffects = false; ///< so that no guard may follow

    bool goesOn() const { return block.code.size() < mostSize; }
    static bool isInTime(Value /*time*/) { return true; }
    void stopIf(Value holds, Value /*time*/) {
        store(graph_.alarm, apply(logic::Op::Or, load(graph_.alarm), holds));
    }
    void require(Value holds) { stopIf(apply(logic::Op::Xor, holds, constant(1)), holds); }

    Value constant(uint64_t value) { return block.constant(value); }
    Value apply(logic::Op op, Value a, Value b) { return block.add(code::kindOf(op), 64, {a, b}); }
    Value select(Value condition, Value a, Value b) {
        return block.add(code::Kind::Select, 1, {condition, a, b});
    }
    Value compute(const code::Block& steps, const code::Instruction& step,
                  std::span<const Value> values) {
        return block.copy(steps, step, values);
    }
    Value call(uint32_t function, Value a, Value b) {
        return block.add(code::Kind::Call, 64, {a, b}, function);
    }

    Value load(Slot slot) { return orOld(slot, stored_[slot]); }
    void store(Slot slot, Value value) {
        undo_.emplace_back(slot, std::exchange(stored_[slot], value));
    }
    /// What the slot holds is no longer needed.
    void drop(Slot slot) { store(slot, code::noValue); }
    Value read(uint32_t array, Value address) {
        return block.add(code::Kind::Read, 64, {address}, array);
    }
    void write(uint32_t array, Value address, Value value);
    void deliver(uint32_t result, std::span<const Value> token);

    /// Slots with their values, or with no value for what they held before the block.
    using Stores = std::vector<std::pair<Slot, Value>>;
    size_t mark() const { return undo_.size(); }
    /// Takes back the stores since a mark, and gives them.
    Stores undoTo(size_t mark);
    void storeEither(Value condition, const Stores& ifTrue, const Stores& ifFalse);

private:
    Value orOld(Slot slot, Value value) {
        return value != code::noValue
                   ? value
                   : block.add(code::Kind::Load, graph_.layout.registers[slot].width, {}, slot);
    }

    const Graph& graph_;
    std::vector<Value> stored_;
    Stores undo_;
};

/// Writes down what happens from one decision to the next that needs a branch.
///
/// Where both ways of a decision end in one marking, it takes both, and selects between what they
/// store. Where a decision has always gone one way, it *expects* that way, and the block leaves if
/// it is wrong.
class Recorder {
public:
    explicit Recorder(Runner& runner)
        : runner_(runner), writer_(runner.graph),
          machine_(runner.graph, runner.marking, writer_, runner.state) {}

    /// The target of the guard on the way that a block is for. Its other guards have another.
    static constexpr code::Target otherWay{0};
    struct Recording {
        code::Block block;
        uint32_t decisions = 0;  ///< at most
        bool isGuarded = false;  ///< it is for one way alone
        bool hasTwoWays = false; ///< that guard has
        std::vector<Decision> expected = {};
    };
    /// Starts with the decision that the root needs, which goes this way now. Ends early in a
    /// marking that `isKnown`. The marking's journal must be open. Gives nothing if something runs
    /// on without any decision.
    std::optional<Recording> record(NodeId root, uint64_t way,
                                    const std::function<bool()>& isKnown);

private:
    bool isExpected(const Decision& decision);
    bool follow(const Decision& decision, uint64_t way);
    bool expect(const Decision& decision);
    bool takeBothWays(const Decision& decision);
    /// Each way goes on through up to so many expected decisions.
    bool takeBothWays(const Decision& decision, uint32_t further);

    Runner& runner_;
    Instructions writer_;
    Machine<Instructions> machine_;
    NodeId root_ = none;
    Recording recording_;
};

} // namespace sluice::token_order
