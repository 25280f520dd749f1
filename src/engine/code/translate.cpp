#include "engine/code/translate.h"

namespace sluice::engine::code {
namespace {

std::vector<Value> listOf(std::span<const logic::Signal> signals, std::span<const Value> values,
                          std::vector<Value> list = {}) {
    for (const logic::Signal signal : signals)
        list.push_back(values[signal]);
    return list;
}

} // namespace

Value addNode(Block& block, const logic::Netlist& netlist, const logic::Node& node,
              std::span<const logic::Signal> operands, std::span<const Value> values) {
    using logic::Op;
    switch (node.op) {
    case Op::Constant: return block.constant(node.value());
    case Op::Register: return addLoad(block, netlist, node.fields[0]);
    case Op::Read: return block.add(Kind::Read, 64, {values[operands[0]]}, node.fields[1]);
    case Op::Call: return block.add(Kind::Call, 64, listOf(operands, values), node.fields[0]);
    case Op::Decide: return values[operands[0]];
    default:
        std::array<Value, 3> own = {};
        for (size_t i = 0; i < operands.size(); ++i)
            own[i] = values[operands[i]];
        return block.add(kindOf(node.op), node.width, std::span(own).first(operands.size()));
    }
}

void addEffect(Block& block, const logic::Netlist& netlist, const logic::Effect& effect,
               std::span<const logic::Signal> operands, std::span<const Value> values) {
    using logic::Action;
    const Value enable = values[effect.enable];
    if (effect.action == Action::Load) {
        Value next = values[operands[0]];
        if (!netlist.loadsControl(effect))
            next =
                block.add(Kind::Select, 1, {enable, next, addLoad(block, netlist, effect.target)});
        block.add(Kind::Store, 64, {next}, effect.target);
    } else if (effect.action == Action::Write) {
        const Value address = values[operands[0]];
        const Value old = block.add(Kind::Read, 64, {address}, effect.target);
        block.add(Kind::Write, 64,
                  {address, block.add(Kind::Select, 1, {enable, values[operands[1]], old})},
                  effect.target);
    } else if (effect.action == Action::Report) {
        block.add(Kind::Report, 64, listOf(operands, values, {enable}), effect.target);
    } else {
        block.add(Kind::Step, 64, {enable}, effect.target);
    }
}

} // namespace sluice::engine::code
