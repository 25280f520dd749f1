#pragma once

#include "engine/engine.h"

namespace sluice::rtl {

/// Runs a netlist one cycle at a time, with new inputs in each.
class Stepper : private engine::Listener {
public:
    using Report = std::function<void(uint32_t tag, uint64_t cycle, LimbSpan values)>;

    explicit Stepper(const logic::Netlist& netlist, Report onReport = {})
        : onReport_(std::move(onReport)),
          engine_(netlist, *this, {.method = engine::Method::Events}) {}

    void set(logic::RegisterId input, uint64_t value) { engine_.editInputs().slots[input] = value; }
    uint64_t value(logic::Signal signal) { return engine_.value(signal); }
    void step() { engine_.advance(state().cycle + 1); }
    void reset() { engine_.reset(); }

    const engine::State& state() const { return engine_.state(); }
    engine::State& edit() { return engine_.edit(); }

private:
    void report(uint32_t tag, uint64_t cycle, LimbSpan values) override {
        onReport_(tag, cycle, values);
    }

    Report onReport_;
    engine::Engine engine_;
};

} // namespace sluice::rtl
