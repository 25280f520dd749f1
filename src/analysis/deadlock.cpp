#include "analysis/deadlock.h"

#include <algorithm>
#include <map>

#include "circuit/edit.h"
#include "support/text.h"
#include "units/buffers.h"

namespace sluice::analysis {
namespace {

/// The waits that can be reached from the incomplete outputs. Each is a channel whose consumer
/// waits for a token or whose producer waits for room, and leads to what the other end waits for in
/// turn.
class WaitGraph {
public:
    WaitGraph(Simulation& simulation, const Hang& hang)
        : simulation_(simulation), circuit_(simulation.circuit()), hang_(hang),
          transfers_(simulation.transfers()) {
        for (const size_t result : hang.results) {
            const ChannelId channel = circuit_.units[circuit_.results[result].unit].inputs[0];
            if (!isValid(channel))
                intern({channel, false}, none);
        }
        for (size_t i = 0; i < nodes_.size(); ++i)
            expand(i);
    }

    /// A ring with a stalled token on it is the cause if there is one. A ring of tokens alone that
    /// passes a merge is only a loop that nothing has entered, and counts least.
    Deadlock cause() const {
        std::vector<size_t> best;
        int bestScore = -1;
        const auto consider = [&](std::vector<size_t> path, int score) {
            if (!path.empty() &&
                (score > bestScore || (score == bestScore && path.size() < best.size()))) {
                best = std::move(path);
                bestScore = score;
            }
        };
        const size_t searches = 20'000'000 / (nodes_.size() + 1) + 20;
        size_t searched = 0;
        for (const bool room : {true, false})
            for (size_t i = 0;
                 i < nodes_.size() && bestScore < 3 + (room ? 1 : 0) && searched < searches; ++i) {
                if (nodes_[i].need.room != room)
                    continue;
                ++searched;
                const std::vector<size_t> ring = shortestRing(i);
                const bool idle = std::ranges::any_of(
                    ring, [&](size_t n) { return asked(nodes_[n].need).kind == UnitKind::Merge; });
                consider(ring, room ? 3 : idle ? 0 : 2);
            }
        for (size_t i = 0; i < nodes_.size(); ++i)
            if (nodes_[i].next.empty())
                consider(pathTo(i), 1);
        return describe(best, bestScore != 1);
    }

private:
    static constexpr size_t none = SIZE_MAX;
    struct Need {
        ChannelId channel;
        bool room;
    };
    struct Node {
        Need need;
        size_t parent;
        std::vector<size_t> next = {};
        std::string state = {}; ///< of the unit that is asked
    };

    bool isValid(ChannelId channel) const {
        return simulation_.value(simulation_.hardware().link(channel).valid);
    }
    bool isReady(ChannelId channel) const {
        return simulation_.value(simulation_.hardware().link(channel).ready);
    }
    Pin askedPin(Need need) const {
        return need.room ? circuit_.channels[need.channel].to
                         : circuit_.channels[need.channel].from;
    }
    const Unit& asked(Need need) const { return circuit_.units[askedPin(need).unit]; }

    size_t intern(Need need, size_t parent) {
        const auto [entry, isNew] =
            numbers_.try_emplace({need.channel.index, need.room}, nodes_.size());
        if (isNew)
            nodes_.push_back({need, parent});
        return entry->second;
    }

    void link(size_t from, Need next) {
        const size_t target = intern(next, from);
        nodes_[from].next.push_back(target);
    }

    bool holdsLastToken(ChannelId channel) const {
        const auto port = std::ranges::find(circuit_.arguments,
                                            circuit_.channels[channel].from.unit, &Port::unit);
        return port != circuit_.arguments.end() && isValid(channel) &&
               transfers_[channel].count + 1 ==
                   simulation_.stimulus().arguments[port - circuit_.arguments.begin()].tokens;
    }

