#include "run.h"

#include <fmt/ranges.h>

#include "api/options/stimulus.h"
#include "dialects/load.h"
#include "support/literal.h"

namespace sluice::test {

Bench::Bench(const std::string& text, const std::vector<std::string>& options) {
    for (const std::string_view option : options) {
        const size_t equals = option.find('=');
        api::applyOption(settings,
                         {option.substr(0, equals),
                          equals == std::string_view::npos ? "true" : option.substr(equals + 1),
                          {}});
    }
    experiment.models = std::make_shared<Models>(
        dialects::loadCircuit(std::make_shared<Source>("test.mlir", text), settings.build));
    experiment.stimulus =
        std::make_shared<Stimulus>(api::bindInputs(circuit(), settings, warnings));
}

Outcome Bench::run(const engine::Tuning& tuning) const {
    return simulate(on(tuning), {.transfers = true}, settings.maxCycles);
}

std::string Bench::result(const Outcome& outcome, size_t index) const {
    const Type& type = circuit().results[index].type;
    const auto& [tokens, values] = outcome.results[index];
    std::vector<std::string> texts;
    texts.reserve(tokens);
    for (size_t i = 0; i < tokens; ++i)
        texts.push_back(formatLiteral(WordSpan(values).token(i, type.limbs()), type));
    return fmt::format("{}", fmt::join(texts, ", "));
}

std::string transcript(const Bench& bench, const Outcome& outcome) {
    std::string text = fmt::format("{} at {}\n", nameOf(outcome.status), outcome.cycles);
    for (const units::Delivery& result : outcome.results)
        text += fmt::format("result of {}: {}\n", result.tokens, result.values.unpacked());
    for (const Words& memory : outcome.memories)
        text += fmt::format("memory {}\n", memory.unpacked());
    for (const ChannelId id : outcome.transfers.ids()) {
        const auto [count, first, last] = outcome.transfers[id];
        text += fmt::format("{} {} {} {}\n", bench.circuit().channels[id].name, count, first, last);
    }
    for (const Diagnostic& diagnostic : outcome.diagnostics)
        text += render(diagnostic);
    return text;
}

uint64_t upTo(uint64_t count) {
    return std::getenv("SLUICE_LONG") ? count : count / 3; // NOLINT(concurrency-mt-unsafe)
}

std::vector<engine::Tuning> fastTunings() {
    using enum engine::Method;
    return {{.method = Replay, .native = false, .runsToCompile = 1, .runsToFuse = 3},
            {.method = Replay, .runsToCompile = 1, .runsToFuse = 3, .cyclesToFold = 0},
            {.method = Replay, .bytes = 100'000, .runsToCompile = 2, .cyclesToFold = 20},
            {.method = Tables, .native = false, .sampleCycles = 64},
            {.method = Tables, .sampleCycles = 64, .variety = 6},
            {.method = Tokens, .runsToCompile = 2},
            {.sampleCycles = 64, .variety = 20, .turnCycles = 1000},
            {.runsToCompile = 1, .cyclesToFold = 0, .sampleCycles = 64, .turnCycles = 7}};
}

} // namespace sluice::test
