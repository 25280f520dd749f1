// What limits a loop. From one of its iterations, the walk follows whatever came last, the token or
// the room, back in time until it returns to where it has been. A ring of tokens alone is a
// recurrence; one with a wait for room is buffering; one through an arbiter or a queue is memory.

#include <algorithm>
#include <map>
#include <set>

#include "analysis/profile.h"
#include "circuit/edit.h"
#include "simulation/aftermath.h"
#include "units/buffers.h"

namespace sluice::analysis {
namespace {

/// A walk of this many events has gone round any ring often enough.
constexpr int longestWalk = 20'000;
/// The trial with room everywhere is left out of a run with more cycles times units than this.
constexpr uint64_t mostWorkForRoom = 100'000'000;
constexpr uint64_t roomToTry = 32;
/// Room is the limit if it wins this many cycles in each iteration.
constexpr double gainThatCounts = 0.1;
/// Below this, an II is 1 but for the loop's start.
constexpr double noLimit = 1.02;
/// A loop's window has this many iterations before its sample, and some cycles on either side.
constexpr double iterationsInWindow = 40;
constexpr uint64_t cyclesBeforeSample = 200;
constexpr uint64_t cyclesAfterSample = 100;
/// Every token of a window is kept, so that of a slow loop is cut short.
constexpr uint64_t longestWindow = 4000;

struct Token {
    uint64_t number; ///< on its channel, from reset
    uint64_t offered;
    uint64_t taken;
};

/// Notes every token of every channel, in the cycles before each loop's sample.
class TokenTrace : public Watcher {
public:
    explicit TokenTrace(std::vector<std::pair<uint64_t, uint64_t>> windows)
        : windows_(std::move(windows)) {}

    void attach(units::Hardware& hardware) override {
        logic::Builder& logic = hardware.logic();
        logic::Bit tracing = logic.bit(false);
        for (const auto& [first, end] : windows_)
            tracing = tracing | hardware.during(first, end);
        const logic::Register now = logic.newRegister(logic::Role::Data, 64);
        now.next(now + now.like(1));
        tokens = IdVector<ChannelId, std::vector<Token>>(hardware.circuit().channels.size());
        for (const ChannelId id : hardware.circuit().channels.ids()) {
            const units::Link& link = hardware.link(id);
            const logic::Flag waiting = logic.flag();
            const logic::Register since = logic.newRegister(logic::Role::Data, 64);
            const logic::Register count = logic.newRegister(logic::Role::Data, 64);
            waiting.next(link.valid & !link.ready);
            since.load(link.valid & (!link.ready) & !waiting, now);
            count.load(link.transfer, count + count.like(1));
            hardware.report(tracing & link.transfer, {count, select(waiting, since, now)},
                            [this, id](units::Record&, uint64_t step, LimbSpan values) {
                                tokens[id].push_back({values[0], values[1], step});
                            });
        }
    }

    IdVector<ChannelId, std::vector<Token>> tokens;

private:
    std::vector<std::pair<uint64_t, uint64_t>> windows_;
};

using Key = std::pair<ChannelId, bool>;

/// The offer of a token, or its transfer.
struct Event {
    ChannelId channel;
    const Token* token = nullptr;
    bool transfer = false;

    Key key() const { return {channel, transfer}; }
    uint64_t time() const { return transfer ? token->taken : token->offered; }
    bool stalled() const { return transfer && token->taken > token->offered; }
};

struct Ring {
    std::vector<Event> events; ///< in the order in which they follow each other
    int64_t lost = 0;          ///< cycles, over all the times that the walk went round it

    bool waitsForRoom() const { return std::ranges::any_of(events, &Event::stalled); }
    bool waitsForMemory(const Circuit& circuit) const {
        return std::ranges::any_of(events, [&](const Event& event) {
            return (event.stalled() && circuit.channels[event.channel].fixed &&
                    circuit.consumer(event.channel).kind == UnitKind::Memory) ||
                   circuit.producer(event.channel).traits().ordersAccesses;
        });
    }
};

class CriticalWalk {
public:
    CriticalWalk(const Circuit& circuit, const units::Insight& insight, const TokenTrace& trace)
        : circuit_(circuit), insight_(insight), tokens_(trace.tokens),
          endless_(endlessChannels(circuit)) {}

