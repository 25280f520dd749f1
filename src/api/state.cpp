#include "api/options/moments.h"
#include "api/simulation.h"
#include "circuit/names.h"
#include "report/state_report.h"
#include "support/text.h"

namespace sluice {

Report Job::state(std::string_view at, const std::vector<std::string>& channels,
                  const Monitor& monitor) const {
    api::Simulation simulation(*design_.data_, *data_, "state", api::Execution::Runs::Again,
                               monitor);
    const Experiment& experiment = simulation.command.experiment();
    const std::vector<ChannelAlias> chosen =
        chooseChannels(experiment.circuit(), channels, "--channels");
    std::optional<found::State> state;
    // It comes first, so that a wrong moment is refused before any file is written.
    simulation.first = [&] {
        const uint64_t step = api::stepOf(experiment, at, "--at", simulation.options.maxCycles);
        Run run(experiment, {.data = true});
        run.runToStep(std::min(step, run.stepsIn(simulation.options.maxCycles)));
        const bool isFrozen =
            run.status() == Status::Deadlock && std::ranges::count(run.hang().dead, false) == 0;
        if (run.steps() < step && !isFrozen)
            fail({}, "--at: the run {} before cycle {}, after {}",
                 run.status() == Status::Deadlock ? "hangs" : "ends",
                 experiment.circuit().cycleAt(step), counted(run.length(), "cycle"));
        state = report::stateOf(run, chosen);
        state->cycle = experiment.circuit().cycleAt(step);
    };
    return simulation.carryOut({}, [&](report::EndedRun& run) {
        return report::Inspected{std::move(run), std::move(state).value(), !channels.empty()};
    });
}

} // namespace sluice
