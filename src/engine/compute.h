#pragma once

#include "engine/state.h"

namespace sluice::engine {

/// The values of a netlist's nodes in one cycle.
class NodeValues {
public:
    NodeValues(const logic::Netlist& netlist, const State& state)
        : netlist_(netlist), state_(state), values_(netlist.nodes.size()) {}

    uint64_t& operator[](size_t signal) { return values_[signal]; }

    /// A node's value, from those that its operands have now.
    [[gnu::always_inline]] uint64_t compute(const logic::Node& node) {
        using logic::Op;
        const auto [a, b, c] = node.fields;
        if (isBitwise(node.op))
            return evaluateBitwise(node.op, values_[a], values_[b]);
        if (isOperator(node.op))
            return evaluate(node.op, node.width, values_[a], values_[b], values_[c]);
        switch (node.op) {
        case Op::Register: return state_.slots[a];
        case Op::Read: return state_.arrays[b][values_[a]];
        case Op::Call: return netlist_.functions[a](gather(netlist_.operands(node)));
        case Op::Decide: return values_[a];
        default: return node.value();
        }
    }

    /// It lasts until the next call.
    LimbSpan gather(std::span<const logic::Signal> signals) {
        gathered_.clear();
        for (const logic::Signal signal : signals)
            gathered_.push_back(values_[signal]);
        return gathered_;
    }

private:
    const logic::Netlist& netlist_;
    const State& state_;
    Limbs values_;
    Limbs gathered_;
};

} // namespace sluice::engine
