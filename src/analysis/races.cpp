#include "analysis/races.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/trials.h"
#include "circuit/edit.h"
#include "sluice/random.h"
#include "support/text.h"
namespace sluice::analysis {
namespace {

/// Each is kept, and compared with its twin in every trial.
constexpr size_t mostAccesses = 1'000'000;
/// A log can get this many cycles beyond that before it is stopped.
constexpr uint64_t cyclesAtOnce = 65536;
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

struct Access {
    uint64_t address;
    std::pair<uint64_t, int> time; ///< the cycle, and the rank within it
};

/// Notes the accesses of each memory port.
class AccessLog : public Watcher {
public:
    void attach(units::Hardware& hardware) override {
        ports = hardware.insight().accesses;
        std::erase_if(ports, [](const units::AccessPort& port) { return port.ordered; });
        accesses.resize(ports.size());
        for (size_t i = 0; i < ports.size(); ++i)
            hardware.report(ports[i].happens, {resize(ports[i].offset, 64)},
                            [this, i](units::Record&, uint64_t step, LimbSpan address) {
                                if (++total <= mostAccesses)
                                    accesses[i].push_back({address[0], {step, ports[i].rank}});
                            });
    }

    void record(const Experiment& experiment, uint64_t cycles) {
        Run run(experiment, {.watchers = {this}});
        while (total < mostAccesses && run.cycles() < cycles &&
               !run.run(std::min(cycles, run.cycles() + cyclesAtOnce)))
            continue;
    }

    std::vector<units::AccessPort> ports;
    std::vector<std::vector<Access>> accesses;
    size_t total = 0;
};

class RaceFinder {
public:
    RaceFinder(const Experiment& experiment, uint64_t cycles)
        : experiment_(experiment), circuit_(experiment.circuit()), cycles_(cycles) {
        plain_.record(experiment, cycles);
        for (size_t port = 0; port < plain_.ports.size(); ++port)
            for (size_t n = 0; n < plain_.accesses[port].size(); ++n)
                byWord_[{plain_.ports[port].memory, plain_.accesses[port][n].address}].push_back(
                    {port, n});
        for (auto word = byWord_.begin(); word != byWord_.end();)
            word = noteConflicts(word->second) ? std::next(word) : byWord_.erase(word);
    }

    bool cutShort() const { return plain_.total > mostAccesses; }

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
        // Some orders break only when something far from both accesses is slow.
        Random random(seed);
        for (int round = 0; round < randomTrials && !suspects_.empty(); ++round) {
            Race plan{.delay = 1 + random.below(longestRandomDelay),
                      .roomEverywhere = random.oneIn(2)};
            for (const ChannelId id : circuit_.channels.ids())
                if (mayChange(id) && random.oneIn(channelsPerDelay))
                    plan.delayed.push_back(id);
            plans.push_back(std::move(plan));
        }
        return plans;
    }
    /// The n-th access of a port.
    struct Occurrence {
        size_t port, n;
    };

    const Access& inPlain(Occurrence at) const { return plain_.accesses[at.port][at.n]; }
    bool conflict(size_t a, size_t b) const {
        const auto& ports = plain_.ports;
        return ports[a].op != ports[b].op && (ports[a].writes || ports[b].writes);
    }

    bool noteConflicts(std::vector<Occurrence>& word) {
        std::ranges::sort(word, {}, [&](Occurrence at) { return inPlain(at).time; });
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
        AccessLog log;
        const uint64_t affordable = workOfRoomyTrial / (changed.circuit().units.size() + 100);
        log.record(changed,
                   std::min((plan.delay + 2) * (cycles_ + 100),
                            plan.roomEverywhere ? affordable : plainPerRoomy * affordable));
        Findings found;
        for (const auto& [word, occurrences] : byWord_)
            compare(occurrences, log, plan, found);
        return found;
    }

    void compare(const std::vector<Occurrence>& word, const AccessLog& log, const Race& plan,
                 Findings& found) const {
        const auto now = [&](Occurrence at) { return log.accesses[at.port][at.n].time; };
        std::map<size_t, Occurrence> latest; // of each port, among those that came before
        for (const Occurrence at : word) {
            if (at.n >= log.accesses[at.port].size() ||
                log.accesses[at.port][at.n].address != inPlain(at).address)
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
        race.address = inPlain(first).address;
        std::tie(race.first, race.firstWrites, race.second, race.secondWrites) =
            std::tie(a.op, a.writes, b.op, b.writes);
        race.cycles = {circuit_.cycleAt(inPlain(first).time.first),
                       circuit_.cycleAt(inPlain(second).time.first)};
        return race;
    }

    const Experiment& experiment_;
    const Circuit& circuit_;
    uint64_t cycles_;
    AccessLog plain_;
    std::map<std::pair<MemoryId, uint64_t>, std::vector<Occurrence>> byWord_;
    std::set<UnitId> suspects_;
};

} // namespace

std::vector<Race> findRaces(const Experiment& experiment, uint64_t cycles, uint64_t seed,
                            std::vector<Diagnostic>& notes) {
    RaceFinder finder(experiment, cycles);
    if (finder.cutShort())
        notes.push_back(noteAt({}, "races were sought only among the first {} accesses",
                               grouped(mostAccesses)));
    return finder.find(seed);
}

Diagnostic describe(const Circuit& circuit, const Race& race) {
    const Unit& first = circuit.units[race.first];
    const Unit& second = circuit.units[race.second];
    Diagnostic warning = warningAt(
        first.location,
        "{} race on {}[{}]: '{}' ({}) comes first, in cycle {}, but nothing keeps that order",
        race.kind(), circuit.nameOf(circuit.memories[race.memory]), race.address, first.op,
        circuit.nameOf(first), race.cycles[0]);
    std::vector<std::string> names;
    names.reserve(race.delayed.size());
    for (const ChannelId id : race.delayed)
        names.push_back(circuit.nameOf(circuit.channels[id]));
    warning.notes.push_back(
        noteAt(second.location, "'{}' ({}), of cycle {}, overtakes it with a delay of {} on {}{}",
               second.op, circuit.nameOf(second), race.cycles[1], counted(race.delay, "cycle"),
               names.empty() ? "no channel" : listed(names),
               race.roomEverywhere ? ", and room on the other channels" : ""));
    return warning;
}

} // namespace sluice::analysis