    /// The rings that the walk closes, those that lose the most cycles first.
    std::vector<Ring> ringsOf(const LoopProfile& loop) const {
        const ChannelId channel = circuit_.units[loop.loop.header].outputs[0];
        std::map<std::set<Key>, Ring> rings;
        std::vector<Event> walk;
        std::map<Key, size_t> seen;
        Event at{channel, lastBy(channel, loop.sampleStep, &Token::taken), true};
        for (int steps = 0; at.token && at.time() >= loop.sampleStart && steps < longestWalk;
             ++steps) {
            if (const auto earlier = seen.find(at.key()); earlier != seen.end()) {
                const size_t start = earlier->second;
                // At one token in each cycle, a ring would take as many cycles as it has gone back
                // tokens.
                const auto lost =
                    static_cast<int64_t>((walk[start].time() - at.time()) -
                                         (walk[start].token->number - at.token->number));
                if (at.time() == walk[start].time())
                    break;
                std::set<Key> keys;
                for (const Event& event : std::span(walk).subspan(start)) {
                    keys.insert(event.key());
                    seen.erase(event.key());
                }
                Ring& ring = rings[keys];
                ring.events.assign(walk.rbegin(), walk.rend() - static_cast<ptrdiff_t>(start));
                ring.lost += lost;
                walk.resize(start);
            }
            seen[at.key()] = walk.size();
            walk.push_back(at);
            at = !at.transfer   ? causeOfOffer(at)
                 : at.stalled() ? causeOfRoom(at)
                                : Event{at.channel, at.token, false};
        }
        std::vector<Ring> sorted;
        for (auto& [keys, ring] : rings)
            if (ring.lost > 0)
                sorted.push_back(std::move(ring));
        std::ranges::stable_sort(sorted, std::greater(), &Ring::lost);
        sorted.push_back(
            {{walk.rbegin(), walk.rend()}}); // a window may be too short for a ring to close
        return sorted;
    }

private:
    const Token* lastBy(ChannelId channel, uint64_t time, uint64_t Token::*when) const {
        const auto after = std::ranges::upper_bound(tokens_[channel], time, {}, when);
        return after == tokens_[channel].begin() ? nullptr : &after[-1];
    }
    const Token* numbered(ChannelId channel, uint64_t number) const {
        const auto found = std::ranges::lower_bound(tokens_[channel], number, {}, &Token::number);
        return found != tokens_[channel].end() && found->number == number ? &*found : nullptr;
    }
    static void keepLater(Event& best, const Event& other) {
        if (other.token && (!best.token || std::pair(other.time(), other.stalled()) >
                                               std::pair(best.time(), best.stalled())))
            best = other;
    }

    Event causeOfOffer(const Event& offer) const {
        const Pin pin = circuit_.channels[offer.channel].from;
        const Unit& unit = circuit_.units[pin.unit];
        const units::Lane lane = insight_.laneOf(circuit_, pin, true);
        const bool inOrder = unit.kind == UnitKind::Buffer || unit.kind == UnitKind::Operator ||
                             unit.kind == UnitKind::Fork || unit.kind == UnitKind::Load ||
                             lane.inputs.size() == 1;
        Event best;
        for (const size_t input : lane.inputs) {
            const ChannelId in = unit.inputs[input];
            const Token* token = inOrder && !unit.traits().steers
                                     ? numbered(in, offer.token->number - unit.initialTokens)
                                     : lastBy(in, offer.time(), &Token::offered);
            if (token && token->offered <= offer.time() && !endless_[in])
                keepLater(best, {in, token, token->taken < offer.time()});
        }
        // A token that was ready before, and only had to wait for the one ahead of it.
        const Token* ahead = numbered(offer.channel, offer.token->number - 1);
        if (ahead && ahead->taken + 1 == offer.time() &&
            (!best.token || best.time() + latencyOf(unit, offer.channel) < offer.time()))
            return {offer.channel, ahead, true};
        // A lazy fork, and a pipeline that was stalled as a whole, wait for their other outputs.
        for (const size_t output : lane.outputs)
            if (unit.traits().lazy && best.token && best.time() < offer.time() &&
                unit.outputs[output] != offer.channel)
                return {unit.inputs[0], best.token, true};
        return best;
    }

