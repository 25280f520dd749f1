#include "analysis/tokens/why.h"

#include "api/options/moments.h"
#include "api/simulation.h"

#include "support/literal.h"
#include "support/shape.h"
#include "support/text.h"

namespace sluice {
namespace {

/// A token of a channel, the last one if it has no number; or a word of a memory.
struct Subject {
    ChannelId channel = {};
    std::optional<uint64_t> number = {};
    MemoryId memory = {};
    uint64_t offset = 0;
};

/// `3`, `3][4` or `3,4`, as what stands between the outer brackets.
uint64_t offsetIn(std::string indices, std::span<const int64_t> shape, std::string_view what) {
    std::ranges::replace(indices, ']', ',');
    std::erase(indices, '[');
    const std::vector<std::string_view> items = splitList(indices);
    const std::vector<int64_t> flat{static_cast<int64_t>(wordsIn(shape))};
    const std::span<const int64_t> sizes = items.size() == 1 ? flat : shape;
    uint64_t offset = 0;
    for (size_t i = 0; i < std::max(items.size(), sizes.size()); ++i) {
        const auto index =
            items.size() == sizes.size() ? toNumber<uint64_t>(items[i]) : std::nullopt;
        if (!index || *index >= static_cast<uint64_t>(sizes[i]))
            fail({}, "--of: there is no word {}; the array has {}", clip(what),
                 counted(flat[0], "word"));
        offset = offset * sizes[i] + *index;
    }
    return offset;
}

Subject subjectOf(const Experiment& experiment, std::string_view what) {
    const Circuit& circuit = experiment.circuit();
    const size_t bracket = what.find('[');
    if (bracket != what.npos && what.ends_with(']')) {
        const std::string indices(what.substr(bracket + 1, what.size() - bracket - 2));
        if (const auto result = findPort(circuit.results, what.substr(0, bracket));
            result && toNumber<uint64_t>(indices) && !findMemory(circuit, what.substr(0, bracket)))
            return {circuit.channelOf(circuit.results[*result]), toNumber<uint64_t>(indices)};
        const MemoryId memory = requireMemory(circuit, what.substr(0, bracket), {});
        return {.memory = memory,
                .offset = offsetIn(indices, experiment.stimulus->memories[memory].shape, what)};
    }
    if (const auto token = api::readToken(circuit, what, "of"))
        return {token->first, token->second};
    if (findMemory(circuit, what))
        fail({}, "--of: {0} is a memory; say which word, as in {0}[0]", what);
    return {api::channelOrResult(circuit, what)};
}

std::vector<analysis::Step> explain(api::Execution& command, const report::EndedRun& run,
                                    const Subject& subject, std::string_view what,
                                    std::optional<uint64_t> depth) {
    const Circuit& circuit = run.circuit;
    analysis::History history(command.experiment(), run.cyclesRun + circuit.leadIn);
    analysis::Provenance provenance(history);
    std::optional<analysis::Maker> maker;
    if (subject.memory) {
        maker = provenance.lastStore(subject.memory, subject.offset);
    } else {
        uint64_t total = history.total(analysis::History::streamOf(subject.channel));
        for (size_t i = 0; i < circuit.results.size(); ++i)
            total = circuit.channelOf(circuit.results[i]) == subject.channel
                        ? run.outcome.results[i].tokens
                        : total;
        const analysis::Token token{subject.channel,
                                    subject.number.value_or(std::max<uint64_t>(total, 1) - 1)};
        if (!history.event(token))
            fail({}, "--of: there is no {}; that channel has {} in this run", clip(what),
                 counted(total, "token"));
        maker = provenance.makerOf(token);
    }

    if (!maker) {
        const Type& type = circuit.memories[subject.memory].type.element();
        const Limbs word =
            WordSpan(run.outcome.memories[subject.memory]).token(subject.offset, type.limbs());
        if (const auto server = std::ranges::find(circuit.units, subject.memory, &Unit::memory);
            server != circuit.units.end() && server->isImported())
            command.say(noteAt(server->location,
                               "{} is {}, but sluice cannot see through {}, which is imported, to "
                               "the store that wrote it",
                               what, formatLiteral(word, type), circuit.nameOf(*server)));
        else
            command.say(noteAt(circuit.memories[subject.memory].location,
                               "no store has written {}: it is {}, as it was at the start", what,
                               formatLiteral(word, type)));
        return {};
    }
    std::vector<analysis::Step> steps = explainValue(history, *maker, depth.value_or(UINT64_MAX));
    if (depth && steps.size() + 8 >= analysis::mostSteps)
        command.say(noteAt({}, "only the nearest {} were followed", counted(steps.size(), "step")));
    return steps;
}

} // namespace

Report Job::why(std::string_view what, std::optional<uint64_t> depth,
                const Monitor& monitor) const {
    api::Simulation simulation(*design_.data_, *data_, "why", api::Execution::Runs::Again, monitor);
    api::Execution& command = simulation.command;
    const Subject subject = subjectOf(command.experiment(), what);
    return simulation.carryOut({}, [&](report::EndedRun& run) -> report::Result {
        if (command.status == Status::Interrupted)
            return std::move(run);
        std::vector<analysis::Step> steps = explain(command, run, subject, what, depth);
        return report::Explained{std::move(run), std::string(what), std::move(steps),
                                 depth.has_value()};
    });
}

} // namespace sluice
