#include "analysis/profile/signal_log.h"

#include <algorithm>

namespace sluice::analysis {

SignalLog::SignalLog(Run& run, uint64_t end)
    : compiled_(run.model().compiled()), state_(run.engine().state()), first_(run.steps()),
      step_(end - 1), now_(compiled_.netlist.nodes.size()),
      steps_(compiled_.netlist.devices.size()) {
    run.engine().attend(this);
    try {
        run.run(run.cyclesIn(end));
    } catch (...) {
        run.engine().attend(nullptr);
        throw;
    }
    run.engine().attend(nullptr);
    require(run.steps() == end, "a second run ends sooner than the first");

    starts_.resize(end - first_ + 1, changes_.size());
    before_ = now_;
    undo(before_, step_);
}

void SignalLog::changes(logic::Signal signal, uint64_t value) {
    if (starts_.size() <= state_.cycle - first_)
        starts_.resize(state_.cycle - first_ + 1, changes_.size());
    changes_.push_back({signal, std::exchange(now_[signal], value)});
}

void SignalLog::steps(uint32_t device) {
    const logic::DeviceSpec& spec = compiled_.netlist.devices[device];
    const auto words = std::span(state_.slots).subspan(spec.firstRegister, spec.initial.size());
    steps_[device].push_back({state_.cycle, {words.begin(), words.end()}});
}

void SignalLog::undo(Limbs& values, uint64_t step) const {
    for (size_t i = starts_[step - first_]; i < starts_[step - first_ + 1]; ++i)
        values[changes_[i].signal] = changes_[i].old;
}

void SignalLog::goBack() {
    undo(now_, step_);
    undo(before_, --step_);
}

std::span<const SignalLog::Step> SignalLog::stepsOf(uint32_t device) const {
    const std::vector<Step>& all = steps_[device];
    return {all.begin(), std::ranges::lower_bound(all, step_, {}, &Step::step)};
}

} // namespace sluice::analysis
