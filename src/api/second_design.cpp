#include "api/second_design.h"

#include "analysis/diff/pairing.h"
#include "api/execution.h"
#include "api/options/memories.h"
#include "api/options/port_plans.h"
#include "api/options/stimulus.h"
#include "dialects/port_memories.h"

namespace sluice::api {
namespace {

bool wasGiven(const RunOptions& options, std::string_view name) {
    return std::ranges::count(options.given, name, &GivenOption::name) > 0;
}

/// The second design may have a timing of its own, but no other inputs.
void requireSameInputs(const RunOptions& first, const RunOptions& second) {
    constexpr std::array<std::string_view, 7> own{"stall", "pause",  "memory", "memory-latency",
                                                  "seed",  "engine", "vectors"};
    for (const GivenOption& option : second.given) {
        const Group group = optionNamed(option.name).group;
        const auto isSame = [&](const GivenOption& other) {
            return other.name == option.name && other.text == option.text;
        };
        if ((group == Group::Testbench || group == Group::Run) &&
            std::ranges::count(own, option.name) == 0 && std::ranges::none_of(first.given, isSame))
            fail(option.origin,
                 "only the second design has the option '{}', but both runs get the same inputs; "
                 "give it to the diff",
                 option.name);
    }
}

} // namespace

Experiment experimentFor(const Design::Data& second, const Design::Data& first,
                         const RunOptions& options, const Experiment& model) {
    const RunOptions& own = second.settings;
    requireSameInputs(options, own);

    RunOptions timing = options;
    timing.memoryLatencies.insert(timing.memoryLatencies.begin() +
                                      std::ssize(first.settings.memoryLatencies),
                                  own.memoryLatencies.begin(), own.memoryLatencies.end());
    timing.memoryLimits.insert(timing.memoryLimits.begin() +
                                   std::ssize(first.settings.memoryLimits),
                               own.memoryLimits.begin(), own.memoryLimits.end());
    std::vector<Diagnostic> repeated;
    Circuit circuit = second.circuit();
    dialects::attachPortMemories(circuit, chooseMemories(first.circuit(), timing, repeated));
    circuit = analysis::withPortsOf(model.circuit(), std::move(circuit));

    Stimulus stimulus = *model.stimulus;
    for (const MemoryId id : circuit.memories.ids())
        if (Contents& contents = stimulus.memories[id]; !contents.given)
            contents.values = initialWords(circuit.memories[id], contents.shape);

    // The stalls and pauses that a design was loaded with are its own. Those of the job count for
    // both.
    for (auto* plans : {&stimulus.arguments, &stimulus.results})
        for (PortPlan& plan : *plans) {
            plan.pattern = {true};
            plan.dice.reset();
        }
    setStalls(circuit, own.stalls, wasGiven(own, "seed") ? own.seed : options.seed, stimulus);
    setStalls(model.circuit(), std::span(options.stalls).subspan(first.settings.stalls.size()),
              options.seed, stimulus);

    stimulus.pauses.clear();
    stimulus.gates.clear();
    addPauses(circuit, circuit, own.pauses, stimulus);
    addPauses(model.circuit(), circuit,
              std::span(options.pauses).subspan(first.settings.pauses.size()), stimulus);

    Experiment experiment{std::make_shared<Models>(std::move(circuit)),
                          std::make_shared<Stimulus>(std::move(stimulus)), model.supervision,
                          units::Journal::shared()};
    if (wasGiven(own, "engine"))
        experiment.supervision.tuning = own.tuning;
    return experiment;
}

} // namespace sluice::api
