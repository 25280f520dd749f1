#include "cli/kernel_options.h"
#include "cli/terminal.h"

namespace sluice::cli {
namespace {

struct Rates {
    double cycles = 0;
    double transfers = 0;
};

uint64_t transfersWithin(const Job& job, uint64_t cycles) {
    uint64_t total = 0;
    for (const Tally& tally :
         simulate(job.circuit, job.stimulus, {.countTransfers = true}, cycles).transfers)
        total += tally.count;
    return total;
}

/// Times the first `cycles` of a run, recording included, but not the making of the netlist.
/// A slow engine stops after a second, and a short run is repeated.
Rates measure(const Job& job, const engine::Tuning& tuning, uint64_t cycles) {
    double seconds = 0;
    double runs = 0;
    for (const Stopwatch whole; runs == 0 || (whole.seconds() < 0.3 && !interrupted()); ++runs) {
        Simulation simulation(job.circuit, job.stimulus, {tuning});
        const Stopwatch one;
        runWatched(simulation, cycles, [&] { return one.seconds() < 1; });
        seconds += one.seconds();
        cycles = simulation.cycles();
    }
    return {runs * static_cast<double>(cycles) / seconds,
            runs * static_cast<double>(transfersWithin(job, cycles)) / seconds};
}

void benchJob(const Job& job, Reply& reply) {
    const uint64_t cycles = job.run(reply).outcome.cycles;
    reply.text.resize(std::min(reply.text.size(), reply.text.find('\n') + 1)); // the headline
    if (reply.status == Status::Interrupted)
        return;
    reply.text += fmt::format("  {:<14}{:>12}{:>14}\n", "engine", "cycles/s", "transfers/s");
    std::vector<io::Json> engines;
    for (auto [name, tuning] : engine::namedTunings()) {
        const engine::Tuning& chosen = job.settings.tuning;
        if (chosen.method != engine::Method::Fastest &&
            (chosen.method != tuning.method || chosen.native != tuning.native))
            continue;
        if (tuning.method == engine::Method::Fastest && engine::code::hasNativeBackEnd())
            name = "native";
        const Rates rates = measure(job, tuning, cycles);
        reply.text += fmt::format("  {:<14}{:>12}{:>14}\n", name, io::withPrefix(rates.cycles),
                                  io::withPrefix(rates.transfers));
        engines.push_back({{"engine", name},
                           {"cycles_per_second", rates.cycles},
                           {"transfers_per_second", rates.transfers}});
    }
    reply.json.merge({{"engines", engines}});
    if (interrupted())
        reply.status = Status::Interrupted;
}

/// The four models, at sizes at which a run is more than its first few cycles.
void benchModels(const Invocation& invocation, Reply& reply) {
    const std::pair<std::string, std::vector<std::string>> sizes[] = {
        {"mul-maximum", {"rows=256", "columns=256"}},
        {"laplacian", {"height=512", "width=512"}},
        {"cast", {"elements=262144"}},
        {"cgemm", {"m=64", "n=64", "k=128"}}};
    std::vector<io::Json> circuits;
    for (const auto& [name, parameters] : sizes) {
        Invocation one{{name}, invocation.options};
        for (const std::string& parameter : parameters)
            one.options.emplace_back(parameterOption.name, parameter);
        const models::Problem problem = problemOf(one);
        Reply own;
        benchJob(kernelJob(one, problem, problem.solve(), problem.circuit(), own), own);
        reply.text += own.text;
        reply.failed |= own.failed;
        reply.status = own.status;
        if (own.status != Status::Finished)
            break;
        circuits.push_back({{"kernel", name}, {"parameters", problem.parameters.describe()}});
        circuits.back().merge(own.json.only({"cycles", "engines"}));
    }
    reply.json = {{"circuits", circuits}};
}

void bench(const Invocation& invocation, Reply& reply) {
    if (invocation.words.empty() && !invocation.option("case"))
        benchModels(invocation, reply);
    else
        benchJob(Job(invocation, reply), reply);
}

} // namespace

Command benchCommand() {
    return {
        "bench",
        "[FILE [ARG...]]",
        "Measure cycles and transfers a second, for each engine; with no file, on the four models",
        Command::Takes::RunOptions,
        {},
        bench};
}

} // namespace sluice::cli
