#include "cli/job.h"

#include <algorithm>

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "io/case_file.h"
#include "io/output_files.h"
#include "io/project.h"
#include "io/saved_case.h"
#include "io/stimulus.h"
#include "io/vcd.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

std::filesystem::path circuitFile(const Invocation& invocation) {
    if (!invocation.words.empty())
        return invocation.words[0];
    if (!isatty(STDIN_FILENO))
        return "-";
    if (const auto circuit = io::circuitOfCase(invocation.option("case").value_or("")))
        return *circuit;
    fail({}, "give a circuit file, or pipe one in");
}

void logStatistics(const engine::Statistics& statistics) {
    spdlog::debug("events: {}", counted(statistics.eventCycles, "cycle"));
    spdlog::debug("replay: {}; {}, {}, {}; the table was full {}",
                  counted(statistics.replayCycles, "cycle"), counted(statistics.states, "state"),
                  counted(statistics.paths, "path"), counted(statistics.recordings, "recording"),
                  counted(statistics.clears, "time"));
    spdlog::debug("tables: {}, and {} on gates; {}, the last with {}; {}",
                  counted(statistics.tableCycles, "cycle"), grouped(statistics.gateCycles),
                  counted(statistics.plans, "plan"), counted(statistics.tables, "table"),
                  counted(statistics.fills, "fill"));
    spdlog::debug("native: {}; {} in {}{}", counted(statistics.nativeCycles, "cycle"),
                  counted(statistics.instructions, "instruction"),
                  counted(statistics.compilations, "compilation"),
                  statistics.codeRefused              ? "; the system refused executable memory"
                  : !engine::code::hasNativeBackEnd() ? "; this build has no native back end"
                                                      : "");
    spdlog::debug("{} of tier; the tiers kept {} at most", counted(statistics.switches, "change"),
                  counted(statistics.peakBytes, "byte"));
}

/// Adds the cause of a deadlock, and the races if they are asked for.
void explain(const Simulation& simulation, const io::Settings& settings, io::Report& report) {
    std::vector<Diagnostic>& diagnostics = report.outcome.diagnostics;
    if (report.outcome.status == Status::Deadlock) {
        report.deadlock = analysis::explainDeadlock(simulation);
        diagnostics.back().notes = notesOn(report.circuit, *report.deadlock);
    }
    if (settings.races && !interrupted()) {
        report.races = analysis::findRaces(report.circuit, report.stimulus, report.outcome.cycles,
                                           settings.seed, diagnostics);
        for (const analysis::Race& race : *report.races)
            diagnostics.push_back(describe(report.circuit, race));
    }
}

} // namespace

io::Settings applyOptions(const Invocation& invocation, io::Settings settings) {
    for (const auto& [name, value] : invocation.options)
        if (std::ranges::count(io::options(), name, &io::Option::name) > 0)
            io::applyOption(settings, {name, value, {}});
    return settings;
}

io::Settings settingsOf(const Invocation& invocation) {
    io::Settings settings;
    if (const auto caseFile = invocation.option("case"))
        io::applyCase(settings, readSource(*caseFile));
    settings = applyOptions(invocation, std::move(settings));
    for (size_t i = 1; i < invocation.words.size(); ++i)
        settings.arguments.push_back(io::readGiven({"in", invocation.words[i], {}}));
    return settings;
}

std::filesystem::path besides(const Source& circuit, const std::filesystem::path& path) {
    if (std::error_code error; equivalent(path, circuit.name(), error))
        fail({}, "writing {} would overwrite the circuit", path.string());
    return path;
}

Job::Job(const Invocation& invocation, Reply& reply)
    : settings(settingsOf(invocation)), wantsJson(invocation.json()) {
    const Stopwatch loading;
    std::vector<Diagnostic> remarks;
    circuit = io::openCircuit(circuitFile(invocation), settings, remarks);
    spdlog::debug("loaded @{} ({}) in {:.2f} ms: {}, {}", circuit.name, circuit.dialect,
                  loading.seconds() * 1e3, counted(circuit.units.size(), "unit"),
                  counted(circuit.channels.size(), "channel"));
    bind(std::move(remarks), reply);
}

