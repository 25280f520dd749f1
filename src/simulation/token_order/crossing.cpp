#include "simulation/token_order/crossing.h"

#include "support/limits.h"

namespace sluice::token_order {
namespace {

/// An outlet with no end gives at most so many tokens in a leap, so that its limit is noticed.
constexpr uint64_t mostDrained = limits::drainedWords / 16;

class TakeOff {
public:
    TakeOff(Runner& runner, const Model& model, engine::State& from)
        : runner_(runner), graph_(runner.graph), marking_(runner.marking),
          slots_(runner.state.slots), model_(model), from_(from), storage_{from.slots, from.arrays},
          now_(from.cycle + epoch) {}

    bool run() {
        marking_.cells.clear();
        runner_.machine.forgetValues();
        runner_.machine.demand.forget();
        slots_[graph_.alarm] = 0;
        for (const uint32_t array : graph_.arrays)
            runner_.state.arrays[array].write(0, from_.arrays[array]);
        for (const Memory& memory : graph_.memories)
            slots_[memory.lastRead] = slots_[memory.lastWrite] = now_ - 1;
        for (LinkId id = 0; graph_.setup.counts && id < graph_.links.size(); ++id) {
            const Link& link = graph_.links[id];
            const engine::Tally& tally = from_.tallies[model_.tallyOf({id})];
            slots_[link.transfers] = tally.count;
            slots_[link.first] = tally.first + epoch;
            slots_[link.last] = tally.last + epoch;
        }
        for (NodeId id = 0; id < graph_.nodes.size(); ++id)
            set(id);

        runner_.numbers.frozen = true;
        const bool settled = runner_.exhaust();
        runner_.numbers.frozen = false;
        for (NodeId id = 0; id < graph_.nodes.size(); ++id)
            runner_.machine.wake(id);
        return settled && agrees();
    }

private:
    void set(NodeId id) {
        const Node& node = graph_.nodes[id];
        runner_.machine.wake(id);
        if (node.turn != none)
            slots_[node.turn] = now_;
        for (const Slot slot : {node.partly, node.offered})
            if (slot != none)
                slots_[slot] = now_ - 1;
        if (!node.rule)
            return node.kind == Node::Kind::Inlet ? setInlet(node) : setOutlet(node);
        if (node.kind == Node::Kind::Buffer)
            fill(id);
        for (size_t i = 0; node.alarmsGiven != none && i < node.rule->alarms.size(); ++i)
            slots_[node.alarmsGiven + i] = isGiven(node.rule->alarms[i]);
        for (size_t i = 0; i < node.rule->sent.size(); ++i)
            if (storage_[node.rule->sent[i]])
                marking_.markSent(node.outs[i]);
    }

    bool isGiven(const units::Alarm& alarm) const { return alarm.given && storage_[*alarm.given]; }

    /// A token is as far from the output as its stage, and a free place from the input.
    void fill(NodeId id) {
        const Node& node = graph_.nodes[id];
        const units::BufferRoom& room = node.room();
        const std::vector<units::HeldToken> tokens = room.get(storage_);
        std::vector<uint64_t> free(room.stages, room.capacity / room.stages);
        uint64_t place = 0;
        for (const auto& [stage, value] : tokens) {
            --free[stage];
            runner_.machine.hold(id, place,
                                 graph_.links[node.outs[0]].isBit ? std::optional(value[0])
                                                                  : std::nullopt,
                                 value.data());
            runner_.machine.setEntry(node, place++, now_ + room.stages - 1 - stage);
        }
        for (uint64_t stage = 0; stage < room.stages; ++stage)
            for (uint64_t i = 0; i < free[stage]; ++i)
                runner_.machine.setEntry(node, place++, now_ + stage + 1 - room.stages);
        marking_.setMode(id, tokens.size());
    }

    void setInlet(const Node& node) {
        const Inlet& inlet = model_.testbench().inlets[node.port];
        const PortPlan& plan = graph_.stimulus->arguments[node.port];
        slots_[node.count] = storage_[inlet.taken][0];
        slots_[node.total] = plan.tokens;
        slots_[node.offered] = storage_[inlet.waiting] ? now_ : runner_.machine.opens(node, now_);
        for (uint32_t limb = 0; limb < graph_.links[node.outs[0]].limbs; ++limb)
            slots_[node.values + limb] = limb < plan.limbs().size() ? plan.limbs()[limb] : 0;
    }

