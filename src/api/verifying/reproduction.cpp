#include "api/verifying/reproduction.h"

#include <cmath>

#include <fmt/ranges.h>

#include "support/literal.h"

namespace sluice::api {
namespace {

void addPauseOptions(const Experiment& experiment, std::vector<Pause> pauses, Options& options) {
    const Circuit& circuit = experiment.circuit();
    std::ranges::sort(pauses, {},
                      [](const Pause& pause) { return std::pair(pause.place, pause.first); });
    for (size_t i = 0; i < pauses.size(); ++i) {
        const auto [place, first, end] = pauses[i];
        const std::string cycles =
            end == first + 1 ? fmt::to_string(first) : fmt::format("{}..{}", first, end - 1);
        if (i > 0 && pauses[i - 1].place == place) {
            options.back().second += ',' + cycles;
            continue;
        }
        const size_t arguments = circuit.arguments.size();
        const size_t ports = experiment.stimulus->ports();
        const std::string name =
            place < arguments ? circuit.arguments[place].name
            : place < ports   ? circuit.results[place - arguments].name
                              : nameForRoom(circuit, experiment.stimulus->gates[place - ports]);
        options.emplace_back("pause", fmt::format("{}={}", name, cycles));
    }
}

Given listOf(const Type& type, WordSpan words) {
    return {.list = true,
            .typed = std::make_shared<values::Typed>(
                values::Typed{type, words.size() / std::max(1U, type.limbs()),
                              std::make_shared<Words>(type.limbBytes(), words)})};
}

} // namespace

std::string optionFor(const verify::Input& input, const Stimulus& stimulus) {
    const Limbs values = input.valuesIn(stimulus);
    const Type& type = input.type;
    std::vector<std::string> tokens;
    for (size_t at = 0; at < values.size(); at += type.limbs())
        tokens.push_back(formatExactly(LimbSpan(values).subspan(at, type.limbs()), type));
    const bool isListOfOne = tokens.size() == 1 && !input.memory && stimulus.streams &&
                             stimulus.arguments[input.argument].tokens == 1;
    return isListOfOne ? fmt::format("{}=[{}]", input.name, tokens[0])
                       : fmt::format("{}={}", input.name, fmt::join(tokens, ","));
}

Options optionsOf(const verify::Variants& variants, const verify::Trial& trial) {
    const verify::Question& question = variants.question;
    Options options;
    for (const verify::Input& input : question.inputs)
        if (input.isVaried ||
            input.valuesIn(*trial.inputs) != input.valuesIn(*question.plain.stimulus))
            options.emplace_back("in", optionFor(input, *trial.inputs));
    if (trial.isRoomy)
        options.emplace_back("channel-depth", fmt::to_string(question.depth));
    addPauseOptions(variants.of(trial, {}), trial.pauses, options);
    return options;
}

Options optionsOf(const verify::Variants& variants, const verify::Finding& finding) {
    Options options = optionsOf(variants, finding.trial);
    if (finding.failure.kind == verify::Failure::Kind::Surplus)
        options.emplace_back("drain", "true");
    if (finding.failure.stoppedAfter > 0)
        options.emplace_back("max-cycles", fmt::to_string(finding.failure.stoppedAfter));
    return options;
}

Options withAllElse(const Options& own, const VerifyOptions& user, const verify::Question& question,
                    const Stimulus& inputs) {
    Options all;
    if (user.build.top == question.plain.circuit().name &&
        std::ranges::count(user.given, "top", &GivenOption::name) == 0)
        all.emplace_back("top", question.plain.circuit().name);
    for (const auto& [name, text, origin] : user.given) {
        const OptionInfo& option = optionNamed(name);
        const bool isInCase = origin.source && (option.value == "FILE" || option.value == "DIR");
        if (option.group <= Group::Run && name != "in" && name != "max-cycles")
            all.emplace_back(
                name,
                isInCase
                    ? (std::filesystem::path(origin.source->name()).parent_path() / text).string()
                    : text);
    }
    for (const verify::Input& input : question.inputs)
        if (input.valuesIn(inputs).size() <= verify::Input::mostLimbsInWord)
            if (std::pair<std::string, std::string> option("in", optionFor(input, inputs));
                std::ranges::count(own, option) == 0)
                all.push_back(std::move(option));
    all.insert(all.end(), own.begin(), own.end());
    return all;
}

std::vector<std::string> asWords(const Options& options) {
    std::vector<std::string> words;
    for (const auto& [name, value] : options) {
        const bool isFlag = optionNamed(name).value.empty();
        words.push_back(fmt::format("--{}{}", name, isFlag && value == "false" ? "=false" : ""));
        if (!isFlag)
            words.push_back(value);
    }
    return words;
}

Expectation expectationOf(const verify::Finding& finding, const Circuit& circuit,
                          const Expectation& user) {
    Expectation expect;
    expect.status = Status::Finished;
    expect.tolerance = user.tolerance;
    expect.anyInfinity = user.anyInfinity;
    expect.unordered = user.unordered;
    const auto& [results, memories, hasSurplus, cycles] = finding.expected;
    for (size_t i = 0; i < results.size(); ++i)
        if (const auto& result = results[i]; result && circuit.results[i].carriesData())
            expect.outputs.push_back(
                {circuit.results[i].name, listOf(circuit.results[i].type, result->values)});
    for (const MemoryId id : memories.ids())
        if (const std::optional<Words>& words = memories[id])
            expect.memories.push_back({circuit.nameOf(circuit.memories[id]),
                                       listOf(circuit.memories[id].type.element(), *words)});
    return expect;
}

} // namespace sluice::api
