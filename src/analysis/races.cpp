#include "analysis/races.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/trials.h"
#include "analysis/verify/proof.h"
#include "analysis/verify/recording.h"
#include "circuit/edit.h"
#include "circuit/names.h"
#include "sluice/random.h"
#include "support/text.h"
namespace sluice::analysis {
namespace {

/// Each is kept, and compared with its twin in every trial.
constexpr size_t mostAccesses = 1'000'000;
/// In cycles: about an iteration, a queue's worth of them, and a short loop.
constexpr uint64_t delays[] = {4, 32, 256};
constexpr uint64_t roomOnOthers = 8;
/// The trials that delay channels at random, which each delay one in so many by up to so much.
constexpr int randomTrials = 16;
constexpr uint64_t channelsPerDelay = 12;
constexpr uint64_t longestRandomDelay = 16;
/// The cycles times units of a trial with room everywhere. That multiplies the states, so such a
/// run is slow, and covers only the start. Other trials may be so many times as long.
constexpr uint64_t workOfRoomyTrial = 100'000'000;
constexpr uint64_t plainPerRoomy = 100;

using verify::Recording;

/// The inputs of some merges. An edit may have given them other channels.
std::vector<ChannelId> inputsOf(const Circuit& circuit, std::span<const UnitId> merges) {
    std::vector<ChannelId> all;
    for (const UnitId merge : merges)
        std::ranges::copy(circuit.units[merge].inputs, std::back_inserter(all));
    return all;
}

/// Those at which the causal order does not rule out another order of tokens.
std::vector<UnitId> openMerges(const Circuit& circuit, const verify::Proof& proof) {
    std::vector<UnitId> merges;
    for (const UnitId id : circuit.units.ids())
        if (circuit.units[id].is(UnitRole::Merge) && circuit.units[id].inputs.size() > 1 &&
            (!proof.hasFollowedOrder ||
             std::ranges::count(proof.obstacles, id, &verify::Obstacle::unit) > 0))
            merges.push_back(id);
    return merges;
}

class RaceFinder {
    using Occurrence = Recording::Occurrence;

public:
    RaceFinder(const Experiment& experiment, uint64_t cycles, std::vector<UnitId> merges)
        : experiment_(experiment), circuit_(experiment.circuit()), cycles_(cycles),
          merges_(std::move(merges)), plain_(inputsOf(circuit_, merges_), mostAccesses) {
        plain_.record(experiment, cycles);
        byWord_ = plain_.byWord();
        for (auto word = byWord_.begin(); word != byWord_.end();)
            word = noteConflicts(word->second) ? std::next(word) : byWord_.erase(word);
    }

    bool cutShort() const { return plain_.isCutShort(); }

    std::vector<Race> find(uint64_t seed) const {
        const std::vector<Race> plans = plan(seed);
        Findings all;
        Trials(experiment_)
            .inOrder(
                plans.size(),
                [&](const Trials& trials, size_t i) { return attempt(trials, plans[i]); },
                [&](size_t, const Findings& found) {
                    for (const Race& race : found.races)
                        if (all.isNew(race.first, race.second))
                            all.races.push_back(race);
                    return true;
                });
        return std::move(all.races);
    }

private:
    /// Each pair of ops is listed once.
    struct Findings {
        std::vector<Race> races;
        std::set<std::pair<UnitId, UnitId>> pairs;

        bool isNew(UnitId one, UnitId other) {
            return pairs.insert(std::minmax(one, other)).second;
        }
    };

    /// The delays to try.
    std::vector<Race> plan(uint64_t seed) const {
        std::vector<Race> plans;
        for (const bool roomEverywhere : {false, true})
            for (const uint64_t delay : delays)
                for (const UnitId op : suspects_)
                    plans.push_back({.delay = delay,
                                     .delayed = channelsInto(op),
                                     .roomEverywhere = roomEverywhere});
        for (const uint64_t delay : delays)
            for (const ChannelId input : inputsOf(circuit_, merges_))
                if (mayChange(input) && !plain_.transfers[input].empty())
                    plans.push_back({.delay = delay, .delayed = {input}});
        // Some orders break only when something far from both accesses is slow.
        Random random(seed);
        for (int round = 0; round < randomTrials && !plans.empty(); ++round) {
            Race plan{.delay = 1 + random.below(longestRandomDelay),
                      .roomEverywhere = random.oneIn(2)};
            for (const ChannelId id : circuit_.channels.ids())
                if (mayChange(id) && random.oneIn(channelsPerDelay))
                    plan.delayed.push_back(id);
            plans.push_back(std::move(plan));
        }
        return plans;
    }

    const Recording::Access& inPlain(Occurrence at) const { return plain_[at]; }
    bool conflict(size_t a, size_t b) const {
        const auto& ports = plain_.ports;
        return ports[a].op != ports[b].op && (ports[a].writes || ports[b].writes);
    }

    bool noteConflicts(const std::vector<Occurrence>& word) {
        std::set<size_t> ports;
        for (const Occurrence at : word)
            ports.insert(at.port);
        bool any = false;
        for (const size_t a : ports)
            if (std::ranges::any_of(ports, [&](size_t b) { return conflict(a, b); })) {
                suspects_.insert(plain_.ports[a].op);
                any = true;
            }
        return any;
    }

    bool mayChange(ChannelId id) const { return roomOn(circuit_, id) == RoomOn::Freely; }

    std::vector<ChannelId> channelsInto(UnitId op) const {
        std::vector<ChannelId> channels = circuit_.units[op].inputs;
        std::erase_if(channels, [&](ChannelId id) { return !mayChange(id); });
        if (circuit_.units[op].is(UnitRole::Load) && !channels.empty())
            channels.resize(1); // its address
        return channels;
    }

