#include "api/why.h"

#include "api/simulation.h"
#include "circuit/names.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice {

namespace {

Diagnostic noteOnUnwritten(const Circuit& circuit, const api::Subject& subject,
                           std::string_view what, WordSpan memory) {
    const Type& type = circuit.memories[subject.memory].type.element();
    const std::string word = formatLiteral(memory.token(subject.offset, type.limbs()), type);
    if (const auto server = std::ranges::find(circuit.units, subject.memory, &Unit::memory);
        server != circuit.units.end() && server->isImported())
        return noteAt(server->location,
                      "{} is {}, but sluice cannot see through {}, which is imported, to the store "
                      "that wrote it",
                      what, word, circuit.nameOf(*server));
    return noteAt(circuit.memories[subject.memory].location,
                  "no store has written {}: it is {}, as it was at the start", what, word);
}

/// Without a number, a channel stands for its last token, and a result for the last that it took.
uint64_t lastTokenOf(const analysis::History& history, const report::EndedRun& run,
                     ChannelId channel) {
    uint64_t total = history.total(analysis::History::streamOf(channel));
    for (size_t i = 0; i < run.circuit.results.size(); ++i)
        total = run.circuit.channelOf(run.circuit.results[i]) == channel
                    ? run.outcome.results[i].tokens
                    : total;
    return std::max<uint64_t>(total, 1) - 1;
}

} // namespace

std::vector<analysis::Step> api::explain(analysis::History& history, const Subject& subject,
                                         std::string_view what, uint64_t now, WordSpan memory,
                                         std::optional<uint64_t> depth,
                                         std::vector<Diagnostic>& notes) {
    analysis::Provenance provenance(history);
    const analysis::Token token{subject.channel, subject.number.value_or(0)};
    if (!subject.memory && !history.event(token))
        fail({}, "there is no {}; that channel has {} in this run", clip(what),
             counted(history.total(analysis::History::streamOf(token.channel)), "token"));
    const std::optional<analysis::Maker> maker =
        subject.memory ? provenance.lastStore(subject.memory, subject.offset, now)
                       : provenance.makerOf(token);
    if (!maker) {
        notes.push_back(noteOnUnwritten(history.circuit(), subject, what, memory));
        return {};
    }
    std::vector<analysis::Step> steps = explainValue(history, *maker, depth.value_or(UINT64_MAX));
    if (depth && steps.size() + 8 >= analysis::mostSteps)
        notes.push_back(
            noteAt({}, "only the nearest {} were followed", counted(steps.size(), "step")));
    return steps;
}

Report Job::why(std::string_view what, std::optional<uint64_t> depth,
                const Monitor& monitor) const {
    api::Simulation simulation(*design_.data_, *data_, "why", api::Execution::Runs::Again, monitor);
    api::Execution& command = simulation.command;
    api::Subject subject = api::readSubject(command.experiment(), what, "--of");
    return simulation.carryOut({}, [&](report::EndedRun& run) -> report::Result {
        if (command.status == Status::Interrupted)
            return std::move(run);
        const Circuit& circuit = run.circuit;
        analysis::History history(command.experiment(), run.cyclesRun + circuit.leadIn);
        if (!subject.memory && !subject.number)
            subject.number = lastTokenOf(history, run, subject.channel);
        std::vector<Diagnostic> notes;
        std::vector<analysis::Step> steps = api::explain(
            history, subject, what, history.steps(),
            subject.memory ? WordSpan(run.outcome.memories[subject.memory]) : LimbSpan(), depth,
            notes);
        command.say(notes);
        return report::Explained{std::move(run), circuit, std::string(what), std::move(steps),
                                 depth.has_value()};
    });
}

} // namespace sluice
