#include "analysis/cycles/search.h"

namespace sluice::analysis {

namespace {

/// A search runs on past its hit to the end of a stretch. Each is twice as long as the one before.
constexpr uint64_t shortestStretch = 64;
constexpr uint64_t longestStretch = uint64_t{1} << 18;

/// `when`, if a word also has the value that is wanted.
logic::Bit andIs(logic::Bit when, logic::Word word, const std::optional<Limbs>& wanted) {
    return wanted && word.width > 0
               ? when & decide(equal(word, word.builder->constant(*wanted, word.width)))
               : when;
}

} // namespace

logic::Bit Tripwires::holdsOn(units::Hardware& hardware, const Condition& condition,
                              ChannelId channel) {
    const units::Link& link = hardware.link(channel);
    if (!condition.stall && !condition.number)
        return andIs(link.transfer, link.data, condition.value);
    const logic::Register count = hardware.logic().newRegister(logic::Role::Data, 64);
    if (condition.number) {
        count.load(link.transfer, count + count.like(1));
        counts_.emplace_back(channel, count.index);
        return link.transfer & decide(equal(count, *condition.number));
    }
    const logic::Bit stalls = link.valid & !link.ready;
    const logic::Flag stalled = hardware.logic().flag();
    const logic::Word waited = select(stalled, count + count.like(1), count.like(1));
    stalled.next(stalls);
    count.load(stalls, waited);
    return stalls & decide(equal(waited, condition.stall));
}

void Tripwires::attach(units::Hardware& hardware) {
    for (size_t i = 0; i < conditions_.size(); ++i) {
        const Condition& condition = conditions_[i];
        for (const ChannelId id : condition.channels)
            hardware.report(holdsOn(hardware, condition, id), {hardware.link(id).data},
                            [this, i, id](units::Record&, uint64_t step, LimbSpan value) {
                                note({step, i, id, {}, 0, {value.begin(), value.end()}});
                            });
        for (const units::AccessPort& port : hardware.insight().allAccesses()) {
            if (!port.writes || port.memory != condition.memory)
                continue;
            const logic::Word offset = resize(port.offset, 64);
            const logic::Bit there = condition.number
                                         ? port.happens & decide(equal(offset, *condition.number))
                                         : port.happens;
            hardware.report(
                andIs(there, port.word, condition.value), {offset, port.word},
                [this, i, op = port.op](units::Record&, uint64_t step, LimbSpan values) {
                    note({step, i, {}, op, values[0], {values.begin() + 1, values.end()}});
                });
        }
    }
}

/// Within a cycle, the engines report in any order.
void Tripwires::note(Hit hit) {
    const auto rank = [](const Hit& of) { return std::tuple(of.condition, of.channel, of.store); };
    if (hit.step < from_)
        return;
    if (!first || (hit.step == first->step && rank(hit) < rank(*first)))
        first = hit;
    if (!last || hit.step > last->step || rank(hit) < rank(*last))
        last = std::move(hit);
}

void Tripwires::takeCounts(Run& run) const {
    for (const auto& [channel, count] : counts_)
        run.engine().edit().slots[count] =
            run.engine().settleTallies()[run.model().tallyOf(channel)].count;
}

uint64_t Tripwires::lead() const {
    uint64_t longest = 0;
    for (const Condition& condition : conditions_)
        longest = std::max(longest, condition.stall);
    return longest;
}

std::optional<uint64_t> firstStepOf(const Experiment& experiment, const Condition& condition,
                                    uint64_t maxCycles) {
    Tripwires wires({condition});
    Run run(experiment, {.watchers = {&wires}});
    for (uint64_t stretch = shortestStretch;
         !wires.first && !run.status() && run.cycles() < maxCycles;
         stretch = std::min(2 * stretch, longestStretch))
        run.run(std::min(maxCycles, run.cycles() + stretch));
    return wires.first ? std::optional(wires.first->step) : std::nullopt;
}

Scout::Scout(Timeline& timeline, const Experiment& experiment, std::vector<Condition> conditions)
    : timeline_(timeline), wires_(std::move(conditions)),
      run_(experiment, {.transfers = true, .data = true, .watchers = {&wires_}}) {}

void Scout::startAt(uint64_t step) {
    timeline_.bring(follower_, step - std::min(step, wires_.lead()));
    wires_.takeCounts(run_);
    wires_.watchFrom(step);
}

std::optional<Hit> Scout::next(uint64_t from, const std::function<uint64_t(uint64_t)>& extend) {
    startAt(position_ = from);
    for (uint64_t stretch = shortestStretch; !wires_.first;
         stretch = std::min(2 * stretch, longestStretch)) {
        const uint64_t end = extend(position_ + stretch);
        if (end <= position_)
            break;
        timeline_.play(follower_, end);

        position_ = end;
    }
    return wires_.first;
}

std::optional<Hit> Scout::previous(uint64_t end) {
    for (position_ = end; position_ > 0;) {
        const uint64_t first = timeline_.lastSavedStep(position_ - 1);
        startAt(first);
        timeline_.play(follower_, position_);
        if (wires_.last)
            return wires_.last;
        position_ = first;
    }
    return {};
}

} // namespace sluice::analysis
