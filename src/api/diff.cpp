#include "api/execution.h"
#include "api/second_design.h"
#include "report/diff_report.h"

namespace sluice {

namespace {

/// If the bad run ends badly, and no wrong value explains that, its own error does.
void explainEnd(api::Execution& command, const Experiment& bad, const analysis::Diff& diff,
                uint64_t maxCycles) {
    const Outcome& outcome = diff.runs.bad.outcome;
    if ((outcome.status != Status::Deadlock && outcome.status != Status::Fault) ||
        (diff.first && diff.first->cause != analysis::Difference::Cause::Missing))
        return;
    Diagnostic end = outcome.diagnostics.back();
    if (Run run(bad);
        outcome.status == Status::Deadlock && run.runToEnd(maxCycles) == Status::Deadlock)
        analysis::explain(end, bad.circuit(), analysis::explainDeadlock(run));
    command.say(end);
}

} // namespace

Report Job::diff(const Design& bad, const Monitor& monitor) const {
    const api::DiffOptions options(data_->settings, "diff");
    api::Execution command(*design_.data_, *data_, options, options, api::Execution::Runs::Again,
                           monitor);
    const Experiment& good = command.experiment();
    const Experiment other = api::experimentFor(*bad.data_, *design_.data_, options, good);

    return command.carryOut([&] {
        analysis::Diff diff = analysis::findDifference(good, other, options.maxCycles);
        command.say(report::notesOn(good.circuit(), other.circuit(), diff));
        explainEnd(command, other, diff, options.maxCycles);
        if (diff.outcomesDiffer || (diff.inner && options.failsOnInner))
            command.differences = report::summarise(good.circuit(), other.circuit(), diff);
        return report::Compared{good.models, other.models, std::move(diff)};
    });
}

} // namespace sluice
