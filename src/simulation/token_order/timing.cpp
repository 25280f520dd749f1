#include "simulation/token_order/timing.h"

namespace sluice::token_order {

Timing::Timing(const Flow& flow, const code::Block& block) {
    using code::Kind;
    std::vector<Term> terms(block.code.size());
    const auto add = [&](code::Value value, Node node) {
        node.value = value;
        nodes.push_back(node);
        return terms[value] = {static_cast<uint32_t>(flow.times.size() + nodes.size() - 1)};
    };
    const auto isTime = [&](code::Value value) { return terms[value].base != none; };
    const auto termOf = [&](code::Value value) {
        return isTime(value) ? terms[value] : add(value, {});
    };

    for (code::Value value = 0; value < terms.size(); ++value) {
        const code::Instruction& i = block.code[value];
        const auto [a, b, c] = i.operands;
        if (i.kind == Kind::Load) {
            terms[value] = {flow.timeOf[i.number]};
        } else if (i.kind == Kind::Store && flow.timeOf[i.number] != none) {
            stores.emplace_back(flow.timeOf[i.number], termOf(a));
        } else if (i.kind == Kind::MaxU) {
            add(value, {Node::Kind::Max, termOf(a), termOf(b)});
        } else if (i.kind == Kind::Select && (isTime(b) || isTime(c))) {
            add(value, {Node::Kind::Either, termOf(b), termOf(c), a});
        } else if (i.kind == Kind::Add && isTime(a) && block.code[b].kind == Kind::Constant) {
            terms[value] = {terms[a].base,
                            terms[a].offset + static_cast<int64_t>(block.code[b].number)};
        } else if (i.kind == Kind::Add &&
                   isTime(a)) { // what a select of one cycle more is simplified to
            add(value, {Node::Kind::Either, {terms[a].base, terms[a].offset + 1}, terms[a], b});
        } else if (i.kind == Kind::Call && b > 0 && isTime(block.lists[a])) {
            add(value, {Node::Kind::Later, terms[block.lists[a]], terms[block.lists[a]]});
        }
    }
}

} // namespace sluice::token_order