    void expand(size_t number) {
        const Need need = nodes_[number].need;
        const Pin pin = askedPin(need);
        const Unit& unit = circuit_.units[pin.unit];
        if (unit.kind == UnitKind::Result && circuit_.joinsOutputs) {
            for (const Port& port : circuit_.results)
                if (const ChannelId other = circuit_.units[port.unit].inputs[0];
                    !isValid(other) && hang_.dead[other])
                    link(number, {other, false});
            nodes_[number].state = "takes no result until all are there";
            return;
        }
        if (!need.room && unit.kind == UnitKind::Fork && holdsLastToken(unit.inputs[0]))
            return; // room for its other outputs would bring no further token
        const units::Insight& insight = *simulation_.hardware().insight();
        units::Answer answer;
        if (const units::Explain& explain = insight.explainers[pin.unit])
            answer = explain({!need.room, pin.number,
                              [&](logic::Word word) { return simulation_.value(word); }});

        const units::Lane lane = answer.output ? units::Lane{{}, {*answer.output}}
                                               : insight.laneOf(circuit_, pin, !need.room);
        std::vector<Need> tokens;
        std::vector<Need> stalled;
        std::vector<Need> unready;
        for (const size_t input : answer.inputs.empty() ? lane.inputs : answer.inputs)
            if (input < unit.inputs.size() && !isValid(unit.inputs[input]) &&
                hang_.dead[unit.inputs[input]])
                tokens.push_back({unit.inputs[input], false});
        for (const size_t output : lane.outputs)
            if (const ChannelId channel = unit.outputs[output];
                !isReady(channel) && hang_.dead[channel] && (need.room || channel != need.channel))
                (isValid(channel) ? stalled : unready).push_back({channel, true});

        // A unit that is asked for room, and has a token that it cannot pass on, waits for that.
        const bool roomFirst = need.room && !stalled.empty() &&
                               (answer.inputs.empty() || unit.kind != UnitKind::Memory);
        const bool lazy = unit.op == "lazy_fork";
        for (const Need next : roomFirst                   ? stalled
                               : !tokens.empty()           ? tokens
                               : !stalled.empty() || !lazy ? stalled
                                                           : unready)
            link(number, next);
        nodes_[number].state = !answer.state.empty() && (!roomFirst || answer.output)
                                   ? answer.state
                                   : stateOf(unit, need);
    }

    std::string stateOf(const Unit& unit, Need need) const {
        if (unit.kind == UnitKind::Buffer)
            return need.room ? "is full" : "is empty";
        std::vector<std::string> held;
        for (const ChannelId input : unit.inputs)
            if (isValid(input) && !isReady(input) &&
                circuit_.producer(input).kind != UnitKind::Source)
                held.push_back(circuit_.nameOf(circuit_.channels[input]));
        return held.empty() ? "holds nothing" : "holds " + listed(held);
    }

    std::vector<size_t> shortestRing(size_t start) const {
        std::vector<size_t> before(nodes_.size(), none);
        std::vector<size_t> queue{start};
        for (size_t at = 0; at < queue.size() && before[start] == none; ++at)
            for (const size_t next : nodes_[queue[at]].next)
                if (before[next] == none) {
                    before[next] = queue[at];
                    queue.push_back(next);
                }
        std::vector<size_t> ring;
        for (size_t at = before[start]; at != none && (ring.empty() || ring.back() != start);
             at = before[at])
            ring.push_back(at);
        return {ring.rbegin(), ring.rend()};
    }

    std::vector<size_t> pathTo(size_t end) const {
        std::vector<size_t> path;
        for (size_t at = end; at != none; at = nodes_[at].parent)
            path.push_back(at);
        return {path.rbegin(), path.rend()};
    }

    /// Buffers that an option has added are part of their channels, and get no wait of their own.
    Deadlock describe(const std::vector<size_t>& path, bool ring) const {
        Deadlock deadlock{{}, ring, {}};
        for (size_t i = 0; i < path.size(); ++i) {
            const Need need = nodes_[path[i]].need;
            const UnitId waiting = askedPin({need.channel, !need.room}).unit;
            const std::string& state = nodes_[path[(i + path.size() - 1) % path.size()]].state;
            deadlock.waits.push_back({waiting, need.room, need.channel, askedPin(need).unit,
                                      ring || i > 0 ? state : ""});
        }
        const auto isAdded = [&](const Wait& wait) {
            return circuit_.units[wait.unit].added &&
                   circuit_.units[wait.unit].kind == UnitKind::Buffer;
        };
        std::vector<Wait>& waits = deadlock.waits;
        if (waits.empty() || std::ranges::all_of(waits, isAdded))
            return deadlock;
        const UnitId last = waits.back().on;
        std::erase_if(waits, isAdded);
        for (size_t i = 0; i < waits.size(); ++i)
            waits[i].on = i + 1 < waits.size() ? waits[i + 1].unit : ring ? waits[0].unit : last;
        return deadlock;
    }

