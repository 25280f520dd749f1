#include "analysis/tokens/diff.h"

#include "api/command.h"
#include "api/options/stimulus.h"
#include "report/token_report.h"

namespace sluice {
namespace {

void refuseOutputs(const api::Settings& settings) {
    const std::pair<bool, std::string_view> others[] = {
        {!settings.outputs.empty(), "out"},
        {settings.waveform != report::WaveformSettings(), "vcd"},
        {settings.savedCase.has_value(), "save-case"},
        {settings.runner, "runner"},
        {settings.transfers, "transfers"},
        {settings.races || settings.failsOnRace, "races"}};
    for (const auto& [given, name] : others)
        if (given)
            fail({}, "--{} is about one run, and 'diff' makes two; give it to 'simulate'", name);
}

void requireSamePorts(const Circuit& good, const Circuit& bad) {
    for (const auto ports : {&Circuit::arguments, &Circuit::results})
        if (!std::ranges::equal(good.*ports, bad.*ports, {}, &Port::type, &Port::type))
            fail(bad.location,
                 "@{} has other {} than the good circuit, so the two cannot have the same inputs",
                 bad.name, ports == &Circuit::arguments ? "arguments" : "results");
    if (!std::ranges::equal(good.memories, bad.memories, {}, &Memory::type, &Memory::type))
        fail(bad.location,
             "@{} has other memories than the good circuit, so the two cannot have the same inputs",
             bad.name);
}

/// The bad circuit gets the good one's inputs by their places, whatever it calls them.
Experiment experimentFor(const api::Command& command, Circuit bad) {
    const Experiment& good = command.experiment();
    bad = command.withMemories(std::move(bad));
    requireSamePorts(good.circuit(), bad);
    Experiment experiment = good.on(std::move(bad));
    Stimulus stimulus = *good.stimulus;
    for (const MemoryId id : experiment.circuit().memories.ids())
        if (Contents& contents = stimulus.memories[id]; !contents.given)
            contents.values = api::initialWords(experiment.circuit().memories[id], contents.shape);
    experiment.stimulus = std::make_shared<Stimulus>(std::move(stimulus));
    return experiment;
}

void tell(api::Command& command, const Experiment& bad, const analysis::Diff& diff) {
    const Circuit& good = command.experiment().circuit();
    const Circuit& circuit = bad.circuit();
    const analysis::Lockstep& runs = diff.runs;
    if (runs.good.outcome.status != Status::Finished)
        command.say(warningAt(good.location, "the good circuit does not finish: its status is '{}'",
                              nameOf(runs.good.outcome.status)));
    if (runs.cutShort)
        command.say(noteAt({}, "the bad run was stopped after {}; --max-cycles sets that limit",
                           counted(runs.bad.outcome.cycles, "cycle")));
    for (const analysis::Twins& twins : runs.givenUp)
        command.say(warningAt(
            circuit.producer(twins.bad).location,
            "one run got too far ahead of the other on {}, so not all of its tokens were compared",
            circuit.nameOf(circuit.channels[twins.bad])));
    if (diff.unpaired > 0)
        command.say(noteAt({},
                           "the good circuit has no twin for {} of the bad one, which are judged "
                           "by what uses them",
                           counted(diff.unpaired, "op")));
    if (diff.first)
        command.say(report::describe(good, circuit, *diff.first));

    const Status status = runs.bad.outcome.status;
    if ((status == Status::Deadlock || status == Status::Fault) &&
        (!diff.first || diff.first->cause == analysis::Difference::Cause::Missing)) {
        Diagnostic end = runs.bad.outcome.diagnostics.back();
        if (Run run(bad);
            status == Status::Deadlock && run.runToEnd(command.settings.maxCycles) == status)
            end.notes = notesOn(circuit, analysis::explainDeadlock(run));
        command.say(end);
    }
    command.found.text = report::summarise(good, circuit, diff);
    command.found.json = report::toJson(good, circuit, diff);
    if (diff.first || (!diff.sameOutcome && runs.good.outcome.status != Status::Limit))
        command.found.differences = command.found.text;
}

} // namespace

Report Job::diff(const Design& bad, const Monitor& monitor) const {
    refuseOutputs(data_->settings);
    api::Command command(*design_.data_, *data_, monitor);
    const Experiment other = experimentFor(command, bad.data_->circuit());
    return command.carryOut([&] {
        tell(command, other,
             analysis::findDifference(command.experiment(), other, command.settings.maxCycles));
    });
}

} // namespace sluice
