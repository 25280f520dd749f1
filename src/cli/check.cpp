#include "cli/job.h"
#include "dialects/load.h"
#include "io/dot.h"
#include "io/project.h"
#include "io/stimulus.h"
#include "support/files.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

void check(const Invocation& invocation, Reply& reply) {
    if (invocation.words.size() > 1)
        fail({}, "'check' takes one file, not {}", invocation.words.size());
    const std::filesystem::path path = invocation.words.empty() ? "-" : invocation.words[0];
    const auto source = readSource(io::circuitInFolder(path).value_or(path));
    std::string dialect;
    std::string graphs;
    uint64_t units = 0;
    uint64_t channels = 0;
    const auto errors = dialects::loadEveryCircuit(
        source, settingsOf(invocation).build, [&](const Circuit& circuit, bool instantiated) {
            const Stimulus stimulus = io::blankStimulus(circuit);
            const Simulation simulation(circuit, stimulus); // its netlist shows combinational loops
            reply.text += fmt::format("@{} ({}): {}, {}\n", circuit.name, circuit.dialect,
                                      counted(circuit.units.size(), "unit"),
                                      counted(circuit.channels.size(), "channel"));
            if (instantiated)
                return;
            reply.say(circuit.notes);
            reply.say(simulation.hardware().warnings());
            dialect = circuit.dialect;
            std::vector<UnitId> all;
            for (const UnitId id : circuit.units.ids())
                all.push_back(id);
            graphs += invocation.option("dot") ? io::writeDot(circuit, all) : "";
            units += circuit.units.size();
            channels += circuit.channels.size();
        });
    for (const Error& error : errors) {
        reply.say(error.diagnostic());
        if (reply.status != Status::Error)
            reply.status = error.status();
    }
    if (const auto file = invocation.option("dot"); file && errors.empty())
        writeFile(besides(*source, *file), graphs);
    if (errors.empty() && reply.text.empty())
        reply.text = "only external functions\n";
    reply.json = {{"dialect", dialect}, {"units", units}, {"channels", channels}};
}

} // namespace

Command checkCommand() {
    return {"check",
            "[FILE]",
            "Parse and verify every function of every part, and run nothing",
            Command::Takes::CircuitOptions,
            {{"dot", "FILE", "Also write the graph, for Graphviz"}},
            check};
}

} // namespace sluice::cli
