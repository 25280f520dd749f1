#include "logic/loops.h"

#include <algorithm>
#include <unordered_map>

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range_core.hpp>

#include "logic/expressions.h"

namespace sluice::logic {
namespace {

/// Edges lead from a signal to its operands.
using Graph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, uint32_t, uint32_t>;
using Edges = std::vector<std::pair<uint32_t, uint32_t>>;
using Positions = std::unordered_map<Signal, uint32_t>;

Positions positionsIn(const Loop& loop) {
    Positions positions;
    for (uint32_t i = 0; i < loop.size(); ++i)
        positions[loop[i]] = i;
    return positions;
}

/// The loop alone, with its signals numbered by their positions in it.
Graph graphOf(const Netlist& draft, const Loop& loop, const Positions& positions) {
    Edges edges;
    for (uint32_t i = 0; i < loop.size(); ++i)
        for (const Signal operand : draft.operands(draft.nodes[loop[i]]))
            if (const auto inside = positions.find(operand); inside != positions.end())
                edges.emplace_back(i, inside->second);
    return {boost::edges_are_sorted, edges.begin(), edges.end(),
            static_cast<uint32_t>(loop.size())};
}

/// An order in which operands come first, but for the signals at which the loop is cut.
struct Cutter : boost::default_dfs_visitor {
    std::vector<uint32_t>* order;
    std::vector<uint32_t>* cuts;

    void back_edge(Graph::edge_descriptor edge, const Graph& graph) const { // NOLINT(*-naming)
        if (std::ranges::find(*cuts, target(edge, graph)) == cuts->end())
            cuts->push_back(target(edge, graph));
    }
    void finish_vertex(uint32_t vertex, const Graph& /*graph*/) const { // NOLINT(*-naming)
        order->push_back(vertex);
    }
};

/// A value in three-valued logic. Where it is not known, `value` is arbitrary.
struct Ternary {
    Signal value;
    Word known;
};

Ternary copyOf(Builder& builder, Node node, const std::vector<Ternary>& operands) {
    Word known = builder.bit(true);
    for (const Ternary& operand : operands)
        known = known & operand.known;
    const auto bit = [&](size_t i) { return Word{&builder, operands[i].value, 1}; };
    if (node.op == Op::Select) {
        const Word same =
            equal(Word{&builder, operands[1].value, 64}, {&builder, operands[2].value, 64});
        known = (operands[0].known & select(bit(0), operands[1].known, operands[2].known)) |
                (operands[1].known & operands[2].known & same);
    } else if (node.width == 1 && (node.op == Op::And || node.op == Op::Or)) {
        for (size_t i = 0; i < 2; ++i)
            known = known | (operands[i].known & (node.op == Op::Or ? bit(i) : ~bit(i)));
    }

    std::vector<Signal>& lists = builder.draft().lists;
    if (node.op == Op::Call)
        node = Node::call(node.fields[0], lists.size(), operands.size());
    for (size_t i = 0; i < operands.size(); ++i)
        (node.op == Op::Call ? lists.emplace_back() : node.fields[i]) = operands[i].value;
    return {builder.add(node), known};
}

} // namespace

std::vector<Loop> findLoops(const Netlist& draft, std::span<const Signal> without) {
    const auto count = static_cast<uint32_t>(draft.nodes.size());
    std::vector<bool> excluded(count);
    for (const Signal signal : without)
        excluded[signal] = true;
    Edges edges;
    for (const Signal signal : draft.signals())
        if (!excluded[signal])
            for (const Signal operand : draft.operands(draft.nodes[signal]))
                edges.emplace_back(signal, operand);

    const Graph graph(boost::edges_are_sorted, edges.begin(), edges.end(), count);
    std::vector<uint32_t> component(count);
    const uint32_t components = boost::strong_components(
        graph,
        boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));

    std::vector<bool> cyclic(components);
    for (const auto& [from, to] : edges)
        if (component[from] == component[to])
            cyclic[component[from]] = true;
    std::vector<Loop> loops;
    std::unordered_map<uint32_t, size_t> loopOf;
    for (const Signal signal : draft.signals()) {
        if (!cyclic[component[signal]])
            continue;
        const auto [entry, isNew] = loopOf.try_emplace(component[signal], loops.size());
        (isNew ? loops.emplace_back() : loops[entry->second]).push_back(signal);
    }
    return loops;
}

std::vector<Signal> shortestRing(const Netlist& draft, const Loop& loop) {
    const Graph graph = graphOf(draft, loop, positionsIn(loop));
    std::vector<uint32_t> reader(loop.size());
    std::vector<uint32_t> distance(loop.size());
    boost::breadth_first_search(
        graph, 0,
        boost::visitor(boost::make_bfs_visitor(
            std::pair(boost::record_predecessors(reader.data(), boost::on_tree_edge()),
                      boost::record_distances(distance.data(), boost::on_tree_edge())))));

    uint32_t last = UINT32_MAX;
    for (const auto edge : boost::make_iterator_range(edges(graph)))
        if (const uint32_t from = source(edge, graph);
            target(edge, graph) == 0 && (last == UINT32_MAX || distance[from] < distance[last]))
            last = from;
    std::vector<Signal> ring{loop[0]};
    for (uint32_t at = last; at != 0; at = reader[at])
        ring.push_back(loop[at]);
    return ring;
}

Bit settle(Builder& builder, const Loop& loop) {
    Netlist& draft = builder.draft();
    const Positions positions = positionsIn(loop);
    std::vector<uint32_t> order;
    std::vector<uint32_t> cuts;
    boost::depth_first_search(graphOf(draft, loop, positions),
                              boost::visitor(Cutter{{}, &order, &cuts}));

    std::vector<Ternary> latest(loop.size(), {zeroSignal, builder.bit(false)});
    std::vector<Ternary> operands;
    for (size_t pass = 0; pass <= cuts.size(); ++pass) {
        for (const uint32_t position : order) {
            const Node node = draft.nodes[loop[position]];
            operands.clear();
            for (const Signal operand : draft.operands(node)) {
                const auto inside = positions.find(operand);
                operands.push_back(inside == positions.end() ? Ternary{operand, builder.bit(true)}
                                                             : latest[inside->second]);
            }
            latest[position] = node.op == Op::Wire ? operands[0] : copyOf(builder, node, operands);
        }
    }
    for (size_t i = 0; i < loop.size(); ++i)
        draft.nodes[loop[i]] = {Op::Wire, 64, false, {latest[i].value}};

    Word determined = builder.bit(true);
    for (const uint32_t cut : cuts)
        determined = determined & latest[cut].known;
    return decide(determined);
}

} // namespace sluice::logic
