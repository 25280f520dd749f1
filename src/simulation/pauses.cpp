#include "simulation/pauses.h"

#include <algorithm>

namespace sluice {

size_t PauseSchedule::roomFor(size_t pauses) {
    return std::bit_ceil(2 * std::max(pauses, Pause::usualCount));
}

PauseSchedule::PauseSchedule(logic::Builder& logic, size_t places, size_t room)
    : running_(logic.flag()), last_(logic.driven(32)), steps_(logic.array(room, 64)),
      masks_(logic.array(room, places)) {
    const logic::Register step = logic.newRegister(logic::Role::Data, 64);
    const logic::Register next = logic.newRegister(logic::Role::Data, steps_.addressBits);
    const logic::Bit due = running_ & decide(equal(step, steps_[next]));
    step.load(running_, step + step.like(1));
    next.load(due, next + next.like(1));
    running_.next(running_ & !(due & decide(equal(resize(next, 32), last_))));

    const logic::Word mask = masks_[next];
    paused_.reserve(places);
    for (unsigned place = 0; place < places; ++place) {
        const logic::Flag paused = paused_.emplace_back(logic.flag());
        paused.next(select(due, decide(bitAt(mask, place)), paused));
    }
}

void PauseSchedule::load(engine::State& state, std::span<const Pause> pauses,
                         uint64_t leadIn) const {
    struct Change {
        uint64_t step;
        uint32_t place;
        int by;
    };
    std::vector<Change> changes;
    changes.reserve(2 * pauses.size());
    for (const auto& [place, first, end] : pauses)
        changes.insert(changes.end(), {{first + leadIn, place, 1}, {end + leadIn, place, -1}});
    std::ranges::stable_sort(changes, {}, &Change::step);

    std::vector<int> depth(paused_.size()); // pauses may overlap
    Limbs mask(limbsFor(masks_.width));
    size_t count = 0;
    for (size_t i = 0; i < changes.size(); ++i) {
        const auto [step, place, by] = changes[i];
        const uint64_t bit = uint64_t{1} << place % 64;
        depth[place] += by;
        mask[place / 64] = depth[place] > 0 ? mask[place / 64] | bit : mask[place / 64] & ~bit;
        if (step == 0) {
            state.slots[paused_[place].index] = 1;
        } else if (i + 1 == changes.size() || changes[i + 1].step != step) {
            state.arrays[steps_.index].set(count, step - 1);
            for (size_t limb = 0; limb < mask.size(); ++limb)
                state.arrays[masks_.index + limb].set(count, mask[limb]);
            state.slots[last_.index] = count++;
        }
    }
    state.slots[running_.index] = count > 0;
}

void closeGate(units::Hardware& hardware, ChannelId channel, logic::Bit allows) {
    const units::Link& in = hardware.link(channel);
    const units::Link& out = hardware.linkInto(channel);
    const logic::Flag waiting = hardware.logic().flag(); // an offer is never taken back
    waiting.next(out.valid & !out.ready);
    const logic::Bit open = waiting | allows;
    out.offer(in.valid & open, in.token);
    in.accept(out.ready & open);
    hardware.insight().timers.push_back(
        {hardware.circuit().channels[channel].to.unit, allows, units::Delay::Outside, in.transfer});
}

} // namespace sluice
