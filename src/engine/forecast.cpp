#include "engine/forecast.h"

#include <algorithm>

namespace sluice::engine {
namespace {

using namespace logic;

class Propagation {
public:
    Propagation(const Netlist& netlist, const Fanout& fanout, const State& state)
        : netlist_(netlist), fanout_(fanout), state_(state), values_(netlist.nodes.size()),
          arrayChanges_(netlist.arrays.size()) {}

    std::vector<Partial> run() {
        const auto nodes = static_cast<uint32_t>(values_.size());
        for (const Signal signal : netlist_.signals())
            values_[signal] = compute(netlist_.nodes[signal]);
        for (const Effect& effect : netlist_.effects)
            consider(effect);
        while (!lost_.empty()) {
            const Signal signal = lost_.back();
            lost_.pop_back();
            for (const uint32_t reader : fanout_.readers(signal)) {
                if (reader >= nodes)
                    consider(netlist_.effects[reader - nodes]);
                else if (values_[reader].known && !compute(netlist_.nodes[reader]).known)
                    lose(signalAt(reader));
            }
        }
        return std::move(values_);
    }

    bool dependsOnlyOn(const std::vector<bool>& matter) {
        for (const Signal signal : netlist_.signals())
            if (const Node& node = netlist_.nodes[signal];
                node.op != Op::Register || matter[node.fields[0]])
                values_[signal] = compute(node);
        const auto isKnown = [&](Signal signal) { return values_[signal].known; };
        return std::ranges::all_of(netlist_.effects, [&](const Effect& effect) {
            const bool counts = effect.action == Action::Load ? matter[effect.target]
                                                              : effect.action == Action::Write ||
                                                                    effect.action == Action::Step;
            return !counts || values_[effect.enable].is(0) ||
                   (isKnown(effect.enable) &&
                    std::ranges::all_of(netlist_.operands(effect), isKnown));
        });
    }

private:
    Partial compute(const Node& node) const {
        const auto [a, b, c] = node.fields;
        switch (node.op) {
        case Op::Constant: return Partial::of(node.value());
        case Op::Register: return Partial::of(state_.slots[a]);
        case Op::Decide: return values_[a];
        case Op::Read:
            return values_[a].known ? Partial::of(state_.arrays[b][values_[a].value]) : Partial{};
        case Op::Call: return call(node);
        default: return evaluatePartly(node, values_[a], values_[b], values_[c]);
        }
    }

    Partial call(const Node& node) const {
        Limbs arguments;
        for (const Signal operand : netlist_.operands(node)) {
            if (!values_[operand].known)
                return {};
            arguments.push_back(values_[operand].value);
        }
        return Partial::of(netlist_.functions[node.fields[0]](arguments));
    }

    void consider(const Effect& effect) {
        if (values_[effect.enable].is(0))
            return;
        const auto operands = netlist_.operands(effect);
        if (effect.action == Action::Load && !values_[operands[0]].is(state_.slots[effect.target]))
            lose(fanout_.signalOf(effect.target));
        if (effect.action == Action::Step) {
            const DeviceSpec& spec = netlist_.devices[effect.target];
            for (uint32_t output = 0; output < spec.shared; ++output)
                lose(fanout_.signalOf(spec.firstRegister + output));
        }
        if (effect.action == Action::Write && !arrayChanges_[effect.target]) {
            const Partial address = values_[operands[0]];
            if (address.known &&
                values_[operands[1]].is(state_.arrays[effect.target][address.value]))
                return;
            arrayChanges_[effect.target] = true;
            for (const uint32_t read : fanout_.readsOf(effect.target))
                lose(signalAt(read));
        }
    }

    void lose(Signal signal) {
        if (signal != noSignal && values_[signal].known) {
            values_[signal] = {};
            lost_.push_back(signal);
        }
    }

    const Netlist& netlist_;
    const Fanout& fanout_;
    const State& state_;
    std::vector<Partial> values_;
    std::vector<bool> arrayChanges_;
    std::vector<Signal> lost_; ///< now unknown, but their readers have not been told
};

} // namespace

Forecast::Forecast(const Netlist& netlist)
    : netlist_(netlist), fanout_(netlist, Fanout::Reach::Everything) {}

std::vector<Partial> Forecast::from(const State& state) const {
    return Propagation(netlist_, fanout_, state).run();
}

bool Forecast::dependsOnlyOn(const State& state, const std::vector<bool>& matter) const {
    return Propagation(netlist_, fanout_, state).dependsOnlyOn(matter);
}

} // namespace sluice::engine
