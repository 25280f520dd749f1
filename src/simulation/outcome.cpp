#include "simulation/outcome.h"

#include <algorithm>

#include "simulation/aftermath.h"
#include "support/text.h"

namespace sluice {
namespace {

Diagnostic describeHang(Run& run) {
    const Hang& hang = run.hang();
    const Circuit& circuit = run.circuit();
    std::vector<std::string> ports;
    const auto add = [&](const Port& port, uint64_t passed, uint64_t all) {
        ports.push_back(fmt::format("{} ({} of {})", port.name, passed, counted(all, "token")));
    };
    for (const size_t i : hang.results)
        add(circuit.results[i], run.record().deliveries[i].tokens,
            run.stimulus().results[i].tokens);
    for (const size_t i : hang.arguments)
        add(circuit.arguments[i], run.ports().given(i) - run.ports().left(run.engine().state(), i),
            run.ports().given(i));
    if (hasRunDry(run)) {
        const Port& first = circuit.results[hang.results[0]];
        return errorAt(first.location,
                       "deadlock: {} will never be complete, although nothing is stuck: every "
                       "token has left the "
                       "circuit by cycle {}. If that is meant, pass --tokens {}={}, or --drain to "
                       "take what each output gives",
                       listed(ports), run.length(), first.name,
                       run.record().deliveries[hang.results[0]].tokens);
    }
    const bool ofInputs = hang.results.empty();
    return errorAt(
        ofInputs ? circuit.arguments[hang.arguments[0]].location
                 : circuit.results[hang.results[0]].location,
        "deadlock: {} will never be {}; {}", listed(ports), ofInputs ? "taken in full" : "complete",
        hang.period ? fmt::format("the circuit returns to the same state every {}",
                                  counted(hang.period, "cycle"))
                    : fmt::format("nothing that it needs moves from cycle {} on", run.length()));
}

void noteLeftovers(Run& run, std::vector<Diagnostic>& notes) {
    const Circuit& circuit = run.circuit();
    const std::vector<ChannelId> channels = leftoverTokens(run);
    std::vector<std::string> names;
    names.reserve(channels.size());
    for (const ChannelId id : channels)
        names.push_back(circuit.nameOf(circuit.channels[id]));
    if (!channels.empty())
        notes.push_back(noteAt(circuit.producer(channels[0]).location,
                               "the outputs are drained, but tokens are left inside, on {}",
                               listed(names)));
}

/// What went on moving until the end was noticed is counted again, up to the last cycle that
/// counts.
IdVector<ChannelId, Tally> transfersWithin(Run& run, uint64_t cycles) {
    IdVector<ChannelId, Tally> transfers = run.transfers();
    const auto isLate = [&](const Tally& tally) {
        return tally.count > 0 && run.cyclesIn(tally.last + 1) > cycles;
    };
    if (std::ranges::none_of(transfers, isLate) || !run.experiment().repeats())
        return transfers;
    Run again(run.experiment(), {.transfers = true});
    again.run(cycles);
    return again.transfers();
}

} // namespace

bool hasRunDry(Run& run) {
    return run.hang().arguments.empty() && !run.hang().period && leftoverTokens(run).empty();
}

std::vector<Diagnostic> warningsOf(Run& run) {
    std::vector<Diagnostic> all = run.model().hardware().warnings();
    for (const auto& [when, warning] : run.record().warnings)
        all.push_back(warning);
    return all;
}

bool Outcome::hasValuesOf(const Outcome& other) const {
    return memories == other.memories && results == other.results;
}

Outcome outcomeOf(Run& run) {
    Outcome outcome{run.stop(Status::Limit), run.length(), run.record().deliveries, {}, {},
                    warningsOf(run)};
    for (const MemoryId memory : run.circuit().memories.ids())
        outcome.memories.add(run.contents(memory));
    if (run.model().probes().transfers)
        outcome.transfers = transfersWithin(run, outcome.cycles);
    if (outcome.status == Status::Fault)
        outcome.diagnostics.push_back(run.record().faults.begin()->second);
    if (outcome.status == Status::Deadlock)
        outcome.diagnostics.push_back(describeHang(run));
    if (outcome.status == Status::Finished && run.drains())
        noteLeftovers(run, outcome.diagnostics);
    return outcome;
}

Outcome simulate(const Experiment& experiment, const Probes& probes, uint64_t maxCycles) {
    Run run(experiment, probes);
    run.run(maxCycles);
    return outcomeOf(run);
}

} // namespace sluice
