#include "engine/tables/tasks.h"

#include <algorithm>
#include <utility>

#include "logic/widths.h"

namespace sluice::engine::tables {

using namespace logic;

Tasks::Tasks(const Netlist& whole, const Residue& residue)
    : whole_(whole), netlist_(residue.netlist), widths_(widthsOf(netlist_)),
      registerSignals_(whole.registers.size(), noSignal) {
    for (const Signal signal : netlist_.signals()) {
        signals_.push_back(classify(signal));
        if (netlist_.nodes[signal].op == Op::Register)
            registerSignals_[netlist_.nodes[signal].fields[0]] = signal;
    }
    findNeeds();

    for (const Signal signal : netlist_.signals()) {
        About& about = signals_[signal];
        const bool computed = about.forInstructions && isCheapToCompute(signal);
        if (!computed && !(about.origin == Origin::Gate && about.forTable) &&
            !(about.origin == Origin::Shared && about.forInstructions))
            continue;
        about.task = static_cast<TaskNumber>(tasks_.size());
        add(computed ? Task::Kind::Compute : Task::Kind::Evaluate, signal, 0,
            netlist_.operands(netlist_.nodes[signal]));
    }
    for (const Effect& effect : netlist_.effects) {
        const bool loads = effect.action == Action::Load;
        const Signal signal = loads ? netlist_.operands(effect)[0] : effect.enable;
        if (!isTabled(effect)) {
            if (effect.action == Action::Pause)
                add(Task::Kind::Guard, signal, 0, {&signal, 1});
            continue;
        }
        if (loads && registerSignals_[effect.target] != noSignal)
            signals_[registerSignals_[effect.target]].task = static_cast<TaskNumber>(tasks_.size());
        add(loads                            ? Task::Kind::Load
            : effect.action == Action::Count ? Task::Kind::Count
                                             : Task::Kind::Refuse,
            signal, effect.target, {&signal, 1});
    }
}

Tasks::About Tasks::classify(Signal signal) const {
    const Node& node = netlist_.nodes[signal];
    const auto operands = netlist_.operands(node);
    const auto isWide = [&](Signal s) {
        return widths_[s] > widestTabled && netlist_.nodes[s].op != Op::Constant;
    };
    if (node.op == Op::Constant)
        return {Origin::Constant};
    if (!node.control || node.op == Op::Decide || isWide(signal) ||
        std::ranges::any_of(operands, isWide))
        return {Origin::Computed};
    if (node.op == Op::Register)
        return {.origin = Origin::State, .leaves = {signal, noSignal}};

    About about{Origin::Shared};
    const auto addLeaf = [&](Signal leaf) {
        Signal* const place = std::ranges::find_if(
            about.leaves, [&](Signal s) { return s == leaf || s == noSignal; });
        if (place != about.leaves.end())
            *place = leaf;
        else if (leaf != noSignal)
            about.origin = Origin::Gate;
    };
    Signal reg = noSignal;
    bool ofOneRegister = true;
    for (const Signal operand : operands) {
        const About& other = signals_[operand];
        if (other.origin == Origin::Constant)
            continue;
        ofOneRegister &=
            other.origin == Origin::State && (reg == noSignal || reg == other.leaves[0]);
        reg = other.leaves[0];
        if (other.origin == Origin::Gate)
            about.origin = Origin::Gate;
        else if (other.origin == Origin::Shared)
            std::ranges::for_each(other.leaves, addLeaf);
        else
            addLeaf(operand);
    }
    // Others need know only whether a FIFO is full, and not its count. A flag is that already.
    if (ofOneRegister && widths_[reg] > 1)
        return {.origin = Origin::State, .leaves = {reg, noSignal}};
    return about;
}

/// What is made of decisions alone must not wait for a table, and one bit is as soon flipped.
bool Tasks::isCheapToCompute(Signal signal) const {
    const auto [first, second] = signals_[signal].leaves;
    return originOf(signal) == Origin::Computed ||
           (originOf(signal) == Origin::Shared &&
            (second == noSignal ||
             (originOf(first) == Origin::Computed && originOf(second) == Origin::Computed)));
}

bool Tasks::isTabled(const Effect& effect) const {
    if (effect.action == Action::Pause) {
        const Signal leaf = signals_[effect.enable].leaves[0];
        return !isCheapToCompute(effect.enable) ||
               (leaf != noSignal && originOf(leaf) == Origin::State);
    }
    return effect.action == Action::Count ||
           (whole_.loadsControl(effect) && whole_.registers[effect.target].width <= widestTabled);
}

bool Tasks::isTapped(Signal signal) const {
    return signals_[signal].forInstructions && originOf(signal) != Origin::Constant &&
           !isCheapToCompute(signal);
}

void Tasks::findNeeds() {
    for (const Effect& effect : netlist_.effects) {
        bool About::*const need = isTabled(effect) ? &About::forTable : &About::forInstructions;
        signals_[effect.enable].*need = true;
        for (const Signal operand : netlist_.operands(effect))
            signals_[operand].*need = true;
    }
    for (size_t index = signals_.size(); index-- > 0;) {
        const Signal signal = signalAt(index);
        About& about = signals_[signal];
        if (about.origin == Origin::State)
            continue;
        if (about.origin == Origin::Computed)
            about.forInstructions |= std::exchange(about.forTable, false);
        about.forTable |= isTapped(signal);
        for (const Signal operand : netlist_.operands(netlist_.nodes[signal])) {
            signals_[operand].forTable |= about.forTable;
            signals_[operand].forInstructions |= about.forInstructions && !isTapped(signal);
        }
    }
}

void Tasks::add(Task::Kind kind, Signal signal, uint32_t target, std::span<const Signal> reads) {
    Task task{kind, signal, target, static_cast<uint32_t>(sources_.size()), 0};
    const auto addSource = [&](Signal source) {
        if (source != noSignal && originOf(source) != Origin::Constant)
            sources_.push_back(source);
    };
    for (const Signal read : reads) {
        if (task.isTabled() && originOf(read) == Origin::Shared)
            std::ranges::for_each(signals_[read].leaves, addSource);
        else
            addSource(read);
    }
    task.sources = static_cast<uint32_t>(sources_.size()) - task.firstSource;
    tasks_.push_back(task);
}

TaskNumber Tasks::makerOf(Signal signal) const {
    const About& about = signals_[signal];
    return about.origin == Origin::State ? signals_[about.leaves[0]].task : about.task;
}

} // namespace sluice::engine::tables
