#include "analysis/sizing/trial.h"

#include <algorithm>

#include "simulation/run.h"
#include "sluice/random.h"

namespace sluice::analysis {

Trial Trial::of(Circuit circuit, std::span<const SizingCase> cases,
                std::span<const uint64_t> bounds, bool partial, bool timesHangs, Watcher* watcher) {
    Trial trial{{.slots = circuit.slots(), .entries = circuit.entries()}};
    const auto models = std::make_shared<Models>(std::move(circuit));
    for (size_t i = 0; i < cases.size() && trial.finished(); ++i) {
        const Experiment& original = cases[i].experiment;
        Run run({models, original.stimulus, original.context},
                {.watchers = std::vector(watcher ? 1 : 0, watcher)});
        trial.figures.status =
            run.runToEnd(std::min(cases[i].maxCycles, i < bounds.size() ? bounds[i] : UINT64_MAX));
        // When a hang began takes another run to tell.
        trial.cycles.push_back(trial.finished() || timesHangs ? run.length() : run.cycles());
        trial.figures.cycles = std::max(trial.figures.cycles, trial.cycles.back());
        for (const units::Delivery& delivery : run.record().deliveries)
            trial.values.emplace_back(8, delivery.values);
        for (const MemoryId memory : models->circuit().memories.ids())
            trial.values.push_back(partial ? Words() : run.contents(memory));
        if (watcher)
            watcher->finish(run);
    }
    return trial;
}

std::optional<SizingCase> shuffled(const SizingCase& original, uint64_t seed) {
    const Circuit& circuit = original.experiment.circuit();
    Stimulus stimulus = *original.experiment.stimulus;
    Random random(seed, "shuffle");
    bool changed = false;
    const auto shuffle = [&](Limbs& values, size_t limbs) {
        const Limbs before = values;
        for (size_t i = limbs ? values.size() / limbs : 0; i > 1; --i)
            if (const size_t other = random.below(i); other + 1 < i)
                std::ranges::swap_ranges(std::span(values).subspan((i - 1) * limbs, limbs),
                                         std::span(values).subspan(other * limbs, limbs));
        changed = changed || values != before;
    };
    for (size_t i = 0; i < circuit.arguments.size(); ++i)
        shuffle(stimulus.arguments[i].values, circuit.arguments[i].type.limbs());
    for (const MemoryId id : circuit.memories.ids())
        if (Contents& contents = stimulus.memories[id]; contents.given && contents.values) {
            Limbs words = contents.values->unpacked();
            shuffle(words, circuit.memories[id].type.element().limbs());
            contents.values = std::make_shared<Words>(contents.values->bytes(), words);
        }
    SizingCase other = original;
    other.experiment.stimulus = std::make_shared<Stimulus>(std::move(stimulus));
    return changed ? std::optional(other) : std::nullopt;
}

} // namespace sluice::analysis