    /// The total is that of the token at which the equations must take over.
    void setOutlet(const Node& node) {
        const Outlet& outlet = model_.testbench().outlets[node.port];
        const bool wouldWarn = outlet.warned && !storage_[*outlet.warned];
        slots_[node.count] = 0;
        slots_[node.total] = storage_[outlet.done] && wouldWarn ? 1
                             : storage_[outlet.done] || storage_[outlet.endless]
                                 ? mostDrained / std::max(1U, graph_.links[node.ins[0]].limbs)
                                 : storage_[outlet.total][0] - storage_[outlet.delivered][0];
        runner_.numbers.delivered[node.port].clear();
    }

    /// Whether the nodes have taken up all that the flags say is under way.
    bool agrees() {
        for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
            const Node& node = graph_.nodes[id];
            if (!node.rule)
                continue;
            if (std::ranges::any_of(node.outs, [&](LinkId out) { return marking_.isSent(out); }))
                return false;
            for (size_t i = 0; i < node.rule->held.size(); ++i)
                if (storage_[node.rule->held[i]] &&
                    (marking_.mode(id) != i + 1 || slots_[node.offered] != now_))
                    return false;
            if (node.forks() && marking_.mode(id) > 0 && marking_.pending(id) < node.outs.size() &&
                runner_.machine.timeOf(node.outs[0]) != now_)
                return false;
            if (node.rule->afterWarning &&
                std::ranges::any_of(node.rule->alarms, [&](const units::Alarm& alarm) {
                    return alarm.given && !isGiven(alarm);
                }))
                return false;
        }
        return std::ranges::all_of(
            graph_.rules().partlyTaken, [&](const units::PartlyTaken& partly) {
                const LinkId link = partly.channel.index;
                const LimbSpan value = storage_[partly.value];
                return !storage_[partly.holds] ||
                       (marking_.has(link) &&
                        std::equal(value.begin(), value.end(), runner_.machine.dataOf(link)));
            });
    }

    Runner& runner_;
    const Graph& graph_;
    Marking& marking_;
    std::vector<uint64_t>& slots_;
    const Model& model_;
    engine::State& from_;
    units::Storage storage_;
    uint64_t now_;
};

class Landing {
public:
    Landing(Runner& runner, const Model& model, engine::State& state, units::Record& record)
        : runner_(runner), graph_(runner.graph), marking_(runner.marking),
          slots_(runner.state.slots), model_(model), state_(state),
          record_(record), storage_{state.slots, state.arrays}, now_(runner.numbers.horizon),
          cycles_(now_ - epoch - state.cycle) {}

    bool run() {
        for (NodeId id = 0; id < graph_.nodes.size(); ++id)
            if (!isRegular(id))
                return false;
        for (NodeId id = 0; id < graph_.nodes.size(); ++id)
            set(id);
        for (const auto& [channel, holds, value] : graph_.rules().partlyTaken)
            if ((storage_[holds] = isPartlyTaken(graph_.links[channel.index].to)))
                std::copy_n(runner_.machine.dataOf(channel.index), value.limbs(),
                            storage_[value].begin());
        for (const uint32_t array : graph_.arrays)
            state_.arrays[array].write(0, runner_.state.arrays[array]);
        for (LinkId id = 0; graph_.setup.counts && id < graph_.links.size(); ++id) {
            const Link& link = graph_.links[id];
            engine::Tally& tally = state_.tallies[model_.tallyOf({id})];
            tally = {slots_[link.transfers], slots_[link.first] - epoch, slots_[link.last] - epoch};
            if (flowsFreely(link))
                tally.add({cycles_, state_.cycle, state_.cycle + cycles_ - 1});
        }
        state_.cycle += cycles_;
        return true;
    }

private:
    bool isPartlyTaken(NodeId id) {
        const Node& node = graph_.nodes[id];
        return node.forks() && marking_.mode(id) > 0 && marking_.pending(id) < node.outs.size();
    }

    /// Whether it has a constant that only a sink takes. The machine leaves those alone.
    bool flowsFreely(const Link& link) const {
        const Node& consumer = graph_.nodes[link.to];
        return link.constant &&
               (consumer.outs.empty() || flowsFreely(graph_.links[consumer.outs[0]]));
    }

