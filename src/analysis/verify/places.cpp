#include "analysis/verify/places.h"

#include <algorithm>
#include <utility>

#include "analysis/verify/causal_order.h"
#include "circuit/names.h"

namespace sluice::verify {
namespace {

/// Of a unit's open pairs, the first so many are aimed at, and then ever fewer.
constexpr uint64_t aimsInARow = 32;

class Places {
    using Is = Event::Is;
    using Way = Network::Way;
    using Kind = Network::Kind;
    using Mark = CausalOrder::Mark;
    using By = CausalOrder::By;
    using Occurrence = Recording::Occurrence;

public:
    Places(const Network& network, const Recording& recording, const Scope& scope, Proof& proof)
        : network_(network), circuit_(network.circuit), recording_(recording), scope_(scope),
          proof_(proof), order_(network, recording, scope.anyBuffers) {
        for (const Way& way : network.ways) {
            if (way.chooses())
                for (const ChannelId out : way.outs)
                    marks_[way.unit].push_back(
                        order_.mark(out, way.latches ? Is::Offer : Is::Transfer));
            if (way.kind == Kind::Turn)
                turns_[way.ins[0]] = order_.mark(way.ins[0], Is::Transfer);
            if (way.kind != Kind::End || way.awaits.empty())
                continue;
            marks_[way.unit].push_back(order_.mark(way.outs[0], Is::Offer));
            for (const size_t pin : way.awaits)
                announcements_[inputOf(way, pin)] = markAnnouncement(inputOf(way, pin));
        }
        for (const units::AccessPort& port : recording.ports) {
            const Way* way = port.ordered || !circuit_.memories[port.memory].written
                                 ? nullptr
                                 : network.wayOf(port);
            accessMarks_.push_back(way ? order_.mark(endOfAccess(*way), Is::Transfer) : 0);
        }
    }

    void settle(const Stimulus& stimulus) {
        for (const Way& way : network_.ways) {
            if (way.chooses())
                settleMerge(way);
            if (way.kind == Kind::End && !way.awaits.empty())
                settleEnd(way);
        }
        for (const auto& [word, accesses] : recording_.byWord())
            if (circuit_.memories[word.first].written)
                settleWord(accesses);
        for (size_t port = 0; port < recording_.ports.size(); ++port)
            settlePort(port, stimulus);
    }

private:
    ChannelId inputOf(const Way& way, size_t pin) const { return network_.unitOf(way).inputs[pin]; }

    /// A word that is read without a register follows the array until it is taken.
    static ChannelId endOfAccess(const Way& way) {
        return way.holds() || way.outs.empty() ? way.ins[0] : way.outs[0];
    }

    /// Neither a queue nor a controller ends while it is offered news of a store, and a fork passes
    /// an offer on at once. A controller also takes each count at once, and ends a cycle after it
    /// is told to, so its counts may spend a cycle in a buffer.
    Mark markAnnouncement(ChannelId channel) {
        if (scope_.anyBuffers)
            return order_.mark(channel, Is::Transfer);
        bool neverStalls = network_.consumer(channel)->kind != Kind::Turn;
        for (uint64_t latency = 0; const Way* way = network_.producer(channel);
             channel = way->ins[0]) {
            const Unit& unit = network_.unitOf(*way);
            if (unit.traits().lazy)
                return order_.mark(channel, Is::Transfer);
            latency += way->latency;
            const bool keepsUp = neverStalls && unit.is(UnitRole::Buffer) &&
                                 unit.initialTokens == 0 &&
                                 (way->latency == 0 || !unit.traits().breaksReady);
            if (way->kind != Kind::Join || way->ins.size() != 1 || latency > 1 ||
                (way->holds() && !keepsUp))
                break;
            neverStalls = neverStalls && way->outs.size() == 1;
        }
        return order_.mark(channel, Is::Offer);
    }

    template <class Why>
    void leaveOpen(UnitId unit, ChannelId first, uint64_t step, Why why) {
        const uint64_t count = ++open_[unit];
        if (count == 1)
            proof_.obstacles.push_back({unit, why()});
        if (count <= aimsInARow || count % (std::bit_floor(count) / 4) == 0)
            proof_.aims.push_back(
                {first, static_cast<uint64_t>(std::max<int64_t>(0, circuit_.cycleAt(step)))});
    }

    /// `isAfter` says whether the second of two turns in a row must wait for the first.
    template <class IsAfter>
    void settleTurns(UnitId unit, std::span<const ChannelId> inputs, IsAfter isAfter) {
        const std::vector<Turn> turns = turnsOf(recording_, inputs);
        for (size_t i = 1; i < turns.size(); ++i) {
            const Turn& first = turns[i - 1];
            const Turn& second = turns[i];
            if (first.channel != second.channel &&
                !isAfter(i - 1, first, Event{second.channel, Is::Offer, second.token}))
                leaveOpen(unit, first.channel, first.step, [&] {
                    return fmt::format(
                        "takes {}@{} before {}@{}, but nothing keeps that order",
                        circuit_.nameOf(circuit_.channels[first.channel]), first.token,
                        circuit_.nameOf(circuit_.channels[second.channel]), second.token);
                });
        }
    }

