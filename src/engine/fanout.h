#pragma once

#include "logic/netlist.h"

namespace sluice::engine {

/// Who reads each signal. Nodes and effects share one numbering, with the effects behind the
/// nodes, so that rising numbers are an order of evaluation.
class Fanout {
public:
    enum class Reach {
        Control,    ///< control nodes that read control, and effects that read their enables
        Enables,    ///< all nodes, and effects that read their enables
        Everything, ///< effects that read their operands, too
    };
    Fanout(const logic::Netlist& netlist, Reach reach);

    std::span<const uint32_t> readers(logic::Signal signal) const {
        return {readers_.data() + starts_[signal], readers_.data() + starts_[signal + 1]};
    }
    /// The `Read` nodes of an array.
    std::span<const uint32_t> readsOf(uint32_t array) const {
        return readers(logic::signalAt(nodes_ + array));
    }
    /// The node that is a register's value, or `noSignal` if nothing reads it.
    logic::Signal signalOf(uint32_t reg) const { return registerSignals_[reg]; }

private:
    uint32_t nodes_;
    std::vector<uint32_t> starts_;
    std::vector<uint32_t> readers_;
    std::vector<logic::Signal> registerSignals_;
};

} // namespace sluice::engine
