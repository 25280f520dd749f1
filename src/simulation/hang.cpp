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
/// It has at least so many cycles of all channels together, but a large circuit's is not shorter
/// than the other.
constexpr uint64_t channelsOfAWindow = 16384;
constexpr uint64_t shortestWindow = 32;
/// Later windows are this many times as short as the run, so that any period is found in the end.
constexpr uint64_t runPerWindow = 16384;
constexpr uint64_t shortestLead = 8;

uint64_t shortestWindowOf(const Model& model) {
    return std::max(shortestWindow, channelsOfAWindow / (model.circuit().channels.size() + 1));
}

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

uint64_t HangDetector::lastLanding(uint64_t until) const {
    const uint64_t look = nextLook();
    const uint64_t lead =
        look <= until && look - origin_ >= nextWindow_ ? shortestWindowOf(*model_) : shortestLead;
    return std::max(std::min(look, until), lead) - lead;
}

std::optional<Outlook> HangDetector::look(engine::Engine& engine, uint64_t delivered) {
    if (window_.first)
        return lookForRepeat(engine, delivered);
    const uint64_t step = engine.state().cycle;
    const uint64_t age = step - origin_;
    nextForecast_ = step + std::min((growth - 1) * age, std::max(longestGap, firstGap_));
    if (age >= nextWindow_) {
        nextWindow_ = growth * age;
        const uint64_t length = std::max(shortestWindowOf(*model_), age / runPerWindow);
        window_ = {std::make_shared<engine::State>(engine.state()), delivered, step, step + length};
    }
    return forecast(*model_, engine);
}

bool HangDetector::isBack(const engine::State& state) {
    const std::vector<bool>& counts = model_->comparedRegisters();
    const Limbs& first = window_.first->slots;
    for (size_t left = counts.size(), &reg = window_.differing; left > 0;
         --left, reg = reg + 1 == counts.size() ? 0 : reg + 1)
        if (state.slots[reg] != first[reg] && counts[reg])
            return false;
    return std::ranges::all_of(model_->compiled().netlist.devices,
                               [&](const logic::DeviceSpec& spec) {
                                   return spec.device->areAlike(&first[spec.firstRegister],
                                                                &state.slots[spec.firstRegister]);
                               }) &&
           state.arrays == window_.first->arrays;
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
