#include "engine/tables/cycle.h"

#include <algorithm>
#include <optional>
#include <set>

#include "engine/code/translate.h"

namespace sluice::engine::tables {
namespace {

using code::Kind;
using code::Target;
using code::Value;
using logic::Action;
using logic::Effect;
using logic::Op;

/// The most that a tapped bit can be multiplied by.
constexpr uint32_t farthestSlot = UINT8_MAX;

/// Writes one block of a cycle.
class BlockWriter {
public:
    /// `freeSlots` are those of the tabled registers, which nothing reads while tables run.
    BlockWriter(const logic::Netlist& whole, const Jobs& jobs, Plan& plan, Plan::Moment moment,
                const std::set<uint32_t>& freeSlots)
        : whole_(whole), netlist_(jobs.netlist()), jobs_(jobs), plan_(plan), moment_(moment),
          freeSlots_(freeSlots), values_(netlist_.nodes.size(), code::noValue) {
        block.cycles = moment == Plan::Moment::BeforeLookups ? 1 : 0;
    }

    code::Block block;
    std::map<uint32_t, Value> lookedUp; ///< here, by table
    std::map<uint32_t, Value> loaded;   ///< the entries that were taken from their slots

    void exitIf(Signal signal) {
        block.add(Kind::Guard, 1, {valueOf(signal), block.constant(0)}, Target().bits);
    }

    void lookUp(uint32_t number) {
        const TablePlan& table = plan_.tables()[number];
        Value column = block.constant(0);
        for (size_t i = table.inputs.size(); i-- > 0;) {
            const Signal input = table.inputs[i];
            if (jobs_.originOf(input) != Origin::Computed)
                continue;
            const Value higher =
                block.add(Kind::Shl, 32, {column, block.constant(jobs_.widthOf(input))});
            column = block.add(Kind::Add, 32, {higher, valueOf(input)});
        }
        for (const FieldNumber input : table.inputFields)
            column = block.add(Kind::Add, 32, {column, field(input)});

        const Value before = number == plan_.firstTableOf(table.cluster)
                                 ? keptEntry(plan_.lastTableOf(table.cluster))
                                 : lookedUp.at(number - 1);
        lookedUp[number] =
            block.add(Kind::Lookup, 64, {block.add(Kind::Field, 64, {before}), column},
                      uint64_t{number} << 32 | Target().bits);
    }

    /// Goes to `target` unless one of some tapped signals holds.
    void exitUnlessAny(std::span<const Signal> signals, Target target) {
        std::map<uint32_t, std::set<Field::Part>> byGiver;
        for (const Signal signal : signals)
            byGiver[plan_.giverOf(signal, moment_)].insert({signal, 1});
        Value any = block.constant(0);
        for (const auto& [giver, parts] : byGiver)
            any = block.add(Kind::Or, 1,
                            {any, field(plan_.tap({parts.begin(), parts.end()}, moment_))});
        block.add(Kind::Guard, 1, {any, block.constant(1)}, target.bits);
    }

    /// They all read the state as it is before the first of them.
    void carryOut(std::span<const Effect* const> effects) {
        for (const Effect* effect : effects) {
            if (!freeSlotFor(*effect))
                valueOf(effect->enable);
            for (const Signal operand : netlist_.operands(*effect))
                valueOf(operand);
        }
        for (const Effect* effect : effects)
            carryOut(*effect);
    }

    /// Depth first, on a stack of its own: a path can be as long as the circuit.
    Value valueOf(Signal root) {
        const auto isMissing = [&](Signal signal) { return values_[signal] == code::noValue; };
        for (stack_.push_back(root); !stack_.empty();) {
            const Signal signal = stack_.back();
            const size_t depth = stack_.size();
            if (!jobs_.isTapped(signal) && !isPick(signal))
                std::ranges::copy_if(netlist_.operands(netlist_.nodes[signal]),
                                     std::back_inserter(stack_), isMissing);
            if (stack_.size() == depth) {
                if (isMissing(signal))
                    values_[signal] = compute(signal);
                stack_.pop_back();
            }
        }
        return values_[root];
    }

private:
    Value keptEntry(uint32_t table) {
        const auto [known, isNew] = loaded.try_emplace(table);
        if (isNew)
            known->second = block.add(Kind::Load, 64, {}, entrySlot(whole_, table));
        return known->second;
    }

    Value field(FieldNumber number) {
        const Field& field = plan_.tables()[number.table].fields[number.field];
        const Value entry = field.ofNextCycle || moment_ == Plan::Moment::AfterLookups
                                ? keptEntry(number.table)
                                : lookedUp.at(number.table);
        return block.add(Kind::Field, field.width, {entry}, field.offset);
    }

    Value tap(Signal signal, uint32_t factor) {
        return field(plan_.tap({{signal, factor}}, moment_));
    }

