#include "analysis/profile/remedies.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "circuit/edit.h"
#include "circuit/names.h"
#include "support/limits.h"
#include "units/buffers.h"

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

} // namespace

Remedies::Remedies(const Experiment& experiment, const Outcome& outcome, const Rebuild& rebuild,
                   const Profile& profile)
    : experiment_(experiment), outcome_(outcome), rebuild_(rebuild), profile_(profile),
      horizon_(outcome.cycles) {
    const uint64_t units = experiment.circuit().units.size();
    if (horizon_ * units > workOfWholeTrials) {
        uint64_t start = 0;
        for (const LoopProfile& loop : profile.loops)
            if (loop.iterations.cycles >= outcome.cycles / 10)
                start = std::max(start, loop.iterations.firstStep);
        horizon_ = std::min(horizon_, start + cyclesToSearchOn);
    }
    trialsLeft_ =
        std::clamp<uint64_t>(workOfAllTrials / units / (horizon_ + cyclesToCompile), 8, 400);
}

Changes Remedies::changesOf(const Levers& levers) {
    Changes changes;
    for (auto [option, target, numbers, more] : levers) {
        for (uint64_t& number : numbers)
            number = std::min(number + more,
                              numbers.size() > 1 ? limits::queueEntries : limits::bufferSlots);
        if (more > 0)
            changes.emplace_back(option, fmt::format("{}={}", target, fmt::join(numbers, ",")));
    }
    return changes;
}

/// A buffer that is full gets more slots, where it can have them. Any other channel gets room.
Remedies::Levers Remedies::leversOn(const std::vector<ChannelId>& channels,
                                    const std::vector<UnitId>& queues) const {
    const Circuit& circuit = experiment_.circuit();
    Levers levers;
    for (const UnitId id : queues)
        levers.push_back({"lsq-depth",
                          circuit.nameOf(circuit.units[id]),
                          {circuit.units[id].depths[0], circuit.units[id].depths[1]},
                          ample});
    for (const ChannelId id : channels) {
        const Unit& next = circuit.consumer(id);
        if (roomOn(circuit, id) != RoomOn::Freely)
            continue;
        const Lever lever = next.room != Room::Fixed && !next.added
                                ? Lever{"slots", circuit.nameOf(next), {next.slots}, ample}
                                : Lever{"room", nameForRoom(circuit, id), {0}, ample};
        if (std::ranges::none_of(levers, [&](const Lever& other) {
                return other.target == lever.target && other.option == lever.option;
            }))
            levers.push_back(lever);
    }
    return levers;
}

Remedies::Trial Remedies::attempt(const Experiment& changed, uint64_t horizon) const {
    const bool whole = horizon == outcome_.cycles && outcome_.status == Status::Finished;
    Run run(changed, {.transfers = !whole});
    const Status status = run.runToEnd(horizon);
    Trial trial{status == Status::Finished || (!whole && status == Status::Limit), run.cycles()};
    if (!whole) {
        for (const Tally& tally : run.transfers())
            trial.transfers.push_back(tally.count);
    } else if (trial.sound) {
        const Outcome other = outcomeOf(run);
        trial.cycles = other.cycles;
        trial.sound = other.hasValuesOf(outcome_);
    }
    return trial;
}

const Remedies::Trial& Remedies::attempt(const Levers& levers, uint64_t horizon) {
    const auto [entry, isNew] = trials_.try_emplace({changesOf(levers), horizon});
    if (!isNew)
        return entry->second;
    trialsLeft_ -= std::min<uint64_t>(trialsLeft_, 1);
    try {
        entry->second = attempt(experiment_.on(rebuild_(entry->first.first)), horizon);
    } catch (const Error&) {
        entry->second.sound = false; // such as a circuit that is now over a limit
    }
    return entry->second;
}

