#include "simulation/ports.h"

#include <algorithm>

namespace sluice {
namespace {

void writeWords(engine::State& state, const logic::Array& array, size_t first, WordSpan words) {
    const unsigned limbs = limbsFor(array.width);
    if (limbs == 1)
        state.arrays[array.index].write(first, words);
    for (size_t i = 0; limbs > 1 && i < words.size(); ++i)
        state.arrays[array.index + i % limbs].set(first + i / limbs, words[i]);
}

uint64_t capacityOf(const logic::Array& ring) {
    return uint64_t{1} << ring.addressBits;
}

} // namespace

Ports::Ports(const Model& model, const Stimulus& stimulus, engine::Engine& engine)
    : model_(&model), stimulus_(&stimulus), feeds_(stimulus.arguments.size()),
      held_(stimulus.results.size()) {
    const Circuit& circuit = model.circuit();
    const Testbench& testbench = model.testbench();
    engine::State& state = engine.edit();
    for (const MemoryId id : circuit.memories.ids())
        if (const auto& words = stimulus.memories[id].values)
            writeWords(state, model.hardware().array(id), 0, *words);
    for (size_t i = 0; i < feeds_.size(); ++i)
        if (circuit.arguments[i].unit)
            setInlet(state, i);
    for (size_t i = 0; i < held_.size(); ++i) {
        const Outlet& outlet = testbench.outlets[i];
        const PortPlan& plan = stimulus.results[i];
        setPace(state, outlet.pace, plan);
        state.slots[outlet.total.index] = plan.tokens;
        state.slots[outlet.done.index] = plan.tokens == 0;
        state.slots[outlet.endless.index] = plan.tokens == PortPlan::endless;
        state.slots[testbench.draining.index] |= plan.tokens == PortPlan::endless;
    }
    if (testbench.pauses)
        testbench.pauses->load(state, stimulus.pauses, circuit.leadIn);
    refill(engine);
}

void Ports::setPace(engine::State& state, const Pace& pace, const PortPlan& plan) const {
    const std::vector<bool>& pattern = plan.pattern;
    if (plan.dice) {
        state.slots[pace.throwsDice.index] = 1;
        state.slots[pace.dice.index] = plan.dice->seed;
        state.slots[pace.odds.index] = plan.dice->odds;
    }
    if (std::ranges::count(pattern, false) == 0)
        return;
    // A pattern of zeros stays in one place, so that a forecast sees the port as shut.
    const size_t length = std::ranges::count(pattern, true) > 0 ? pattern.size() : 1;
    state.slots[pace.followsPattern.index] = 1;
    state.slots[pace.lastPosition.index] = length - 1;
    state.slots[pace.position.index] = (length - model_->circuit().leadIn) % length;
    state.arrays[pace.pattern.index].write(0, Limbs(pattern.begin(), pattern.end()));
}

void Ports::setInlet(engine::State& state, size_t argument) {
    const Inlet& inlet = model_->testbench().inlets[argument];
    const PortPlan& plan = stimulus_->arguments[argument];
    const unsigned limbs = limbsFor(inlet.ring.width);
    const bool endless = plan.tokens == PortPlan::endless;
    const bool needsRing = limbs > 0 && (plan.open || plan.limbs().size() > limbs);
    feeds_[argument] = {.total = endless ? 0 : plan.tokens,
                        .needsRing = needsRing,
                        .open = plan.open,
                        .firstPushed = plan.tokens};
    setPace(state, inlet.pace, plan);
    state.slots[inlet.total.index] = plan.tokens;
    state.slots[inlet.endless.index] = endless;
    state.slots[inlet.open.index] = plan.open;
    state.slots[inlet.done.index] = plan.tokens == 0 && !plan.open;
    state.slots[inlet.mask.index] = needsRing ? capacityOf(inlet.ring) - 1 : 0;
    if (!needsRing)
        writeWords(state, inlet.ring, 0, plan.limbs());
}

void Ports::fillRing(engine::State& state, size_t argument, uint64_t end) {
    const logic::Array& ring = model_->testbench().inlets[argument].ring;
    const WordSpan planned = stimulus_->arguments[argument].limbs();
    const unsigned limbs = limbsFor(ring.width);
    const uint64_t mask = capacityOf(ring) - 1;
    Feed& feed = feeds_[argument];
    WordSpan token = LimbSpan();
    for (; feed.written < end; ++feed.written) {
        token =
            feed.written >= feed.firstPushed
                ? WordSpan(feed.pushed).subspan((feed.written - feed.firstPushed) * limbs, limbs)
            : planned.size() > limbs ? planned.subspan(feed.written * limbs, limbs)
                                     : planned;
        for (unsigned limb = 0; limb < token.size(); ++limb)
            state.arrays[ring.index + limb].set(feed.written & mask, token[limb]);
    }
    writeWords(state, ring, end & mask, token); // the last value stays on the wire
    if (end == feed.total) {
        feed.pushed.clear();
        feed.firstPushed = end;
    }
}

void Ports::refill(engine::Engine& engine) {
    const engine::State& state = engine.state();
    suppliedUntil_ = UINT64_MAX;
    for (size_t i = 0; i < feeds_.size(); ++i) {
        const Feed& feed = feeds_[i];
        if (!feed.needsRing || feed.written == feed.total)
            continue;
        const Inlet& inlet = model_->testbench().inlets[i];
        const uint64_t taken = state.slots[inlet.taken.index];
        const uint64_t end = std::min(feed.total, taken + capacityOf(inlet.ring) - 1);
        if (feed.written < end)
            fillRing(engine.editInputs(), i, end);
        if (end < feed.total)
            suppliedUntil_ = std::min(suppliedUntil_, state.cycle + end - taken);
    }
}

void Ports::push(engine::Engine& engine, size_t argument, LimbSpan token) {
    Feed& feed = feeds_[argument];
    feed.pushed.insert(feed.pushed.end(), token.begin(), token.end());
    engine.editInputs().slots[model_->testbench().inlets[argument].total.index] = ++feed.total;
    refill(engine);
}

void Ports::close(engine::Engine& engine, size_t argument) {
    const Inlet& inlet = model_->testbench().inlets[argument];
    engine::State& state = engine.edit();
    feeds_[argument].open = false;
    state.slots[inlet.open.index] = 0;
    state.slots[inlet.done.index] = left(state, argument) == 0;
}

void Ports::hold(engine::Engine& engine, size_t result, bool held) {
    const Outlet& outlet = model_->testbench().outlets[result];
    setAlarm(engine, result, false);
    engine.editInputs().slots[outlet.held.index] = held;
    held_[result] = held;
}

void Ports::setAlarm(engine::Engine& engine, size_t result, bool on) const {
    const Outlet& outlet = model_->testbench().outlets[result];
    if (!engine.state().slots[outlet.reactive.index])
        engine.edit().slots[outlet.reactive.index] = 1;
    engine.editInputs().slots[outlet.alarm.index] = on;
}

bool Ports::awaitUser() const {
    return std::ranges::any_of(feeds_, &Feed::open) || std::ranges::count(held_, true) > 0;
}

uint64_t Ports::left(const engine::State& state, size_t argument) const {
    const uint64_t total = feeds_[argument].total;
    return total ? total - state.slots[model_->testbench().inlets[argument].taken.index] : 0;
}

} // namespace sluice
