// The last step of sizing: room that one timing does not need, another may.

#include <algorithm>

#include "analysis/sizing/search.h"
#include "analysis/verify/timings.h"

namespace sluice::analysis {
namespace {

/// Each case gets so many timings, or as many as take so many cycles of all units together.
constexpr uint64_t mostTimings = 2000;
constexpr uint64_t workOfTimings = 2'000'000'000;
constexpr uint64_t leastTimings = 16;
constexpr uint64_t timingsInBatch = 16;
/// So often the slots are trimmed again, after a timing has taken some back.
constexpr int mostTrimmings = 3;
constexpr uint64_t timesLongerPaused = 10;

/// A timing under which the best slots fail, and the file does not.
std::optional<OtherData> findWorseTiming(const SlotSearch& search, const SizingCase& data,
                                         uint64_t seed) {
    Experiment sized = search.variant(search.trials(), search.best.slots, search.ideal);
    sized.stimulus = data.stimulus;
    const Circuit& circuit = sized.circuit();
    const verify::Proof proof = verify::prove(
        sized, {false, IdVector<MemoryId, bool>(circuit.memories.size(), true)}, data.maxCycles);
    const verify::Timings timings(circuit, *data.stimulus, true, {}, proof.aims);
    if (proof.holds() || timings.isEmpty())
        return {};

    const Measurement plain = search.measureOn(sized, data, UINT64_MAX);
    const uint64_t cycles = plain.figures.cycles;
    const auto tryBatch = [&](const Trials& own, size_t batch) -> std::optional<OtherData> {
        for (uint64_t i = 0; i < timingsInBatch; ++i) {
            Random random(Random::scramble(seed) + batch * timingsInBatch + i);
            const auto stimulus = std::make_shared<Stimulus>(*data.stimulus);
            std::ranges::copy(timings.draw(random, cycles), std::back_inserter(stimulus->pauses));
            const uint64_t bound =
                stimulus->endOfPauses() + cyclesOfGrace +
                timesLongerPaused * std::max(cycles, search.file.result.figures.cycles);
            const SizingCase paused{stimulus};
            const auto survives = [&](const Experiment& variant) {
                const Measurement result = search.measureOn(
                    {variant.models, stimulus, own.base().supervision, variant.journal}, paused,
                    bound);
                return result.finished() && result.values == plain.values;
            };
            if (!survives(sized) && survives(own.base()))
                return OtherData{paused, bound, plain.values, {}};
        }
        return {};
    };
    std::optional<OtherData> worse;
    const uint64_t count =
        std::clamp(workOfTimings / (cycles + 1) / circuit.units.size(), leastTimings, mostTimings);
    search.trials().inOrder(
        count / timingsInBatch, tryBatch,
        [&](size_t, std::optional<OtherData> found) { return !(worse = std::move(found)); });
    return worse;
}

} // namespace

bool tryOtherTimings(SlotSearch& search, const Slots& ample, uint64_t seed) {
    for (int round = 0; search.best.slots != search.file.slots; ++round) {
        std::optional<OtherData> worse;
        for (size_t i = 0; !worse && i < search.cases().size(); ++i)
            worse = findWorseTiming(search, search.cases()[i], seed);
        if (!worse)
            break;
        search.standard.others.push_back(std::move(*worse));
        if (round <= mostTrimmings && search.restore(ample)) {
            if (round < mostTrimmings)
                trimRoom(search, false);
        } else if (search.file.result.finished()) {
            search.adopt(search.file);
        } else {
            return false;
        }
    }
    return true;
}

} // namespace sluice::analysis
