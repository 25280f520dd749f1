#include "engine/events.h"

namespace sluice::engine {

using namespace logic;

Events::Events(const Netlist& netlist, State& state, Listener& listener, Observer* observer,
               Witness* witness)
    : netlist_(netlist), state_(state), listener_(listener), observer_(observer), witness_(witness),
      fanout_(netlist, Fanout::Reach::Enables), values_(netlist, state),
      agenda_(netlist.nodes.size() + netlist.effects.size()), enabled_(netlist.effects.size()) {
    for (uint32_t i = 0; i < netlist.nodes.size() + netlist.effects.size(); ++i)
        agenda_.insert(i);
}

bool Events::run(uint64_t until) {
    bool paused = false;
    for (; state_.cycle < until && !paused; ++state_.cycle) {
        settle();
        paused = commit();
    }
    return paused;
}

void Events::reload() {
    for (uint32_t reg = 0; reg < netlist_.registers.size(); ++reg)
        if (const Signal signal = fanout_.signalOf(reg);
            signal != noSignal && values_[signal] != state_.slots[reg])
            agenda_.insert(signal);
    for (uint32_t array = 0; array < netlist_.arrays.size(); ++array)
        for (const uint32_t read : fanout_.readsOf(array))
            agenda_.insert(read);
}

void Events::settle() {
    const auto nodes = static_cast<uint32_t>(netlist_.nodes.size());
    agenda_.drain([&](uint32_t index) {
        if (index >= nodes) {
            enabled_.assign(index - nodes, values_[netlist_.effects[index - nodes].enable] != 0);
        } else if (const uint64_t value = values_.compute(netlist_.nodes[index]);
                   value != values_[index]) {
            if (observer_ && netlist_.nodes[index].control)
                observer_->changes(signalAt(index), value);
            if (witness_)
                witness_->changes(signalAt(index), value);
            values_[index] = value;
            for (const uint32_t reader : fanout_.readers(signalAt(index)))
                agenda_.insert(reader);
        }
    });
}

bool Events::commit() {
    bool paused = false;
    enabled_.forEach([&](uint32_t index) {
        const Effect& effect = netlist_.effects[index];
        const auto operands = netlist_.operands(effect);
        switch (effect.action) {
        case Action::Load:
            state_.slots[effect.target] = values_[operands[0]];
            agenda_.insert(fanout_.signalOf(effect.target));
            break;
        case Action::Write:
            state_.arrays[effect.target].set(values_[operands[0]], values_[operands[1]]);
            for (const uint32_t read : fanout_.readsOf(effect.target))
                agenda_.insert(read);
            break;
        case Action::Count:
            state_.tallies[effect.target].add({1, state_.cycle, state_.cycle});
            break;
        case Action::Report:
            listener_.report(effect.target, state_.cycle, values_.gather(operands));
            break;
        case Action::Pause: paused = true; break;
        case Action::Step:
            if (witness_)
                witness_->steps(effect.target);
            step(netlist_.devices[effect.target]);
            break;
        }
    });
    return paused;
}

/// A device's effect comes after those that load its inputs, so they have been carried out.
void Events::step(const DeviceSpec& spec) {
    state_.step(spec);
    for (uint32_t reg = spec.firstRegister; reg < spec.firstRegister + spec.shared; ++reg)
        if (const Signal signal = fanout_.signalOf(reg); signal != noSignal)
            agenda_.insert(signal);
}

} // namespace sluice::engine
