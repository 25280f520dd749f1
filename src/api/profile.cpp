#include "api/simulation.h"
#include "report/profile_report.h"

namespace sluice {

Report Job::profile(const std::filesystem::path& page, const Monitor& monitor) const {
    api::Simulation simulation(*design_.data_, *data_, "profile", api::Execution::Runs::Again,
                               monitor);
    api::Execution& command = simulation.command;
    OutputFile* const file = page.empty() ? nullptr : &command.files.open(page);

    analysis::Profiler profiler;
    return simulation.carryOut({&profiler}, [&](report::EndedRun& run) -> report::Result {
        if (command.status == Status::Interrupted)
            return std::move(run);

        // A hang, or the end of a drain, is found some time after it began. That time does not
        // count.
        if (run.cyclesRun > run.outcome.cycles) {
            Run again(command.experiment(), {.watchers = {&(profiler = {})}});
            again.run(run.outcome.cycles);
            profiler.finish(again);
        }
        analysis::Profile& profile = profiler.profile;
        walkPaths(command.experiment(), profile);
        findLimits(command.experiment(), run.outcome, profile);
        command.say(report::notesOn(run.circuit, profile));

        if (file) {
            std::vector<Diagnostic> warnings;
            file->write(writePage(run, profile, warnings));
            command.files.commit();
            command.say(warnings);
        }
        return report::Profiled{std::move(run), std::move(profile)};
    });
}

} // namespace sluice
