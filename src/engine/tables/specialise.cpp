#include "engine/tables/specialise.h"

#include <algorithm>

#include "logic/simplifier.h"

namespace sluice::engine::tables {
namespace {

using namespace logic;

class Specialiser {
public:
    Specialiser(const Netlist& whole, std::vector<bool> assumed, const Sample& sample,
                LimbSpan slots)
        : whole_(whole), known_(std::move(assumed)), sample_(sample), slots_(slots),
          changes_(whole.registers.size()), needed_(whole.nodes.size()),
          became_(whole.nodes.size(), zeroSignal), simplifier_(result_.netlist, 0) {}

    Residue run() {
        findChangingRegisters();
        findNeeded();
        for (const Signal signal : whole_.signals())
            if (needed_[signal])
                became_[signal] = translate(signal);
        for (const Effect& effect : whole_.effects)
            if (!isOff(effect))
                translate(effect);
        result_.origins.resize(result_.netlist.nodes.size(), noSignal);
        return std::move(result_);
    }

private:
    bool isOff(const Effect& effect) const {
        return known_[effect.enable] && sample_.valueOf(effect.enable) == 0;
    }

    /// A register keeps its value only if its load is off. To have kept it so far is not enough.
    void findChangingRegisters() {
        for (size_t reg = 0; reg < changes_.size(); ++reg)
            changes_[reg] = whole_.registers[reg].driven;
        for (const Effect& effect : whole_.effects) {
            if (effect.action == Action::Load && !isOff(effect))
                changes_[effect.target] = true;
            if (effect.action == Action::Step && !isOff(effect)) {
                const DeviceSpec& spec = whole_.devices[effect.target];
                std::fill_n(changes_.begin() + spec.firstRegister, spec.initial.size(), true);
            }
        }
        for (const Signal signal : whole_.signals())
            if (whole_.nodes[signal].op == Op::Register)
                known_[signal] = known_[signal] && !changes_[whole_.nodes[signal].fields[0]];
    }

    /// The operand that is the node's value, if what is known says so.
    Signal decisiveOperand(const Node& node) const {
        const auto [a, b, c] = node.fields;
        if (node.op == Op::Select)
            return !known_[a] ? noSignal : sample_.valueOf(a) ? b : c;
        if (isOperator(node.op) && arityOf(node.op) == 2)
            for (const Signal operand : {a, b})
                if (known_[operand] && absorbs(node.op, node.width, sample_.valueOf(operand)))
                    return operand;
        return noSignal;
    }

    /// An assumption is checked only if something rests on it, and no other one implies it.
    void findNeeded() {
        for (const Effect& effect : whole_.effects) {
            if (isOff(effect) || !whole_.loadsControl(effect))
                needed_[effect.enable] = true;
            if (!isOff(effect) && effect.action != Action::Step)
                for (const Signal operand : whole_.operands(effect))
                    needed_[operand] = true;
        }
        for (size_t signal = whole_.nodes.size(); signal-- > 0;) {
            const Node& node = whole_.nodes[signal];
            if (!needed_[signal])
                continue;
            if (const Signal decisive = decisiveOperand(node); decisive != noSignal) {
                needed_[decisive] = true;
                needed_[node.op == Op::Select ? node.fields[0] : decisive] = true;
            } else {
                for (const Signal operand : whole_.operands(node))
                    needed_[operand] = true;
            }
        }
    }

    Signal translate(Signal signal) {
        Node node = whole_.nodes[signal];
        if (const uint32_t reg = node.fields[0]; node.op == Op::Register && !changes_[reg]) {
            result_.frozen.push_back({reg, slots_[reg]});
            return simplifier_.add(Node::constant(slots_[reg]));
        }
        const Signal decisive = decisiveOperand(node);
        if (node.op == Op::Call)
            node = Node::call(node.fields[0], addList(whole_.operands(node)), node.fields[2]);
        for (unsigned i = 0; i < arityOf(node.op); ++i)
            node.fields[i] = became_[node.fields[i]];
        const Signal own = decisive == noSignal ? simplifier_.add(node) : became_[decisive];
        if (!known_[signal]) {
            result_.origins.resize(result_.netlist.nodes.size(), noSignal);
            result_.origins[own] = std::min(result_.origins[own], signal);
            return own;
        }
        const Signal constant = simplifier_.add(Node::constant(sample_.valueOf(signal)));
        if (own != constant)
            addEffect(
                {Action::Pause, simplifier_.add({Op::Ne, 64, true, {own, constant}}), 0, 0, 0});
        return constant;
    }

    void translate(Effect effect) {
        if (effect.action == Action::Step)
            effect.count = 0;
        effect.enable = whole_.loadsControl(effect) ? oneSignal : became_[effect.enable];
        effect.first = addList(whole_.operands(effect));
        addEffect(effect);
    }

    void addEffect(const Effect& effect) {
        if (effect.enable != zeroSignal)
            result_.netlist.effects.push_back(effect);
    }

    uint32_t addList(std::span<const Signal> signals) {
        std::vector<Signal>& lists = result_.netlist.lists;
        for (const Signal signal : signals)
            lists.push_back(became_[signal]);
        return static_cast<uint32_t>(lists.size() - signals.size());
    }

    const Netlist& whole_;
    std::vector<bool> known_;
    const Sample& sample_;
    LimbSpan slots_;
    std::vector<bool> changes_; ///< of each register
    std::vector<bool> needed_;
    std::vector<Signal> became_;
    Residue result_;
    Simplifier simplifier_;
};

} // namespace

Residue specialise(const Netlist& whole, const std::vector<bool>& assumed, const Sample& sample,
                   LimbSpan slots) {
    return Specialiser(whole, assumed, sample, slots).run();
}

} // namespace sluice::engine::tables