double Remedies::gainOf(const Trial& trial, const Goal& goal) {
    if (!trial.sound)
        return -1;
    if (trial.transfers.empty() || trial.cycles < horizon_)
        return 1 - static_cast<double>(trial.cycles) / static_cast<double>(horizon_);
    if (!plain_)
        plain_ = attempt(experiment_, horizon_);
    const uint64_t tokens = trial.transfers[goal.pulse.index];
    return tokens ? 1 - static_cast<double>(plain_->transfers[goal.pulse.index]) /
                            static_cast<double>(tokens)
                  : 0;
}

double Remedies::gainOf(const Levers& levers, const Goal& goal) {
    const bool affordable = trialsLeft_ > 0 || trials_.contains({changesOf(levers), horizon_});
    return affordable ? gainOf(attempt(levers, horizon_), goal) : -1;
}

std::optional<bool> Remedies::roomHelps(const Goal& goal) {
    if (outcome_.status != Status::Finished)
        return {};
    if (!roomy_) {
        Circuit roomy = experiment_.circuit();
        addRoomEverywhere(roomy, units::idealRoom(ample));
        roomy_ = attempt(experiment_.on(std::move(roomy)), horizon_);
    }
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
Remedies::Levers Remedies::searchIdeal(const Goal& goal, bool withRoom) {
    Levers levers = leversOn(withRoom ? goal.stalled : std::vector<ChannelId>(), goal.queues);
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
        const Levers all = leversOn(stalled, queues);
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
        const uint64_t depth = lever.stated.size() > 1 ? std::ranges::max(lever.stated) : 0;
        for (lever.more = std::max<uint64_t>(depth, 1);
             lever.more < ample && gainOf(levers, goal) < std::max(wanted, 0.99 * gain);)
            lever.more = 2 * lever.more + depth;
        lever.more = std::min(lever.more, ample);
    }
    return levers;
}

/// A stage takes a cycle, so each place has a number of them that serves it best.
Remedies::Levers Remedies::searchStages(const Goal& goal) {
    Levers levers = leversOn(goal.stalled, {});
    Levers best = levers;
    double most = 0;
    const auto consider = [&](const Levers& other) {
        const double gain = gainOf(other, goal);
        if (gain > most)
            std::tie(best, most) = std::pair(other, gain);
    };
    for (Lever& lever : best)
        lever.more = 0;
    for (uint64_t more = 1; more <= 4; more *= 2) {
        for (Lever& lever : levers)
            lever.more = more;
        consider(levers);
    }
    for (size_t i = 0; i < std::min(levers.size(), mostSingleLevers); ++i) {
        levers = best;
        for (levers[i].more = 1; levers[i].more <= ample; levers[i].more *= 2)
            consider(levers);
        // The best may lie between two of those.
        for (uint64_t step = best[i].more / 2; step > 0; step /= 2)
            for (const uint64_t middle = best[i].more;
                 const uint64_t more : {middle + step, middle - std::min(middle, step)}) {
                levers[i].more = more;
                consider(levers);
            }
    }
    if (most > 0)
        prune(best, 0, best.size(), goal, most);
    return best;
}

void Remedies::seek(const Goal& goal, bool withRoom, Limit& limit) {
    if (outcome_.status != Status::Finished) {
        limit.whyNoRemedy = "the run did not finish, so there are no cycles to compare";
        return;
    }
    const bool stages = experiment_.circuit().bufferSpelling == BufferSpelling::CirctStages;
    const Levers levers = stages ? searchStages(goal) : searchIdeal(goal, withRoom);
    if (!changesOf(levers).empty())
        if (const Trial& trial = attempt(levers, outcome_.cycles);
            trial.sound && trial.cycles < outcome_.cycles) {
            limit.remedy = {changesOf(levers), trial.cycles};
            return;
        }
    limit.whyNoRemedy =
        trialsLeft_ == 0
            ? "the search gave up, since its trials took too long; 'sluice size' goes on for longer"
        : stages ? "each stage that was tried costs as much time as its room wins"
                 : "no trial with more room or a deeper queue was faster and gave the same values";
}

} // namespace sluice::analysis
