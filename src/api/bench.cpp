#include "api/command.h"
#include "engine/code/program.h"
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
        cold.context.tuning = engine.tuning;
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
    api::Command command(*design_.data_, *data_, monitor);
    return command.carryOut([&] {
        std::vector<Report::Speed>& speeds = command.found.speeds.emplace();
        const uint64_t cycles = command.simulate().outcome.cycles;
        const engine::Tuning& chosen = command.settings.tuning;
        for (engine::NamedTuning engine : engine::namedTunings()) {
            if (command.found.status == Status::Interrupted ||
                (chosen.method != engine::Method::Fastest && chosen != engine.tuning))
                continue;
            if (engine.tuning.method == engine::Method::Fastest && engine::code::hasNativeBackEnd())
                engine.name = "native";
            speeds.push_back(measure(command.experiment(), engine, cycles));
        }
    });
}

} // namespace sluice
