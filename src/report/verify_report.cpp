#include "report/verify_report.h"

#include <fmt/ranges.h>

#include "report/shell.h"
#include "report/values.h"
#include "support/text.h"

namespace sluice::report {
namespace {

constexpr size_t mostLinesOfList = 8;
constexpr size_t longestCommandShown = 2000;

struct FailureWords {
    std::string_view name, phrase;
};
constexpr std::array<FailureWords, 5> failures{{{"value", "another value"},
                                                {"deadlock", "a deadlock"},
                                                {"fault", "a fault"},
                                                {"assertion", "an assertion that does not hold"},
                                                {"surplus", "surplus tokens"}}};

/// A memory has no unit of its own to blame, but the one that serves it.
UnitId unitOf(const Circuit& circuit, const verify::Failure& failure) {
    for (const UnitId id : circuit.units.ids())
        if (failure.memory && circuit.units[id].memory == failure.memory)
            return id;
    return failure.unit || circuit.results.empty() ? failure.unit : circuit.results[0].unit;
}

found::Verification::Finding findingRecord(const verify::Question& question,
                                           const verify::Finding& finding) {
    const Circuit& circuit = question.plain.circuit();
    found::Verification::Finding record{
        std::string(failures.at(static_cast<size_t>(finding.failure.kind)).name)};
    if (const UnitId unit = unitOf(circuit, finding.failure))
        record.unit = recordOf(circuit, unit);
    const Stimulus& stimulus = *finding.trial.inputs;
    for (const verify::Input& input : question.inputs) {
        const Limbs values = input.valuesIn(stimulus);
        const size_t count = values.size() / input.cells.size();
        record.inputs.push_back(
            {input.name, makeValues(input.type, count, values),
             input.memory ||
                 (stimulus.streams && stimulus.arguments[input.argument].tokens == count)});
    }
    return record;
}

std::string roleOfUnused(const Circuit& circuit, const Channel& channel) {
    if (const Unit& branch = circuit.units[channel.from.unit]; branch.is(UnitRole::Branch))
        return fmt::format("the {} arm of {} {}", channel.from.number == 0 ? "true" : "false",
                           branch.op, circuit.nameOf(branch));
    const Unit& unit = circuit.units[channel.to.unit];
    if (unit.is(UnitRole::Mux) && channel.to.number > 0)
        return fmt::format("input {} of {} {}", channel.to.number - 1, unit.op,
                           circuit.nameOf(unit));
    return "";
}

std::string whatWasVaried(const verify::Question& question, std::string_view conjunction) {
    std::vector<std::string> parts;
    if (question.variesPorts)
        parts.emplace_back("the timing of the ports");
    if (question.scope.anyBuffers)
        parts.emplace_back("the buffering of the channels");
    return fmt::format("{}", fmt::join(parts, conjunction));
}

std::string claimOf(const verify::Question& question, const verify::Verification& result) {
    const std::string timing = whatWasVaried(question, result.isProved ? " or " : " and ");
    if (result.isProved)
        return fmt::format("for {}, the outcome does not depend on {}",
                           question.variesInputs() ? "any inputs" : "these inputs", timing);
    std::vector<std::string> names;
    for (const verify::Input& input : question.inputs)
        if (input.isVaried)
            names.push_back(input.name);
    if (names.empty())
        return timing.empty() ? "there was nothing to vary" : "they varied " + timing;
    return fmt::format("they varied the values of {}{}{}", listed(names),
                       timing.empty() ? "" : ", and ", timing);
}

template <class Item, class Line>
std::string someLines(const std::vector<Item>& items, Line line) {
    std::string text;
    for (size_t i = 0; i < std::min(items.size(), mostLinesOfList); ++i)
        text += fmt::format("  {}\n", line(items[i]));
    return items.size() > mostLinesOfList
               ? text + fmt::format("  and {} more\n", grouped(items.size() - mostLinesOfList))
               : text;
}

} // namespace

found::Verification recordOf(const verify::Question& question, const verify::Verification& result) {
    const Circuit& circuit = question.plain.circuit();
    found::Verification record{result.finding    ? "failed"
                               : result.isProved ? "proved"
                                                 : "passed",
                               claimOf(question, result), result.trials, result.skipped};
    if (result.finding)
        record.finding = findingRecord(question, *result.finding);
    if (result.proof)
        for (const auto& [unit, why] : result.proof->obstacles)
            record.obstacles.push_back(
                {unit ? std::optional(recordOf(circuit, unit)) : std::nullopt, why});
    for (const ChannelId id : result.used.ids()) {
        const Channel& channel = circuit.channels[id];
        record.channels += channel.added ? 0 : 1;
        if (!channel.added && !result.used[id])
            record.unused.push_back({circuit.nameOf(channel), circuit.producer(id).location.line(),
                                     roleOfUnused(circuit, channel)});
    }
    return record;
}

std::string differencesOf(const Verified& verified) {
    const auto& finding = verified.record.finding;
    if (!finding)
        return "";
    const auto& unit = finding->unit;
    std::string text = fmt::format(
        "failed in trial {}: {}{}\n", grouped(verified.record.trials),
        std::ranges::find(failures, finding->kind, &FailureWords::name)->phrase,
        unit ? fmt::format(", at {} {} in line {}", unit->op, unit->name, unit->line) : "");
    std::string words;
    for (const std::string& word : verified.words)
        words += ' ' + forShell(word, "%+,-./:=@_");
    if (words.empty())
        return text + "the plain run shows it\n";
    return text + (words.size() > longestCommandShown
                       ? "the options that show it are long; --json has them, and --save-case "
                         "writes them\n"
                       : fmt::format("simulate shows it, with:{}\n", words));
}

std::string summarise(const Verified& verified) {
    const found::Verification& record = verified.record;
    if (record.finding)
        return (verified.shown ? inBrief(*verified.shown) : "") + differencesOf(verified);

    std::string text = verified.shown ? askedFor(*verified.shown) : "";
    text += record.verdict == "proved" ? fmt::format("proved: {}\n", record.claim)
                                       : fmt::format("passed: no failure in {}; {}\n",
                                                     counted(record.trials, "trial"), record.claim);
    if (record.skipped > 0)
        text += fmt::format("skipped: {}, on which the reference does not finish\n",
                            counted(record.skipped, "input"));
    if (!record.obstacles.empty())
        text += "in the way of a proof:\n" + someLines(record.obstacles, [](const auto& obstacle) {
                    const auto& unit = obstacle.unit;
                    return (unit ? fmt::format("line {}: {} {} ", unit->line, unit->op, unit->name)
                                 : "") +
                           obstacle.why;
                });
    text += fmt::format(
        "coverage: {} of {} used{}\n", grouped(record.channels - record.unused.size()),
        counted(record.channels, "channel"), record.unused.empty() ? "" : "; never used:");
    std::vector unused = record.unused; // the arms come first, since the rest follow from them
    std::ranges::stable_partition(unused, [](const auto& one) { return !one.role.empty(); });
    return text + someLines(unused, [](const auto& one) {
               return fmt::format("line {}: {}{}{}", one.line, one.channel,
                                  one.role.empty() ? "" : ", ", one.role);
           });
}

} // namespace sluice::report
