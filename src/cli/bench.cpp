#include "cli/job.h"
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
Rates measure(const Job& job, engine::Tier tier, uint64_t cycles) {
    double seconds = 0;
    double runs = 0;
    for (const Stopwatch whole; runs == 0 || (whole.seconds() < 0.3 && !interrupted()); ++runs) {
        Simulation simulation(job.circuit, job.stimulus, {.tuning = {.top = tier}});
        const Stopwatch one;
        runWatched(simulation, cycles, [&] { return one.seconds() < 1; });
        seconds += one.seconds();
        cycles = simulation.cycles();
    }
    return {runs * static_cast<double>(cycles) / seconds,
            runs * static_cast<double>(transfersWithin(job, cycles)) / seconds};
}

void bench(const Invocation& invocation, Reply& reply) {
    const Job job(invocation, reply);
    const uint64_t cycles = job.run(reply).outcome.cycles;
    if (reply.status == Status::Interrupted)
        return;
    reply.text += fmt::format("\n{:<10}{:>12}{:>14}\n", "engine", "cycles/s", "transfers/s");
    std::vector<io::Json> engines;
    for (const engine::Tier tier : engine::tiers()) {
        if (tier > job.settings.tuning.top)
            break;
        const Rates rates = measure(job, tier, cycles);
        reply.text += fmt::format("{:<10}{:>12}{:>14}\n", nameOf(tier),
                                  io::withPrefix(rates.cycles), io::withPrefix(rates.transfers));
        engines.push_back({{"engine", nameOf(tier)},
                           {"cycles_per_second", rates.cycles},
                           {"transfers_per_second", rates.transfers}});
    }
    reply.json.merge({{"engines", engines}});
    if (interrupted())
        reply.status = Status::Interrupted;
}

} // namespace

Command benchCommand() {
    return {"bench",
            "[FILE [ARG...]]",
            "Measure cycles and transfers a second, for each engine",
            Command::Takes::RunOptions,
            {},
            bench};
}

} // namespace sluice::cli
