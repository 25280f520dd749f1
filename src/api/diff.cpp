#include "analysis/diff/pairing.h"
#include "api/execution.h"
#include "api/options/memories.h"
#include "api/options/port_plans.h"
#include "api/options/stimulus.h"
#include "dialects/port_memories.h"
#include "report/diff_report.h"

namespace sluice {

namespace {

bool wasGiven(const api::RunOptions& options, std::string_view name) {
    return std::ranges::count(options.given, name, &api::GivenOption::name) > 0;
}

/// The second design may have a timing of its own, but no other inputs.
void requireSameInputs(const api::RunOptions& good, const api::RunOptions& bad) {
    constexpr std::array<std::string_view, 5> own{"stall", "memory-latency", "seed", "engine",
                                                  "vectors"};
    for (const api::GivenOption& option : bad.given) {
        const api::Group group = api::optionNamed(option.name).group;
        const auto isSame = [&](const api::GivenOption& other) {
            return other.name == option.name && other.text == option.text;
        };
        if ((group == api::Group::Testbench || group == api::Group::Run) &&
            std::ranges::count(own, option.name) == 0 && std::ranges::none_of(good.given, isSame))
            fail(option.origin,
                 "only the second design has the option '{}', but both runs get the same inputs; "
                 "give it to the diff",
                 option.name);
    }
}

/// The bad circuit with the good one's inputs, whatever it calls them.
Experiment experimentFor(const Design::Data& bad, const Design::Data& good,
                         const api::RunOptions& options, const Experiment& model) {
    const api::RunOptions& own = bad.settings;
    requireSameInputs(options, own);

    api::RunOptions timing = options;
    timing.memoryLatencies.insert(timing.memoryLatencies.begin() +
                                      std::ssize(good.settings.memoryLatencies),
                                  own.memoryLatencies.begin(), own.memoryLatencies.end());
    std::vector<Diagnostic> repeated;
    Circuit circuit = bad.circuit();
    dialects::attachPortMemories(circuit, api::chooseMemories(good.circuit(), timing, repeated));
    circuit = api::keepingAnswers(analysis::withPortsOf(model.circuit(), std::move(circuit)));

    Stimulus stimulus = *model.stimulus;
    for (const MemoryId id : circuit.memories.ids())
        if (Contents& contents = stimulus.memories[id]; !contents.given)
            contents.values = api::initialWords(circuit.memories[id], contents.shape);

    // The stalls that a design was loaded with are its own. Those of the job count for both.
    for (auto* plans : {&stimulus.arguments, &stimulus.results})
        for (PortPlan& plan : *plans) {
            plan.pattern = {true};
            plan.dice.reset();
        }
    api::setStalls(circuit, own.stalls, wasGiven(own, "seed") ? own.seed : options.seed, stimulus);
    api::setStalls(model.circuit(), std::span(options.stalls).subspan(good.settings.stalls.size()),
                   options.seed, stimulus);

    Experiment experiment{std::make_shared<Models>(std::move(circuit)),
                          std::make_shared<Stimulus>(std::move(stimulus)), model.supervision};
    if (wasGiven(own, "engine"))
        experiment.supervision.tuning = own.tuning;
    return experiment;
}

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
    const Experiment other = experimentFor(*bad.data_, *design_.data_, options, good);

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
