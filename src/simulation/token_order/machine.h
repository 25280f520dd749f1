#pragma once

#include "simulation/token_order/marking.h"

namespace sluice::token_order {

/// Carries out the rules. It is written once for two domains: `Numbers`, in which it runs a
/// circuit, and the recorder's, in which it writes down what it would do.
///
/// Only buffers, sinks and outlets end a transfer. Other nodes just pass an offer on, and have no
/// slots for it: its time and its value are worked out from their inputs whenever they are needed.
template <class Domain>
class Machine {
public:
    using Value = typename Domain::Value;

    Machine(const Graph& graph, Marking& marking, Domain& domain, const engine::State& state)
        : demand(graph, marking), graph_(graph), marking_(marking), d_(domain), state_(state),
          data_(graph.limbs), times_(graph.nodes.size()), dataIn_(graph.links.size()),
          timeIn_(graph.nodes.size()) {}

    Demand demand;
    std::vector<NodeId>* fired =
        nullptr; ///< if it is set, it gets the nodes that have been looked at

    void wake(NodeId node) {
        awake_.push_back(node);
        demand.touch(node);
    }
    /// Does all that needs no decision. Gives false if the domain has had enough before that.
    bool settle() {
        while (!awake_.empty() && d_.goesOn()) {
            const NodeId node = awake_.back();
            awake_.pop_back();
            fire(node);
            if (fired)
                fired->push_back(node);
        }
        return awake_.empty();
    }
    /// Call this when the slots have changed, or the marking.
    void forgetValues() {
        ++serial_;
        awake_.clear();
    }

    Value valueOf(const Decision& decision) {
        if (decision.port == none)
            return d_.apply(Op::And, dataOf(decision.link)[0], d_.constant(decision.mask));
        const Node& port = graph_.nodes[decision.port];
        const Value count = d_.load(port.count);
        return d_.apply(Op::Ne, port.kind == Node::Kind::Inlet ? count : plus(count, 1),
                        d_.load(port.total));
    }
    /// The time of the token that it is about.
    Value timeOf(const Decision& decision) {
        if (decision.port == none)
            return timeOf(decision.link);
        const Node& port = graph_.nodes[decision.port];
        return port.kind == Node::Kind::Inlet ? d_.load(port.offered)
                                              : opens(port, timeOf(port.ins[0]));
    }
    void decide(const Decision& decision, uint64_t way);

    const Value* dataOf(LinkId id);
    /// V of a link's token.
    Value timeOf(LinkId link);
    Value entryOf(const Node& buffer, uint64_t place) {
        return buffer.ring == none ? d_.load(buffer.entries + place)
                                   : d_.read(buffer.ring, inRing(buffer, place));
    }
    void setEntry(const Node& buffer, uint64_t place, Value time) {
        buffer.ring == none ? d_.store(buffer.entries + place, time)
                            : d_.write(buffer.ring, inRing(buffer, place), time);
    }
    Value limbOf(NodeId id, uint64_t place, uint32_t limb);
    /// Gives a buffer's token its value.
    void hold(NodeId id, uint64_t place, std::optional<uint64_t> known, const Value* limbs);
    Value opens(const Node& port, Value time) {
        return port.opens == none ? time : d_.call(port.opens, time, d_.load(graph_.serial));
    }

private:
    using Op = logic::Op;

    Value plus(Value a, uint64_t b) { return b ? d_.apply(Op::Add, a, d_.constant(b)) : a; }
    Value later(Value a, Value b) { return d_.apply(Op::MaxU, a, b); }
    Value inRing(const Node& buffer, uint64_t place) {
        return d_.apply(Op::And, plus(d_.load(buffer.count), place),
                        d_.constant(std::bit_ceil(buffer.room().capacity) - 1));
    }

    template <class Visit>
    static void forEachTaken(const Node& node, uint32_t choice, Visit visit) {
        if (node.kind == Node::Kind::Mux)
            visit(node.ins[0]);
        if (node.kind == Node::Kind::Mux || node.kind == Node::Kind::Merge)
            visit(node.ins[choice + (node.kind == Node::Kind::Mux ? 1 : 0)]);
        else
            std::ranges::for_each(node.ins, visit);
    }
    /// The latest V of the inputs that it takes.
    Value arrival(const Node& node, uint32_t choice) {
        std::optional<Value> time;
        forEachTaken(node, choice, [&](LinkId in) {
            if (!graph_.links[in].constant)
                time = time ? later(*time, timeOf(in)) : timeOf(in);
        });
        return time ? *time : d_.load(node.turn);
    }

