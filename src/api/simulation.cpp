#include "api/simulation.h"

#include "api/cases/compare.h"
#include "api/cases/saved_case.h"
#include "api/interval_log.h"
#include "api/options/moments.h"
#include "api/value_outputs.h"
#include "report/page/page.h"
#include "report/waveform/waveform.h"
#include "simulation/aftermath.h"
#include "sluice/suite.h"
#include "support/stopwatch.h"

namespace sluice::api {

Simulation::Simulation(const Design::Data& design, const Job::Data& job, std::string_view name,
                       Execution::Runs runs, const Monitor& monitor)
    : options(job.settings, name),
      command(design, job, options, options,
              options.races || options.failsOnRace || options.waveform.window.around || options.page
                  ? Execution::Runs::Again
                  : runs,
              monitor) {}

Report Simulation::carryOut(const std::vector<Watcher*>& watchers,
                            const std::function<report::Result(report::EndedRun&)>& conclude) {
    return command.carryOut(
        [&] {
            if (first)
                first();
            return conclude(simulate(watchers));
        },
        [&] { return ended_ ? report::Result(std::move(*ended_)) : report::Result(); });
}

report::EndedRun& Simulation::simulate(std::vector<Watcher*> watchers) {
    const Experiment& experiment = command.experiment();
    const Circuit& circuit = experiment.circuit();
    const Expectation expectation = options.expectation();
    const Comparison comparison(circuit, expectation);
    const ValueOutputs outputs(circuit, options, command.files);

    if (!options.waveform.file && options.waveform != report::WaveformSettings())
        fail({},
             "--vcd-channels, --vcd-cycles and the other options of a waveform need --vcd FILE");
    if (!options.page && !profiles && options.pageWindow != report::Window())
        fail({}, "--html-cycles, --html-around and --html-span need --html FILE");
    std::optional<report::Waveform> waveform;
    report::WaveformSettings wanted = options.waveform;
    wanted.window = placeWindow(experiment, wanted.window, "vcd", options.maxCycles);
    if (wanted.file)
        watchers.push_back(&waveform.emplace(circuit, command.files, wanted));
    OutputFile* const page = options.page ? &command.files.open(*options.page) : nullptr;
    const report::Window window =
        placeWindow(experiment, options.pageWindow, "html", options.maxCycles);
    if (profiles || page)
        watchers.push_back(&profiler_);

    std::optional<IntervalLog> intervals;
    if (options.simFolder && options.build.rtl.units)
        if (auto monitors = options.build.rtl.units->monitorsOf(circuit); !monitors.empty())
            watchers.push_back(
                &intervals
                     .emplace(std::move(monitors),
                              command.files.open(*options.simFolder / "intervals.txt"))
                     .watcher());

    const Stopwatch building;
    Run run(experiment,
            {.transfers = options.transfers || comparison.needsTransfers(), .watchers = watchers});
    command.log(fmt::format("built the netlist in {:.2f} ms", building.seconds() * 1e3));

    const Stopwatch running;
    try {
        run.run(options.maxCycles);
    } catch (const Execution::Interruption&) {
        run.stop(Status::Interrupted); // the summary shows where it stood
    }
    const double seconds = running.seconds();
    command.log(run.engine().statistics());

    report::EndedRun& report = ended_.emplace(report::EndedRun{circuit,
                                                               run.stimulus(),
                                                               outcomeOf(run),
                                                               {},
                                                               options.transfers,
                                                               options.runner,
                                                               run.cycles(),
                                                               seconds});
    command.status = report.outcome.status;
    for (Watcher* watcher : watchers)
        watcher->finish(run);
    if (waveform && !waveform->end(run))
        command.say(warningAt({}, "the run ended before cycle {}, so the waveform is empty",
                              wanted.window.firstCycle));
    explain(run, report);
    report.verdict = comparison.judge(report.outcome);
    command.differences = describeDifferences(report.verdict);
    command.say(report.verdict.warnings);

    if (command.status == Status::Finished)
        outputs.write(report);
    else if (!options.outputs.empty() || options.simFolder)
        command.say(noteAt({}, "the run did not finish, so {}",
                           options.simFolder ? "no values were written" : "--out wrote nothing"));
    if (command.status != Status::Interrupted)
        saveCase(report);
    if ((profiles || page) && command.status != Status::Interrupted)
        profile(report, window, page);
    command.files.commit();
    return report;
}

/// Adds the cause of a deadlock, what happens after the end, and the races if they are asked for.
void Simulation::explain(Run& run, report::EndedRun& report) {
    std::vector<Diagnostic>& diagnostics = report.outcome.diagnostics;
    try {
        if (command.status == Status::Deadlock)
            analysis::explain(diagnostics.back(), report.circuit,
                              report.deadlock.emplace(analysis::explainDeadlock(run)));
        const Aftermath aftermath = runOn(run);
        report.still = aftermath.still;
        if (aftermath.failsLate)
            command.status = report.outcome.status = Status::Fault;
        diagnostics.insert(diagnostics.end(), aftermath.warnings.begin(), aftermath.warnings.end());
        if ((options.races || options.failsOnRace) && command.status != Status::Interrupted)
            report.races = command.findRaces(command.experiment(), report.outcome.cycles,
                                             options.seed, diagnostics);
    } catch (const Execution::Interruption&) {
        command.status = Status::Interrupted;
    }
    command.say(diagnostics);
}

void Simulation::profile(const report::EndedRun& report, const report::Window& window,
                         OutputFile* page) {
    const Experiment& experiment = command.experiment();
    // A hang, or the end of a drain, is found some time after it began. That time does not count.
    if (report.cyclesRun > report.outcome.cycles) {
        Run again(experiment, {.watchers = {&(profiler_ = {})}});
        again.run(report.outcome.cycles);
        profiler_.finish(again);
    }
    walkPaths(experiment, profiler_.profile);
    findLimits(experiment, report.outcome, profiler_.profile);
    Experiment kept = experiment; // a report outlives its monitor
    kept.supervision = {options.tuning};
    profiled.emplace(
        report::Profiled{report, std::move(profiler_.profile), std::move(kept), window});
    if (!page)
        return;
    std::vector<Diagnostic> warnings;
    page->write(report::writePage(*profiled, experiment.supervision, warnings));
    command.say(warnings);
}

void Simulation::saveCase(const report::EndedRun& report) {
    if (!options.savedCase)
        return;
    const std::filesystem::path& path = *options.savedCase;
    OutputFile& file = command.files.openCase(path);
    const bool mismatches = !command.differences.empty();
    if ((command.status != Status::Finished || mismatches) && !replacesCase &&
        is_regular_file(path)) {
        command.say(warningAt({},
                              "the run failed, so {} stays as it is; remove it to record this run",
                              path.string()));
        return;
    }
    file.write(
        caseOf(report, options, mismatches ? &options.expect : nullptr, path, command.files));
    if (mismatches)
        command.say(noteAt(
            {},
            "{} expects what this run should have given, so it fails until the circuit is mended",
            path.string()));
    if (!circuitOfCase(path))
        command.say(noteAt({}, "'sluice test' finds a case only beside its circuit, as X.json or "
                               "X.LABEL.json for X.mlir"));
}

} // namespace sluice::api

sluice::Report sluice::Job::simulate(const Monitor& monitor) const {
    return api::Simulation(*design_.data_, *data_, "simulate", api::Execution::Runs::Once, monitor)
        .carryOut({}, [](report::EndedRun& run) { return std::move(run); });
}
