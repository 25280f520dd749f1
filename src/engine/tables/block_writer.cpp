#include "engine/tables/block_writer.h"

#include <algorithm>
#include <utility>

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

} // namespace

bool isPick(const Tasks& tasks, Signal signal) {
    const std::vector<logic::Node>& nodes = tasks.netlist().nodes;
    const auto [a, b, c] = nodes[signal].fields;
    const auto isInSlot = [&](Signal s) {
        return nodes[s].op == Op::Register && !tasks.isTapped(s);
    };
    return nodes[signal].op == Op::Select && tasks.isTapped(a) && isInSlot(b) && isInSlot(c) &&
           nodes[b].fields[0] - nodes[c].fields[0] <= farthestSlot;
}

BlockWriter::BlockWriter(const logic::Netlist& whole, const Tasks& tasks, Plan& plan,
                         const SlotUse& slots)
    : whole_(whole), netlist_(tasks.netlist()), tasks_(tasks), plan_(plan), slots_(slots),
      values_(netlist_.nodes.size(), code::noValue) {}

void BlockWriter::exitIf(Signal signal) {
    block_.add(Kind::Guard, 1, {valueOf(signal), block_.constant(0)}, Target().bits);
}

void BlockWriter::lookUp(uint32_t number) {
    const TablePlan& table = plan_.tables()[number];
    Value column = block_.constant(0);
    for (size_t i = table.inputs.size(); i-- > 0;) {
        const Signal input = table.inputs[i];
        if (tasks_.originOf(input) != Origin::Computed)
            continue;
        const Value higher =
            block_.add(Kind::Shl, 32, {column, block_.constant(tasks_.widthOf(input))});
        column = block_.add(Kind::Add, 32, {higher, valueOf(input)});
    }
    for (const FieldNumber input : table.inputFields)
        column = block_.add(Kind::Add, 32, {column, field(input)});

    const Value before = number == plan_.firstTableOf(table.cluster)
                             ? keptEntry(plan_.lastTableOf(table.cluster))
                             : lookedUp_.at(number - 1);
    lookedUp_[number] =
        block_.add(Kind::Lookup, 64, {block_.add(Kind::Field, 64, {before}), column},
                   uint64_t{number} << 32 | Target().bits);
}

void BlockWriter::tryCase(const Section& section, const std::vector<bool>& enabled,
                          Target otherwise) {
    std::map<uint32_t, std::set<Field::Part>> byGiver;
    std::vector<const Effect*> effects;
    for (size_t i = 0; i < enabled.size(); ++i) {
        const Signal enable = section.effects[i]->enable;
        byGiver[plan_.giverOf(enable, moment_)].insert({enable, 1, enabled[i]});
        define(enable, block_.constant(enabled[i]));
        if (enabled[i])
            effects.push_back(section.effects[i]);
    }
    Value differs = block_.constant(0);
    for (const auto& [giver, parts] : byGiver)
        differs = block_.add(Kind::Or, 1,
                             {differs, field(plan_.tap({parts.begin(), parts.end()}, moment_))});
    block_.add(Kind::Guard, 1, {differs, block_.constant(0)}, otherwise.bits);
    carryOut(effects);
}

void BlockWriter::carryOut(std::span<const Effect* const> effects) {
    for (const Effect* effect : effects) {
        if (!freeSlotFor(*effect))
            valueOf(effect->enable);
        for (const Signal operand : netlist_.operands(*effect))
            valueOf(operand);
    }
    for (const Effect* effect : effects)
        carryOut(*effect);
}

void BlockWriter::save(Signal signal, size_t slot) {
    block_.add(Kind::Store, 64, {valueOf(signal)}, slot);
}

code::Block BlockWriter::finish(Target next) {
    block_.next = next;
    block_.cycles = moment_ == Plan::Moment::BeforeLookups ? 1 : 0;
    moment_ = Plan::Moment::AfterLookups;
    for (const Signal signal : defined_)
        values_[signal] = code::noValue;
    defined_.clear();
    loaded_.clear();
    return std::exchange(block_, {});
}

/// Depth first, on a stack of its own: a path can be as long as the circuit.
Value BlockWriter::valueOf(Signal root) {
    const auto isMissing = [&](Signal signal) { return values_[signal] == code::noValue; };
    for (stack_.push_back(root); !stack_.empty();) {
        const Signal signal = stack_.back();
        const size_t depth = stack_.size();
        if (!tasks_.isTapped(signal) && !isPick(tasks_, signal) && !isSaved(signal))
            std::ranges::copy_if(netlist_.operands(netlist_.nodes[signal]),
                                 std::back_inserter(stack_), isMissing);
        if (stack_.size() == depth) {
            if (isMissing(signal))
                define(signal, compute(signal));
            stack_.pop_back();
        }
    }
    return values_[root];
}

void BlockWriter::define(Signal signal, Value value) {
    values_[signal] = value;
    defined_.push_back(signal);
}

Value BlockWriter::keptEntry(uint32_t table) {
    kept_.insert(table);
    const auto [known, isNew] = loaded_.try_emplace(table);
    if (isNew)
        known->second = block_.add(Kind::Load, 64, {}, entrySlot(whole_, table));
    return known->second;
}

Value BlockWriter::field(FieldNumber number) {
    const Field& field = plan_.tables()[number.table].fields[number.field];
    const Value entry = field.ofNextCycle || moment_ == Plan::Moment::AfterLookups
                            ? keptEntry(number.table)
                            : lookedUp_.at(number.table);
    return block_.add(Kind::Field, field.width, {entry}, field.offset);
}

Value BlockWriter::tap(Signal signal, uint32_t factor) {
    return field(plan_.tap({{signal, factor}}, moment_));
}

bool BlockWriter::isSaved(Signal signal) const {
    return moment_ == Plan::Moment::AfterLookups && slots_.saved.contains(signal);
}

Value BlockWriter::compute(Signal signal) {
    const logic::Node& node = netlist_.nodes[signal];
    const auto [a, b, c] = node.fields;
    if (tasks_.isTapped(signal))
        return tap(signal, 1);
    if (isSaved(signal))
        return block_.add(Kind::Load, tasks_.widthOf(signal), {}, slots_.saved.at(signal));
    if (isPick(tasks_, signal)) {
        const uint32_t high = netlist_.nodes[b].fields[0];
        const uint32_t low = netlist_.nodes[c].fields[0];
        return block_.add(Kind::Pick,
                          std::max(whole_.registers[high].width, whole_.registers[low].width),
                          {tap(a, high - low)}, uint64_t{high} << 32 | low);
    }
    return addNode(block_, whole_, node, netlist_.operands(node), values_);
}

/// Where a load can store its value while it is not enabled.
std::optional<uint32_t> BlockWriter::freeSlotFor(const Effect& effect) const {
    const Value enable = values_[effect.enable];
    const bool isKnown = enable != code::noValue && block_.code[enable].kind == Kind::Constant;
    if (effect.action != Action::Load || !tasks_.isTapped(effect.enable) || isKnown)
        return {};
    const auto above = slots_.free.lower_bound(effect.target);
    if (above == slots_.free.begin() || effect.target - *std::prev(above) > farthestSlot)
        return {};
    return *std::prev(above);
}

void BlockWriter::carryOut(const Effect& effect) {
    const auto operands = netlist_.operands(effect);
    if (const auto free = freeSlotFor(effect))
        block_.add(Kind::Put, 64, {values_[operands[0]], tap(effect.enable, effect.target - *free)},
                   uint64_t{*free} << 32 | effect.target);
    else
        addEffect(block_, whole_, effect, operands, values_);
}

} // namespace sluice::engine::tables
