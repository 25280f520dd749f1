#include "simulation/token_order/graph.h"

#include <map>

namespace sluice::token_order {
namespace {

using units::Rule;

/// Up to this capacity, a buffer's entries move down as tokens leave. Only then can bounds be
/// proved of them.
constexpr uint64_t deepestInSlots = 8;
/// Times and values are asked for by recursion, through the units between two buffers.
constexpr size_t longestPath = 1000;
/// A merge has a formula of all its inputs for each of them.
constexpr size_t widestMerge = 64;
/// Arrays are copied at the start of a leap, and those that are written at each checkpoint.
constexpr size_t mostWordsRead = size_t{1} << 21;
constexpr size_t mostWordsWritten = size_t{1} << 16;

Node::Kind kindOf(Rule::Kind kind) {
    static_assert(int(Rule::Kind::Never) == int(Node::Kind::Never));
    return static_cast<Node::Kind>(kind);
}

} // namespace

Setup::Setup(const Circuit& circuit, const Stimulus& stimulus, bool countsTransfers)
    : counts(countsTransfers) {
    for (size_t i = 0; i < stimulus.arguments.size(); ++i) {
        const PortPlan& plan = stimulus.arguments[i];
        const sluice::Port& port = circuit.arguments[i];
        arguments.push_back({plan.isPaced(), port.unit && plan.tokens != PortPlan::endless &&
                                                 plan.limbs().size() > port.type.limbs()});
    }
    for (const PortPlan& plan : stimulus.results) {
        results.push_back({plan.isPaced()});
        drains |= plan.tokens == PortPlan::endless;
    }
}

Graph::Graph(const Circuit& circuit, const units::Shapes& shapes, Setup chosen)
    : setup(std::move(chosen)), links(circuit.channels.size()),
      hardware_(circuit, shapes, {.rules = true}), rules_(*hardware_.rules()) {
    FormulaCutter cutter(hardware_);
    addPorts(circuit);
    for (const Rule& rule : rules().all)
        addRule(rule, cutter);
    connect(circuit);
    requireShortPaths();
    for (NodeId id = 0; id < nodes.size(); ++id)
        addFormulas(id, cutter);
    findConstants();
    findSteering();

    layout.functions = std::move(hardware_.logic().draft().functions);
    addMemories();
    hardware_.logic().draft() = {};
    alarm = addSlots(Holds::Data, 1, 1);
    serial = addSlots(Holds::Data);
    owners.resize(slots.size());
    for (NodeId id = 0; id < nodes.size(); ++id) {
        addSlots(nodes[id]);
        for (size_t i = 0; setup.counts && i < nodes[id].ins.size(); ++i) {
            Link& link = links[nodes[id].ins[i]];
            link.transfers = addSlots(Holds::Data);
            link.first = addSlots(Holds::Data);
            link.last = addSlots(Holds::Time);
        }
        owners.resize(slots.size(), id);
    }
}

void Graph::addPorts(const Circuit& circuit) {
    for (uint32_t i = 0; i < circuit.results.size(); ++i)
        nodes.push_back({.kind = Node::Kind::Outlet,
                         .ins = {circuit.channelOf(circuit.results[i]).index},
                         .port = i});
    for (uint32_t i = 0; i < circuit.arguments.size(); ++i)
        if (circuit.arguments[i].unit)
            nodes.push_back({.kind = Node::Kind::Inlet,
                             .outs = {circuit.channelOf(circuit.arguments[i]).index},
                             .port = i});
}

void Graph::addRule(const Rule& rule, const FormulaCutter& cutter) {
    if (rule.kind == Rule::Kind::Merge && rule.ins.size() > widestMerge)
        throw Uncovered{"a merge has too many inputs"};
    Node& node = nodes.emplace_back(Node{.kind = kindOf(rule.kind), .rule = &rule});
    for (const units::Link& in : rule.ins)
        node.ins.push_back(cutter.linkOf(in));
    for (const units::Link& out : rule.outs)
        node.outs.push_back(cutter.linkOf(out));
}

void Graph::connect(const Circuit& circuit) {
    for (NodeId id = 0; id < nodes.size(); ++id) {
        for (const LinkId in : nodes[id].ins)
            links[in].to = id;
        for (const LinkId out : nodes[id].outs)
            links[out].from = id;
    }
    for (const ChannelId channel : circuit.channels.ids()) {
        Link& link = links[channel.index];
        if (link.from == none || link.to == none) {
            const Unit& unit =
                link.from == none ? circuit.producer(channel) : circuit.consumer(channel);
            throw Uncovered{fmt::format("'{}' ({}) has no rule", unit.op, circuit.nameOf(unit))};
        }
        const logic::Word token = hardware_.link(channel).token;
        link.limbs = token.limbs();
        link.firstLimb = std::exchange(limbs, limbs + link.limbs);
        link.isBit = token.width == 1;
    }
}

void Graph::requireShortPaths() const {
    std::vector<size_t> missing(nodes.size());
    std::vector<NodeId> layer;
    for (NodeId id = 0; id < nodes.size(); ++id)
        if ((missing[id] = nodes[id].kind == Node::Kind::Buffer ? 0 : nodes[id].ins.size()) == 0)
            layer.push_back(id);
    size_t reached = 0;
    for (size_t length = 0; length < longestPath && !layer.empty(); ++length) {
        reached += layer.size();
        for (const NodeId id : std::exchange(layer, {}))
            for (const LinkId out : nodes[id].outs)
                if (const NodeId next = links[out].to; missing[next] > 0 && --missing[next] == 0)
                    layer.push_back(next);
    }
    if (reached < nodes.size())
        throw Uncovered{"a path without a buffer is too long"};
}

void Graph::addFormulas(NodeId id, FormulaCutter& cutter) {
    Node& node = nodes[id];
    if (!node.rule || node.kind == Node::Kind::Mux)
        return;
    const Rule& rule = *node.rule;
    std::vector<logic::Word> alarms;
    alarms.reserve(rule.alarms.size());
    for (const units::Alarm& each : rule.alarms)
        alarms.push_back(each.when);
    const bool merges = node.kind == Node::Kind::Merge;
    for (size_t choice = 0; choice < (merges ? node.ins.size() : 1); ++choice) {
        const auto taken = merges ? std::span(node.ins).subspan(choice, 1) : std::span(node.ins);
        for (size_t i = 0; i < node.outs.size() && !rule.room; ++i)
            links[node.outs[i]].formulas.push_back(
                cutter.cut({&rule.outs[i].token, 1}, taken, {&node.outs[i], 1}));
        if (!alarms.empty())
            node.alarms.push_back(cutter.cut(alarms, taken, node.outs));
    }
    if (rule.access && rule.access->writes)
        node.stored =
            cutter.cut(std::array{rule.access->address, rule.access->value}, node.ins, node.outs);
}

/// What comes from sources alone is constant, if it ends at a unit that something else paces.
void Graph::findConstants() {
    const auto isConstant = [&](LinkId link) { return links[link].constant; };
    std::vector<NodeId> waiting;
    for (NodeId id = 0; id < nodes.size(); ++id)
        if (nodes[id].ins.empty())
            waiting.push_back(id);
    while (!waiting.empty()) {
        const Node& node = nodes[waiting.back()];
        waiting.pop_back();
        if (node.kind == Node::Kind::Join && node.outs.size() == 1 && node.alarms.empty() &&
            !node.rule->access && std::ranges::all_of(node.ins, isConstant)) {
            links[node.outs[0]].constant = true;
            waiting.push_back(links[node.outs[0]].to);
        }
    }

    std::vector<LinkId> unpaced;
    for (const Node& node : nodes) {
        const bool joins = node.kind == Node::Kind::Join || node.kind == Node::Kind::Branch;
        if (node.kind == Node::Kind::Mux)
            unpaced.push_back(node.ins[0]);
        else if (!joins || (std::ranges::all_of(node.ins, isConstant) &&
                            !std::ranges::all_of(node.outs, isConstant)))
            unpaced.insert(unpaced.end(), node.ins.begin(), node.ins.end());
    }
    while (!unpaced.empty()) {
        Link& link = links[unpaced.back()];
        unpaced.pop_back();
        if (std::exchange(link.constant, false))
            unpaced.insert(unpaced.end(), nodes[link.from].ins.begin(), nodes[link.from].ins.end());
    }
}

void Graph::findSteering() {
    // The one input that a link's value hangs on, if it is a copy, or a bit made of a bit.
    const auto sourceOf = [&](const Link& link, const Formula& formula) {
        std::vector<LinkId> needs = formula.needs;
        std::erase_if(needs, [&](LinkId need) { return links[need].constant; });
        return needs.size() == 1 && !formula.readsArray &&
                       (formula.copies != none || (link.isBit && links[needs[0]].isBit))
                   ? needs[0]
                   : none;
    };
    std::vector<LinkId> waiting;
    for (LinkId id = 0; id < links.size(); ++id) {
        const Node& consumer = nodes[links[id].to];
        if (links[id].constant ||
            ((consumer.kind == Node::Kind::Branch || consumer.kind == Node::Kind::Mux) &&
             consumer.ins[0] == id))
            waiting.push_back(id);
    }
    while (!waiting.empty()) {
        const LinkId id = waiting.back();
        waiting.pop_back();
        if (id == none || links[id].limbs != 1 || std::exchange(links[id].steers, true))
            continue;
        const Node& producer = nodes[links[id].from];

        if (producer.kind == Node::Kind::Buffer || producer.kind == Node::Kind::Mux)
            waiting.insert(waiting.end(),
                           producer.ins.begin() + (producer.kind == Node::Kind::Mux ? 1 : 0),
                           producer.ins.end());
        for (const Formula& formula : links[id].formulas)
            waiting.push_back(sourceOf(links[id], formula));
    }
    for (LinkId id = 0; id < links.size(); ++id)
        for (LinkId next = id; next != none;) {
            const Link& link = links[links[id].origin = next];
            next = link.isBit && link.steers && nodes[link.from].kind == Node::Kind::Join
                       ? sourceOf(link, link.formulas[0])
                       : none;
        }
}

void Graph::addMemories() {
    std::map<uint32_t, std::vector<NodeId>> accesses;
    for (NodeId id = 0; id < nodes.size(); ++id)
        if (nodes[id].rule && nodes[id].rule->access)
            accesses[nodes[id].rule->access->array.index].push_back(id);

    const std::vector<logic::ArraySpec>& specs = hardware_.logic().draft().arrays;
    layout.arrays.resize(specs.size(), {1, {}});
    size_t read = 0;
    size_t written = 0;
    for (const auto& [first, ids] : accesses) {
        const bool isWritten =
            std::ranges::any_of(ids, [&](NodeId id) { return nodes[id].rule->access->writes; });
        for (unsigned limb = 0; limb < limbsFor(nodes[ids[0]].rule->access->array.width); ++limb) {
            arrays.push_back(first + limb);
            layout.arrays[first + limb] = specs[first + limb];
            (isWritten ? written : read) += specs[first + limb].size;
        }
        if (!isWritten)
            continue;
        for (const NodeId id : ids)
            nodes[id].memory = memories.size();
        memories.push_back({addSlots(Holds::Time), addSlots(Holds::Time), ids});
        owners.resize(slots.size(), ids[0]);
    }
    if (read > mostWordsRead || written > mostWordsWritten)
        throw Uncovered{"its memories are too large"};
}

Slot Graph::addSlots(Holds holds, size_t count, unsigned width) {
    slots.insert(slots.end(), count, holds);
    layout.registers.insert(layout.registers.end(), count,
                            {logic::Role::Data, static_cast<uint8_t>(width)});
    return static_cast<Slot>(slots.size() - count);
}

void Graph::addSlots(Node& node) {
    if (!node.rule)
        return addPortSlots(node);
    if (!node.alarms.empty())
        node.alarmsGiven = addSlots(Holds::Data, node.rule->alarms.size(), 1);
    if (node.forks())
        node.partly = addSlots(Holds::KeptTime);
    if (node.kind == Node::Kind::Merge)
        node.offered = addSlots(Holds::Time);
    if (node.kind == Node::Kind::Merge || (node.ins.empty() && !links[node.outs[0]].constant))
        node.turn = addSlots(Holds::Time);
    if (node.kind != Node::Kind::Buffer)
        return;

    const uint64_t places = node.room().capacity;
    const logic::Word token = node.rule->outs[0].token;
    capacity += places;
    mostStages = std::max(mostStages, node.room().stages);
    if (places <= deepestInSlots) {
        node.entries = addSlots(Holds::Time, places);
        node.values = addSlots(Holds::Data, places * token.limbs(), std::min(token.width, 64U));
    } else {
        node.turn = addSlots(Holds::KeptTime); // or no slot would show how far it has come
        node.count = addSlots(Holds::Data);
        node.ring = layout.arrays.size();
        layout.arrays.insert(layout.arrays.end(), 1 + token.limbs(), {std::bit_ceil(places), {}});
    }
}

void Graph::addPortSlots(Node& node) {
    const bool enters = node.kind == Node::Kind::Inlet;
    const Setup::Port port = (enters ? setup.arguments : setup.results)[node.port];
    const auto plan = [this, enters, number = node.port]() -> const PortPlan& {
        return (enters ? stimulus->arguments : stimulus->results)[number];
    };
    node.turn = addSlots(Holds::Time);
    node.count = addSlots(Holds::Data);
    node.total = addSlots(Holds::Data);
    if (port.paced) {
        node.opens = layout.functions.size();
        layout.functions.emplace_back([plan](LimbSpan arguments) {
            const std::optional<uint64_t> step = plan().nextOpen(arguments[0] - epoch);
            return step ? *step + epoch : std::max(never, arguments[0]);
        });
    }
    if (!enters)
        return;
    const uint32_t count = links[node.outs[0]].limbs;
    node.offered = addSlots(Holds::Time);
    node.values = addSlots(Holds::Data, count);
    if (port.listed)
        node.listed = layout.functions.size();
    for (uint32_t limb = 0; port.listed && limb < count; ++limb)
        layout.functions.emplace_back([plan, count, limb](LimbSpan arguments) {
            return (*plan().values)[arguments[0] * count + limb];
        });
}

} // namespace sluice::token_order
