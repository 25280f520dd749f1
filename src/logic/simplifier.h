#pragma once

#include <optional>

#include "logic/netlist.h"
#include "support/interner.h"

namespace sluice::logic {

/// Adds nodes to an empty netlist, operands first. It folds constants, applies identities, and
/// shares equal nodes.
class Simplifier {
public:
    Simplifier(Netlist& netlist, size_t expectedNodes);

    /// The signal that has this node's value.
    Signal add(Node node);

private:
    std::optional<uint64_t> constantOf(Signal signal) const;
    std::optional<Signal> simplify(const Node& node);
    std::optional<Signal> simplifyWithConstant(const Node& node, Signal other, uint64_t constant);
    std::optional<Signal> simplifySelect(const Node& node);

    Netlist& netlist_;
    InternTable table_;
};

} // namespace sluice::logic
