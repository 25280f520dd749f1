// Each need that is not met leads to those of the unit that should meet it. In that graph, the
// cause of a hang is a ring, or else a chain that ends at a unit which needs nothing.

#include "analysis/deadlock.h"

#include <algorithm>
#include <map>
#include <utility>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>

#include "analysis/waits.h"

namespace sluice::analysis {
namespace {

/// The searches for rings may visit this many needs in all, which takes a fraction of a second.
constexpr size_t mostVisits = 20'000'000;

struct Unmet {
    Need need;
    size_t reachedFrom = 0; ///< itself, if it is the testbench's
    std::string state = {}; ///< of the unit that is asked
};

using WaitGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Unmet>;
using Path = std::vector<size_t>;

/// The later a kind, the more surely it is the cause.
enum class Kind {
    None,
    IdleLoop, ///< a ring of waits for tokens that passes a merge: nothing has entered that loop
    Chain,
    EmptyRing,
    StalledRing, ///< with a wait for room
};

struct Suspect {
    Kind kind = Kind::None;
    Path path = {};

    void keepIfBetter(Suspect other) {
        if (other.kind > kind || (other.kind == kind && other.path.size() < path.size()))
            *this = std::move(other);
    }
};

WaitGraph followWaits(const StuckUnits& units) {
    WaitGraph graph;
    std::map<std::pair<ChannelId, bool>, size_t> vertices;
    const auto vertexOf = [&](Need need, size_t from) {
        const auto [entry, isNew] =
            vertices.try_emplace({need.channel, need.room}, num_vertices(graph));
        if (isNew)
            graph[add_vertex(graph)] = {need, from};
        return entry->second;
    };
    for (const Need need : units.unmetAtPorts())
        vertexOf(need, num_vertices(graph));
    for (size_t at = 0; at < num_vertices(graph); ++at) {
        Blockage blockage = units.blockageOf(graph[at].need);
        graph[at].state = std::move(blockage.state);
        for (const Need next : blockage.needs)
            add_edge(at, vertexOf(next, at), graph);
    }
    return graph;
}

/// From the vertex that is its own predecessor to `end`.
template <class Predecessor>
Path pathTo(size_t end, Predecessor before) {
    Path path{end};
    while (before(path.back()) != path.back())
        path.push_back(before(path.back()));
    return {path.rbegin(), path.rend()};
}

/// The start must lie on a ring.
Path shortestRing(const WaitGraph& graph, size_t start) {
    std::vector<size_t> before(num_vertices(graph), start);
    Path visited;
    boost::breadth_first_search(
        graph, start,
        boost::visitor(boost::make_bfs_visitor(std::pair(
            boost::record_predecessors(before.data(), boost::on_tree_edge()),
            boost::write_property(boost::identity_property_map(), std::back_inserter(visited),
                                  boost::on_discover_vertex())))));
    const size_t last =
        *std::ranges::find_if(visited, [&](size_t at) { return edge(at, start, graph).second; });
    return pathTo(last, [&](size_t at) { return before[at]; });
}

/// The vertices that lie on a ring, the waits for room first.
Path verticesOnRings(const WaitGraph& graph) {
    std::vector<size_t> component(num_vertices(graph));
    boost::strong_components(graph, boost::make_iterator_property_map(
                                        component.begin(), get(boost::vertex_index, graph)));
    Path found;
    for (size_t at = 0; at < component.size(); ++at) {
        const auto [first, end] = adjacent_vertices(at, graph);
        if (std::any_of(first, end, [&](size_t next) { return component[next] == component[at]; }))
            found.push_back(at);
    }
    std::stable_partition(found.begin(), found.end(),
                          [&](size_t at) { return graph[at].need.room; });
    return found;
}

Suspect findCause(const Circuit& circuit, const WaitGraph& graph) {
    const auto asksMerge = [&](size_t at) {
        return circuit.units[graph[at].need.asked(circuit).unit].is(UnitRole::Merge);
    };
    Suspect best;
    size_t visits = 0;
    for (const size_t start : verticesOnRings(graph)) {
        const bool room = graph[start].need.room;
        if (visits > mostVisits || (!room && best.kind == Kind::StalledRing))
            break;
        visits += num_vertices(graph);
        Path ring = shortestRing(graph, start);
        const bool idle = std::ranges::any_of(ring, asksMerge);
        best.keepIfBetter({room   ? Kind::StalledRing
                           : idle ? Kind::IdleLoop
                                  : Kind::EmptyRing,
                           std::move(ring)});
    }
    // Vertices are numbered by their distance from the ports, so the first end is the nearest.
    for (size_t end = 0; end < num_vertices(graph) && best.kind < Kind::Chain; ++end)
        if (out_degree(end, graph) == 0)
            best = {Kind::Chain, pathTo(end, [&](size_t at) { return graph[at].reachedFrom; })};
    return best;
}

Deadlock describe(const Circuit& circuit, const WaitGraph& graph, const Suspect& cause) {
    Deadlock deadlock{{}, cause.kind != Kind::Chain, {}};
    std::string state = deadlock.ring && !cause.path.empty() ? graph[cause.path.back()].state : "";
    for (const size_t at : cause.path) {
        const Need need = graph[at].need;
        deadlock.waits.push_back({need.waiter(circuit).unit, need.room, need.channel,
                                  need.asked(circuit).unit, std::exchange(state, graph[at].state)});
    }
    return deadlock;
}

/// Buffers that an option has added are part of their channels, and get no wait of their own.
void passOverAddedBuffers(const Circuit& circuit, Deadlock& deadlock) {
    const auto isAdded = [&](const Wait& wait) { return circuit.units[wait.unit].isAddedBuffer(); };
    std::vector<Wait>& waits = deadlock.waits;
    if (std::ranges::all_of(waits, isAdded))
        return;
    const UnitId end = waits.back().on;
    std::erase_if(waits, isAdded);
    for (size_t i = 0; i + 1 < waits.size(); ++i)
        waits[i].on = waits[i + 1].unit;
    waits.back().on = deadlock.ring ? waits.front().unit : end;
}

} // namespace

Deadlock explainDeadlock(Run& hung) {
    // Most runs keep no values that their outputs do not need.
    std::optional<Run> again;
    if (!hung.model().probes().data)
        again.emplace(hung.experiment(), Probes{.data = true}).runToStep(hung.steps());
    const WaitGraph graph = followWaits(StuckUnits(again ? *again : hung, &hung.hang()));
    Deadlock deadlock = describe(hung.circuit(), graph, findCause(hung.circuit(), graph));
    passOverAddedBuffers(hung.circuit(), deadlock);
    findShortResults(hung, deadlock);
    if (deadlock.shortResults.empty())
        seekCure(hung, deadlock);
    return deadlock;
}

} // namespace sluice::analysis
