#include "simulation/token_order/marking.h"

namespace sluice::token_order {

std::optional<uint32_t> Marking::choiceOf(const Node& node) {
    if (node.kind == Node::Kind::Merge) {
        const auto first = std::ranges::find_if(node.ins, [&](LinkId in) { return has(in); });
        return first == node.ins.end() ? std::nullopt
                                       : std::optional<uint32_t>(first - node.ins.begin());
    }
    if (node.kind == Node::Kind::Join)
        return hasAll(node.ins) ? std::optional(0U) : std::nullopt;
    const std::optional<uint64_t> value = known(node.ins[0]);
    if (!value)
        return {};
    if (node.kind == Node::Kind::Branch)
        return has(node.ins[1]) ? std::optional<uint32_t>(1 - *value) : std::nullopt;
    const uint64_t index = *value & node.selectMask();
    return index + 1 < node.ins.size() && has(node.ins[index + 1]) ? std::optional<uint32_t>(index)
                                                                   : std::nullopt;
}

bool Marking::canTake(NodeId buffer) {
    const Node& node = graph_.nodes[buffer];
    return hasAll(node.ins) && mode(buffer) < node.room().capacity && !needsBit(node) &&
           !(node.writes() && reading(node.memory) > 0);
}

bool Marking::addMissing(std::span<const LinkId> ins, std::vector<NodeId>& others) {
    const size_t before = others.size();
    for (const LinkId in : ins)
        if (!has(in))
            others.push_back(graph_.links[in].from);
    return others.size() > before;
}

Wait Marking::waitOfBuffer(NodeId id, std::vector<NodeId>& others) {
    const Node& node = graph_.nodes[id];
    if (mode(id) == node.room().capacity) {
        others.push_back(graph_.links[node.outs[0]].to);
        return {};
    }
    if (addMissing(node.ins, others))
        return {};
    if (needsBit(node))
        return {Decision{graph_.links[node.ins[0]].origin}};
    if (canTake(id))
        return {.forTime = true};
    for (const NodeId other : graph_.memories[node.memory].nodes)
        if (!graph_.nodes[other].writes() && mode(other) > 0)
            others.push_back(other);
    return {};
}

Wait Marking::waitOf(NodeId id, std::vector<NodeId>& others) {
    const Node& node = graph_.nodes[id];
    if (node.kind == Node::Kind::Buffer)
        return waitOfBuffer(id, others);
    if (node.kind == Node::Kind::Outlet && addMissing(node.ins, others))
        return {};
    if (!node.rule && mode(id) == Unasked)
        return {Decision{.port = id}};
    if (node.kind == Node::Kind::Outlet)
        return {.forTime = true};
    if (mode(id) > 0 || node.kind == Node::Kind::Never) {
        for (const LinkId out : node.outs)
            if (has(out))
                others.push_back(graph_.links[out].to);
        return {};
    }

    const std::span ins(node.ins);
    if (addMissing(node.kind == Node::Kind::Mux ? ins.first(1) : ins, others))
        return {};
    if (node.kind == Node::Kind::Join) // a sink
        return {.forTime = true};
    const std::optional<uint64_t> value = known(ins[0]);
    if (!value)
        return {Decision{graph_.links[ins[0]].origin, node.selectMask()}};
    const uint64_t index = *value & node.selectMask();
    return {.forTime = index + 1 >= ins.size() || !addMissing(ins.subspan(index + 1, 1), others)};
}

void Demand::cutTo(size_t depth) {
    for (; path_.size() > depth; path_.pop_back()) {
        depths_[path_.back().node] = none;
        edges_.resize(path_.back().first);
    }
}

Wait Demand::enter(NodeId node) {
    ++visits;
    metIn_[node] = search_;
    depths_[node] = path_.size();
    const auto first = static_cast<uint32_t>(edges_.size());
    const Wait wait = marking_.waitOf(node, edges_);
    path_.push_back({node, first, first, static_cast<uint32_t>(edges_.size())});
    return wait;
}

NodeId Demand::next() {
    while (!path_.empty()) {
        Frame& frame = path_.back();
        if (frame.next == frame.end) {
            cutTo(path_.size() - 1);
            continue;
        }
        if (frame.next > frame.first) // what it passes over may come to life unseen
            intact_ = std::min<uint32_t>(intact_, path_.size() - 1);
        if (const NodeId node = edges_[frame.next++];
            depths_[node] == none && metIn_[node] != search_)
            return node;
    }
    return none;
}

std::optional<Decision> Demand::from(NodeId root) {
    NodeId node = root;
    if (path_.empty() || path_[0].node != root) {
        cutTo(0);
    } else {
        const size_t depth = std::min<size_t>(intact_, path_.size() - 1);
        node = path_[depth].node;
        cutTo(depth);
    }
    intact_ = none;
    for (++search_; node != none; node = next())
        if (const Wait wait = enter(node); wait.decision || wait.forTime)
            return wait.decision;
    return {};
}

NodeId Demand::rootFor(NodeId start, const std::function<bool(const Decision&, bool)>& wanted) {
    cutTo(0);
    ++search_;
    NodeId root = start;
    bool passed = false;
    for (NodeId node = start; node != none; node = next()) {
        root = std::exchange(passed, false) || depths_[root] == none ? node : root;
        const Wait wait = enter(node);
        if (wait.decision && wanted(*wait.decision, root == start)) {
            forget();
            return root;
        }
        passed = wait.decision || wait.forTime;
    }
    return none;
}

} // namespace sluice::token_order
