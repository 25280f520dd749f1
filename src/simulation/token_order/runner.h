#pragma once

#include "simulation/token_order/machine.h"

namespace sluice::token_order {

/// The domain in which the machine runs a circuit. It also takes the tokens that compiled code
/// delivers.
class Numbers final : public engine::Listener {
public:
    using Value = uint64_t;

    Numbers(const Graph& graph, engine::State& state)
        : delivered(graph.setup.results.size()), graph_(graph), state_(state) {}

    /// No transfer is carried out from this time on. An alarm brings it nearer.
    uint64_t horizon = 0;
    bool frozen = false;      ///< nor is any at all
    bool hasHeldBack = false; ///< some transfer, since this was last cleared
    bool failed = false;      ///< a rule did not hold, so nothing of this leap counts
    /// In firings, which is also the measure for all else that is not compiled code.
    int64_t allowance = 0;
    std::vector<Limbs> delivered; ///< by each result, in this leap

    bool goesOn() { return --allowance >= 0 && !failed; }
    bool isInTime(Value time) {
        hasHeldBack |= time >= horizon;
        return time < horizon && !frozen;
    }
    void stopIf(Value holds, Value time) { horizon = holds ? std::min(horizon, time) : horizon; }
    void require(Value holds) { failed |= !holds; }

    static Value constant(uint64_t value) { return value; }
    [[gnu::always_inline]] static Value apply(logic::Op op, Value a, Value b) {
        return logic::evaluate(op, 64, a, b, 0);
    }
    static Value select(Value condition, Value a, Value b) { return condition ? a : b; }
    Value compute(const code::Block& steps, const code::Instruction& step, LimbSpan values) const {
        return evaluateStep(steps, step, values, graph_.layout, state_);
    }
    Value call(uint32_t function, Value a, Value b) const {
        return graph_.layout.functions[function](std::array{a, b});
    }

    Value load(Slot slot) const { return state_.slots[slot]; }
    void store(Slot slot, Value value) { state_.slots[slot] = value; }
    void drop(Slot /*slot*/) {}
    Value read(uint32_t array, Value address) const { return state_.arrays[array][address]; }
    void write(uint32_t array, Value address, Value value) {
        state_.arrays[array].set(address, value);
    }
    void deliver(uint32_t result, LimbSpan token) {
        delivered[result].insert(delivered[result].end(), token.begin(), token.end());
    }

private:
    void report(uint32_t result, uint64_t /*cycle*/, LimbSpan token) override {
        deliver(result, token);
    }

    const Graph& graph_;
    engine::State& state_;
};

/// How the decisions at one place have gone.
struct Habit {
    uint64_t way = 0; ///< of the first
    uint64_t same = 0;
    uint64_t other = 0;
};

/// A graph with its state, and the machine that runs it without any code. That is the plain twin of
/// compiled courses.
struct Runner {
    explicit Runner(const Graph& of)
        : graph(of), state(of.layout), marking(of), numbers(of, state),
          machine(of, marking, numbers, state), habits_(of.links.size() + of.nodes.size()) {}

    /// Takes the decision that a root needs next, and does all that follows. Gives false if it
    /// cannot.
    bool step(NodeId root);
    /// Takes every decision, until nothing more can happen before the horizon.
    bool exhaust();
    /// The latest T so far.
    uint64_t latest();
    Habit& habitOf(const Decision& decision) {
        return habits_[decision.port == none ? decision.link : graph.links.size() + decision.port];
    }

    const Graph& graph;
    engine::State state;
    Marking marking;
    Numbers numbers;
    Machine<Numbers> machine;
    size_t places = 0;      ///< at which it has decided
    uint64_t surprises = 0; ///< those that have gone a second way

private:
    std::vector<Habit> habits_;
};

} // namespace sluice::token_order
