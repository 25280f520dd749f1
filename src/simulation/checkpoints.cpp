#include "simulation/checkpoints.h"

#include <algorithm>

namespace sluice {
namespace {

constexpr size_t bytesForSnapshots = size_t{256} << 20;
constexpr size_t fewestSnapshots = 4;
constexpr size_t mostSnapshots = 256;

} // namespace

Checkpoints::Checkpoints(Run& run, uint64_t stride) : run_(run), stride_(stride) {
    const engine::State& state = run.engine().state();
    size_t words = state.slots.size() + 3 * state.tallies.size() + 1;
    for (const Words& array : state.arrays)
        words += array.size() * array.bytes() / 8;
    most_ = std::clamp(bytesForSnapshots / 8 / words, fewestSnapshots, mostSnapshots);
    save();
}

void Checkpoints::save() {
    // Its users go back in time, so the latest are of least use.
    if (saved_.size() >= most_)
        saved_.erase(std::prev(saved_.end()));
    for (units::Delivery& delivery : run_.record().deliveries)
        delivery.values.clear();
    saved_.insert_or_assign(run_.steps(), run_.snapshot());
}

void Checkpoints::seek(uint64_t step) {
    run_.restore(std::prev(saved_.upper_bound(step))->second);
    while (run_.steps() < step) {
        const uint64_t next = step - (step - run_.steps()) / stride_ / 2 * stride_;
        runToStep(run_, next);
        require(run_.steps() == next, "a second run ends sooner than the first");
        save();
    }
}

const engine::State& Checkpoints::stateAt(uint64_t step) {
    if (!saved_.contains(step))
        seek(step);
    return saved_.at(step).state();
}

uint64_t Checkpoints::lastWhere(uint64_t end,
                                const std::function<bool(const engine::State&)>& isEarly) {
    uint64_t early = 0;
    uint64_t late = (end + stride_ - 1) / stride_;
    for (const auto& [step, snapshot] : saved_) {
        if (step >= end || !isEarly(snapshot.state())) {
            late = std::min(late, step / stride_);
            break;
        }
        early = step / stride_;
    }
    while (early + 1 < late) {
        const uint64_t middle = (early + late) / 2;
        (isEarly(stateAt(middle * stride_)) ? early : late) = middle;
    }
    return early * stride_;
}

} // namespace sluice
