#include "simulation/hang.h"

#include <algorithm>

namespace sluice {
namespace {

/// A loop that repeats is sought up to this period, once a run is long enough to pay for that.
constexpr uint64_t longestPeriod = 4096;
constexpr uint64_t firstSnapshot = 256 * longestPeriod;

} // namespace

HangDetector::HangDetector(const units::Hardware& hardware, const units::Testbench& testbench,
                           const logic::Compiled& compiled)
    : hardware_(hardware), testbench_(testbench), compiled_(compiled),
      shortestGap_(std::max<uint64_t>(256, 4 * compiled.netlist.nodes.size())),
      nextProof_(shortestGap_), nextLook_(shortestGap_) {}

std::optional<Hang> HangDetector::look(const engine::State& state) {
    if (snapshot_)
        return compareWithSnapshot(state);
    const uint64_t longestGap = std::max(uint64_t{1} << 26, 64 * shortestGap_);
    nextLook_ = nextProof_ = state.cycle + std::min(3 * state.cycle, longestGap);
    if (state.cycle >= std::max(firstSnapshot, 16 * shortestGap_)) {
        const auto registers = std::span(state.slots).first(compiled_.netlist.registers.size());
        snapshot_ = {state.cycle, {registers.begin(), registers.end()}, state.arrays};
        nextLook_ = state.cycle + 1;
    }
    return proveStuck(state);
}

std::optional<Hang> HangDetector::compareWithSnapshot(const engine::State& state) {
    const uint64_t period = state.cycle - snapshot_->cycle;
    const Limbs& registers = snapshot_->registers;
    if (std::equal(registers.begin(), registers.end(), state.slots.begin()) &&
        snapshot_->arrays == state.arrays) {
        Hang hang = hangOf(state, true);
        hang.period = period;
        return hang;
    }
    nextLook_ = state.cycle + 1;
    if (period == longestPeriod) {
        snapshot_.reset();
        nextLook_ = nextProof_;
    }
    return {};
}

std::optional<Hang> HangDetector::proveStuck(const engine::State& state) {
    Hang hang = hangOf(state, false);
    return hang.results.empty() ? std::nullopt : std::optional(std::move(hang));
}

Hang HangDetector::hangOf(const engine::State& state, bool allIncomplete) {
    if (!forecast_)
        forecast_.emplace(compiled_.netlist);
    const std::vector<engine::Partial> lasting = forecast_->from(state);
    const Circuit& circuit = hardware_.circuit();
    Hang hang;
    for (const ChannelId channel : circuit.channels.ids())
        hang.dead.add(lasting[compiled_.signals[hardware_.link(channel).transfer.signal]].is(0));
    for (size_t i = 0; i < circuit.results.size(); ++i)
        if (!testbench_.isComplete(i) &&
            (allIncomplete || hang.dead[circuit.units[circuit.results[i].unit].inputs[0]]))
            hang.results.push_back(i);
    return hang;
}

} // namespace sluice
