#include "simulation/token_order/formula.h"

#include "engine/code/translate.h"

namespace sluice::token_order {

FormulaCutter::FormulaCutter(units::Hardware& hardware)
    : draft_(hardware.logic().draft()), wires_(draft_.nodes.size()),
      parts_(hardware.circuit().channels.size()), values_(draft_.nodes.size(), code::noValue) {
    for (const ChannelId channel : hardware.circuit().channels.ids()) {
        const units::Link& link = hardware.link(channel);
        wires_[link.valid.signal] = wires_[link.ready.signal] = {channel.index};
        for (unsigned limb = 0; limb < link.token.limbs(); ++limb)
            wires_[link.token.limb(limb).signal] = {channel.index, limb};
    }
}

Formula FormulaCutter::cut(std::span<const logic::Word> words, std::span<const LinkId> taken,
                           std::span<const LinkId> given) {
    const auto mark = [&](std::span<const LinkId> links, Part part) {
        for (const LinkId link : links)
            parts_[link] = part;
    };
    mark(taken, Part::Taken);
    mark(given, Part::Given);
    Formula formula;
    for (const logic::Word word : words)
        for (unsigned limb = 0; limb < word.limbs(); ++limb)
            formula.results.push_back(valueOf(word.limb(limb).signal, formula));
    mark(taken, Part::None);
    mark(given, Part::None);
    for (const logic::Signal signal : defined_)
        values_[signal] = code::noValue;
    defined_.clear();

    bool copies = formula.needs.size() == 1;
    for (uint32_t limb = 0; copies && limb < formula.results.size(); ++limb) {
        const code::Instruction& step = formula.steps.code[formula.results[limb]];
        copies = step.kind == code::Kind::Load && step.lower() == limb;
    }
    return copies ? Formula{.needs = formula.needs, .copies = formula.needs[0]} : formula;
}

/// Gives no value for a signal that is computed from others.
code::Value FormulaCutter::leaf(logic::Signal signal, Formula& formula) const {
    const auto [link, limb] = wires_[signal];
    if (draft_.nodes[signal].op == logic::Op::Register)
        return formula.steps.constant(0);
    if (link == none || (limb != none && parts_[link] == Part::Given))
        return code::noValue;
    if (limb == none || parts_[link] == Part::None)
        return formula.steps.constant(parts_[link] != Part::None);
    if (std::ranges::count(formula.needs, link) == 0)
        formula.needs.push_back(link);
    return formula.steps.add(code::Kind::Load, 64, {}, uint64_t{link} << 32 | limb);
}

code::Value FormulaCutter::valueOf(logic::Signal root, Formula& formula) {
    const auto isMissing = [&](logic::Signal signal) { return values_[signal] == code::noValue; };
    for (stack_.push_back(root); !stack_.empty();) {
        const logic::Signal signal = stack_.back();
        const logic::Node& node = draft_.nodes[signal];
        const auto operands = draft_.operands(node);
        if (isMissing(signal))
            values_[signal] = leaf(signal, formula);
        if (isMissing(signal)) {
            if (const auto first = std::ranges::find_if(operands, isMissing);
                first != operands.end()) {
                stack_.push_back(*first);
                continue;
            }
            formula.readsArray |= node.op == logic::Op::Read;
            values_[signal] = node.op == logic::Op::Wire
                                  ? values_[operands[0]]
                                  : addNode(formula.steps, draft_, node, operands, values_);
        }
        defined_.push_back(signal);
        stack_.pop_back();
    }
    return values_[root];
}

uint64_t evaluateStep(const code::Block& steps, const code::Instruction& step, LimbSpan values,
                      const logic::Netlist& netlist, const engine::State& state) {
    const auto [a, b, c] = step.operands;
    if (step.isOperator())
        return logic::evaluate(step.op(), step.width, values[a], values[b], values[c]);
    if (step.kind == code::Kind::Read)
        return state.arrays[step.number][values[a]];
    if (step.kind == code::Kind::Constant)
        return step.number;
    Limbs arguments;
    for (const code::Value operand : steps.operands(step))
        arguments.push_back(values[operand]);
    return netlist.functions[step.number](arguments);
}

} // namespace sluice::token_order
