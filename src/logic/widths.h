#pragma once

#include "logic/netlist.h"

namespace sluice::logic {

/// For each node of a compiled netlist, how many bits its value can have.
inline std::vector<uint8_t> widthsOf(const Netlist& netlist) {
    std::vector<uint8_t> widths;
    widths.reserve(netlist.nodes.size());
    const auto isConstant = [&](Signal s) { return netlist.nodes[s].op == Op::Constant; };
    const auto bitsOf = [&](Signal s) {
        return isConstant(s) ? netlist.nodes[s].value() : maskOf(widths[s]);
    };
    for (const Node& node : netlist.nodes) {
        const auto [a, b, c] = node.fields;
        const uint64_t bits =
            isOperator(node.op)
                ? possibleBits(node.op, node.width, bitsOf(a), bitsOf(b), bitsOf(c), isConstant(b))
            : node.op == Op::Constant ? node.value()
                                      : maskOf(node.width);
        widths.push_back(static_cast<uint8_t>(std::bit_width(bits | 1)));
    }
    return widths;
}

} // namespace sluice::logic
