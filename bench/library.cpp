// Times the library where it is driven from outside, and prints the figures as JSON.
//
//     sluice-bench-library step FILE CASE CHANNEL   a cycle at a time, with and without a read
//     sluice-bench-library warm FILE CASE RUNS      whole runs of one design

#include <chrono>
#include <iostream>

#include "sluice/simulator.h"

namespace {

template <class Work>
double secondsFor(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// What a run gave, as the members of an object.
std::string outcomeOf(const sluice::Design& design, sluice::Simulator& run) {
    std::string outputs;
    for (const std::string& name : design.results())
        if (const sluice::Values result = run.result(name); result.type() != "none")
            outputs += (outputs.empty() ? "\"" : ", \"") + name + "\": " + result.json();
    return "\"cycles\": " + std::to_string(run.cycles()) + ", \"outputs\": {" + outputs + "}";
}

void step(const sluice::Design& design, const std::string& channel) {
    sluice::Simulator plain(design);
    const double stepping = secondsFor([&] {
        while (!plain.step())
            continue;
    });
    sluice::Simulator run(design);
    uint64_t transfers = 0;
    const double reading = secondsFor([&] {
        do {
            const sluice::ChannelState state = run.channel(channel);
            transfers += state.valid && state.ready ? 1 : 0;
        } while (!run.step());
    });
    std::cout << "{\"stepping\": " << stepping << ", \"reading\": " << reading
              << ", \"transfers\": " << transfers << ", " << outcomeOf(design, run) << "}\n";
}

void warm(const sluice::Design& design, int runs) {
    const auto once = [&] {
        sluice::Simulator run(design);
        run.run();
        return outcomeOf(design, run);
    };
    const std::string first = once();
    const double seconds = secondsFor([&] {
        for (int i = 0; i < runs; ++i)
            if (once() != first)
                throw std::runtime_error("two runs differ");
    });
    std::cout << "{\"seconds\": " << seconds / runs << ", " << first << "}\n";
}

} // namespace

int main(int argc, char** argv) { // NOLINT(*-exception-escape): a wrong answer should end it loudly
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto design = sluice::Design::load(words.at(1), {{"case", words.at(2)}});
    if (words[0] == "step")
        step(design, words.at(3));
    else
        warm(design, std::stoi(words.at(3)));
}
