#include "simulation/token_order/runner.h"

#include <numeric>

namespace sluice::token_order {

bool Runner::step(NodeId root) {
    const std::optional<Decision> decision = machine.demand.from(root);
    numbers.allowance -= static_cast<int64_t>(std::exchange(machine.demand.visits, 0));
    if (!decision)
        return false;
    const uint64_t way = machine.valueOf(*decision);
    Habit& habit = habitOf(*decision);
    if (habit.same == 0) {
        habit.way = way;
        ++places;
    }
    if (++(way == habit.way ? habit.same : habit.other) == 1 && way != habit.way)
        ++surprises;
    machine.decide(*decision, way);
    return machine.settle();
}

bool Runner::exhaust() {
    std::vector<NodeId> suspects(graph.nodes.size());
    std::iota(suspects.begin(), suspects.end(), 0);
    std::vector<NodeId> others;
    machine.fired = &suspects;
    bool settled = machine.settle();
    while (settled && !suspects.empty()) {
        const NodeId node = suspects.back();
        suspects.pop_back();
        others.clear();
        if (const std::optional<Decision> decision = marking.waitOf(node, others).decision) {
            machine.decide(*decision, machine.valueOf(*decision));
            settled = machine.settle();
        }
    }
    machine.fired = nullptr;
    return settled;
}

/// Each transfer is noted where its token came from. If a buffer has filled that place since, it
/// did so no earlier.
uint64_t Runner::latest() {
    uint64_t time = 0;
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
        const Node& node = graph.nodes[id];
        if (node.turn != none)
            time = std::max(time, state.slots[node.turn] - 1);
        if (node.partly != none)
            time = std::max(time, state.slots[node.partly]);
        if (node.entries != none && marking.mode(id) < node.room().capacity)
            time = std::max(time, machine.entryOf(node, node.room().capacity - 1) - 1);
    }
    return time;
}

} // namespace sluice::token_order
