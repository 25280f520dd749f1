#include "circuit/graph.h"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>

#include "circuit/reach.h"

namespace sluice {

TokenGraph tokenGraph(const Circuit& circuit, Direction direction,
                      const std::function<bool(ChannelId)>& wanted) {
    std::vector<std::pair<uint32_t, uint32_t>> edges;
    std::vector<ChannelId> channels;
    const bool down = direction == Direction::Downstream;
    for (const UnitId unit : circuit.units.ids())
        for (const ChannelId id : down ? circuit.units[unit].outputs : circuit.units[unit].inputs) {
            if (!wanted(id))
                continue;
            const Channel& channel = circuit.channels[id];
            edges.emplace_back(unit.index, (down ? channel.to : channel.from).unit.index);
            channels.push_back(id);
        }
    return {boost::edges_are_sorted, edges.begin(), edges.end(), channels.begin(),
            static_cast<uint32_t>(circuit.units.size())};
}

IdVector<UnitId, bool> unitsReached(const Circuit& circuit, std::span<const UnitId> origins,
                                    Direction direction,
                                    const std::function<bool(ChannelId)>& wanted) {
    const TokenGraph graph = tokenGraph(circuit, direction, wanted);
    std::vector<uint32_t> starts;
    for (const UnitId origin : origins)
        starts.push_back(origin.index);
    std::vector<boost::default_color_type> colours(circuit.units.size(), boost::white_color);
    boost::queue<uint32_t> queue;
    boost::breadth_first_visit(graph, starts.begin(), starts.end(), queue,
                               boost::default_bfs_visitor(), colours.data());

    IdVector<UnitId, bool> reached;
    for (const auto colour : colours)
        reached.add(colour != boost::white_color);
    return reached;
}

IdVector<UnitId, bool> unitsThatFeed(const Circuit& circuit, std::span<const UnitId> targets) {
    return unitsReached(circuit, targets, Direction::Upstream, [](ChannelId) { return true; });
}

std::vector<uint32_t> componentsOf(const TokenGraph& graph) {
    std::vector<uint32_t> components(num_vertices(graph));
    boost::strong_components(graph, boost::make_iterator_property_map(
                                        components.begin(), get(boost::vertex_index, graph)));
    return components;
}

IdVector<UnitId, bool> unitsThatAreUsed(const Circuit& circuit) {
    std::vector<UnitId> users;
    for (const UnitId id : circuit.units.ids())
        if (const UnitRole role = circuit.units[id].role();
            role != UnitRole::Argument && role != UnitRole::Fork && role != UnitRole::Unpack &&
            role != UnitRole::Buffer && role != UnitRole::Sink)
            users.push_back(id);
    return unitsThatFeed(circuit, users);
}

} // namespace sluice
