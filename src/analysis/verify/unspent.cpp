// A run shows only the tokens that had room. This counts how many each channel would get with any
// amount of it, and so whether another timing could make something happen that the run has not.

#include <algorithm>

#include "analysis/verify/network.h"

namespace sluice::verify {
namespace {

constexpr uint64_t unlimited = UINT64_MAX;
/// A count that has risen so often is taken to be on a ring that never stops.
constexpr uint8_t mostRises = 16;

class Supply {
public:
    Supply(const Network& network, Run& run)
        : network_(network), rises_(network.circuit.channels.size()) {
        const Circuit& circuit = network.circuit;
        const IdVector<ChannelId, Tally> tallies = run.transfers();
        for (const ChannelId id : circuit.channels.ids()) {
            taken.add(tallies[id].count);
            offered.add(taken[id] + run.value(run.model().hardware().link(id).valid));
        }
        possible = offered;
        for (size_t i = 0; i < circuit.arguments.size(); ++i)
            if (circuit.arguments[i].unit)
                possible[circuit.channelOf(circuit.arguments[i])] =
                    run.stimulus().arguments[i].tokens;
        for (const Network::Way& way : network.ways)
            waiting_.push_back(&way);
        while (!waiting_.empty()) {
            const Network::Way& way = *waiting_.back();
            waiting_.pop_back();
            supply(way);
        }
    }

    /// How often a passage has fired, and how often it could.
    uint64_t firings(const Network::Way& way, const IdVector<ChannelId, uint64_t>& tokens) const {
        using enum Network::Kind;
        const auto sumFrom = [&](size_t first) {
            uint64_t sum = 0;
            for (const ChannelId in : std::span(way.ins).subspan(first))
                sum = std::max(sum + tokens[in], std::max(sum, tokens[in]));
            return sum;
        };
        if (way.kind == Merge || way.kind == Eager)
            return way.kind == Merge ? sumFrom(0) : tokens[way.ins[0]];
        if (way.kind == Mux)
            return std::min(tokens[way.ins[0]], sumFrom(1));
        uint64_t least = unlimited;
        for (const ChannelId in : way.ins)
            least = std::min(least, tokens[in]);
        return least;
    }

    IdVector<ChannelId, uint64_t> taken, offered, possible;

private:
    void supply(const Network::Way& way) {
        const uint64_t count = firings(way, possible);
        for (const ChannelId out : way.outs) {
            uint64_t tokens = std::max(count, count + network_.unitOf(way).initialTokens);
            if (way.ins.empty() && offered[out] == taken[out]) // a source that has run dry
                tokens = 0;
            if (way.kind == Network::Kind::Branch && count != unlimited)
                tokens = taken[out] + count - firings(way, taken);
            if (tokens <= possible[out])
                continue;
            possible[out] = ++rises_[out] > mostRises ? unlimited : tokens;
            if (const Network::Way* next = network_.consumer(out))
                waiting_.push_back(next);
        }
    }

    const Network& network_;
    IdVector<ChannelId, uint8_t> rises_;
    std::vector<const Network::Way*> waiting_;
};

} // namespace

std::optional<Obstacle> Network::findUnspent(Run& run) const {
    const Supply supply(*this, run);
    constexpr std::string_view why = "could get more tokens than this run has shown";
    for (const Way& way : ways) {
        const bool matters =
            way.chooses() || mayFault(way.unit) || unitOf(way).is(UnitRole::Memory);
        if (matters && supply.firings(way, supply.possible) > supply.firings(way, supply.taken))
            return Obstacle{way.unit, std::string(why)};
    }
    for (size_t i = 0; i < circuit.results.size(); ++i) {
        const PortPlan& plan = run.stimulus().results[i];
        const ChannelId channel = circuit.channelOf(circuit.results[i]);
        const bool takesMore =
            plan.tokens == PortPlan::endless || (!plan.chosen && circuit.results[i].carriesData());
        if (takesMore && supply.possible[channel] > supply.offered[channel])
            return Obstacle{circuit.results[i].unit, std::string(why)};
    }
    return {};
}

} // namespace sluice::verify