    /// A rule checks a token when it takes it. This is for those that have been waiting.
    bool isRegular(NodeId id) {
        const Node& node = graph_.nodes[id];
        for (size_t i = 0; i < node.ins.size() && (node.writes() || node.kind == Node::Kind::Merge);
             ++i) {
            if (!marking_.has(node.ins[i]) || (!node.writes() && marking_.mode(id) == i + 1))
                continue;
            const bool keepsChoice = !node.writes() && !node.rule->held.empty();
            if (runner_.machine.timeOf(node.ins[i]) <
                (keepsChoice ? std::min(now_, slots_[node.offered] + 1) : now_))
                return false;
        }
        return !(isPartlyTaken(id) && node.rule->takenTogether);
    }

    void set(NodeId id) {
        const Node& node = graph_.nodes[id];
        if (!node.rule)
            return node.kind == Node::Kind::Inlet ? setInlet(id) : setOutlet(node);
        if (node.kind == Node::Kind::Buffer)
            node.room().set(storage_, tokensOf(id));
        for (size_t i = 0; i < node.rule->sent.size(); ++i)
            storage_[node.rule->sent[i]] = marking_.mode(id) > 0 && !marking_.has(node.outs[i]);
        for (size_t i = 0; i < node.rule->held.size(); ++i)
            storage_[node.rule->held[i]] =
                marking_.mode(id) == i + 1 && slots_[node.offered] < now_;
    }

    /// A token enters stage i no sooner than i cycles after the first, and no sooner than the free
    /// place gets there that it needs.
    std::vector<units::HeldToken> tokensOf(NodeId id) {
        const Node& node = graph_.nodes[id];
        const units::BufferRoom& room = node.room();
        std::vector<units::HeldToken> tokens(marking_.mode(id));
        const auto hasEntered = [&](uint64_t token, uint64_t stage) {
            const uint64_t place = token + stage * (room.capacity / room.stages);
            return runner_.machine.entryOf(node, token) - room.latency + stage < now_ &&
                   place < room.capacity &&
                   (place < tokens.size() ||
                    runner_.machine.entryOf(node, place) - 1 + room.stages - stage < now_);
        };
        uint64_t stage = room.stages - 1;
        for (uint64_t token = 0; token < tokens.size(); ++token) {
            while (stage > 0 && !hasEntered(token, stage))
                --stage;
            tokens[token].stage = stage;
            for (uint32_t limb = 0; limb < graph_.links[node.outs[0]].limbs; ++limb)
                tokens[token].value.push_back(runner_.machine.limbOf(id, token, limb));
        }
        return tokens;
    }

    void setInlet(NodeId id) {
        const Node& node = graph_.nodes[id];
        const Inlet& inlet = model_.testbench().inlets[node.port];
        inlet.pace.skip(storage_, cycles_);
        storage_[inlet.waiting] = marking_.has(node.outs[0]) && slots_[node.offered] < now_;
        if (storage_[inlet.endless])
            return;
        storage_[inlet.taken][0] = slots_[node.count];
        storage_[inlet.done] = slots_[node.count] == slots_[node.total];
    }

    void setOutlet(const Node& node) {
        const Outlet& outlet = model_.testbench().outlets[node.port];
        outlet.pace.skip(storage_, cycles_);
        if (storage_[outlet.done] || slots_[node.count] == 0)
            return;
        record_.deliveries[node.port].add(slots_[node.count], runner_.numbers.delivered[node.port]);
        record_.portsBusyUntil = std::max(record_.portsBusyUntil, slots_[node.turn] - epoch);
        if (!storage_[outlet.endless])
            storage_[outlet.delivered][0] += slots_[node.count];
    }

    Runner& runner_;
    const Graph& graph_;
    Marking& marking_;
    const std::vector<uint64_t>& slots_;
    const Model& model_;
    engine::State& state_;
    units::Record& record_;
    units::Storage storage_;
    uint64_t now_;
    uint64_t cycles_;
};

} // namespace

bool takeOff(Runner& runner, const Model& model, engine::State& from) {
    return TakeOff(runner, model, from).run();
}

bool land(Runner& runner, const Model& model, engine::State& state, units::Record& record) {
    return Landing(runner, model, state, record).run();
}

} // namespace sluice::token_order
