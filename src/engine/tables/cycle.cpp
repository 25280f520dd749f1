#include "engine/tables/cycle.h"

#include <algorithm>
#include <utility>

namespace sluice::engine::tables {
namespace {

using code::Kind;
using code::Target;
using logic::Action;
using logic::Effect;
using logic::Op;

/// The reads of a section that come too late, since the first block or an earlier section writes.
std::set<Signal> overtakenReads(const Tasks& tasks, std::span<const Effect* const> first,
                                const std::vector<Section>& sections) {
    const logic::Netlist& netlist = tasks.netlist();
    std::set<std::pair<Action, uint32_t>> written;
    const auto noteWrites = [&](std::span<const Effect* const> effects) {
        for (const Effect* effect : effects)
            written.emplace(effect->action, effect->target);
    };
    const auto isOvertaken = [&](Signal signal) {
        const logic::Node& node = netlist.nodes[signal];
        return (node.op == Op::Register && written.contains({Action::Load, node.fields[0]})) ||
               (node.op == Op::Read && written.contains({Action::Write, node.fields[1]}));
    };
    noteWrites(first);
    std::set<Signal> reads;
    std::vector<const Section*> metIn(netlist.nodes.size());
    for (const Section& section : sections) {
        std::vector<Signal> waiting;
        for (const Effect* effect : section.effects)
            std::ranges::copy(netlist.operands(*effect), std::back_inserter(waiting));
        while (!waiting.empty()) {
            const Signal signal = waiting.back();
            waiting.pop_back();
            if (tasks.isTapped(signal) || std::exchange(metIn[signal], &section) == &section)
                continue;
            const auto operands = netlist.operands(netlist.nodes[signal]);
            if (isOvertaken(signal) ||
                (isPick(tasks, signal) && std::ranges::any_of(operands.subspan(1), isOvertaken)))
                reads.insert(signal);
            else
                waiting.insert(waiting.end(), operands.begin(), operands.end());
        }
        noteWrites(section.effects);
    }
    return reads;
}

/// The effects that the first block carries out.
std::vector<const Effect*> outside(const std::vector<Section>& sections, const Tasks& tasks) {
    std::set<const Effect*> inside;
    for (const Section& section : sections)
        inside.insert(section.effects.begin(), section.effects.end());
    std::vector<const Effect*> effects;
    for (const Effect& effect : tasks.netlist().effects)
        if (effect.action == Action::Report ||
            (isOfDataPath(tasks, effect) && !inside.contains(&effect)))
            effects.push_back(&effect);
    return effects;
}

} // namespace

std::vector<code::Block> writeCycle(const logic::Netlist& whole, const Tasks& tasks, Plan& plan,
                                    const std::vector<Section>& sections, State& state) {
    SlotUse slots;
    for (uint32_t cluster = 0; cluster < plan.clusters(); ++cluster)
        for (const TablePlan::Load& load : plan.tables()[plan.lastTableOf(cluster)].loads)
            slots.free.insert(load.reg);
    const std::vector<const Effect*> effects = outside(sections, tasks);
    size_t nextSlot = entrySlot(whole, plan.tables().size());
    for (const Signal signal : overtakenReads(tasks, effects, sections))
        slots.saved[signal] = nextSlot++;

    BlockWriter writer(whole, tasks, plan, slots);
    for (const auto [isTable, number] : plan.steps())
        isTable ? writer.lookUp(number) : writer.exitIf(tasks.all()[number].signal);
    for (const auto& [signal, slot] : slots.saved)
        writer.save(signal, slot);
    code::Block last{.code = {}, .lists = {}, .cycles = 0, .next = Target::block(0), .tooLong = {}};
    for (const Effect& effect : tasks.netlist().effects) {
        if (effect.action != Action::Step)
            continue;
        writer.save(effect.enable, nextSlot);
        last.add(Kind::Step, 64, {last.add(Kind::Load, 1, {}, nextSlot++)}, effect.target);
    }
    writer.carryOut(effects);
    state.needSlots(nextSlot);

    std::vector<code::Block> blocks;
    blocks.push_back(writer.finish(Target::block(1)));
    for (const Section& section : sections) {
        const Target behind = Target::block(blocks.size() + section.cases.size() + 1);
        for (const std::vector<bool>& enabled : section.cases) {
            writer.tryCase(section, enabled, Target::block(blocks.size() + 1));
            blocks.push_back(writer.finish(behind));
        }
        writer.carryOut(section.effects);
        blocks.push_back(writer.finish(behind));
    }
    blocks.push_back(std::move(last));

    for (const auto& [table, entry] : writer.lookedUp()) {
        if (!plan.tables()[table].counts.empty())
            blocks[0].add(Kind::Count, 64, {entry});
        if (writer.isKept(table) || table == plan.lastTableOf(plan.tables()[table].cluster))
            blocks[0].add(Kind::Store, 64, {entry}, entrySlot(whole, table));
    }
    return blocks;
}

} // namespace sluice::engine::tables
