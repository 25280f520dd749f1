// The step of sizing that tries the result on other data: room that one input does not need,
// another may.

#include <algorithm>

#include "analysis/sizing/search.h"
#include "sluice/random.h"

namespace sluice::analysis {
namespace {

/// The result is tried on so many shuffles of the data, which may take so many times as long.
constexpr uint64_t shuffles = 4;
constexpr uint64_t timesLongerShuffled = 10;

/// The case with the words of each array that it is given, and the tokens of each input, in another
/// order. That keeps indices in range. Nothing if it has no such data.
std::optional<SizingCase> shuffled(const Circuit& circuit, const SizingCase& original,
                                   uint64_t seed) {
    Stimulus stimulus = *original.stimulus;
    Random random(seed, "shuffle");
    bool changed = false;
    const auto shuffle = [&](std::shared_ptr<const Words>& values, size_t limbs) {
        if (!values)
            return;
        Words words = *values;
        const size_t bytes = limbs * words.bytes();
        for (size_t i = limbs ? words.size() / limbs : 0; i > 1; --i)
            if (const size_t other = random.below(i); other + 1 < i)
                std::swap_ranges(words.data() + (i - 1) * bytes, words.data() + i * bytes,
                                 words.data() + other * bytes);
        changed = changed || words != *values;
        values = std::make_shared<Words>(std::move(words));
    };
    for (size_t i = 0; i < circuit.arguments.size(); ++i)
        shuffle(stimulus.arguments[i].values, circuit.arguments[i].type.limbs());
    for (const MemoryId id : circuit.memories.ids())
        if (Contents& contents = stimulus.memories[id]; contents.given)
            shuffle(contents.values, circuit.memories[id].type.element().limbs());
    SizingCase other = original;
    other.stimulus = std::make_shared<Stimulus>(std::move(stimulus));
    return changed ? std::optional(other) : std::nullopt;
}

/// What the file does on other data. Where it hangs there, the roomy circuit says what is right.
std::vector<OtherData> makeOtherData(SlotSearch& search, const Slots& ample, uint64_t seed) {
    const SizeFigures before = search.file.result.figures;
    const uint64_t after = search.best.result.figures.cycles;
    const double allowance =
        search.file.result.finished()
            ? std::max(1.0, static_cast<double>(after) / static_cast<double>(before.cycles + 1))
            : 1;
    const uint64_t patience = timesLongerShuffled * std::max(before.cycles, after) + cyclesOfGrace;
    const auto make = [&](const Trials& own, size_t i) -> std::optional<OtherData> {
        const auto data =
            shuffled(own.base().circuit(), search.cases()[i % search.cases().size()], seed + i);
        if (!data)
            return {};
        Measurement file = search.measureOn(own.base(), *data, patience);
        if (file.finished())
            return {{*data,
                     static_cast<uint64_t>(allowance * static_cast<double>(file.figures.cycles)),
                     std::move(file.values), file.figures}};
        Measurement roomy = search.measureOn(search.variant(own, ample, true), *data, patience);
        if (!roomy.finished())
            return {};
        return {{*data, patience, std::move(roomy.values), file.figures}};
    };
    std::vector<OtherData> all;
    search.trials().inOrder(shuffles, make, [&](size_t, std::optional<OtherData> other) {
        if (other)
            search.charge(
                all.emplace_back(std::move(*other)).before.status == Status::Finished ? 1 : 2);
        return true;
    });
    return all;
}

/// What the best slots do on each.
std::vector<Measurement> measureBest(SlotSearch& search, const std::vector<OtherData>& all) {
    const Experiment variant = search.variant(search.trials(), search.best.slots, search.ideal);
    std::vector<Measurement> results;
    search.trials().inOrder(
        all.size(),
        [&](const Trials& own, size_t i) {
            return search.measureOn(
                {variant.models, variant.stimulus, own.base().supervision, variant.journal},
                all[i].data, timesLongerShuffled * all[i].bound);
        },
        [&](size_t, Measurement result) {
            results.push_back(std::move(result));
            return true;
        });
    search.charge(all.size());
    return results;
}

} // namespace

std::vector<std::array<SizeFigures, 2>> tryOtherData(SlotSearch& search, const Slots& ample,
                                                     uint64_t seed) {
    const std::vector<OtherData> all = makeOtherData(search, ample, seed);
    std::vector<Measurement> results = measureBest(search, all);
    for (size_t i = 0; i < all.size(); ++i) {
        if (results[i].finished() && results[i].figures.cycles <= all[i].bound &&
            results[i].values == all[i].values)
            continue;
        search.standard.others.push_back(all[i]);
        if (search.restore(ample)) {
            trimRoom(search, false);
            results = measureBest(search, all);
        } else {
            search.standard.others.pop_back();
        }
    }

    std::vector<std::array<SizeFigures, 2>> figures;
    figures.reserve(all.size());
    for (size_t i = 0; i < all.size(); ++i)
        figures.push_back({all[i].before, results[i].figures});
    return figures;
}

} // namespace sluice::analysis
