#include "analysis/tokens/tap.h"

#include <algorithm>

namespace sluice::analysis {

void TokenTap::tap(units::Hardware& hardware, logic::Bit when, size_t position,
                   std::array<logic::Word, 2> numberAndValue, bool stalls) {
    hardware.report(
        when, {numberAndValue[0], numberAndValue[1]},
        [this, position, stalls](units::Record&, uint64_t step, LimbSpan limbs) {
            if (!cycle_.empty() && cycle_[0].step != step)
                flush();
            if (!ended_)
                cycle_.push_back(
                    {position, limbs[0], step, {limbs.begin() + 1, limbs.end()}, stalls});
        });
}

void TokenTap::attach(units::Hardware& hardware) {
    const logic::Bit tapping = hardware.during(wanted_.first, wanted_.end);
    for (size_t i = 0; i < wanted_.channels.size(); ++i) {
        const units::Link& link = hardware.link(wanted_.channels[i]);
        const logic::Register count = hardware.logic().newRegister(logic::Role::Data, 64);
        count.load(link.transfer, count + count.like(1));
        tap(hardware, tapping & link.transfer, i, {count, link.data}, false);
        if (!wanted_.stalls)
            continue;
        const logic::Bit stalls = tapping & link.valid & !link.ready;
        const logic::Flag stalled = hardware.logic().flag();
        stalled.next(stalls);
        tap(hardware, stalls & !stalled, i, {count, link.data}, true);
        hardware.keep(counts_.emplace_back(count));
        hardware.keep(link.data);
    }

    std::ranges::copy_if(
        hardware.insight().allAccesses(), std::back_inserter(ports_),
        [&](const units::AccessPort& port) { return port.memory == wanted_.memory; });
    std::ranges::stable_sort(ports_, {}, &units::AccessPort::rank);
    for (size_t i = 0; i < ports_.size(); ++i)
        tap(hardware, tapping & ports_[i].happens, i,
            {resize(ports_[i].offset, 64), ports_[i].word}, false);
}

void TokenTap::flush() {
    std::ranges::sort(cycle_, {}, &Tapped::channel);
    std::ranges::for_each(cycle_, std::ref(take_));
    cycle_.clear();
}

void TokenTap::finish(Run& run) {
    flush();
    // What a hang has stopped is still there in cycles that were never run.
    const bool isAhead = run.status() == Status::Deadlock && wanted_.first >= run.steps();
    for (size_t i = 0; isAhead && i < counts_.size(); ++i)
        if (const units::Link& link = run.model().hardware().link(wanted_.channels[i]);
            run.hang().dead[wanted_.channels[i]] && run.value(link.valid))
            take_({i, run.value(counts_[i]), wanted_.first, run.limbs(link.data), true});
    ended_ = true;
}

} // namespace sluice::analysis
