#include "simulation/stimulus.h"

#include "sluice/random.h"

namespace sluice {

std::optional<uint64_t> PortPlan::nextOpen(uint64_t cycle) const {
    size_t shut = 0; // places of the pattern in a row
    for (size_t place = cycle % pattern.size(); shut < pattern.size(); ++cycle) {
        shut = pattern[place] ? 0 : shut + 1;
        if (shut == 0 && (!dice || Random::mix(dice->seed + cycle * Random::stride) < dice->odds))
            return cycle;
        place = place + 1 == pattern.size() ? 0 : place + 1;
    }
    return {};
}

uint64_t Stimulus::endOfPauses() const {
    return pauses.empty() ? 0 : std::ranges::max(pauses, {}, &Pause::end).end;
}

} // namespace sluice
