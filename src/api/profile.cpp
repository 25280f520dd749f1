#include "api/simulation.h"
#include "report/profile_report.h"

namespace sluice {

Report Job::profile(const std::filesystem::path& page, const Monitor& monitor) const {
    Data job = *data_;
    if (!page.empty())
        job.settings.page = page;
    api::Simulation simulation(*design_.data_, job, "profile", api::Execution::Runs::Again,
                               monitor);
    simulation.profiles = true;
    return simulation.carryOut({}, [&](report::EndedRun& run) -> report::Result {
        if (!simulation.profiled)
            return std::move(run);
        simulation.command.say(report::notesOn(run.circuit, simulation.profiled->profile));
        return std::move(*simulation.profiled);
    });
}

} // namespace sluice
