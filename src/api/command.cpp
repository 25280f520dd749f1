#include "api/command.h"

#include "api/options/memories.h"
#include "api/options/moments.h"
#include "dialects/load.h"
#include "dialects/port_memories.h"

#include <algorithm>

#include "api/cases/compare.h"
#include "api/cases/saved_case.h"
#include "api/output_files.h"
#include "engine/code/program.h"
#include "simulation/aftermath.h"
#include "sluice/suite.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace sluice::api {
namespace {

/// What the context throws to cancel a command. It is no `Error`, so nothing on its way catches it.
struct Interruption {};

Context contextFor(const Settings& settings, const Monitor& monitor) {
    Context context{settings.tuning};
    if (monitor.logCode)
        context.tuning.dump =
            std::make_shared<std::function<void(std::string_view, const std::string&)>>(
                [log = monitor.logCode](std::string_view stage, const std::string& text) {
                    log(fmt::format("; {}\n{}", stage, text));
                });
    if (monitor.interrupted || monitor.progress)
        context.pulse = [&monitor](uint64_t cycles) {
            if (monitor.interrupted && monitor.interrupted())
                throw Interruption();
            if (monitor.progress)
                monitor.progress(cycles);
        };
    return context;
}

} // namespace

std::filesystem::path besides(const Source& circuit, const std::filesystem::path& path) {
    refuseToReplace(circuit.name(), path, "the circuit");
    return path;
}

std::filesystem::path Command::besidesInputs(const std::filesystem::path& path,
                                             bool mayBeCase) const {
    std::vector<std::filesystem::path> inputs =
        mayBeCase ? std::vector<std::filesystem::path>() : settings.caseFiles;
    const auto add = [&](const Given& given) {
        if (given.origin.source &&
            std::ranges::count(settings.caseFiles,
                               std::filesystem::path(given.origin.source->name())) == 0)
            inputs.emplace_back(given.origin.source->name());
    };
    std::ranges::for_each(settings.arguments, add);
    for (const auto* named : {&settings.inputs, &settings.caseInputs, &settings.expect.memories,
                              &settings.expect.outputs})
        std::ranges::for_each(*named, add, &Named::value);
    for (const std::filesystem::path& input : inputs)
        refuseToReplace(input, path);
    return besides(*design.circuit().source, path);
}

Command::Command(const Design::Data& loaded, const Job::Data& job, const Monitor& monitor)
    : design(loaded), settings(job.settings), monitor_(monitor),
      context_(contextFor(settings, monitor)) {
    const Circuit& circuit = design.circuit();
    if (monitor.log)
        log(fmt::format("loaded @{} ({}) in {:.2f} ms: {}, {}", circuit.name, circuit.dialect,
                        job.secondsToLoad * 1e3, counted(circuit.units.size(), "unit"),
                        counted(circuit.channels.size(), "channel")));
    std::vector<Diagnostic> remarks = design.remarks;
    found.experiment = prepare(settings, remarks);
    found.asRunner = settings.runner;
    say(remarks);
}

Experiment Command::prepare(const Settings& other, std::vector<Diagnostic>& remarks) const {
    Experiment experiment = design.prepare(other, remarks);
    experiment.context = context_;
    return experiment;
}

Circuit Command::rebuild(const Options& options) const {
    Settings changed;
    changed.build = settings.build;
    applyOptions(changed, options);
    return withMemories(dialects::loadCircuit(design.circuit().source, changed.build));
}

Circuit Command::withMemories(Circuit circuit) const {
    std::vector<Diagnostic> repeated;
    dialects::attachPortMemories(circuit, chooseMemories(design.circuit(), settings, repeated));
    return circuit;
}

Report Command::carryOut(const std::function<void()>& work, const std::function<void()>& salvage) {
    try {
        work();
    } catch (const Interruption&) {
        found.status = Status::Interrupted;
        if (salvage)
            salvage();
    }
    failOnFindings();
    found.experiment->context = {}; // the report outlives the monitor
    return Report(std::make_shared<Report::Data>(std::move(found)));
}

void Command::failOnFindings() {
    const size_t races = found.run && found.run->races ? found.run->races->size() : 0;
    std::string reasons = settings.failsOnRace && races
                              ? fmt::format("--fail-on race: {} found\n", counted(races, "race"))
                              : "";
    for (const Diagnostic& diagnostic : found.diagnostics)
        if (settings.failsOnWarning && diagnostic.severity == Severity::Warning)
            reasons += fmt::format("--fail-on warning: {}\n", diagnostic.message);
    found.differences += reasons;
    found.text += reasons;
}

void Command::say(const Diagnostic& diagnostic) {
    found.diagnostics.push_back(diagnostic);
    if (monitor_.say)
        monitor_.say(diagnostic);
}

void Command::say(const std::vector<Diagnostic>& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics)
        say(diagnostic);
}

void Command::log(const std::string& line) const {
    if (monitor_.log)
        monitor_.log(line);
}

