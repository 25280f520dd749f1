#include "api/options/moments.h"

#include <boost/algorithm/string/split.hpp>

#include "circuit/names.h"
#include "simulation/aftermath.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::api {

namespace {

constexpr uint64_t usualSpan = 100;

ChannelId channelOrResult(const Circuit& circuit, std::string_view name) {
    const ChannelIndex index(circuit);
    const auto named = std::ranges::find(circuit.results, name, &Port::name);
    if (named != circuit.results.end())
        return circuit.channelOf(*named);
    for (const std::string& spelling : {std::string(name), fmt::format("{}#0", name)})
        if (const ChannelId channel = index.find(spelling))
            return channel;
    for (const auto* ports : {&circuit.results, &circuit.arguments})
        if (const auto port = findPort(*ports, name); port && (*ports)[*port].unit)
            return circuit.channelOf((*ports)[*port]);
    std::vector<std::string> names = portNames(circuit.results);
    names.insert(names.end(), index.names().begin(), index.names().end());
    fail({}, "@{} has no result or channel '{}'; {}", circuit.name, clip(name),
         suggest(name, names));
}

/// `3`, `3][4` or `3,4`, as what stands between the outer brackets.
uint64_t offsetIn(std::string indices, std::span<const int64_t> shape, std::string_view what,
                  std::string_view asker) {
    std::ranges::replace(indices, ']', ',');
    std::erase(indices, '[');
    const std::vector<std::string_view> items = splitList(indices);
    const std::vector<int64_t> flat{static_cast<int64_t>(wordsIn(shape))};
    const std::span<const int64_t> sizes = items.size() == 1 ? flat : shape;
    uint64_t offset = 0;
    for (size_t i = 0; i < std::max(items.size(), sizes.size()); ++i) {
        const auto index =
            items.size() == sizes.size() ? toNumber<uint64_t>(items[i]) : std::nullopt;
        if (!index || *index >= static_cast<uint64_t>(sizes[i]))
            fail({}, "{}: there is no word {}; the array has {}", asker, clip(what),
                 counted(flat[0], "word"));
        offset = offset * sizes[i] + *index;
    }
    return offset;
}

/// A unit fires when a token leaves it, or else when it takes one.
void addFiring(const Unit& unit, std::vector<ChannelId>& channels) {
    const std::vector<ChannelId>& own = unit.outputs.empty() ? unit.inputs : unit.outputs;
    channels.insert(channels.end(), own.begin(), own.end());
}

analysis::Condition firingsOnLine(const Circuit& circuit, std::string_view text,
                                  std::string_view asker) {
    analysis::Condition condition;
    const std::optional<int> line = toNumber<int>(text);
    for (const Unit& unit : circuit.units)
        if (!unit.added && unit.location.source == circuit.source.get() &&
            unit.location.line() == line)
            addFiring(unit, condition.channels);
    if (condition.channels.empty())
        fail({}, "{}: there is no op of @{} on line {}", asker, circuit.name, clip(text));
    return condition;
}

/// From the words around "stall". Without a name, it is about all channels but those that always
/// have a token.
analysis::Condition stallsOn(const Circuit& circuit, const std::vector<std::string>& words,
                             std::string_view asker) {
    analysis::Condition condition{
        .stall = words.empty() ? 0 : toNumber<uint64_t>(words.back()).value_or(0)};
    if (condition.stall == 0 || words.size() > 2)
        fail({}, "{} needs a number of cycles from 1 on, as in 'stall 10' or '%x stall 10'", asker);
    const IdVector<ChannelId, bool> endless = endlessChannels(circuit);
    for (const ChannelAlias& alias :
         chooseChannels(circuit, {words.begin(), words.end() - 1}, asker))
        if (words.size() == 2 || !endless[alias.channel])
            condition.channels.push_back(alias.channel);
    return condition;
}

analysis::Condition placeOf(const Experiment& experiment, std::string_view text,
                            std::string_view asker) {
    const Circuit& circuit = experiment.circuit();
    if (const MemoryId memory = findMemory(circuit, text))
        return {.memory = memory};
    if (const UnitId unit = findUnit(circuit, text); unit && !isPort(circuit, text)) {
        analysis::Condition condition;
        addFiring(circuit.units[unit], condition.channels);
        return condition;
    }
    if (const size_t colon = text.rfind(':');
        colon != text.npos && colon > 0 && circuit.source->name().ends_with(text.substr(0, colon)))
        return firingsOnLine(circuit, text.substr(colon + 1), asker);
    const Subject subject = readSubject(experiment, text, asker);
    return subject.memory
               ? analysis::Condition{.memory = subject.memory, .number = subject.offset}
               : analysis::Condition{.channels = {subject.channel}, .number = subject.number};
}

} // namespace

