#include "analysis/profile/remedies.h"

#include <algorithm>

#include "circuit/edit.h"
#include "support/limits.h"

namespace sluice::analysis {
namespace {

/// A run of more cycles times units than this is searched on so many cycles of its loops.
constexpr uint64_t workOfWholeTrials = 10'000'000;
constexpr uint64_t cyclesToSearchOn = 4000;
/// All trials together have about this many cycles times units, where to load and compile a unit
/// counts as so many cycles. That is some seconds.
constexpr uint64_t workOfAllTrials = 1'000'000'000;
constexpr uint64_t cyclesToCompile = 5000;
constexpr uint64_t ample = 64;
/// A smaller remedy is preferred if it keeps this share of the gain.
constexpr double enoughOfGain = 0.9;
constexpr size_t mostSingleLevers = 6;

uint64_t horizonOf(const Circuit& circuit, const Outcome& outcome, const Profile& profile) {
    if (outcome.cycles * circuit.units.size() <= workOfWholeTrials)
        return outcome.cycles;
    uint64_t start = 0;
    for (const LoopProfile& loop : profile.loops)
        if (loop.iterations.cycles >= outcome.cycles / 10)
            start = std::max(start, loop.iterations.firstStep);
    return std::min(outcome.cycles, start + cyclesToSearchOn);
}

/// A limit of a memory is raised by a factor, and all else by a number.
Change raised(Change change, uint64_t more) {
    if (uint64_t& number = change.numbers[0]; change.kind >= Change::Kind::Outstanding) {
        number = change.kind == Change::Kind::Interval
                     ? std::max<uint64_t>(number / (2 * more), 1)
                     : std::min(number * 2 * more, change.kind == Change::Kind::Banks
                                                       ? limits::banks
                                                       : limits::bufferSlots);
        return change;
    }
    for (uint64_t& number : change.numbers)
        number = std::min(number + more, change.kind == Change::Kind::Depths ? limits::queueEntries
                                                                             : limits::bufferSlots);
    return change;
}

/// The buffer that `--room` has put at a channel already, if there is one.
UnitId chosenRoomAt(const Circuit& circuit, ChannelId channel) {
    while (circuit.producer(channel).isAddedBuffer())
        channel = circuit.producer(channel).inputs[0];
    for (; circuit.consumer(channel).isAddedBuffer();
         channel = circuit.consumer(channel).outputs[0])
        if (circuit.consumer(channel).capacity.slots > 0)
            return circuit.channels[channel].to.unit;
    return {};
}

} // namespace

Remedies::Remedies(const Experiment& experiment, const Outcome& outcome, const Profile& profile)
    : trials_(experiment), circuit_(experiment.circuit()), outcome_(outcome), profile_(profile),
      horizon_(horizonOf(circuit_, outcome, profile)),
      budget_(std::clamp<uint64_t>(workOfAllTrials / std::max<size_t>(circuit_.units.size(), 1) /
                                       (horizon_ + cyclesToCompile),
                                   8, 400)) {}

Changes Remedies::changesOf(const Levers& levers) {
    Changes changes;
    for (const Lever& lever : levers)
        if (lever.more > 0)
            changes.push_back(raised(lever.stated, lever.more));
    return changes;
}

Remedies::Key Remedies::keyOf(const Levers& levers) {
    return {changesOf(levers), std::ranges::any_of(levers, &Lever::ideal)};
}

Edits Remedies::editsOf(const Levers& levers) const {
    using Kind = units::AddBuffer::Kind;
    Edits edits;
    std::map<UnitId, Bandwidth> memories;
    for (const auto& [stated, unit, channels, more, ideal] : levers) {
        if (more == 0)
            continue;
        const std::vector<uint64_t> numbers = raised(stated, more).numbers;
        const std::array value{static_cast<uint32_t>(numbers.front()),
                               static_cast<uint32_t>(numbers.back())};
        if (stated.kind >= Change::Kind::Outstanding) {
            Bandwidth& own =
                memories.try_emplace(unit, circuit_.units[unit].capacity.bandwidth).first->second;
            (stated.kind == Change::Kind::Outstanding ? own.outstanding
             : stated.kind == Change::Kind::Banks     ? own.banks
                                                      : own.interval) = value[0];
            edits.emplace_back(units::SetBandwidth{unit, own});
            continue;
        }
        if (unit && !ideal) {
            edits.emplace_back(units::TurnKnob{unit, value});
            continue;
        }
        for (const ChannelId channel : channels)
            if (const UnitId room = ideal ? UnitId{} : chosenRoomAt(circuit_, channel))
                edits.emplace_back(units::TurnKnob{room, value});
            else
                edits.emplace_back(
                    units::AddBuffer{channel, more, ideal ? Kind::Ideal : Kind::OfFile});
    }
    return edits;
}

/// A buffer that is full gets more slots, where it can have them. Any other channel gets room.
Remedies::Lever Remedies::leverOn(ChannelId channel, const ChannelIndex& index) const {
    if (const Unit& next = circuit_.consumer(channel);
        next.capacity.room != Room::Fixed && !next.added)
        return {{Change::Kind::Slots, circuit_.nameOf(next), {next.capacity.slots}},
                circuit_.channels[channel].to.unit,
                {channel},
                ample};
    const std::string name = nameForRoom(circuit_, channel);
    const UnitId room = chosenRoomAt(circuit_, channel);
    return {{Change::Kind::Room, name, {room ? circuit_.units[room].capacity.slots : 0}},
            {},
            channelsForRoom(circuit_, index, name),
            ample};
}

Remedies::Levers Remedies::leversOn(const std::vector<ChannelId>& channels,
                                    const std::vector<UnitId>& queues) const {
    Levers levers;
    for (const UnitId id : queues) {
        const Capacity& capacity = circuit_.units[id].capacity;
        const auto add = [&](bool limits, Change::Kind kind, std::vector<uint64_t> numbers) {
            if (limits)
                levers.push_back({{kind, circuit_.nameOf(circuit_.units[id]), std::move(numbers)},
                                  id,
                                  {},
                                  ample});
        };
        const auto [outstanding, banks, interval] = capacity.bandwidth;
        add(!capacity.bandwidth.isLimited(), Change::Kind::Depths,
            {capacity.depths[0], capacity.depths[1]});
        add(outstanding > 0, Change::Kind::Outstanding, {outstanding});
        add(banks > 0, Change::Kind::Banks, {banks});
        add(interval > 1, Change::Kind::Interval, {interval});
    }
    const ChannelIndex index(circuit_);
    for (const ChannelId id : channels)
        if (roomOn(circuit_, id) == RoomOn::Freely)
            if (Lever lever = leverOn(id, index);
                std::ranges::count(levers, lever.stated, &Lever::stated) == 0)
                levers.push_back(std::move(lever));
    return levers;
}

Remedies::Result Remedies::attempt(const Trials& trials, const Edits& edits, uint64_t horizon) const
    try {
    const bool whole = horizon == outcome_.cycles && outcome_.status == Status::Finished;
    Run run(trials.with(edits), {.transfers = !whole});
    const Status status = run.runToEnd(horizon);
    Result result{status == Status::Finished || (!whole && status == Status::Limit), run.cycles()};
    if (!whole) {
        for (const Tally& tally : run.transfers())
            result.transfers.push_back(tally.count);
    } else if (result.sound) {
        const Outcome other = outcomeOf(run);
        result.cycles = other.cycles;
        result.sound = other.hasValuesOf(outcome_);
    }
    return result;
} catch (const Error&) {
    return {}; // such as a circuit that is now over a limit
}

void Remedies::tryAll(const std::vector<Levers>& candidates) {
    std::vector<const Levers*> fresh;
    for (const Levers& levers : candidates)
        if (fresh.size() < budget_.left() && known_.try_emplace(keyOf(levers)).second)
            fresh.push_back(&levers);
    budget_.spend(fresh.size());
    trials_.inOrder(
        fresh.size(),
        [&](const Trials& own, size_t i) { return attempt(own, editsOf(*fresh[i]), horizon_); },
        [&](size_t i, Result result) {
            known_[keyOf(*fresh[i])] = std::move(result);
            return true;
        });
}

double Remedies::gainOf(const Result& result, const Goal& goal) {
    if (!result.sound)
        return -1;
    if (result.transfers.empty() || result.cycles < horizon_)
        return 1 - static_cast<double>(result.cycles) / static_cast<double>(horizon_);
    if (!plain_)
        plain_ = attempt(trials_, {}, horizon_);
    const uint64_t tokens = result.transfers[goal.pulse.index];
    return tokens ? 1 - static_cast<double>(plain_->transfers[goal.pulse.index]) /
                            static_cast<double>(tokens)
                  : 0;
}

double Remedies::gainOf(const Levers& levers, const Goal& goal) {
    if (changesOf(levers).empty())
        return 0;
    tryAll({levers});
    const auto result = known_.find(keyOf(levers));
    return result == known_.end() ? -1 : gainOf(result->second, goal);
}

std::optional<bool> Remedies::roomHelps(const Goal& goal) {
    if (outcome_.status != Status::Finished)
        return {};
    if (!roomy_)
        roomy_ = attempt(trials_, {units::AddRoomEverywhere{ample}}, horizon_);
    return roomy_->sound ? std::optional(gainOf(*roomy_, goal) >= goal.leastGain) : std::nullopt;
}

/// Lets go of some levers at once, or else of each half of them.
void Remedies::prune(Levers& levers, size_t first, size_t count, const Goal& goal, double wanted) {
    Levers fewer = levers;
    for (Lever& lever : std::span(fewer).subspan(first, count))
        lever.more = 0;
    if (count < levers.size() && gainOf(fewer, goal) >= wanted) {
        levers = fewer;
    } else if (count > 1) {
        prune(levers, first + count / 2, count - count / 2, goal, wanted);
        prune(levers, first, count / 2, goal, wanted);
    }
}

/// Where room takes no time, plenty of it does no harm, and what is not needed is taken away again.
/// With `pretends`, it takes no time in any dialect.
Remedies::Levers Remedies::searchIdeal(const Goal& goal, bool withRoom, bool pretends) {
    const auto marked = [&](Levers levers) {
        for (Lever& lever : levers)
            lever.ideal = pretends;
        return levers;
    };
    Levers levers =
        marked(leversOn(withRoom ? goal.stalled : std::vector<ChannelId>(), goal.queues));
    double gain = gainOf(levers, goal);
    // Another ring may be just as slow, and hide behind this one.
    if (withRoom || gain < goal.leastGain) {
        std::vector<ChannelId> stalled = goal.stalled;
        for (const ChannelId id : profile_.channels.ids())
            if (profile_.channels[id].stalls > 0 && profile_.channels[id].transfers > 1 &&
                !profile_.channels[id].endless)
                stalled.push_back(id);
        std::vector<UnitId> queues = goal.queues;
        for (const Level& level : profile_.levels)
            if (!queues.empty() && level.of != "token" &&
                std::ranges::count(queues, level.unit) == 0)
                queues.push_back(level.unit);
        const Levers all = marked(leversOn(stalled, queues));
        if (const double wider = gainOf(all, goal); gain < enoughOfGain * wider)
            std::tie(levers, gain) = std::pair(all, wider);
    }
    if (gain <= 0)
        return {};

    const double wanted = enoughOfGain * gain;
    prune(levers, 0, levers.size(), goal, wanted);
    std::erase_if(levers, [](const Lever& lever) { return lever.more == 0; });
    gain = gainOf(levers, goal);
    for (Lever& lever : levers) {
        const uint64_t depth =
            lever.stated.kind == Change::Kind::Depths ? std::ranges::max(lever.stated.numbers) : 0;
        for (lever.more = std::max<uint64_t>(depth, 1);
             lever.more < ample && gainOf(levers, goal) < std::max(wanted, 0.99 * gain);)
            lever.more = 2 * lever.more + depth;
        lever.more = std::min(lever.more, ample);
    }
    return levers;
}

void Remedies::keepBest(const std::vector<Levers>& candidates, const Goal& goal, Levers& best) {
    tryAll(candidates);
    for (const Levers& levers : candidates)
        if (gainOf(levers, goal) > gainOf(best, goal))
            best = levers;
}

void Remedies::tune(Levers& best, size_t lever, const Goal& goal) {
    const auto consider = [&](const std::vector<uint64_t>& amounts) {
        std::vector<Levers> candidates(amounts.size(), best);
        for (size_t i = 0; i < amounts.size(); ++i)
            candidates[i][lever].more = amounts[i];
        keepBest(candidates, goal, best);
    };
    consider({1, 2, 4, 8, 16, 32, ample});
    // The best may lie between two of those.
    for (uint64_t step = best[lever].more / 2; step > 0; step /= 2)
        consider({best[lever].more + step, best[lever].more - std::min(best[lever].more, step)});
}

/// A stage takes a cycle, so each place has a number of them that serves it best.
Remedies::Levers Remedies::searchStages(const Goal& goal) {
    const auto scaled = [](Levers levers, uint64_t numerator, uint64_t denominator) {
        for (Lever& lever : levers) {
            lever.more = (lever.more * numerator + denominator - 1) / denominator;
            lever.ideal = false;
        }
        return levers;
    };
    const auto searchFrom = [&](const Levers& start, uint64_t denominator) {
        Levers best = scaled(start, 0, 1);
        keepBest({scaled(start, 1, denominator), scaled(start, 2, denominator),
                  scaled(start, 4, denominator)},
                 goal, best);
        for (size_t i = 0; i < std::min(best.size(), mostSingleLevers); ++i)
            tune(best, i, goal);
        return best;
    };
    Levers best = searchFrom(leversOn(goal.stalled, {}), ample);
    // Where several ways must grow together, room without latency shows which, and by how much.
    if (roomy_ && gainOf(best, goal) < enoughOfGain * gainOf(*roomy_, goal))
        keepBest({searchFrom(searchIdeal(goal, true, true), 2)}, goal, best);
    if (const double gain = gainOf(best, goal); gain > 0)
        prune(best, 0, best.size(), goal, gain);
    return best;
}

void Remedies::seek(const Goal& goal, bool withRoom, Limit& limit) {
    if (outcome_.status != Status::Finished) {
        limit.whyNoRemedy = "the run did not finish, so there are no cycles to compare";
        return;
    }
    const bool stages = circuit_.bufferSpelling == BufferSpelling::CirctStages;
    Levers levers =
        stages && goal.queues.empty() ? Levers() : searchIdeal(goal, withRoom && !stages);
    if (stages && changesOf(levers).empty())
        levers = searchStages(goal);
    if (!changesOf(levers).empty()) {
        const auto known = horizon_ == outcome_.cycles ? known_.find(keyOf(levers)) : known_.end();
        const Result result = known != known_.end()
                                  ? known->second
                                  : attempt(trials_, editsOf(levers), outcome_.cycles);
        if (result.sound && result.cycles < outcome_.cycles) {
            limit.remedy = {changesOf(levers), result.cycles};
            return;
        }
    }
    limit.whyNoRemedy =
        budget_.left() == 0
            ? "the search gave up, since its trials took too long; 'sluice size' goes on for longer"
        : stages ? "each stage that was tried costs as much time as its room wins"
                 : "no trial with more room or a deeper queue was faster and gave the same values";
}

} // namespace sluice::analysis
