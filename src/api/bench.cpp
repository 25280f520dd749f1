#include "api/simulation.h"
#include "support/stopwatch.h"

namespace sluice {
namespace {

/// A slow engine stops after the first, and a short run is repeated for the second.
constexpr double longestRunSeconds = 1;
constexpr double leastSecondsInAll = 0.3;
/// Events take about a tenth of that first time for so many cycles of a large circuit.
constexpr uint64_t cyclesBetweenChecks = 4096;

uint64_t transfersWithin(const Experiment& experiment, uint64_t cycles) {
    uint64_t total = 0;
    for (const Tally& tally : simulate(experiment, {.transfers = true}, cycles).transfers)
        total += tally.count;
    return total;
}

/// Times the first `cycles` of a cold run, recording included, but not the making of the netlist.
Report::Speed measure(const Experiment& experiment, const engine::NamedTuning& engine,
                      uint64_t cycles) {
    double seconds = 0;
    double runs = 0;
    for (const Stopwatch whole; runs == 0 || whole.seconds() < leastSecondsInAll; ++runs) {
        Experiment cold = experiment.on(experiment.circuit());
        cold.supervision.tuning = engine.tuning;
        Run run(cold);
        const Stopwatch one;
        while (!run.status() && run.cycles() < cycles && one.seconds() < longestRunSeconds)
            run.run(
                std::min(cycles, run.cycles() + std::max(cyclesBetweenChecks, run.cycles() / 8)));
        seconds += one.seconds();
        cycles = run.cycles();
    }
    return {engine.name, runs * static_cast<double>(cycles) / seconds,
            runs * static_cast<double>(transfersWithin(experiment, cycles)) / seconds};
}

} // namespace

Report Job::bench(const Monitor& monitor) const {
    api::Simulation simulation(*design_.data_, *data_, "bench", api::Execution::Runs::Once,
                               monitor);
    const api::Execution& command = simulation.command;
    const engine::Tuning& chosen = simulation.options.tuning;
    return simulation.carryOut({}, [&](report::EndedRun& run) {
        std::vector<found::Speed> speeds;
        for (const engine::NamedTuning& engine : engine::namedTunings())
            if (command.status != Status::Interrupted &&
                (chosen.method == engine::Method::Fastest || chosen == engine.tuning))
                speeds.push_back(measure(command.experiment(), engine, run.outcome.cycles));
        return report::Timed{std::move(run), std::move(speeds)};
    });
}

} // namespace sluice