Subject readSubject(const Experiment& experiment, std::string_view text, std::string_view asker) {
    const Circuit& circuit = experiment.circuit();
    if (const size_t bracket = text.find('['); bracket != text.npos && text.ends_with(']')) {
        const std::string_view name = text.substr(0, bracket);
        const std::string indices(text.substr(bracket + 1, text.size() - bracket - 2));
        if (const auto result = findPort(circuit.results, name);
            result && toNumber<uint64_t>(indices) && !findMemory(circuit, name))
            return {circuit.channelOf(circuit.results[*result]), toNumber<uint64_t>(indices)};
        const MemoryId memory = requireMemory(circuit, name, {});
        return {.memory = memory,
                .offset =
                    offsetIn(indices, experiment.stimulus->memories[memory].shape, text, asker)};
    }
    if (const size_t at = text.rfind('@'); at != text.npos) {
        const auto number = toNumber<uint64_t>(trim(text.substr(at + 1)));
        if (!number)
            fail({}, "{} needs a token's number after the @, not '{}'", asker,
                 clip(text.substr(at + 1)));
        return {channelOrResult(circuit, trim(text.substr(0, at))), number};
    }
    if (findMemory(circuit, text))
        fail({}, "{1}: {0} is a memory; say which word, as in {0}[0]", text, asker);
    return {channelOrResult(circuit, text)};
}

analysis::Condition readCondition(const Experiment& experiment, std::string_view text,
                                  std::string_view asker) {
    const Circuit& circuit = experiment.circuit();
    text = trim(text);
    std::vector<std::string> words;
    boost::split(
        words, text, [](char c) { return c == ' ' || c == '\t'; }, boost::token_compress_on);
    if (text.empty())
        fail({}, "{} needs a line, CHANNEL, CHANNEL@N, CHANNEL=VALUE, MEMORY[INDEX] or stall N",
             asker);
    if (toNumber<uint64_t>(words.back()) &&
        (words.size() == 1 || (words.size() == 2 && words[0] == "line")))
        return firingsOnLine(circuit, words.back(), asker);
    if (text.find('=') == text.npos && !isPort(circuit, text) && std::erase(words, "stall") > 0)
        return stallsOn(circuit, words, asker);

    const size_t equals = text.find('=');
    analysis::Condition condition = placeOf(experiment, trim(text.substr(0, equals)), asker);
    if (equals == text.npos)
        return condition;
    if (!condition.memory && condition.number)
        fail({}, "{} takes a token's number or its value, and not both", asker);
    condition.channels.resize(condition.memory ? 0 : 1);
    try {
        parseLiteral(trim(text.substr(equals), "= \t"),
                     condition.memory ? circuit.memories[condition.memory].type.element()
                                      : circuit.channels[condition.channels[0]].type,
                     condition.value.emplace());
    } catch (const BadLiteral& bad) {
        fail({}, "{}: {}", asker, bad.what());
    }
    return condition;
}

bool namesEnding(std::string_view text) {
    return text == "fault" || text == "deadlock" || text == "end";
}

uint64_t stepOfEnding(Run& run, std::string_view text, std::string_view asker) {
    const Status status = run.status().value_or(Status::Limit);
    if (text != "end" && text != nameOf(status))
        fail({}, "{}: this run has no {}; its status is '{}'", asker, text, nameOf(status));
    return run.stepsIn(run.length() - (status == Status::Deadlock || run.length() == 0 ? 0 : 1));
}

uint64_t stepOf(const Experiment& experiment, std::string_view text, std::string_view asker,
                uint64_t maxCycles) {
    text = trim(text);
    const auto leadIn = static_cast<int64_t>(experiment.circuit().leadIn);
    if (const auto cycle = toNumber<int64_t>(text)) {
        if (*cycle < -leadIn)
            fail({}, "{}: the first cycle is {}", asker, -leadIn);
        return static_cast<uint64_t>(*cycle) + leadIn;
    }
    if (namesEnding(text)) {
        Run run(experiment);
        run.runToEnd(maxCycles);
        return stepOfEnding(run, text, asker);
    }
    const auto step =
        analysis::firstStepOf(experiment, readCondition(experiment, text, asker), maxCycles);
    if (!step)
        fail({}, "{}: {} never comes in this run", asker, clip(text));
    return *step;
}

report::Window placeWindow(const Experiment& experiment, report::Window window,
                           std::string_view option, uint64_t maxCycles) {
    const report::Window whole;
    if (window.span && !window.around)
        fail({}, "--{0}-span needs --{0}-around", option);
    if (!window.around)
        return window;
    if (window.firstCycle != whole.firstCycle || window.lastCycle != whole.lastCycle)
        fail({}, "--{0}-around and --{0}-cycles both choose the cycles; give one of them", option);
    const uint64_t step =
        stepOf(experiment, *window.around, fmt::format("--{}-around", option), maxCycles);
    const uint64_t cycle = std::max<int64_t>(0, experiment.circuit().cycleAt(step));
    const uint64_t span = window.span.value_or(usualSpan);
    window.firstCycle = cycle - std::min(cycle, span);
    window.span = std::min(span, whole.lastCycle - cycle);
    window.lastCycle = cycle + *window.span;
    return window;
}

} // namespace sluice::api
