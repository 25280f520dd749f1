#include "engine/replay/folds.h"

#include <utility>

namespace sluice::engine {
namespace {

constexpr size_t mostStates = 2000;
/// Recordings: so many in any case, and one more for so many cycles, which is a tenth of their
/// time.
constexpr uint64_t firstRecordings = 200;
constexpr uint64_t cyclesOfARecording = 3000;

} // namespace

Folds::Folds(const logic::Netlist& netlist, uint64_t cyclesToFold)
    : netlist_(netlist), nextTry_(netlist.devices.empty() ? UINT64_MAX : cyclesToFold) {
    for (const logic::DeviceSpec& spec : netlist.devices) {
        devices_.resize(netlist.registers.size(), noDevice);
        std::fill_n(devices_.begin() + spec.firstRegister, spec.initial.size(),
                    devices_[spec.folded] = foldings_.size());
        foldings_.push_back(spec.device->makeFolding());
    }
}

bool Folds::review(uint64_t cycles, uint64_t recordings) {
    spent_ += isOn_ ? recordings - recordings_ : 0;
    recordings_ = recordings;
    if (!isOn_)
        return isOn_ = cycles >= nextTry_;
    bool changes = false;
    for (std::unique_ptr<logic::Folding>& folding : foldings_)
        if (folding && folding->states() > mostStates) {
            folding.reset();
            changes = true;
        }
    if (std::ranges::none_of(foldings_, [](const auto& folding) { return folding != nullptr; }))
        nextTry_ = UINT64_MAX;
    else if (spent_ > firstRecordings + cycles / cyclesOfARecording)
        nextTry_ = 2 * cycles;
    else
        return changes;
    isOn_ = false;
    return true;
}

void Folds::fold(State& state) {
    for (size_t device = 0; device < foldings_.size(); ++device) {
        const logic::DeviceSpec& spec = netlist_.devices[device];
        state.slots[spec.folded] = isOn_ && foldings_[device]
                                       ? foldings_[device]->fold(&state.slots[spec.firstRegister])
                                       : 0;
    }
}

void Folds::unfold(State& state) const {
    for (size_t device = 0; isOn_ && device < foldings_.size(); ++device)
        if (const logic::DeviceSpec& spec = netlist_.devices[device]; foldings_[device])
            foldings_[device]->unfold(state.slots[spec.folded], &state.slots[spec.firstRegister]);
}

} // namespace sluice::engine
