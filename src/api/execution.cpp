#include "api/execution.h"

#include "engine/code/program.h"
#include "support/text.h"

namespace sluice::api {

Supervision supervisionFor(const engine::Tuning& tuning, const Monitor& monitor) {
    Supervision supervision{tuning};
    if (monitor.logCode)
        supervision.tuning.dump =
            std::make_shared<std::function<void(std::string_view, const std::string&)>>(
                [log = monitor.logCode](std::string_view stage, const std::string& text) {
                    log(fmt::format("; {}\n{}", stage, text));
                });
    if (monitor.interrupted || monitor.progress)
        supervision.pulse = [&monitor](uint64_t cycles) {
            if (monitor.interrupted && monitor.interrupted())
                throw Execution::Interruption();
            if (monitor.progress)
                monitor.progress(cycles);
        };
    return supervision;
}

Execution::Execution(const Design::Data& loaded, const Job::Data& job, const RunOptions& run,
                     const VerdictOptions& verdict, Runs runs, const Monitor& monitor)
    : files(run.files), verdict_(verdict), monitor_(monitor) {
    const Circuit& circuit = loaded.circuit();
    if (monitor.log)
        log(fmt::format("loaded @{} ({}) in {:.2f} ms: {}, {}", circuit.name, circuit.dialect,
                        job.secondsToLoad * 1e3, counted(circuit.units.size(), "unit"),
                        counted(circuit.channels.size(), "channel")));

    std::vector<Diagnostic> remarks = loaded.remarks;
    experiment_ = loaded.prepare(run, remarks);
    experiment_.supervision = supervisionFor(run.tuning, monitor);
    if (runs == Runs::Again)
        experiment_.journal = units::Journal::shared();
    say(remarks);
}

Report Execution::carryOut(const std::function<report::Result()>& work,
                           const std::function<report::Result()>& salvage) {
    report::Result result = [&] {
        try {
            return work();
        } catch (const Interruption&) {
            status = Status::Interrupted;
            return salvage ? salvage() : report::Result();
        }
    }();
    const std::string found = findings();
    return Report(std::make_shared<Report::Data>(
        Report::Data{status, std::move(diagnostics_), differences + found, found,
                     experiment_.models, experiment_.stimulus, std::move(result)}));
}

std::vector<analysis::Race> Execution::findRaces(const Experiment& experiment, uint64_t cycles,
                                                 uint64_t seed,
                                                 std::vector<Diagnostic>& diagnostics) {
    std::vector<analysis::Race> races = analysis::findRaces(experiment, cycles, seed, diagnostics);
    for (const analysis::Race& race : races)
        diagnostics.push_back(describe(experiment.circuit(), race));
    for (const Unit& unit : experiment.circuit().units)
        if (unit.memory && unit.isImported() && !unit.rtl->registers.empty())
            diagnostics.push_back(
                warningAt(unit.location,
                          "sluice cannot see through {}, which is imported, so it has not looked "
                          "for races on {}",
                          unit.name,
                          experiment.circuit().nameOf(experiment.circuit().memories[unit.memory])));
    races_ += races.size();
    return races;
}

std::string Execution::findings() const {
    std::string reasons = verdict_.failsOnRace && races_
                              ? fmt::format("--fail-on race: {} found\n", counted(races_, "race"))
                              : "";
    for (const Diagnostic& diagnostic : diagnostics_)
        if (verdict_.failsOnWarning && diagnostic.severity == Severity::Warning)
            reasons += fmt::format("--fail-on warning: {}\n", diagnostic.message);
    return reasons;
}

void Execution::say(const Diagnostic& diagnostic) {
    diagnostics_.push_back(diagnostic);
    if (monitor_.say)
        monitor_.say(diagnostic);
}

void Execution::say(const std::vector<Diagnostic>& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics)
        say(diagnostic);
}

void Execution::log(const std::string& line) const {
    if (monitor_.log)
        monitor_.log(line);
}

void Execution::log(const engine::Statistics& statistics) const {
    if (!monitor_.log)
        return;
    log(fmt::format("events: {}", counted(statistics.eventCycles, "cycle")));
    log(fmt::format("replay: {}, {} with queues folded; {}, {}, {}; the table was full {}",
                    counted(statistics.replayCycles, "cycle"), grouped(statistics.foldedCycles),
                    counted(statistics.states, "state"), counted(statistics.paths, "path"),
                    counted(statistics.recordings, "recording"),
                    counted(statistics.clears, "time")));
    log(fmt::format("tables: {}, and {} on gates; {}, the last with {}; {}",
                    counted(statistics.tableCycles, "cycle"), grouped(statistics.gateCycles),
                    counted(statistics.plans, "plan"), counted(statistics.tables, "table"),
                    counted(statistics.fills, "fill")));
    log(fmt::format(
        "tokens: {} in {}, and {} lost; {}, which ran about {}{}",
        counted(statistics.tokenCycles, "cycle"), counted(statistics.leaps, "leap"),
        grouped(statistics.lostLeaps), counted(statistics.tokenBlocks, "block"),
        counted(statistics.tokenInstructions, "instruction"),
        statistics.whyNoTokens.empty() ? "" : "; not used, since " + statistics.whyNoTokens));
    log(fmt::format("native: {}; {} in {}{}", counted(statistics.nativeCycles, "cycle"),
                    counted(statistics.instructions, "instruction"),
                    counted(statistics.compilations, "compilation"),
                    statistics.codeRefused              ? "; the system refused executable memory"
                    : !engine::code::hasNativeBackEnd() ? "; this build has no native back end"
                                                        : ""));
    log(fmt::format("{} of tier; the tiers kept {} at most", counted(statistics.switches, "change"),
                    counted(statistics.peakBytes, "byte")));
}

} // namespace sluice::api
