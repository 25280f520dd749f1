// Uses all that the headers of the first release offer. It must never need a change.

#include <iostream>

#include <sluice/design.h>
#include <sluice/diagnostic.h>
#include <sluice/simulator.h>
#include <sluice/values.h>

using namespace sluice;

// A program may have names of its own that only later headers use.
struct Job {};
struct Report {};
struct Random {};

namespace {

const char* verdictOn(Status status) {
    switch (status) { // a new status would be a warning here
    case Status::Finished: return "good";
    case Status::Error:
    case Status::Deadlock:
    case Status::Limit:
    case Status::Fault:
    case Status::Unsupported:
    case Status::Internal:
    case Status::Interrupted: break;
    }
    return "bad";
}

void stepEuclid(const std::filesystem::path& examples) {
    const Design design = Design::load(examples / "gcd.mlir");
    std::cout << design.name() << ' ' << design.arguments()[1] << ' ' << design.results()[0] << ' '
              << design.memories().size() << ' ' << design.channels().size() << '\n';
    Simulator first(design, Options{{"engine", "event"}, {"max-cycles", "100"}});
    first.set("a", 1071);
    first.set("b", "462");
    first.onTransfer("%rest", [](int64_t cycle, const Values& token) {
        std::cout << cycle << ':' << token.text() << ' ';
    });
    Simulator simulator = std::move(first);
    const std::optional<Status> early = simulator.step();
    const auto [valid, ready, data] = simulator.channel("%x");
    std::cout << early.has_value() << valid << ready << data.integer() << ' '
              << verdictOn(simulator.run()) << ' ' << simulator.cycles() << ' '
              << simulator.result("gcd").integers()[0] << '\n';
}

void multiply(const std::filesystem::path& examples) {
    Simulator simulator(Design::load(examples / "dot.mlir", {{"latency", "mulf=3"}}));
    simulator.set("a", std::vector<unsigned>{1, 2, 3, 4, 5, 6, 7, 8});
    simulator.set(std::string("b"), std::vector(8, 0.5F));
    const Status status = simulator.step(1000).value();
    const Values b = simulator.memory("b");
    std::cout << nameOf(status) << ' ' << simulator.result("sum").real() << ' ' << b.type() << ' '
              << b.size() << ' ' << b.reals()[7] << ' ' << simulator.diagnostics().size() << '\n';
}

void misspell() {
    try {
        Design::parse("handshake.func @f(", {});
    } catch (const Error& error) {
        const auto& [severity, message, place, notes] = error.diagnostic();
        const auto& [file, line, column, lineText] = place.value();
        std::cout << nameOf(error.status()) << ' ' << nameOf(severity) << ' ' << file << ' ' << line
                  << '\n';
    }
    std::cout << render(Diagnostic{Severity::Note, "mine", Place{"f", 1, 2, ""}});
}

} // namespace

int useFirstRelease(const char* examples) {
    [[maybe_unused]] const std::tuple<Job, Report, Random> own;
    stepEuclid(examples);
    multiply(examples);
    misspell();
    return 0;
}
