#include "engine/reader.h"

namespace sluice::engine {

using namespace logic;

[[gnu::always_inline]] inline Signal Reader::missingOperand(const Node& node) {
    const auto operands = netlist_.operands(node);
    if (node.op == Op::Select && has(operands[0])) {
        const Signal chosen = operands[values_[operands[0]] ? 1 : 2];
        return has(chosen) ? noSignal : chosen;
    }
    for (const Signal operand : operands) {
        if (!has(operand))
            return operand;
        if (absorbs(node.op, node.width, values_[operand]))
            break;
    }
    return noSignal;
}

uint64_t Reader::value(Signal signal) {
    for (Signal at = signal; !has(signal);) {
        const Node& node = netlist_.nodes[at];
        if (const Signal missing = missingOperand(node); missing != noSignal) {
            waiting_.push_back(at);
            at = missing;
            continue;
        }
        values_[at] = values_.compute(node);
        stamps_[at] = now_;
        if (!waiting_.empty()) {
            at = waiting_.back();
            waiting_.pop_back();
        }
    }
    return values_[signal];
}

} // namespace sluice::engine
