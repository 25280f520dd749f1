#include "logic/simplifier.h"

#include <algorithm>

#include "sluice/random.h"

namespace sluice::logic {

Simplifier::Simplifier(Netlist& netlist, size_t expectedNodes)
    : netlist_(netlist), table_(expectedNodes / 4) {
    netlist.nodes.reserve(expectedNodes);
    add(Node::constant(0));
    add(Node::constant(1));
}

Signal Simplifier::add(Node node) {
    std::vector<Node>& nodes = netlist_.nodes;
    auto& fields = node.fields;
    if (node.op == Op::Wire || (node.op == Op::Decide && nodes[fields[0]].control))
        return fields[0];
    if (isOperator(node.op)) {
        // Only constants are moved. Otherwise the order is the one in which replay should ask.
        if (commutes(node.op) && constantOf(fields[0]))
            std::swap(fields[0], fields[1]);
        if (const auto simpler = simplify(node))
            return *simpler;
        node.control = std::ranges::all_of(netlist_.operands(node),
                                           [&](Signal s) { return nodes[s].control; });
    }
    node.control |= node.op == Op::Decide;

    const auto fresh = signalAt(nodes.size());
    // Gates of control are most of a netlist, are rarely equal, and vanish in replay. Looking each
    // up would take longer than evaluating the few that could be shared.
    if (node.control && isOperator(node.op) && !isComparison(node.op)) {
        nodes.push_back(node);
        return fresh;
    }
    const uint64_t hash = Random::scramble(
        node.value() + (uint64_t{fields[2]} << 8 | uint64_t(node.op)) * 0x9E3779B97F4A7C15);
    const Signal signal = table_.intern(hash, fresh, [&](Signal s) { return nodes[s] == node; });
    if (signal == fresh)
        nodes.push_back(node);
    return signal;
}

inline std::optional<uint64_t> Simplifier::constantOf(Signal signal) const {
    const Node& node = netlist_.nodes[signal];
    return node.op == Op::Constant ? std::optional(node.value()) : std::nullopt;
}

inline std::optional<Signal> Simplifier::simplify(const Node& node) {
    if (node.op == Op::Select)
        return simplifySelect(node);
    const Signal a = node.fields[0];
    const Signal b = node.fields[1]; // the constant 0 where there is one operand
    const auto left = constantOf(a);
    const auto right = constantOf(b);
    if (left && right)
        return add(Node::constant(evaluate(node.op, node.width, *left, *right, 0)));
    if (node.op == Op::SignExtend)
        return node.width == 64 ? std::optional(a) : std::nullopt;
    if (right)
        return simplifyWithConstant(node, a, *right);
    if (a == b && (node.op == Op::And || node.op == Op::Or))
        return a;
    if (a == b && (node.op == Op::Xor || node.op == Op::Ne))
        return zeroSignal;
    return {};
}

std::optional<Signal> Simplifier::simplifyWithConstant(const Node& node, Signal other,
                                                       uint64_t constant) {
    if (absorbs(node.op, node.width, constant))
        return node.fields[1];
    if ((node.op == Op::LtU && constant == 0) ||
        ((node.op == Op::Shl || node.op == Op::ShrU) && constant >= node.width))
        return zeroSignal;
    if (isNeutral(node.op, node.width, constant))
        return other;
    const Node& inner = netlist_.nodes[other];
    if (node.op == Op::Xor && inner.op == Op::Xor && inner.fields[1] == node.fields[1])
        return inner.fields[0];
    return {};
}

std::optional<Signal> Simplifier::simplifySelect(const Node& node) {
    const auto [condition, ifTrue, ifFalse] = node.fields;
    if (const auto known = constantOf(condition))
        return *known ? ifTrue : ifFalse;
    if (ifTrue == ifFalse)
        return ifTrue;
    if (ifTrue == oneSignal && ifFalse == zeroSignal)
        return condition;
    return {};
}

} // namespace sluice::logic