    void settleMerge(const Way& way) {
        settleTurns(way.unit, way.ins, [&](uint64_t firing, const Turn&, Event next) {
            return std::ranges::any_of(marks_[way.unit], [&](Mark choice) {
                return order_.precedes(choice, firing, next, By::EarlierCycle);
            });
        });
    }

    void settleEnd(const Way& way) {
        std::vector<ChannelId> groups;
        for (const size_t pin : way.awaits) {
            const ChannelId input = inputOf(way, pin);
            const std::vector<uint64_t>& steps = recording_.transfers[input];
            const bool isGroup = turns_.contains(input);
            if (isGroup)
                groups.push_back(input);
            if (!steps.empty() && (recording_.transfers[way.outs[0]].size() != 1 ||
                                   !order_.precedes(announcements_[input], steps.size() - 1,
                                                    {way.ins.back(), Is::Offer}, By::ThatCycle)))
                leaveOpen(way.unit, input, steps.back(),
                          [] { return "may end before it has been told of all its accesses"; });
        }
        settleTurns(way.unit, groups, [&](uint64_t, const Turn& first, Event next) {
            return order_.precedes(turns_[first.channel], first.token, next, By::EarlierCycle);
        });
    }

    void requireOrder(Occurrence first, Occurrence second) {
        const units::AccessPort& earlier = recording_.ports[first.port];
        const units::AccessPort& later = recording_.ports[second.port];
        // Within a cycle, the ranks decide.
        const By by = earlier.rank < later.rank ? By::ThatCycle : By::EarlierCycle;
        const auto waits = [&](ChannelId input) {
            return order_.precedes(accessMarks_[first.port], first.n, {input, Is::Offer, second.n},
                                   by);
        };
        if (first.port != second.port && std::ranges::none_of(network_.wayOf(later)->ins, waits))
            leaveOpen(earlier.writes ? later.op : earlier.op, network_.wayOf(earlier)->ins[0],
                      recording_[first].time.first, [&] {
                          return fmt::format(
                              "and {} both use {}[{}], and nothing keeps their order",
                              called(circuit_, earlier.writes ? earlier.op : later.op),
                              circuit_.nameOf(circuit_.memories[later.memory]),
                              recording_[first].offset);
                      });
    }

    void settleWord(std::span<const Occurrence> accesses) {
        std::optional<Occurrence> write;
        std::map<size_t, Occurrence> reads; // since that, the last of each port
        for (const Occurrence access : accesses) {
            if (write)
                requireOrder(*write, access);
            if (!recording_.ports[access.port].writes) {
                reads[access.port] = access;
                continue;
            }
            for (const auto& [port, read] : std::exchange(reads, {}))
                requireOrder(read, access);
            write = access;
        }
    }

    bool isBeforeEnd(Mark mark, uint64_t token, const Stimulus& stimulus) {
        for (size_t i = 0; i < circuit_.results.size(); ++i) {
            const ChannelId channel = circuit_.channelOf(circuit_.results[i]);
            const uint64_t tokens = std::min<uint64_t>(stimulus.results[i].tokens,
                                                       recording_.transfers[channel].size());
            if (tokens > 0 &&
                order_.precedes(mark, token, {channel, Is::Transfer, tokens - 1}, By::ThatCycle))
                return true;
        }
        return false;
    }

    void settlePort(size_t number, const Stimulus& stimulus) {
        const units::AccessPort& port = recording_.ports[number];
        const std::vector<Recording::Access>& accesses = recording_.accesses[number];
        const Unit& memory = circuit_.units[port.pin.unit];
        const ChannelId input = memory.inputs[port.pin.number];
        for (const Recording::Access& access : accesses)
            if (access.offset >= wordsIn(stimulus.memories[port.memory].shape))
                leaveOpen(port.op, input, access.time.first, [] {
                    return "reads outside its array, and gets whatever was read last";
                });
        if (!port.writes || accesses.empty() || !scope_.memories[port.memory])
            return;

        const uint64_t last = accesses.back().time.first;
        const std::vector<Mark>& end = marks_[port.pin.unit];
        const bool isAwaited = !end.empty() &&
                               !recording_.transfers[memory.outputs.back()].empty() &&
                               last < recording_.transfers[memory.outputs.back()][0] &&
                               isBeforeEnd(end[0], 0, stimulus);
        if (!isAwaited &&
            (port.ordered || !isBeforeEnd(accessMarks_[number], accesses.size() - 1, stimulus)))
            leaveOpen(port.op, input, last,
                      [] { return "makes a store that no output waits for"; });
    }

    const Network& network_;
    const Circuit& circuit_;
    const Recording& recording_;
    const Scope& scope_;
    Proof& proof_;
    CausalOrder order_;
    std::map<UnitId, std::vector<Mark>> marks_; ///< the choices of a merge, or a memory's end
    std::map<ChannelId, Mark> turns_, announcements_;
    std::vector<Mark> accessMarks_;
    std::map<UnitId, uint64_t> open_;
};

} // namespace

bool hasPlaces(const Network& network) {
    return !network.insight.accesses.empty() ||
           std::ranges::any_of(network.ways, &Network::Way::chooses);
}

void settlePlaces(const Network& network, const Recording& recording, const Stimulus& stimulus,
                  const Scope& scope, Proof& proof) {
    Places(network, recording, scope, proof).settle(stimulus);
}

} // namespace sluice::verify
