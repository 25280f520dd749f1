#include "simulation/token_order/bounds.h"

#include <list>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "simulation/token_order/window.h"

namespace sluice::token_order {
namespace {

/// Times are related within groups of about so many. The proof costs the square of that.
constexpr size_t groupWidth = 48;
/// A circuit that keeps step as a whole has few markings, and its bounds settle at once. They hold
/// only together, so all its times are tried as one group.
constexpr uint32_t fewMarkings = 4;
constexpr int passesInStep = 4;
constexpr size_t widestInStep = 2000;

/// Walks the graph breadth first, whichever way its links go, until `visit` gives false.
template <class Visit>
void spreadFrom(const Graph& graph, std::vector<NodeId> reached, Visit visit) {
    std::vector<bool> met(graph.nodes.size());
    for (const NodeId node : reached)
        met[node] = true;
    for (size_t i = 0; i < reached.size() && visit(reached[i]); ++i)
        for (const auto* links : {&graph.nodes[reached[i]].ins, &graph.nodes[reached[i]].outs})
            for (const LinkId link : *links)
                for (const NodeId node : {graph.links[link].from, graph.links[link].to})
                    if (!met[node] && !graph.links[link].constant) {
                        met[node] = true;
                        reached.push_back(node);
                    }
}

/// Groups of times that are near each other in the circuit, from its results back. They overlap, so
/// that each time is well inside one.
std::vector<std::vector<uint32_t>> groupsOf(const Flow& flow, const Graph& graph) {
    std::vector<std::vector<uint32_t>> groups;
    std::vector<std::vector<uint32_t>> timesOf(graph.nodes.size());
    for (uint32_t time = 0; time < flow.times.size(); ++time)
        timesOf[graph.owners[flow.times[time]]].push_back(time);
    std::vector<bool> inside(graph.nodes.size());
    std::vector<NodeId> outlets(graph.setup.results.size());
    std::iota(outlets.begin(), outlets.end(), 0);
    spreadFrom(graph, outlets, [&](NodeId seed) {
        if (inside[seed] || timesOf[seed].empty())
            return true;
        std::vector<uint32_t>& group = groups.emplace_back();
        spreadFrom(graph, {seed}, [&](NodeId node) {
            inside[node] = inside[node] || 4 * group.size() < 3 * groupWidth;
            group.insert(group.end(), timesOf[node].begin(), timesOf[node].end());
            return group.size() < groupWidth;
        });
        return true;
    });
    return groups;
}

/// Times that keep their distance, each as a term of the first.
using Peers = std::vector<std::vector<Term>>;

Peers peersIn(const Window& window, uint32_t marking) {
    const Zone& zone = window.zoneAt(marking);
    Peers peers;
    std::vector<bool> taken(zone.size());
    for (uint32_t first = 0; first < zone.size(); ++first) {
        std::vector<Term> others;
        for (uint32_t other = first + 1; !taken[first] && other < zone.size(); ++other)
            if (zone(first, other) != Zone::loose && zone(first, other) + zone(other, first) == 0) {
                others.push_back({window.times()[other], zone(other, first)});
                taken[other] = true;
            }
        if (!others.empty())
            peers.emplace_back(std::move(others)).push_back({window.times()[first]});
    }
    return peers;
}

/// For each live slot that has a live peer, what to load in its place.
std::unordered_map<Slot, Term> aliasesOf(const Flow& flow, std::span<const Peers* const> all,
                                         const Flow::Times& live) {
    std::unordered_map<Slot, Term> aliases;
    std::unordered_set<Slot> loaded;
    for (const Peers* peers : all)
        for (const std::vector<Term>& group : *peers) {
            const Term* chosen = nullptr;
            for (const Term& peer : group)
                if (const Slot slot = flow.times[peer.base];
                    live[peer.base] && !aliases.contains(slot) &&
                    (!chosen || loaded.contains(slot) || slot < flow.times[chosen->base]))
                    chosen = &peer;
            for (const Term& peer : group)
                if (const Slot slot = flow.times[peer.base];
                    chosen && &peer != chosen && live[peer.base] && !loaded.contains(slot)) {
                    aliases.insert(
                        {slot, {flow.times[chosen->base], peer.offset - chosen->offset}});
                    loaded.insert(flow.times[chosen->base]);
                }
        }
    return aliases;
}

} // namespace

std::vector<Bound> applyBounds(Flow& flow, const Graph& graph, LimbSpan slots) {
    std::vector<Timing> timings;
    timings.reserve(flow.edges.size());
    for (const Flow::Edge& edge : flow.edges)
        timings.emplace_back(flow, edge.block);

    std::vector<Bound> bounds;
    std::list<Peers> peers;
    std::vector<std::vector<const Peers*>> peersAt(flow.markings);
    const auto apply = [&](std::vector<uint32_t> group, uint32_t mostPasses) {
        Limbs start;
        for (const uint32_t time : group)
            start.push_back(slots[flow.times[time]]);
        Window window(flow, timings, std::move(group), start);
        if (!window.solve(mostPasses))
            return false;
        // The groups that follow gain from it, since less then flows back to them.
        window.findIdleMaxima([&](uint32_t edge, uint32_t number, bool second) {
            Timing::Node& node = timings[edge].nodes[number];
            auto& operands = flow.edges[edge].block.code[node.value].operands;
            node.a = node.b = second ? node.b : node.a;
            operands[0] = operands[1] = operands[second ? 1 : 0];
        });
        for (uint32_t marking = 0; marking < flow.markings; ++marking)
            peersAt[marking].push_back(window.firstLike(marking) == marking
                                           ? &peers.emplace_back(peersIn(window, marking))
                                           : peersAt[window.firstLike(marking)].back());
        for (uint32_t a = 0; a < start.size(); ++a)
            for (uint32_t b = 0; b < start.size(); ++b)
                if (const Zone::Distance distance = window.zoneAt(0)(a, b); distance != Zone::loose)
                    bounds.push_back(
                        {flow.times[window.times()[a]], flow.times[window.times()[b]], distance});
        return true;
    };
    std::vector<uint32_t> all(flow.times.size());
    std::iota(all.begin(), all.end(), 0);
    std::unordered_set<uint64_t> different;
    for (const Slot slot : flow.times)
        different.insert(slots[slot]);
    const bool mayKeepStep = flow.markings <= fewMarkings && all.size() <= widestInStep &&
                             different.size() <= Zone::range;
    const bool isOneGroup =
        all.size() <= groupWidth ? apply(all, none) : mayKeepStep && apply(all, passesInStep);
    if (!isOneGroup)
        for (std::vector<uint32_t>& group : groupsOf(flow, graph))
            apply(std::move(group), none);
    for (Flow::Edge& edge : flow.edges)
        edge.block = normalised(edge.block);

    const std::vector<Flow::Times> live = flow.liveTimes(Flow::Times(flow.times.size()));
    std::unordered_map<Slot, Term> aliases;
    for (uint32_t edge = 0; edge < flow.edges.size(); ++edge) {
        const uint32_t from = flow.edges[edge].from;
        if (edge == 0 || flow.edges[edge - 1].from != from)
            aliases = aliasesOf(flow, peersAt[from], live[from]);
        if (!aliases.empty())
            flow.edges[edge].block = normalised(flow.edges[edge].block, [&](Slot slot) {
                const auto alias = aliases.find(slot);
                return alias == aliases.end() ? Term{slot} : alias->second;
            });
    }
    return bounds;
}

} // namespace sluice::token_order