    /// The link that a token is a copy of, or else its formula.
    std::pair<LinkId, const Formula*> sourceOf(const Link& link) {
        const Node& node = graph_.nodes[link.from];
        if (node.kind == Node::Kind::Mux)
            return {node.ins[marking_.mode(link.from)], nullptr};
        const Formula& formula =
            link.formulas[node.kind == Node::Kind::Merge ? marking_.mode(link.from) - 1 : 0];
        return {formula.copies, &formula};
    }
    /// The results last until the next call.
    std::span<const Value> evaluate(const Formula& formula);
    std::optional<uint64_t> knownValueOf(const Link& link);
    void spreadKnown(LinkId link);

    void fire(NodeId id);
    void start(NodeId id, uint32_t choice);
    void take(NodeId id);
    void write(const Node& port, Value time);
    void deliver(NodeId id);
    void raiseAlarms(const Node& node, uint32_t choice);
    void offer(LinkId link);
    void transfer(LinkId id, Value time);
    void countTransfer(const Link& link, Value time);
    void leave(NodeId id, Value time);
    void finish(NodeId id, Value time);

    const Graph& graph_;
    Marking& marking_;
    Domain& d_;
    const engine::State& state_; ///< as it is now, whatever the domain
    std::vector<NodeId> awake_;

