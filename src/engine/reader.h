#pragma once

#include "engine/compute.h"

namespace sluice::engine {

/// Computes single signals from the state, and no more of the netlist than decides them.
class Reader {
public:
    Reader(const logic::Netlist& netlist, const State& state)
        : netlist_(netlist), values_(netlist, state), stamps_(netlist.nodes.size()) {}

    uint64_t value(logic::Signal signal);
    /// Call this when the state has changed.
    void forget() { ++now_; }

private:
    /// An operand that must be computed before the node can be, or `noSignal`.
    logic::Signal missingOperand(const logic::Node& node);
    bool has(logic::Signal signal) const { return stamps_[signal] == now_; }

    const logic::Netlist& netlist_;
    NodeValues values_;
    std::vector<uint64_t> stamps_;
    uint64_t now_ = 1;
    std::vector<logic::Signal> waiting_; ///< a path can be as long as the circuit
};

} // namespace sluice::engine