    Findings attempt(const Trials& trials, const Race& plan) const {
        Edits edits;
        for (const ChannelId id : plan.delayed)
            edits.emplace_back(units::AddBuffer{id, plan.delay, units::AddBuffer::Kind::Delay});
        if (plan.roomEverywhere)
            for (const ChannelId id : circuit_.channels.ids())
                if (mayChange(id))
                    edits.emplace_back(units::AddBuffer{id, roomOnOthers});
        const Experiment changed = trials.with(edits);
        Recording log(inputsOf(changed.circuit(), merges_), mostAccesses);
        const uint64_t affordable = workOfRoomyTrial / (changed.circuit().units.size() + 100);
        log.record(changed,
                   std::min((plan.delay + 2) * (cycles_ + 100),
                            plan.roomEverywhere ? affordable : plainPerRoomy * affordable));
        Findings found;
        for (const auto& [word, occurrences] : byWord_)
            compare(occurrences, log, plan, found);
        for (const UnitId merge : merges_)
            compareTurns(merge, changed.circuit().units[merge].inputs, log, plan, found);
        return found;
    }

    void compareTurns(UnitId merge, std::span<const ChannelId> inputs, const Recording& log,
                      Race race, Findings& found) const {
        const std::vector<verify::Turn> turns = turnsOf(plain_, circuit_.units[merge].inputs);
        const auto now = [&](const verify::Turn& turn) {
            const std::vector<uint64_t>& steps =
                log.transfers[inputs[circuit_.channels[turn.channel].to.number]];
            return turn.token < steps.size() ? std::optional(steps[turn.token]) : std::nullopt;
        };
        const auto swapped =
            std::ranges::adjacent_find(turns, [&](const auto& first, const auto& second) {
                return now(second) && now(second) < now(first);
            });
        if (swapped == turns.end())
            return;
        race.first = race.second = merge;
        race.inputs = {swapped[0].channel, swapped[1].channel};
        race.cycles = {circuit_.cycleAt(swapped[0].step), circuit_.cycleAt(swapped[1].step)};
        found.races.push_back(std::move(race));
    }

    void compare(const std::vector<Occurrence>& word, const Recording& log, const Race& plan,
                 Findings& found) const {
        const auto now = [&](Occurrence at) { return log.accesses[at.port][at.n].time; };
        std::map<size_t, Occurrence> latest; // of each port, among those that came before
        for (const Occurrence at : word) {
            if (at.n >= log.accesses[at.port].size() ||
                log.accesses[at.port][at.n].offset != inPlain(at).offset)
                continue;
            for (const auto& [port, before] : latest)
                if (conflict(port, at.port) && now(at) < now(before) &&
                    found.isNew(plain_.ports[port].op, plain_.ports[at.port].op))
                    found.races.push_back(raceOf(before, at, plan));
            latest[at.port] = at;
        }
    }

    Race raceOf(Occurrence first, Occurrence second, Race race) const {
        const units::AccessPort& a = plain_.ports[first.port];
        const units::AccessPort& b = plain_.ports[second.port];
        race.memory = a.memory;
        race.address = inPlain(first).offset;
        std::tie(race.first, race.firstWrites, race.second, race.secondWrites) =
            std::tie(a.op, a.writes, b.op, b.writes);
        race.cycles = {circuit_.cycleAt(inPlain(first).time.first),
                       circuit_.cycleAt(inPlain(second).time.first)};
        return race;
    }

    const Experiment& experiment_;
    const Circuit& circuit_;
    uint64_t cycles_;
    std::vector<UnitId> merges_;
    Recording plain_;
    std::map<std::pair<MemoryId, uint64_t>, std::vector<Occurrence>> byWord_;
    std::set<UnitId> suspects_;
};

} // namespace

std::vector<Race> findRaces(const Experiment& experiment, uint64_t cycles, uint64_t seed,
                            std::vector<Diagnostic>& notes) {
    const Circuit& circuit = experiment.circuit();
    const verify::Proof proof = verify::prove(
        experiment, {true, IdVector<MemoryId, bool>(circuit.memories.size())}, cycles + 1);
    if (proof.holds())
        return {};
    const RaceFinder finder(experiment, cycles, openMerges(circuit, proof));
    if (finder.cutShort())
        notes.push_back(
            noteAt({}, "races were sought only among the first {} accesses and tokens at merges",
                   grouped(mostAccesses)));
    return finder.find(seed);
}

Diagnostic describe(const Circuit& circuit, const Race& race) {
    const auto nameOfSide = [&](size_t side, UnitId id) {
        return race.memory ? fmt::format("'{}' ({})", circuit.units[id].op,
                                         circuit.nameOf(circuit.units[id]))
                           : "a token of " + circuit.nameOf(circuit.channels[race.inputs[side]]);
    };
    const std::string place =
        race.memory ? fmt::format("{} race on {}[{}]", race.kind(),
                                  circuit.nameOf(circuit.memories[race.memory]), race.address)
                    : "race at " + called(circuit, race.first);
    Diagnostic warning = warningAt(circuit.units[race.first].location,
                                   "{}: {} comes first, in cycle {}, but nothing keeps that order",
                                   place, nameOfSide(0, race.first), race.cycles[0]);
    std::vector<std::string> names;
    names.reserve(race.delayed.size());
    for (const ChannelId id : race.delayed)
        names.push_back(circuit.nameOf(circuit.channels[id]));
    warning.notes.push_back(noteAt(
        circuit.units[race.second].location,
        "{}, of cycle {}, overtakes it with a delay of {} on {}{}", nameOfSide(1, race.second),
        race.cycles[1], counted(race.delay, "cycle"), names.empty() ? "no channel" : listed(names),
        race.roomEverywhere ? ", and room on the other channels" : ""));
    return warning;
}

} // namespace sluice::analysis