    // What has been worked out holds while its stamp is the serial.
    std::vector<Value> data_;
    std::vector<Value> times_;
    std::vector<uint64_t> dataIn_;
    std::vector<uint64_t> timeIn_;
    uint64_t serial_ = 1;
    std::vector<Value> steps_;
    std::vector<Value> results_;
    Limbs knownSteps_;
};

// ---------------------------------------------------------------- times and values

template <class Domain>
auto Machine<Domain>::timeOf(LinkId link) -> Value {
    const NodeId id = graph_.links[link].from;
    const Node& node = graph_.nodes[id];
    if (std::exchange(timeIn_[id], serial_) != serial_)
        times_[id] = node.kind == Node::Kind::Buffer ? entryOf(node, 0)
                     : node.offered != none          ? d_.load(node.offered)
                                                     : arrival(node, marking_.mode(id) - 1);
    return times_[id];
}

template <class Domain>
auto Machine<Domain>::dataOf(LinkId id) -> const Value* {
    const Link& link = graph_.links[id];
    Value* const data = data_.data() + link.firstLimb;
    if (link.limbs == 0 || std::exchange(dataIn_[id], serial_) == serial_)
        return data;
    const Node& node = graph_.nodes[link.from];
    if (const std::optional<uint64_t> known = marking_.known(id)) {
        data[0] = d_.constant(*known);
    } else if (node.kind == Node::Kind::Buffer || node.kind == Node::Kind::Inlet) {
        for (uint32_t limb = 0; limb < link.limbs; ++limb)
            data[limb] = node.listed == none ? limbOf(link.from, 0, limb)
                                             : d_.call(node.listed + limb, d_.load(node.count),
                                                       d_.load(graph_.serial));
    } else {
        const auto [copied, formula] = sourceOf(link);
        std::copy_n(copied == none ? evaluate(*formula).data() : dataOf(copied), link.limbs, data);
    }
    return data;
}

template <class Domain>
auto Machine<Domain>::evaluate(const Formula& formula) -> std::span<const Value> {
    if (formula.copies != none)
        return {dataOf(formula.copies), graph_.links[formula.copies].limbs};
    for (const LinkId need : formula.needs)
        dataOf(need);
    steps_.resize(std::max(steps_.size(), formula.steps.code.size()));
    Value* value = steps_.data();
    for (const code::Instruction& step : formula.steps.code)
        *value++ = step.kind == code::Kind::Load
                       ? data_[graph_.links[step.upper()].firstLimb + step.lower()]
                       : d_.compute(formula.steps, step, steps_);
    results_.clear();
    for (const code::Value result : formula.results)
        results_.push_back(steps_[result]);
    return results_;
}

template <class Domain>
std::optional<uint64_t> Machine<Domain>::knownValueOf(const Link& link) {
    const Node& node = graph_.nodes[link.from];
    if (!link.steers || node.kind == Node::Kind::Inlet)
        return {};
    if (node.kind == Node::Kind::Buffer)
        return marking_.knownAt(link.from, 0);
    const auto [copied, formula] = sourceOf(link);
    if (copied != none)
        return marking_.known(copied);
    if (formula->readsArray || !std::ranges::all_of(formula->needs, [&](LinkId need) {
            return marking_.known(need).has_value();
        }))
        return {};
    knownSteps_.assign(formula->steps.code.size(), 0);
    uint64_t* value = knownSteps_.data();
    for (const code::Instruction& step : formula->steps.code)
        *value++ = step.kind == code::Kind::Load
                       ? *marking_.known(step.upper())
                       : evaluateStep(formula->steps, step, knownSteps_, graph_.layout, state_);
    return knownSteps_[formula->results[0]];
}

template <class Domain>
auto Machine<Domain>::limbOf(NodeId id, uint64_t place, uint32_t limb) -> Value {
    const Node& node = graph_.nodes[id];
    const Link& out = graph_.links[node.outs[0]];
    if (const auto known = out.steers ? marking_.knownAt(id, place) : std::nullopt)
        return d_.constant(*known);
    return node.ring == none ? d_.load(node.values + place * out.limbs + limb)
                             : d_.read(node.ring + 1 + limb, inRing(node, place));
}

template <class Domain>
void Machine<Domain>::hold(NodeId id, uint64_t place, std::optional<uint64_t> known,
                           const Value* limbs) {
    const Node& node = graph_.nodes[id];
    const Link& out = graph_.links[node.outs[0]];
    if (out.steers && known && marking_.remember(id, place, *known))
        return;
    for (uint32_t limb = 0; limb < out.limbs; ++limb)
        node.ring == none ? d_.store(node.values + place * out.limbs + limb, limbs[limb])
                          : d_.write(node.ring + 1 + limb, inRing(node, place), limbs[limb]);
}

// ---------------------------------------------------------------- decisions

template <class Domain>
void Machine<Domain>::decide(const Decision& decision, uint64_t way) {
    if (decision.port == none) {
        marking_.offer(decision.link, way);
        return spreadKnown(decision.link);
    }
    const Node& port = graph_.nodes[decision.port];
    marking_.setMode(decision.port, way ? Marking::Open : Marking::Shut);
    wake(decision.port);
    // The equations pause at an outlet's last token, and in a drain at an inlet's too.
    if (port.kind == Node::Kind::Outlet && !way)
        d_.stopIf(d_.constant(1), timeOf(decision));
    if (port.kind == Node::Kind::Inlet && way) {
        offer(port.outs[0]);
        if (graph_.setup.drains)
            d_.stopIf(d_.apply(Op::Eq, plus(d_.load(port.count), 1), d_.load(port.total)),
                      timeOf(decision));
    }
}

template <class Domain>
void Machine<Domain>::spreadKnown(LinkId link) {
    const NodeId consumer = graph_.links[link].to;
    dataIn_[link] = 0;
    wake(consumer);
    for (const LinkId out : graph_.nodes[consumer].outs) {
        if (graph_.nodes[consumer].kind == Node::Kind::Buffer || !marking_.has(out) ||
            marking_.known(out))
            continue;
        if (const std::optional<uint64_t> value = knownValueOf(graph_.links[out])) {
            marking_.offer(out, value);
            spreadKnown(out);
        }
    }
}

// ---------------------------------------------------------------- offers, which go forward

template <class Domain>
void Machine<Domain>::offer(LinkId link) {
    marking_.offer(link, knownValueOf(graph_.links[link]));
    dataIn_[link] = timeIn_[graph_.links[link].from] = 0;
    wake(graph_.links[link].to);
}

template <class Domain>
void Machine<Domain>::fire(NodeId id) {
    const Node& node = graph_.nodes[id];
    switch (node.kind) {
    case Node::Kind::Inlet:
    case Node::Kind::Never: return;
    case Node::Kind::Outlet: return deliver(id);
    case Node::Kind::Buffer:
        if (marking_.canTake(id))
            take(id);
        if (marking_.mode(id) > 0 && !marking_.has(node.outs[0]))
            offer(node.outs[0]);
        return;
    default:
        if (marking_.mode(id) > 0)
            return;
        if (const std::optional<uint32_t> choice = marking_.choiceOf(node))
            return start(id, *choice);
        if (const auto select =
                node.kind == Node::Kind::Mux ? marking_.known(node.ins[0]) : std::nullopt;
            select && (*select & node.selectMask()) + 1 >= node.ins.size())
            d_.stopIf(d_.constant(1), timeOf(node.ins[0]));
    }
}

template <class Domain>
void Machine<Domain>::start(NodeId id, uint32_t choice) {
    const Node& node = graph_.nodes[id];
    if (node.outs.empty()) {
        if (graph_.links[node.ins[0]].constant)
            return;
        if (const Value time = timeOf(node.ins[0]); d_.isInTime(time))
            transfer(node.ins[0], time);
        return;
    }
    marking_.setMode(id, choice + 1);
    raiseAlarms(node, choice);
    if (node.kind == Node::Kind::Merge) {
        const Value time = arrival(node, choice);
        if (node.ins.size() > 1)
            d_.require(d_.apply(Op::LtU, d_.load(node.offered), time));
        d_.store(node.offered, later(time, d_.load(node.turn)));
    }
    if (node.memory != none) {
        d_.require(d_.apply(Op::LtU, d_.load(graph_.memories[node.memory].lastWrite),
                            arrival(node, choice)));
        marking_.setReading(node.memory, marking_.reading(node.memory) + 1);
    }
    if (!node.forks())
        return offer(node.outs[node.kind == Node::Kind::Branch ? choice : 0]);
    uint64_t pending = 0;
    for (const LinkId out : node.outs) {
        if (marking_.isSent(out)) {
            marking_.clear(out);
        } else {
            offer(out);
            ++pending;
        }
    }
    marking_.setPending(id, pending);
}

template <class Domain>
void Machine<Domain>::raiseAlarms(const Node& node, uint32_t choice) {
    if (node.alarms.empty())
        return;
    const Value time = arrival(node, choice);
    Slot given = node.alarmsGiven;
    for (const Value holds : evaluate(node.alarms[node.kind == Node::Kind::Merge ? choice : 0]))
        d_.stopIf(d_.apply(Op::And, holds, d_.apply(Op::Xor, d_.load(given++), d_.constant(1))),
                  time);
}

// ---------------------------------------------------------------- transfers, which go back

template <class Domain>
void Machine<Domain>::take(NodeId id) {
    const Node& node = graph_.nodes[id];
    const units::BufferRoom& room = node.room();
    const uint64_t place = marking_.mode(id);
    raiseAlarms(node, 0);
    const Value time = later(arrival(node, 0), plus(entryOf(node, place), room.readyLatency - 1));
    if (!d_.isInTime(time))
        return;
    if (node.writes())
        write(node, time);
    const Value ripe = plus(time, room.latency);
    setEntry(node, place, place == 0 ? later(ripe, entryOf(node, room.capacity - 1)) : ripe);
    if (graph_.links[node.outs[0]].limbs > 0)
        hold(id, place, marking_.known(node.ins[0]), dataOf(node.ins[0]));
    marking_.setMode(id, place + 1);
    for (const LinkId in : node.ins)
        transfer(in, time);
}

/// The hardware takes each operand of a store as it comes, and writes while it waits. So none may
/// wait.
template <class Domain>
void Machine<Domain>::write(const Node& port, Value time) {
    const Memory& memory = graph_.memories[port.memory];
    const logic::Array& array = port.rule->access->array;
    for (const LinkId in : port.ins)
        d_.require(d_.apply(Op::Eq, timeOf(in), time));
    d_.require(d_.apply(Op::LeU, d_.load(memory.lastRead), time));
    d_.require(d_.apply(Op::LtU, d_.load(memory.lastWrite), time));
    d_.store(memory.lastWrite, time);
    const std::span<const Value> stored = evaluate(port.stored);
    const Value address = d_.apply(Op::And, stored[0], d_.constant(maskOf(array.addressBits)));
    for (uint32_t limb = 0; limb + 1 < stored.size(); ++limb)
        d_.write(array.index + limb, address, stored[limb + 1]);
}

template <class Domain>
void Machine<Domain>::deliver(NodeId id) {
    const Node& node = graph_.nodes[id];
    if (marking_.mode(id) != Marking::Open)
        return;
    const LinkId in = node.ins[0];
    const Value time = opens(node, timeOf(in));
    if (!d_.isInTime(time))
        return;
    if (graph_.links[in].limbs > 0)
        d_.deliver(node.port, {dataOf(in), graph_.links[in].limbs});
    d_.store(node.count, plus(d_.load(node.count), 1));
    d_.store(node.turn, plus(time, 1));
    marking_.setMode(id, Marking::Unasked);
    transfer(in, time);
}

template <class Domain>
void Machine<Domain>::transfer(LinkId id, Value time) {
    const Link& link = graph_.links[id];
    const Node& node = graph_.nodes[link.from];
    if (graph_.setup.counts)
        countTransfer(link, time);
    if (link.constant) {
        for (size_t i = 0; graph_.setup.counts && i < node.ins.size(); ++i)
            transfer(node.ins[i], time);
        return;
    }
    marking_.clear(id);
    wake(link.from);
    if (node.kind == Node::Kind::Buffer)
        return leave(link.from, time);
    if (node.forks()) {
        const uint64_t pending = marking_.pending(link.from);
        if (pending < node.outs.size() && node.rule->takenTogether)
            d_.require(d_.apply(Op::Eq, time, d_.load(node.partly)));
        if (pending < node.outs.size())
            time = later(time, d_.load(node.partly));
        marking_.setPending(link.from, pending - 1);
        if (pending > 1)
            return d_.store(node.partly, time);
        d_.drop(node.partly);
    }
    finish(link.from, time);
}

template <class Domain>
void Machine<Domain>::countTransfer(const Link& link, Value time) {
    const Value count = d_.load(link.transfers);
    if (state_.slots[link.transfers] == 0) // or else it never is again
        d_.store(link.first,
                 d_.select(d_.apply(Op::Eq, count, d_.constant(0)), time, d_.load(link.first)));
    d_.store(link.transfers, plus(count, 1));
    d_.store(link.last, time);
}

template <class Domain>
void Machine<Domain>::leave(NodeId id, Value time) {
    const Node& node = graph_.nodes[id];
    const Link& out = graph_.links[node.outs[0]];
    const uint64_t capacity = node.room().capacity;
    const uint64_t left = marking_.mode(id) - 1;
    const Value next = plus(time, 1);
    if (node.ring != none) {
        d_.store(node.count, plus(d_.load(node.count), 1));
        d_.store(node.turn, next);
    } else {
        for (uint64_t place = 1; place < capacity; ++place)
            setEntry(node, place - 1, entryOf(node, place));
        for (uint64_t place = 0; place <= left; ++place)
            for (Slot slot = node.values + place * out.limbs;
                 slot < node.values + (place + 1) * out.limbs; ++slot)
                place == left || (out.steers && marking_.knownAt(id, place + 1))
                    ? d_.drop(slot)
                    : d_.store(slot, d_.load(slot + out.limbs));
    }
    setEntry(node, capacity - 1, next);
    if (left > 0)
        setEntry(node, 0, later(entryOf(node, 0), next));
    if (out.steers)
        marking_.forgetOldest(id);
    marking_.setMode(id, left);
}

/// All outputs have the node's token.
template <class Domain>
void Machine<Domain>::finish(NodeId id, Value time) {
    const Node& node = graph_.nodes[id];
    const auto choice = static_cast<uint32_t>(marking_.mode(id) - 1);
    marking_.setMode(id, 0);
    if (node.turn != none)
        d_.store(node.turn, plus(time, 1));
    if (node.kind == Node::Kind::Inlet) {
        d_.store(node.offered, opens(node, plus(time, 1)));
        d_.store(node.count, plus(d_.load(node.count), 1));
    }
    if (node.kind == Node::Kind::Merge && node.rule->held.empty())
        d_.store(node.offered, time); // it could have changed its choice until then
    if (node.memory != none) {
        const Memory& memory = graph_.memories[node.memory];
        d_.store(memory.lastRead, later(d_.load(memory.lastRead), time));
        marking_.setReading(node.memory, marking_.reading(node.memory) - 1);
        for (const NodeId other : memory.nodes)
            if (graph_.nodes[other].writes())
                wake(other);
    }
    forEachTaken(node, choice, [&](LinkId in) { transfer(in, time); });
}

} // namespace sluice::token_order
