#include "analysis/tokens/tap.h"

#include <algorithm>

namespace sluice::analysis {

std::optional<uint64_t> stepOfToken(const Experiment& experiment, ChannelId channel,
                                    uint64_t number, const std::optional<Limbs>& value,
                                    uint64_t maxCycles) {
    constexpr uint64_t cyclesBetweenLooks = 1 << 16;
    std::optional<uint64_t> step;
    TokenTap tap({channel}, 0, UINT64_MAX, [&](const TokenTap::Tapped& token) {
        if (!step && (value ? token.value == *value : token.number == number))
            step = token.step;
    });
    Run run(experiment, {.watchers = {&tap}});
    while (!step && run.cycles() < maxCycles &&
           !run.run(std::min(maxCycles, run.cycles() + cyclesBetweenLooks)))
        continue;
    tap.finish(run);
    return step;
}

void TokenTap::attach(units::Hardware& hardware) {
    const logic::Bit tapping = hardware.during(first_, end_);
    for (size_t i = 0; i < channels_.size(); ++i) {
        const units::Link& link = hardware.link(channels_[i]);
        const logic::Register count = hardware.logic().newRegister(logic::Role::Data, 64);
        count.load(link.transfer, count + count.like(1));
        hardware.report(
            tapping & link.transfer, {count, link.data},
            [this, i](units::Record&, uint64_t step, LimbSpan limbs) {
                if (!cycle_.empty() && cycle_[0].step != step)
                    flush();
                if (!ended_)
                    cycle_.push_back({i, limbs[0], step, {limbs.begin() + 1, limbs.end()}});
            });
    }
}

void TokenTap::flush() {
    std::ranges::sort(cycle_, {}, &Tapped::channel);
    std::ranges::for_each(cycle_, std::ref(take_));
    cycle_.clear();
}

void TokenTap::finish(Run& /*run*/) {
    flush();
    ended_ = true;
}

} // namespace sluice::analysis
