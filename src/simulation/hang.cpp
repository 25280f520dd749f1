#include "simulation/hang.h"

#include <algorithm>
#include <utility>

namespace sluice {
namespace {

/// Most short runs end before this, and so pay for no look.
constexpr uint64_t shortestGap = 256;
/// A forecast goes over the whole netlist, so a larger circuit waits longer for its first. For each
/// channel it costs as much as the most of these cycles, which a small circuit can afford sooner.
constexpr uint64_t leastGapPerChannel = 16;
constexpr uint64_t mostGapPerChannel = 256;
/// Each look comes when the run is this many times as long as at the one before.
constexpr uint64_t growth = 4;
/// The gaps stop growing here, which is under a second for most circuits.
constexpr uint64_t longestGap = uint64_t{1} << 26;

/// A window runs cycle by cycle, a hundred times as slowly, so only a long run pays for one.
constexpr uint64_t firstWindow = uint64_t{1} << 20;
constexpr uint64_t shortestWindow = 4096;
/// Later windows are this many times as short as the run, so that any period is found in the end.
constexpr uint64_t runPerWindow = 4096;

uint64_t firstGapFor(uint64_t channels) {
    return std::max(shortestGap,
                    channels * std::clamp(channels / 4, leastGapPerChannel, mostGapPerChannel));
}

} // namespace

Outlook forecast(const Model& model, engine::Engine& engine) {
    const std::vector<engine::Partial> lasting = engine.forecast().from(engine.state());
    Outlook outlook;
    for (const ChannelId channel : model.circuit().channels.ids())
        outlook.dead.add(lasting[model.signalOf(model.hardware().link(channel).transfer)].is(0));
    return outlook;
}

HangDetector::HangDetector(const Model& model, uint64_t step)
    : model_(&model), origin_(step), firstGap_(firstGapFor(model.circuit().channels.size())),
      nextForecast_(step + firstGap_), nextWindow_(std::max(firstWindow, growth * firstGap_)) {}

std::optional<Outlook> HangDetector::look(engine::Engine& engine, uint64_t delivered) {
    if (window_.first)
        return lookForRepeat(engine, delivered);
    const uint64_t step = engine.state().cycle;
    const uint64_t age = step - origin_;
    nextForecast_ = step + std::min((growth - 1) * age, std::max(longestGap, firstGap_));
    if (age >= nextWindow_) {
        nextWindow_ = growth * age;
        const uint64_t length = std::max(shortestWindow, age / runPerWindow);
        window_ = {std::make_shared<engine::State>(engine.save()), delivered, step, step + length};
    }
    return forecast(*model_, engine);
}

bool HangDetector::isBack(const engine::State& state) const {
    const std::vector<bool>& counts = model_->stateRegisters();
    for (size_t reg = 0; reg < counts.size(); ++reg)
        if (state.slots[reg] != window_.first->slots[reg] && counts[reg])
            return false;
    return state.arrays == window_.first->arrays;
}

void HangDetector::closeWindow() {
    nextForecast_ = std::max(nextForecast_, window_.step + 1);
    window_ = {};
}

std::optional<Outlook> HangDetector::lookForRepeat(engine::Engine& engine, uint64_t delivered) {
    const engine::State& state = engine.state();
    window_.step = state.cycle;
    const uint64_t elapsed = state.cycle - window_.first->cycle;
    const bool back = delivered == window_.delivered && isBack(state);
    if (back && window_.proving && state.cycle == window_.end) {
        Outlook outlook = forecast(*model_, engine);
        outlook.period = elapsed / 2;
        closeWindow();
        return outlook;
    }
    if (back && !std::exchange(window_.proving, true))
        window_.end = state.cycle + elapsed;
    if (state.cycle == window_.end ||
        (window_.proving && !engine.forecast().dependsOnlyOn(state, model_->stateRegisters()))) {
        closeWindow();
    }
    return {};
}

} // namespace sluice
