#include "simulation/outcome.h"

#include "support/text.h"

namespace sluice {
namespace {

Diagnostic describeHang(const Simulation& simulation, uint64_t since) {
    const Hang& hang = simulation.hang();
    const Circuit& circuit = simulation.circuit();
    std::vector<std::string> outputs;
    for (const size_t i : hang.results)
        outputs.push_back(fmt::format("{} ({} of {})", circuit.results[i].name,
                                      simulation.deliveries()[i].tokens,
                                      counted(simulation.stimulus().results[i].tokens, "token")));
    return errorAt(circuit.results[hang.results[0]].location,
                   "deadlock: {} will never be complete; {}", listed(outputs),
                   hang.period
                       ? fmt::format("the circuit returns to the same state every {}",
                                     counted(hang.period, "cycle"))
                       : fmt::format("nothing that it needs moves from cycle {} on", since));
}

} // namespace

Outcome outcomeOf(Simulation& simulation) {
    Outcome outcome{simulation.stop(Status::Limit), simulation.cycles(),
                    simulation.deliveries(),        {},
                    simulation.transfers(),         simulation.hardware().warnings()};
    for (const MemoryId memory : simulation.circuit().memories.ids())
        outcome.memories.add(simulation.contents(memory));
    if (const Diagnostic* fault = simulation.hardware().firstFault())
        outcome.diagnostics.push_back(*fault);
    if (outcome.status == Status::Deadlock) {
        outcome.cycles = simulation.stuckSince();
        outcome.diagnostics.push_back(describeHang(simulation, outcome.cycles));
    }
    return outcome;
}

Outcome simulate(const Circuit& circuit, const Stimulus& stimulus, const RunOptions& options,
                 uint64_t maxCycles) {
    Simulation simulation(circuit, stimulus, options);
    simulation.run(maxCycles);
    return outcomeOf(simulation);
}

} // namespace sluice
