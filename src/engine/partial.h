#pragma once

#include "logic/netlist.h"

namespace sluice::engine {

/// A value that may be unknown.
struct Partial {
    uint64_t value = 0; ///< 0 if unknown
    bool known = false;

    static Partial of(uint64_t value) { return {value, true}; }
    bool is(uint64_t other) const { return known && value == other; }
    bool operator==(const Partial&) const = default;
};

/// What is certain about an operator's result, given what is about its operands.
[[gnu::always_inline]] inline Partial evaluatePartly(const logic::Node& node, Partial a, Partial b,
                                                     Partial c) {
    if (node.op == logic::Op::Select)
        return a.known ? (a.value ? b : c) : b == c ? b : Partial{};
    if (a.known && b.known)
        return Partial::of(evaluate(node.op, node.width, a.value, b.value, 0));
    const Partial& one = a.known ? a : b;
    return one.known && absorbs(node.op, node.width, one.value) ? one : Partial{};
}

} // namespace sluice::engine