Job::Job(io::Settings ready, Circuit loaded, bool json, Reply& reply)
    : settings(std::move(ready)), circuit(std::move(loaded)), wantsJson(json) {
    bind(circuit.notes, reply);
}

void Job::bind(std::vector<Diagnostic> remarks, Reply& reply) {
    stimulus = io::bindInputs(circuit, settings, remarks);
    reply.say(remarks);
}

io::Report Job::run(Reply& reply, std::vector<Watcher*> watchers) const {
    const io::Comparison comparison(circuit, settings.expect);
    const io::OutputFiles outputs(circuit, settings);
    for (const auto& output : settings.outputs)
        besides(*circuit.source, output.value);
    OutputGroup files;
    std::optional<io::VcdWriter> waveform;
    const io::WaveformSettings& wanted = settings.waveform;
    if (wanted.file) {
        watchers.push_back(
            &waveform.emplace(circuit, files.add(besides(*circuit.source, *wanted.file)), wanted));
    } else if (wanted != io::WaveformSettings()) {
        fail({}, "--vcd-channels and --vcd-cycles need --vcd FILE");
    }

    engine::Tuning tuning = settings.tuning;
    if (spdlog::should_log(spdlog::level::trace))
        tuning.dump = [](std::string_view stage, const std::string& text) {
            spdlog::trace("; {}\n{}", stage, text);
        };
    const Stopwatch building;
    Simulation simulation(circuit, stimulus,
                          {tuning, settings.transfers || comparison.needsTransfers(), watchers});
    spdlog::debug("built the netlist in {:.2f} ms", building.seconds() * 1e3);
    const Stopwatch running;
    runWatched(simulation, settings.maxCycles, [&] { return !waveform || !waveform->failed(); });
    const double seconds = running.seconds();
    logStatistics(simulation.engine().statistics());

    io::Report report{circuit, stimulus,           outcomeOf(simulation),
                      {},      settings.transfers, simulation.cycles(),
                      seconds};
    report.verdict = comparison.judge(report.outcome);
    for (Watcher* watcher : watchers)
        watcher->finish(simulation);
    explain(simulation, settings, report);
    reply.say(report.outcome.diagnostics);
    reply.status = report.outcome.status;
    reply.failed = report.verdict.differences > 0;
    if (waveform) {
        // A deadlock's first cycle is the one to look at.
        const uint64_t cycles = report.outcome.cycles + (reply.status == Status::Deadlock ? 1 : 0);
        if (wanted.firstCycle >= cycles && wanted.firstCycle > 0)
            reply.say(warningAt({}, "the run ended before cycle {}, so the waveform is empty",
                                wanted.firstCycle));
        waveform->end(cycles + circuit.leadIn);
    }
    if (reply.status == Status::Finished)
        outputs.write(report, files);
    else if (!settings.outputs.empty())
        reply.say(noteAt({}, "the run did not finish, so --out wrote nothing"));
    if (settings.savedCase)
        saveCase(report, files, reply);
    files.commit();
    if (wantsJson)
        reply.json = toJson(report);
    else
        reply.text = settings.runner ? answerAsRunner(report) : summarise(report);
    return report;
}

void Job::saveCase(const io::Report& report, OutputGroup& files, Reply& reply) const {
    const std::filesystem::path path = besides(*circuit.source, *settings.savedCase);
    if (reply.status == Status::Interrupted)
        return;
    if ((reply.status != Status::Finished || reply.failed) && is_regular_file(path)) {
        reply.say(warningAt({},
                            "the run failed, so {} stays as it is; remove it to record this run",
                            path.string()));
        return;
    }
    files.add(path).write(writeCase(report, settings));
    if (!io::circuitOfCase(path))
        reply.say(noteAt({}, "'sluice test' finds a case only beside its circuit, as X.json or "
                             "X.LABEL.json for X.mlir"));
}

} // namespace sluice::cli