    /// Whether it selects one of two registers by a tapped bit, which can then be the address.
    bool isPick(Signal signal) const {
        const logic::Node& node = netlist_.nodes[signal];
        const auto [a, b, c] = node.fields;
        const auto isInSlot = [&](Signal s) {
            return netlist_.nodes[s].op == Op::Register && !jobs_.isTapped(s);
        };
        return node.op == Op::Select && jobs_.isTapped(a) && isInSlot(b) && isInSlot(c) &&
               netlist_.nodes[b].fields[0] - netlist_.nodes[c].fields[0] <= farthestSlot;
    }

    Value compute(Signal signal) {
        const logic::Node& node = netlist_.nodes[signal];
        const auto [a, b, c] = node.fields;
        if (jobs_.isTapped(signal))
            return tap(signal, 1);
        if (isPick(signal)) {
            const uint32_t high = netlist_.nodes[b].fields[0];
            const uint32_t low = netlist_.nodes[c].fields[0];
            return block.add(Kind::Pick,
                             std::max(whole_.registers[high].width, whole_.registers[low].width),
                             {tap(a, high - low)}, uint64_t{high} << 32 | low);
        }
        return addNode(block, whole_, node, netlist_.operands(node), values_);
    }

    /// Where a load can store its value while it is not enabled.
    std::optional<uint32_t> freeSlotFor(const Effect& effect) const {
        if (effect.action != Action::Load || !jobs_.isTapped(effect.enable))
            return {};
        const auto above = freeSlots_.lower_bound(effect.target);
        if (above == freeSlots_.begin() || effect.target - *std::prev(above) > farthestSlot)
            return {};
        return *std::prev(above);
    }

    void carryOut(const Effect& effect) {
        const auto operands = netlist_.operands(effect);
        if (const auto free = freeSlotFor(effect))
            block.add(Kind::Put, 64,
                      {values_[operands[0]], tap(effect.enable, effect.target - *free)},
                      uint64_t{*free} << 32 | effect.target);
        else
            addEffect(block, whole_, effect, operands, values_);
    }

    const logic::Netlist& whole_;
    const logic::Netlist& netlist_;
    const Jobs& jobs_;
    Plan& plan_;
    Plan::Moment moment_;
    const std::set<uint32_t>& freeSlots_;
    std::vector<Value> values_; ///< of the signals that this block has
    std::vector<Signal> stack_;
};

} // namespace

std::vector<code::Block> writeCycle(const logic::Netlist& whole, const Jobs& jobs, Plan& plan,
                                    const std::vector<Section>& sections) {
    std::set<uint32_t> freeSlots;
    std::set<uint32_t> keptTables;
    for (uint32_t cluster = 0; cluster < plan.clusters(); ++cluster) {
        keptTables.insert(plan.lastTableOf(cluster));
        for (const TablePlan::Load& load : plan.tables()[plan.lastTableOf(cluster)].loads)
            freeSlots.insert(load.reg);
    }

    BlockWriter first(whole, jobs, plan, Plan::Moment::BeforeLookups, freeSlots);
    for (const auto [isTable, number] : plan.steps())
        isTable ? first.lookUp(number) : first.exitIf(jobs.all()[number].signal);
    std::vector<const Effect*> effects;
    std::vector<const Effect*> steps;
    for (const Effect& effect : jobs.netlist().effects) {
        if (effect.action == Action::Report || (sections.empty() && isOfDataPath(jobs, effect)))
            effects.push_back(&effect);
        if (effect.action == Action::Step)
            steps.push_back(&effect);
    }
    // Devices step last of all, so their enables have to wait in slots, behind those of the
    // entries.
    std::vector<Value> stepEnables;
    for (const Effect* step : steps)
        stepEnables.push_back(first.valueOf(step->enable));
    first.carryOut(effects);

    std::vector<code::Block> blocks(1);
    for (const Section& section : sections) {
        BlockWriter writer(whole, jobs, plan, Plan::Moment::AfterLookups, freeSlots);
        if (!section.enables.empty())
            writer.exitUnlessAny(section.enables, Target::block(blocks.size() + 1));
        writer.carryOut(section.effects);
        for (const auto& [table, entry] : writer.loaded)
            keptTables.insert(table);
        blocks.push_back(std::move(writer.block));
    }
    code::Block& last = blocks.emplace_back();
    last.cycles = 0;
    for (size_t i = 0; i < steps.size(); ++i) {
        const size_t slot = entrySlot(whole, plan.tables().size() + i);
        first.block.add(Kind::Store, 64, {stepEnables[i]}, slot);
        last.add(Kind::Step, 64, {last.add(Kind::Load, 1, {}, slot)}, steps[i]->target);
    }

    for (const auto& [table, entry] : first.lookedUp) {
        if (!plan.tables()[table].counts.empty())
            first.block.add(Kind::Count, 64, {entry});
        if (keptTables.contains(table))
            first.block.add(Kind::Store, 64, {entry}, entrySlot(whole, table));
    }
    blocks[0] = std::move(first.block);
    for (size_t i = 0; i < blocks.size(); ++i)
        blocks[i].next = Target::block((i + 1) % blocks.size());
    return blocks;
}

} // namespace sluice::engine::tables
