#include "analysis/sizing.h"
#include "cli/job.h"
#include "cli/terminal.h"
#include "dialects/load.h"
#include "io/stimulus.h"
#include "support/files.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

/// The settings of each `--case`, or of the command line if there is none.
std::vector<io::Settings> settingsOfCases(const Invocation& invocation, const Job& job) {
    std::vector<io::Settings> all;
    for (const auto& [name, value] : invocation.options) {
        if (name != "case")
            continue;
        Invocation one = invocation;
        one.options.emplace_back(name, value);
        if (!(settingsOf(one).build == settingsOf(invocation).build))
            fail({},
                 "{} has other options for the circuit than the last case; one file cannot be "
                 "sized for both",
                 value);
        all.push_back(settingsOf(one));
    }
    if (!all.empty())
        all.pop_back();
    all.push_back(job.settings); // it has a folder's vectors too
    return all;
}

io::Json figuresJson(const analysis::SizeFigures& figures) {
    return {
        {"status", nameOf(figures.status)}, {"cycles", figures.cycles}, {"slots", figures.slots}};
}

std::string figuresText(const analysis::SizeFigures& figures) {
    return fmt::format("{}, {}, {}", nameOf(figures.status), counted(figures.cycles, "cycle"),
                       counted(figures.slots, "slot"));
}

/// Runs the new text on each case. Its values must hold; cycles and a hang were those of the old
/// one.
void verify(const std::string& path, const std::string& text, std::vector<io::Settings> cases,
            Reply& reply) {
    const auto source = std::make_shared<Source>(path, text);
    for (io::Settings& settings : cases) {
        settings.expect.status.reset();
        settings.expect.cycles.reset();
        settings.expect.transfers.clear();
        const Circuit circuit = dialects::loadCircuit(source, settings.build);
        std::vector<Diagnostic> repeated;
        const Outcome outcome =
            simulate(circuit, io::bindInputs(circuit, settings, repeated), {}, settings.maxCycles);
        if (outcome.status == Status::Fault)
            reply.say(outcome.diagnostics.back());
        if (outcome.status != Status::Finished)
            continue;
        for (const auto& [what, expected, actual] :
             io::Comparison(circuit, settings.expect).judge(outcome).mismatches) {
            reply.say(errorAt({}, "{} is {}, but {} is expected", what, actual, expected));
            reply.failed = true;
        }
    }
}

void size(const Invocation& invocation, Reply& reply) {
    const auto path = invocation.option("output");
    if (!path)
        fail({}, "say where the sized circuit goes, with -o OUT.mlir");
    const auto targetText = invocation.option("target-cycles");
    const auto target = targetText ? toNumber<uint64_t>(*targetText) : std::nullopt;
    if (targetText && !target)
        fail({}, "--target-cycles needs a whole number, not '{}'", clip(*targetText));

    const Job job(invocation, reply);
    OutputFile file(*path);
    const std::vector<io::Settings> settings = settingsOfCases(invocation, job);
    std::vector<analysis::SizingCase> cases;
    cases.reserve(settings.size());
    std::vector<Diagnostic> repeated;
    for (const io::Settings& one : settings)
        cases.push_back({io::bindInputs(job.circuit, one, repeated), one.maxCycles});
    const analysis::Sizing sizing =
        sizeBuffers(job.circuit, job.settings.build, cases, target, [] { return !interrupted(); });
    if (interrupted()) {
        reply.status = Status::Interrupted;
        return;
    }

    reply.status = sizing.after.status;
    reply.text =
        fmt::format("before: {}\nafter:  {}\n{} went into it\n", figuresText(sizing.before),
                    figuresText(sizing.after), counted(sizing.simulations, "simulation"));
    reply.json = {{"before", figuresJson(sizing.before)},
                  {"after", figuresJson(sizing.after)},
                  {"simulations", sizing.simulations}};
    for (size_t i = 0; sizing.incurable && i < cases.size(); ++i) {
        Simulation roomy(*sizing.incurable, cases[i].stimulus);
        if (roomy.run(cases[i].maxCycles) != Status::Deadlock)
            continue;
        reply.say({Severity::Error,
                   "more room cannot cure this deadlock; with plenty on every channel, this is "
                   "what remains",
                   {},
                   notesOn(*sizing.incurable, analysis::explainDeadlock(roomy))});
        break;
    }
    if (target && reply.status == Status::Finished && sizing.after.cycles > *target)
        reply.say(warningAt({}, "room alone does not reach {}; the fewest found are {}",
                            counted(*target, "cycle"), grouped(sizing.after.cycles)));
    verify(*path, sizing.text, settings, reply);
    if (reply.status != Status::Finished && exists(std::filesystem::path(*path)))
        return; // a failed run leaves what is there
    file.write(sizing.text);
    file.commit();
}

} // namespace

Command sizeCommand() {
    return {"size",
            "FILE [ARG...] -o OUT.mlir",
            "Write the circuit with as few buffer slots as will do",
            Command::Takes::RunOptions,
            {{"output", "FILE", "Where the circuit goes", "o"},
             {"target-cycles", "N", "Finish within N cycles; by default as soon as possible"}},
            size};
}

} // namespace sluice::cli