    Simulation& simulation_;
    const Circuit& circuit_;
    const Hang& hang_;
    IdVector<ChannelId, Tally> transfers_;
    std::vector<Node> nodes_;
    std::map<std::pair<uint32_t, bool>, size_t> numbers_;
};

/// Tries more room on each stalled channel of the ring, for as long as a person would wait.
void seekCure(const Simulation& hung, Deadlock& deadlock) {
    const uint64_t cycles = 4 * hung.cycles() + 100'000;
    uint64_t tries =
        std::min<uint64_t>(40, 1 + 300'000'000 / (cycles + 1000 * hung.circuit().units.size()));
    const auto cures = [&](ChannelId channel, uint64_t slots) {
        Circuit changed = hung.circuit();
        addBuffer(changed, channel,
                  {UnitKind::Buffer, "buffer", units::fifo(slots, units::transparentFifo)});
        return Simulation(changed, hung.stimulus()).run(cycles) == Status::Finished;
    };
    constexpr uint64_t plenty = 4096;
    for (const Wait& wait : deadlock.waits) {
        if (!wait.forRoom || hung.circuit().channels[wait.channel].fixed || tries == 0 ||
            (--tries, !cures(wait.channel, plenty)))
            continue;
        deadlock.cure = wait.channel;
        for (deadlock.cureSlots = 1;
             deadlock.cureSlots < plenty && !cures(wait.channel, deadlock.cureSlots);)
            deadlock.cureSlots *= 2;
        return;
    }
}

} // namespace

Deadlock explainDeadlock(const Simulation& hung) {
    Simulation again(hung.circuit(), hung.stimulus(),
                     {.countTransfers = true, .withInsight = true});
    again.run(hung.cycles());
    Deadlock deadlock = WaitGraph(again, hung.hang()).cause();
    seekCure(hung, deadlock);
    return deadlock;
}

std::vector<Diagnostic> notesOn(const Circuit& circuit, const Deadlock& deadlock) {
    constexpr size_t mostQuoted =
        6; // a longer ring has one line for each op, so that it fits a screen
    constexpr size_t mostShown = 30;
    const auto called = [&](UnitId id) {
        return fmt::format("{} {}", circuit.units[id].op, circuit.nameOf(circuit.units[id]));
    };
    const std::vector<Wait>& waits = deadlock.waits;
    std::vector<Diagnostic> notes;
    for (size_t i = 0; i < waits.size(); ++i) {
        const auto& [unit, forRoom, channel, on, state] = waits[i];
        if (waits.size() > mostShown && i == mostShown / 2)
            notes.push_back(noteAt({}, "and so on, through {}; --json has them all",
                                   counted(waits.size() - mostShown, "more op")));
        if (i >= mostShown / 2 && i + mostShown / 2 < waits.size())
            continue;
        notes.push_back(noteAt(circuit.units[unit].location, "{} {}waits for {} on {}",
                               called(unit), state.empty() ? "" : state + ", and ",
                               forRoom ? "room" : "a token",
                               circuit.nameOf(circuit.channels[channel])));
        if (auto& place = notes.back().place; place && waits.size() > mostQuoted)
            place->lineText.clear();
    }
    if (waits.empty())
        return notes;
    if (deadlock.ring)
        notes.back().message += ", which closes the ring";
    else
        notes.push_back(noteAt(
            circuit.units[waits.back().on].location, "{} will never {}", called(waits.back().on),
            waits.back().forRoom ? "take another token" : "give another token there"));
    if (deadlock.cure)
        notes.push_back(noteAt(circuit.producer(deadlock.cure).location,
                               "more room cures it: with {} on {}, the run finishes",
                               counted(deadlock.cureSlots, "slot"),
                               circuit.nameOf(circuit.channels[deadlock.cure])));
    else if (const auto stalled = std::ranges::find(waits, true, &Wait::forRoom);
             deadlock.ring && stalled != waits.end())
        notes.push_back(noteAt({},
                               "more room on {} would open this ring, but no one channel was "
                               "enough; 'sluice size' tries them all",
                               circuit.nameOf(circuit.channels[stalled->channel])));
    return notes;
}

} // namespace sluice::analysis
