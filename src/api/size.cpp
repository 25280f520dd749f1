#include "api/cases/compare.h"
#include "api/command.h"
#include "api/options/memories.h"
#include "dialects/rebuffer.h"
#include "support/text.h"

namespace sluice {
namespace {

/// The settings of each case, and last the job's own.
std::vector<api::Settings> settingsOfCases(const Job::Data& job, bool withQueues) {
    const api::Settings& last = job.settings;
    const auto changesSlots = [](const auto& setting) { return setting.knob == Knob::Slots; };
    if (!last.build.room.empty() || std::ranges::any_of(last.build.unitSettings, changesSlots))
        fail({}, "'size' chooses the slots itself, and so takes neither --slots nor --room");
    if (withQueues &&
        (last.build.queueDepths || std::ranges::count(last.build.unitSettings, Knob::Depths,
                                                      &dialects::UnitSetting::knob) > 0))
        fail({}, "--queues chooses the depths itself, and so takes no --lsq-depth");
    std::vector<api::Settings> all;
    for (const auto& settingsOf : job.earlierCases) {
        dialects::BuildOptions build = all.emplace_back(settingsOf()).build;
        if (!build.verilog)
            build.verilog = last.build.verilog; // a folder may have chosen that
        if (build != last.build)
            fail({},
                 "case {} has other options for the circuit than the last case; one file cannot be "
                 "sized for both",
                 all.size());
    }
    all.push_back(last);
    return all;
}

void explainIncurable(api::Command& command, const Circuit& roomy,
                      std::span<const analysis::SizingCase> cases) {
    for (const auto& [experiment, maxCycles] : cases)
        if (Run run(experiment.on(roomy)); run.run(maxCycles) == Status::Deadlock) {
            command.say({Severity::Error,
                         "more room cannot cure this deadlock; with plenty on every channel, this "
                         "is what remains",
                         {},
                         notesOn(roomy, analysis::explainDeadlock(run))});
            return;
        }
}

/// A case's values must hold on the new circuit. Its cycles, and a hang, were those of the old one.
void verify(api::Command& command, const Experiment& sized, api::Settings settings) {
    settings.expectsValuesOnly = true;
    settings.expect.status.reset();
    if (command.found.status == Status::Finished && !settings.expectation().checksAnything() &&
        settings.expect.outputs.empty())
        return;
    const Outcome outcome = simulate(sized, {}, settings.maxCycles);
    if (outcome.status == Status::Fault)
        command.say(outcome.diagnostics.back());
    if (outcome.status != Status::Finished)
        return;
    const api::Expectation expectation = settings.expectation();
    const report::Verdict verdict = api::Comparison(sized.circuit(), expectation).judge(outcome);
    for (const auto& [what, expected, actual] : verdict.mismatches)
        command.say(errorAt({}, "{} is {}, but {} is expected", what, actual, expected));
    command.found.differences += describeDifferences(verdict);
}

void warnOfOtherData(api::Command& command, const analysis::Sizing& sizing, bool hasTarget) {
    for (const auto& [before, after] : sizing.shuffled)
        if (after.status != Status::Finished ||
            (before.status == Status::Finished && after.cycles > before.cycles && !hasTarget)) {
            command.say(warningAt({},
                                  "on a shuffle of the data, the sized circuit ends in '{}' after "
                                  "{}, where the file takes {}; add such data as another --case",
                                  nameOf(after.status), counted(after.cycles, "cycle"),
                                  grouped(before.cycles)));
            return;
        }
}

void sizeCases(api::Command& command, const std::vector<api::Settings>& all,
               const Job::Sizing& wanted, const Monitor& monitor) {
    const std::optional<uint64_t> target = wanted.targetCycles;
    std::vector<Diagnostic> repeated;
    const auto memories = api::chooseMemories(command.design.circuit(), command.settings, repeated);
    std::vector<analysis::SizingCase> cases;
    for (const api::Settings& settings : all) {
        if (api::chooseMemories(command.design.circuit(), settings, repeated) != memories)
            fail({}, "case {} has other memories behind ports than the last case",
                 cases.size() + 1);
        cases.push_back({command.prepare(settings, repeated), settings.maxCycles});
    }
    const dialects::Rebufferer rewriter(command.experiment().circuit(), command.settings.build,
                                        memories, wanted.queues);
    analysis::SizingGoal goal{target, wanted.pareto, command.settings.seed};
    if (monitor.stage)
        goal.progress = [&](uint64_t simulations, const analysis::SizeFigures& best) {
            monitor.stage(fmt::format("{} so far; the best is: {}, {}, {}",
                                      counted(simulations, "simulation"), nameOf(best.status),
                                      counted(best.cycles, "cycle"), counted(best.slots, "slot")));
        };
    analysis::Sizing& sizing = command.found.sizing.emplace();
    sizeBuffers(rewriter, cases, goal, sizing);
    warnOfOtherData(command, sizing, target.has_value());
    command.found.status = sizing.after.status;
    if (sizing.incurable)
        explainIncurable(command, *sizing.incurable, cases);
    if (target && sizing.after.status == Status::Finished && sizing.after.cycles > *target)
        command.say(warningAt({}, "room alone does not reach {}; the fewest found are {}",
                              counted(*target, "cycle"), grouped(sizing.after.cycles)));
    const Circuit sized = rewriter.load(sizing.text);
    for (size_t i = 0; i < cases.size(); ++i)
        verify(command, cases[i].experiment.on(sized), all[i]);
}

} // namespace

Report Job::size(const std::filesystem::path& output, std::optional<uint64_t> targetCycles,
                 const Monitor& monitor) const {
    return sizeFor({targetCycles}, output, monitor);
}

Report Job::sizeFor(const Sizing& wanted, const std::filesystem::path& output,
                    const Monitor& monitor) const {
    const std::vector<api::Settings> cases = settingsOfCases(*data_, wanted.queues);
    api::Command command(*design_.data_, *data_, monitor);
    std::optional<OutputFile> file;
    if (!output.empty())
        file.emplace(output);
    const auto write = [&] {
        file->write(command.found.sizing->text);
        file->commit();
    };
    const auto work = [&] {
        sizeCases(command, cases, wanted, monitor);
        if (file && (command.found.status == Status::Finished ||
                     !exists(output))) // a failed run leaves what is there
            write();
    };
    const auto keepBest = [&] {
        std::optional<analysis::Sizing>& best = command.found.sizing;
        if (!best || best->text.empty() || best->after.status != Status::Finished) {
            best.reset();
            command.say(
                noteAt({}, "no circuit that finishes was found yet, so nothing is written"));
            return;
        }
        command.say(noteAt({}, "the search was stopped, so this is only the best so far{}",
                           best->prefix
                               ? fmt::format("; it was tried only on the first {} of each output",
                                             counted(best->prefix, "token"))
                               : ""));
        if (file)
            write();
    };
    return command.carryOut(work, keepBest);
}

} // namespace sluice
