#include "simulation/token_order/recorder.h"

#include <map>
#include <unordered_set>

namespace sluice::token_order {
namespace {

/// Instructions before they are simplified. Beyond this, a branch is cheaper than the way that is
/// not taken.
constexpr size_t longestWay = 600;
/// A block takes no more decisions from this size on.
constexpr size_t longBlock = 8000;
constexpr size_t mostInstructionsOfANode = 200;
/// Ways that meet only after expected decisions are both taken if each is taken once in so many
/// times. Else a branch is foreseen well enough.
constexpr uint64_t rarestWay = 6;
constexpr uint32_t mostExpectedInAWay = 4;
constexpr uint64_t timesToExpect = 4;

} // namespace

void Instructions::write(uint32_t array, Value address, Value value) {
    if (taken != code::noValue)
        value = select(taken, value, read(array, address));
    hasEffects = true;
    block.add(code::Kind::Write, 64, {address, value}, array);
}

void Instructions::deliver(uint32_t result, std::span<const Value> token) {
    std::vector<Value> list{taken == code::noValue ? constant(1) : taken};
    list.insert(list.end(), token.begin(), token.end());
    hasEffects = true;
    block.add(code::Kind::Report, 64, list, result);
}

Instructions::Stores Instructions::undoTo(size_t mark) {
    Stores stores(undo_.begin() + static_cast<ptrdiff_t>(mark), undo_.end());
    for (auto& [slot, value] : stores)
        value = stored_[slot];
    std::ranges::sort(stores);
    stores.erase(std::unique(stores.begin(), stores.end()), stores.end());
    for (; undo_.size() > mark; undo_.pop_back())
        stored_[undo_.back().first] = undo_.back().second;
    return stores;
}

void Instructions::storeEither(Value condition, const Stores& ifTrue, const Stores& ifFalse) {
    std::map<Slot, std::array<Value, 2>> ways;
    for (const bool holds : {true, false})
        for (const auto& [slot, value] : holds ? ifTrue : ifFalse)
            ways.try_emplace(slot, std::array{stored_[slot], stored_[slot]}).first->second[holds] =
                value;
    for (const auto& [slot, way] : ways)
        store(slot, way[0] == way[1] ? way[0]
                                     : select(condition, orOld(slot, way[1]), orOld(slot, way[0])));
}

bool Recorder::isExpected(const Decision& decision) {
    const Habit& habit = runner_.habitOf(decision);
    return !writer_.hasEffects && habit.other == 0 && habit.same >= timesToExpect;
}

bool Recorder::follow(const Decision& decision, uint64_t way) {
    ++recording_.decisions;
    if (writer_.taken == code::noValue)
        writer_.mostSize = longBlock + mostInstructionsOfANode * runner_.graph.nodes.size();
    machine_.decide(decision, way);
    return machine_.settle();
}

bool Recorder::expect(const Decision& decision) {
    const code::Value way = writer_.constant(runner_.habitOf(decision).way);
    code::Value value = machine_.valueOf(decision);
    if (writer_.taken != code::noValue)
        value = writer_.select(writer_.taken, value, way);
    writer_.block.add(code::Kind::Guard, 1, {value, way}, code::Target().bits);
    recording_.expected.push_back(decision);
    return follow(decision, runner_.habitOf(decision).way);
}

bool Recorder::takeBothWays(const Decision& decision) {
    const auto [way, same, other] = runner_.habitOf(decision);
    return decision.port == none && decision.mask == 1 &&
           (takeBothWays(decision, 0) || (rarestWay * std::min(same, other) > same + other &&
                                          takeBothWays(decision, mostExpectedInAWay)));
}

bool Recorder::takeBothWays(const Decision& decision, uint32_t further) {
    Cells& cells = runner_.marking.cells;
    const auto before = std::tuple(writer_.block.code.size(), recording_.expected.size(),
                                   recording_.decisions, writer_.hasEffects);
    const code::Value condition = machine_.valueOf(decision);
    const size_t firstOfWays = writer_.block.code.size();
    const size_t cellsMark = cells.mark();
    const size_t storesMark = writer_.mark();
    std::array<std::vector<Cells::Setting>, 2> markings;
    std::array<Instructions::Stores, 2> stores;
    bool agree = true;
    for (uint64_t way = 0; agree && way < 2; ++way) {
        cells.undoTo(cellsMark);
        writer_.mostSize = writer_.block.code.size() + longestWay;
        writer_.taken = writer_.apply(logic::Op::Xor, condition, writer_.constant(1 - way));
        agree = follow(decision, way);
        for (uint32_t i = 0; agree && i < further; ++i) {
            const std::optional<Decision> next = machine_.demand.from(root_);
            if (!next || !isExpected(*next))
                break;
            agree = expect(*next);
        }
        machine_.forgetValues();
        if (further > 0)
            machine_.demand.forget();
        markings[way] = cells.changedSince(cellsMark);
        stores[way] = writer_.undoTo(storesMark);
    }
    writer_.taken = code::noValue;
    const auto isCostly = [](const code::Instruction& i) { return i.kind == code::Kind::Call; };
    if (agree && markings[0] == markings[1] &&
        std::ranges::none_of(std::span(writer_.block.code).subspan(firstOfWays), isCostly)) {
        writer_.storeEither(condition, stores[1], stores[0]);
        return true;
    }
    cells.undoTo(cellsMark);
    writer_.block.code.resize(std::get<0>(before));
    recording_.expected.resize(std::get<1>(before));
    std::tie(std::ignore, std::ignore, recording_.decisions, writer_.hasEffects) = before;
    return false;
}

std::optional<Recorder::Recording> Recorder::record(NodeId root, uint64_t way,
                                                    const std::function<bool()>& isKnown) {
    root_ = root;
    recording_ = {};
    writer_.block = {};
    writer_.hasEffects = false;
    writer_.undoTo(0);
    machine_.forgetValues();
    machine_.demand.forget();
    std::unordered_set<uint64_t> passed;
    bool settled = true;
    do {
        const std::optional<Decision> decision = machine_.demand.from(root);
        if (decision && takeBothWays(*decision))
            continue;
        if (decision && isExpected(*decision) &&
            (recording_.decisions > 0 || runner_.habitOf(*decision).way == way)) {
            settled = expect(*decision);
        } else if (decision && recording_.decisions == 0) {
            recording_.isGuarded = true;
            recording_.hasTwoWays = decision->mask == 1;
            writer_.block.add(code::Kind::Guard, 1,
                              {machine_.valueOf(*decision), writer_.constant(way)}, otherWay.bits);
            settled = follow(*decision, way);
        } else {
            break;
        }
    } while (settled && writer_.block.code.size() < longBlock && !isKnown() &&
             passed.insert(runner_.marking.cells.hash()).second);
    if (!settled)
        return {};
    for (const auto& [slot, value] : writer_.undoTo(0))
        if (value != code::noValue)
            writer_.block.add(code::Kind::Store, 64, {value}, slot);
    recording_.block = std::move(writer_.block);
    return std::move(recording_);
}

} // namespace sluice::token_order