    Event causeOfRoom(const Event& transfer) const {
        const Pin pin = circuit_.channels[transfer.channel].to;
        const Unit& unit = circuit_.units[pin.unit];
        const units::Lane lane = insight_.laneOf(circuit_, pin, false);
        const uint64_t now = transfer.time();
        for (const size_t input : lane.inputs)
            if (const ChannelId in = unit.inputs[input];
                in != transfer.channel && !endless_[in] && unit.kind != UnitKind::Merge)
                if (const Token* late = lastBy(in, now, &Token::offered);
                    late && late->offered == now)
                    return {in, late, false};
        Event best;
        for (const size_t output : lane.outputs)
            keepLater(best, {unit.outputs[output], lastBy(unit.outputs[output], now, &Token::taken),
                             true});
        if (unit.kind == UnitKind::Memory && !(best.token && best.time() == now && best.stalled()))
            for (const ChannelId in : unit.inputs) // another port had the memory
                keepLater(best,
                          {in,
                           in == transfer.channel ? nullptr : lastBy(in, now - 1, &Token::taken),
                           true});
        // What left freely made no room. A unit that holds tokens was busy with the one before.
        if (best.token && !best.stalled() && best.time() == now && unit.kind != UnitKind::Buffer &&
            unit.kind != UnitKind::Memory)
            if (const Token* before = lastBy(best.channel, now - 1, &Token::taken);
                before && before->taken + 1 == now)
                return {best.channel, before, true};
        return best;
    }

    /// The least time that a token was seen to take through a unit of one input.
    uint64_t latencyOf(const Unit& unit, ChannelId out) const {
        if (unit.kind != UnitKind::Buffer && unit.kind != UnitKind::Operator)
            return unit.kind == UnitKind::Memory ? 1 : 0;
        const auto [known, isNew] = latencies_.try_emplace(out.index, UINT32_MAX);
        for (const Token& token :
             isNew && !unit.inputs.empty() ? std::span(tokens_[out]) : std::span<const Token>())
            if (const Token* in = numbered(unit.inputs[0], token.number - unit.initialTokens))
                known->second =
                    std::min(known->second, token.offered - std::min(token.offered, in->taken));
        return std::min<uint64_t>(
            known->second, unit.kind == UnitKind::Buffer ? std::max(1U, unit.slots) : UINT32_MAX);
    }

    const Circuit& circuit_;
    const units::Insight& insight_;
    const IdVector<ChannelId, std::vector<Token>>& tokens_;
    IdVector<ChannelId, bool> endless_; ///< those can hold nothing up
    mutable std::map<uint32_t, uint64_t> latencies_;
};

/// How many cycles sooner the run ends with more room everywhere. Nothing for a long run.
std::optional<double> gainFromRoom(const Experiment& experiment, uint64_t cycles) {
    if (cycles * experiment.circuit().units.size() > mostWorkForRoom)
        return {};
    Circuit roomy = experiment.circuit();
    addRoomEverywhere(roomy, units::idealRoom(roomToTry));
    Run run(experiment.on(std::move(roomy)));
    if (run.runToEnd(cycles) != Status::Finished)
        return {};
    return static_cast<double>(cycles - run.length());
}

} // namespace

void findLimits(const Experiment& experiment, uint64_t cycles, Profile& profile) {
    const Circuit& circuit = experiment.circuit();
    std::vector<std::pair<uint64_t, uint64_t>> windows;
    uint64_t end = 0;
    for (const LoopProfile& loop : profile.loops) {
        if (loop.ii < noLimit)
            continue;
        const uint64_t length =
            std::min(longestWindow,
                     cyclesBeforeSample + static_cast<uint64_t>(iterationsInWindow * loop.ii));
        windows.emplace_back(loop.sampleStep - std::min(loop.sampleStep, length),
                             loop.sampleStep + cyclesAfterSample);
        end = std::max(end, windows.back().second);
    }
    if (windows.empty())
        return;
    TokenTrace trace(std::move(windows));
    Run again(experiment, {.watchers = {&trace}});
    again.run(end);
    const CriticalWalk walk(circuit, again.model().hardware().insight(), trace);
    const std::optional<double> gain = gainFromRoom(experiment, cycles);

    for (LoopProfile& loop : profile.loops) {
        if (loop.ii < noLimit)
            continue;
        const std::vector<Ring> rings = walk.ringsOf(loop);
        const Ring& ring = rings.front();
        for (const Event& event : ring.events) {
            const Channel& channel = circuit.channels[event.channel];
            const UnitId unit = (event.stalled() ? channel.to : channel.from).unit;
            if (!circuit.units[unit].added && std::ranges::count(loop.ring, unit) == 0)
                loop.ring.push_back(unit);
        }
        // The walk says where the time goes, and the trial whether room would win any of it back.
        const bool memory = ring.waitsForMemory(circuit);
        const bool roomHelps =
            gain ? *gain >= gainThatCounts * static_cast<double>(loop.iterations) : !memory;
        loop.kind = ring.waitsForRoom() && roomHelps ? LimitKind::Buffering
                    : memory                         ? LimitKind::Memory
                                                     : LimitKind::Recurrence;
    }
}

} // namespace sluice::analysis
