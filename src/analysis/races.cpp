#include "analysis/races.h"

#include <algorithm>
#include <map>
#include <set>

#include "circuit/edit.h"
#include "support/random.h"
#include "support/text.h"
#include "units/buffers.h"

namespace sluice::analysis {
namespace {

constexpr size_t mostAccesses = 1'000'000;

struct Access {
    uint64_t address;
    std::pair<uint64_t, int> time; ///< the cycle, and the rank within it
};

/// Notes the accesses of each memory port.
class AccessLog : public Watcher {
public:
    bool needsInsight() const override { return true; }
    void attach(units::Hardware& hardware) override {
        ports = hardware.insight()->accesses;
        accesses.resize(ports.size());
        for (size_t i = 0; i < ports.size(); ++i)
            hardware.report(ports[i].happens, {resize(ports[i].offset, 64)},
                            [this, i](uint64_t step, LimbSpan address) {
                                if (++total <= mostAccesses)
                                    accesses[i].push_back({address[0], {step, ports[i].rank}});
                            });
    }

    void record(const Circuit& circuit, const Stimulus& stimulus, uint64_t cycles) {
        Simulation simulation(circuit, stimulus, {.watchers = {this}});
        while (total < mostAccesses && simulation.cycles() < cycles &&
               !simulation.run(std::min(cycles, simulation.cycles() + 65536)))
            continue;
    }

    std::vector<units::AccessPort> ports;
    std::vector<std::vector<Access>> accesses;
    size_t total = 0;
};

class RaceFinder {
public:
    RaceFinder(const Circuit& circuit, const Stimulus& stimulus, uint64_t cycles)
        : circuit_(circuit), stimulus_(stimulus), cycles_(cycles) {
        plain_.record(circuit, stimulus, cycles);
        for (size_t port = 0; port < plain_.ports.size(); ++port)
            for (size_t n = 0; n < plain_.accesses[port].size(); ++n)
                byWord_[{plain_.ports[port].memory, plain_.accesses[port][n].address}].push_back(
                    {port, n});
        for (auto word = byWord_.begin(); word != byWord_.end();)
            word = noteConflicts(word->second) ? std::next(word) : byWord_.erase(word);
    }

    bool cutShort() const { return plain_.total > mostAccesses; }

    std::vector<Race> find(uint64_t seed) {
        for (const bool roomEverywhere : {false, true})
            for (const uint64_t delay : {4, 32, 256})
                for (const UnitId op : suspects_)
                    attempt({.delay = delay,
                             .delayed = channelsInto(op),
                             .roomEverywhere = roomEverywhere});
        // Some orders break only when something far from both accesses is slow.
        Random random(seed);
        for (int round = 0; round < 16 && !suspects_.empty(); ++round) {
            Race plan{.delay = 1 + random.below(16), .roomEverywhere = random.oneIn(2)};
            for (const ChannelId id : circuit_.channels.ids())
                if (mayChange(id) && random.oneIn(12))
                    plan.delayed.push_back(id);
            attempt(plan);
        }
        return std::move(races_);
    }

private:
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

    /// A store's address and data must reach its memory together, so their way there stays as it
    /// is.
    bool mayChange(ChannelId id) const {
        const UnitId access = accessBehind(circuit_, id);
        return !circuit_.channels[id].fixed && circuit_.consumer(id).kind != UnitKind::Sink &&
               !(access && circuit_.units[access].kind == UnitKind::Store);
    }

    std::vector<ChannelId> channelsInto(UnitId op) const {
        std::vector<ChannelId> channels = circuit_.units[op].inputs;
        std::erase_if(channels, [&](ChannelId id) { return !mayChange(id); });
        if (circuit_.units[op].kind == UnitKind::Load && !channels.empty())
            channels.resize(1); // its address
        return channels;
    }

    void attempt(const Race& plan) {
        Circuit changed = circuit_;
        for (const ChannelId id : plan.delayed)
            addBuffer(changed, id, {UnitKind::Buffer, "buffer", units::elasticStages(plan.delay)});
        if (plan.roomEverywhere)
            for (const ChannelId id : circuit_.channels.ids())
                if (mayChange(id))
                    addBuffer(changed, id,
                              {UnitKind::Buffer, "buffer", units::fifo(8, units::transparentFifo)});
        AccessLog log;
        // Room everywhere multiplies the states, so such a run is slow, and covers only the start.
        const uint64_t affordable = 100'000'000 / (changed.units.size() + 100);
        log.record(changed, stimulus_,
                   std::min((plan.delay + 2) * (cycles_ + 100),
                            plan.roomEverywhere ? affordable : 100 * affordable));
        for (const auto& [word, occurrences] : byWord_)
            compare(occurrences, log, plan);
    }

    void compare(const std::vector<Occurrence>& word, const AccessLog& log, const Race& plan) {
        const auto now = [&](Occurrence at) { return log.accesses[at.port][at.n].time; };
        std::map<size_t, Occurrence> latest; // of each port, among those that came before
        for (const Occurrence at : word) {
            if (at.n >= log.accesses[at.port].size() ||
                log.accesses[at.port][at.n].address != inPlain(at).address)
                continue;
            for (const auto& [port, before] : latest)
                if (conflict(port, at.port) && now(at) < now(before))
                    add(before, at, plan);
            latest[at.port] = at;
        }
    }

    void add(Occurrence first, Occurrence second, Race race) {
        const units::AccessPort& a = plain_.ports[first.port];
        const units::AccessPort& b = plain_.ports[second.port];
        if (!listed_.insert(std::minmax(a.op, b.op)).second)
            return;
        race.memory = a.memory;
        race.address = inPlain(first).address;
        std::tie(race.first, race.firstWrites, race.second, race.secondWrites) =
            std::tie(a.op, a.writes, b.op, b.writes);
        race.cycles = {circuit_.cycleAt(inPlain(first).time.first),
                       circuit_.cycleAt(inPlain(second).time.first)};
        races_.push_back(std::move(race));
    }

    const Circuit& circuit_;
    const Stimulus& stimulus_;
    uint64_t cycles_;
    AccessLog plain_;
    std::map<std::pair<MemoryId, uint64_t>, std::vector<Occurrence>> byWord_;
    std::set<UnitId> suspects_;
    std::set<std::pair<UnitId, UnitId>> listed_;
    std::vector<Race> races_;
};

} // namespace

std::vector<Race> findRaces(const Circuit& circuit, const Stimulus& stimulus, uint64_t cycles,
                            uint64_t seed, std::vector<Diagnostic>& notes) {
    RaceFinder finder(circuit, stimulus, cycles);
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
