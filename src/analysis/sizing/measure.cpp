#include "analysis/sizing/measure.h"

#include <algorithm>

namespace sluice::analysis {

Measurement measure(const Experiment& variant, std::span<const SizingCase> cases,
                    const Measuring& how) {
    const Circuit& circuit = variant.circuit();
    Measurement result{{.slots = circuit.slots(),
                        .entries = circuit.entries(),
                        .bits = circuit.bits(),
                        .queueBits = circuit.queueBits()}};
    for (size_t i = 0; i < cases.size() && result.finished(); ++i) {
        Run run({variant.models, cases[i].stimulus, variant.supervision, variant.journal},
                {.watchers = std::vector(how.watcher ? 1 : 0, how.watcher)});
        result.figures.status = run.runToEnd(
            std::min(cases[i].maxCycles, i < how.bounds.size() ? how.bounds[i] : UINT64_MAX));
        result.cycles.push_back(result.finished() || how.timesHangs ? run.length() : run.cycles());
        result.figures.cycles = std::max(result.figures.cycles, result.cycles.back());
        for (const units::Delivery& delivery : run.record().deliveries)
            result.values.push_back(delivery.values);
        for (const MemoryId memory : circuit.memories.ids())
            result.values.push_back(how.partial ? Words() : run.contents(memory));
        if (how.watcher)
            how.watcher->finish(run);
    }
    return result;
}

} // namespace sluice::analysis