void Command::logStatistics(const engine::Statistics& statistics) const {
    if (!monitor_.log)
        return;
    log(fmt::format("events: {}", counted(statistics.eventCycles, "cycle")));
    log(fmt::format("replay: {}; {}, {}, {}; the table was full {}",
                    counted(statistics.replayCycles, "cycle"), counted(statistics.states, "state"),
                    counted(statistics.paths, "path"), counted(statistics.recordings, "recording"),
                    counted(statistics.clears, "time")));
    log(fmt::format("tables: {}, and {} on gates; {}, the last with {}; {}",
                    counted(statistics.tableCycles, "cycle"), grouped(statistics.gateCycles),
                    counted(statistics.plans, "plan"), counted(statistics.tables, "table"),
                    counted(statistics.fills, "fill")));
    log(fmt::format("native: {}; {} in {}{}", counted(statistics.nativeCycles, "cycle"),
                    counted(statistics.instructions, "instruction"),
                    counted(statistics.compilations, "compilation"),
                    statistics.codeRefused              ? "; the system refused executable memory"
                    : !engine::code::hasNativeBackEnd() ? "; this build has no native back end"
                                                        : ""));
    log(fmt::format("{} of tier; the tiers kept {} at most", counted(statistics.switches, "change"),
                    counted(statistics.peakBytes, "byte")));
}

const report::Report& Command::simulate(std::vector<Watcher*> watchers) {
    const Circuit& circuit = experiment().circuit();
    const Expectation expectation = settings.expectation();
    const Comparison comparison(circuit, expectation);
    const OutputFiles outputs(circuit, settings);
    for (const auto& output : settings.outputs)
        besidesInputs(output.value);
    OutputGroup files;
    std::optional<report::VcdWriter> waveform;
    const report::WaveformSettings wanted =
        settings.waveform.file ? placeWindow(experiment(), settings.waveform, settings.maxCycles)
                               : settings.waveform;
    if (wanted.file)
        watchers.push_back(
            &waveform.emplace(circuit, files.add(besidesInputs(*wanted.file)), wanted));
    else if (wanted != report::WaveformSettings())
        fail({},
             "--vcd-channels, --vcd-cycles and the other options of a waveform need --vcd FILE");

    const Stopwatch building;
    Run run(experiment(),
            {.transfers = settings.transfers || comparison.needsTransfers(), .watchers = watchers});
    log(fmt::format("built the netlist in {:.2f} ms", building.seconds() * 1e3));
    const Stopwatch running;
    try {
        run.run(settings.maxCycles);
    } catch (const Interruption&) {
        run.stop(Status::Interrupted); // the summary shows where it stood
    }
    const double seconds = running.seconds();
    logStatistics(run.engine().statistics());

    report::Report& report = found.run.emplace(report::Report{
        circuit, run.stimulus(), outcomeOf(run), {}, settings.transfers, run.cycles(), seconds});
    report.verdict = comparison.judge(report.outcome);
    found.status = report.outcome.status;
    found.differences = describeDifferences(report.verdict);
    for (Watcher* watcher : watchers)
        watcher->finish(run);
    if (waveform && !waveform->end(run))
        say(warningAt({}, "the run ended before cycle {}, so the waveform is empty",
                      wanted.firstCycle));
    explain(run, report);

    if (found.status == Status::Finished)
        outputs.write(report, files);
    else if (!settings.outputs.empty())
        say(noteAt({}, "the run did not finish, so --out wrote nothing"));
    if (settings.savedCase && found.status != Status::Interrupted)
        saveCase(files);
    files.commit();
    return report;
}

/// Adds the cause of a deadlock, what happens after the end, and the races if they are asked for.
void Command::explain(Run& run, report::Report& report) {
    std::vector<Diagnostic>& diagnostics = report.outcome.diagnostics;
    try {
        if (found.status == Status::Deadlock) {
            report.deadlock = analysis::explainDeadlock(run);
            diagnostics.back().notes = notesOn(report.circuit, *report.deadlock);
        }
        const Aftermath aftermath = runOn(run);
        report.still = aftermath.still;
        diagnostics.insert(diagnostics.end(), aftermath.warnings.begin(), aftermath.warnings.end());
        if ((settings.races || settings.failsOnRace) && found.status != Status::Interrupted) {
            report.races = analysis::findRaces(experiment(), report.outcome.cycles, settings.seed,
                                               diagnostics);
            for (const analysis::Race& race : *report.races)
                diagnostics.push_back(describe(report.circuit, race));
        }
    } catch (const Interruption&) {
        found.status = Status::Interrupted;
    }
    say(diagnostics);
}

void Command::saveCase(OutputGroup& files) {
    const std::filesystem::path path = besidesInputs(*settings.savedCase, true);
    if ((found.status != Status::Finished || !found.differences.empty()) && is_regular_file(path)) {
        say(warningAt({}, "the run failed, so {} stays as it is; remove it to record this run",
                      path.string()));
        return;
    }
    writeCase(*found.run, settings, path, files);
    if (!circuitOfCase(path))
        say(noteAt({}, "'sluice test' finds a case only beside its circuit, as X.json or "
                       "X.LABEL.json for X.mlir"));
}

} // namespace sluice::api
