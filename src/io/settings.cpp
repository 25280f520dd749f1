#include "io/settings.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "dialects/dialect.h"
#include "dialects/load.h"
#include "io/values/formats.h"
#include "support/limits.h"
#include "support/text.h"
#include "units/arithmetic.h"

namespace sluice::io {
namespace {

using S = Settings&;
using V = const OptionValue&;

[[noreturn]] void bad(V value, std::string_view wanted) {
    fail(value.origin, "--{} needs {}, not '{}'", value.option, wanted, clip(value.text));
}

uint64_t number(V value, uint64_t least = 0, uint64_t most = UINT64_MAX) {
    const auto parsed = toNumber<uint64_t>(trim(value.text));
    if (!parsed || *parsed < least || *parsed > most)
        bad(value, most == UINT64_MAX
                       ? fmt::format("a whole number from {} on", least)
                       : fmt::format("a whole number from {} to {}", least, grouped(most)));
    return *parsed;
}

bool flag(V value) {
    if (value.text != "true" && value.text != "false")
        bad(value, "true or false");
    return value.text == "true";
}

std::string choice(V value, const std::vector<std::string>& choices) {
    if (std::ranges::find(choices, value.text) == choices.end())
        bad(value, fmt::format("{}", fmt::join(choices, " or ")));
    return std::string(value.text);
}

/// The two sides of `NAME=VALUE`.
std::pair<std::string, OptionValue> assignment(V value, std::string_view form) {
    const size_t equals = value.text.find('=');
    if (equals == 0 || equals == std::string_view::npos)
        bad(value, form);
    return {std::string(trim(value.text.substr(0, equals))),
            {value.option, trim(value.text.substr(equals + 1)), value.origin}};
}

/// A path in a case file is relative to that file.
std::filesystem::path path(V value) {
    if (value.text.empty())
        bad(value, "a file name");
    const auto& source = value.origin.source;
    return source ? std::filesystem::path(source->name()).parent_path() / value.text
                  : std::filesystem::path(value.text);
}

void setInput(S s, V v) {
    auto [name, value] = assignment(v, "NAME=VALUE");
    (v.origin.source ? s.caseInputs : s.inputs).push_back({std::move(name), readGiven(value)});
}

void setLatency(S s, V v) {
    const auto [name, value] = assignment(v, "OP=N");
    const std::string op(dialects::withoutDialect(name));
    if (!units::findArithmeticOp(op)) {
        std::vector<std::string> names;
        for (const auto table : {units::integerOps(), units::realOps()})
            for (const units::ArithmeticOp& row : table)
                names.emplace_back(row.name);
        fail(v.origin, "--latency: there is no arithmetic op '{}'; {}", name, suggest(op, names));
    }
    s.build.latencies[op] = number(value, 0, limits::bufferSlots);
}

void setTokens(S s, V v) {
    const auto [port, value] = assignment(v, "PORT=N");
    s.tokens.push_back({port, number(value, 0, limits::tokens), v.origin});
}

void setStall(S s, V v) {
    const auto [port, value] = assignment(v, "PORT=BITS");
    if (value.text.empty() || value.text.find_first_not_of("01") != std::string_view::npos)
        bad(value, "a pattern of 0 and 1, such as 110");
    std::vector<bool> pattern;
    for (const char bit : value.text)
        pattern.push_back(bit == '1');
    s.stalls.push_back({port, std::move(pattern), v.origin});
}

void setWindow(S s, V v) {
    const size_t dots = v.text.find("..");
    if (dots == std::string_view::npos)
        bad(v, "FIRST..LAST, of which either may be left out");
    const WaveformSettings whole;
    const auto side = [&](std::string_view text, uint64_t otherwise) {
        return text.empty() ? otherwise
                            : std::min(whole.lastCycle, number({v.option, text, v.origin}));
    };
    s.waveform.firstCycle = side(v.text.substr(0, dots), whole.firstCycle);
    s.waveform.lastCycle = side(v.text.substr(dots + 2), whole.lastCycle);
    if (s.waveform.firstCycle > s.waveform.lastCycle)
        bad(v, "a first cycle that is not after the last");
}

void setChannels(S s, V v) {
    for (const std::string_view pattern : splitList(v.text))
        s.waveform.channels.emplace_back(pattern);
}

void setOutput(S s, V v) {
    const auto [name, file] = assignment(v, "NAME=FILE");
    s.outputs.push_back({name, path(file), v.origin});
}

void setQueueDepths(S s, V v) {
    const auto depths = splitList(v.text);
    if (depths.empty() || depths.size() > 2)
        bad(v, "L,S");
    s.build.queueDepths = {number({v.option, depths.front(), v.origin}, 1, limits::queueEntries),
                           number({v.option, depths.back(), v.origin}, 1, limits::queueEntries)};
}

void setTop(S s, V v) {
    s.build.top = v.text;
}

void setRunner(S s, V v) {
    s.runner = flag(v);
    if (s.runner)
        applyOption(s, {"buffer-all", "true", v.origin});
}

void setEngine(S s, V v) {
    const std::vector<engine::NamedTuning> all = engine::namedTunings();
    std::vector<std::string> names;
    std::ranges::transform(all, std::back_inserter(names), &engine::NamedTuning::name);
    s.tuning = std::ranges::find(all, choice(v, names), &engine::NamedTuning::name)->tuning;
}

constexpr auto ofCircuit = Option::Group::Circuit;
constexpr auto ofTestbench = Option::Group::Testbench;
constexpr auto ofRun = Option::Group::Run;
constexpr auto ofOutput = Option::Group::Output;

constexpr Option table[] = {
    {"top", "NAME", ofCircuit,
     "The function; by default the one that nothing instantiates, or main", setTop},
    {"top-level-function", "NAME", ofCircuit, "The same as --top", setTop},
    {"part", "N", ofCircuit, "Which of the inputs that '// -----' separates, from 1",
     [](S s, V v) { s.build.part = number(v, 1); }},
    {"dialect", "NAME", ofCircuit, "Overrides what is recognised from the text",
     [](S s, V v) { s.build.dialect = choice(v, dialects::dialectNames()); }},
    {"channel-depth", "N", ofCircuit, "A transparent FIFO of depth N on every channel; 0 is a wire",
     [](S s, V v) { s.build.channelDepth = number(v, 0, limits::bufferSlots); }},
    {"buffer-all", "", ofCircuit, "A two-stage seq buffer on every channel that has none",
     [](S s, V v) { s.build.bufferAll = flag(v); }},
    {"latency", "OP=N", ofCircuit, "The latency of every such op, as in mulf=4", setLatency},
    {"fifo", "seq|transparent", ofCircuit, "The meaning of CIRCT's fifo buffers",
     [](S s, V v) {
         s.build.transparentFifos = choice(v, {"seq", "transparent"}) != "seq";
     }},
    {"hdl", "vhdl|verilog", ofCircuit,
     "Dynamatic's back end; by default that of the folder, or VHDL",
     [](S s, V v) {
         s.build.verilog = choice(v, {"vhdl", "verilog"}) != "vhdl";
     }},
    {"lsq-depth", "L,S", ofCircuit, "The depths of Dynamatic's load and store queues",
     setQueueDepths},
    {"in", "NAME=VALUE", ofRun,
     "An argument or memory: a literal, a list, @FILE or random[:LO..HI]", setInput},
    {"vectors", "DIR", ofRun, "Inputs and expectations from a Dynamatic sim folder",
     [](S s, V v) { s.vectors = path(v); }},
    {"out", "NAME=FILE", ofOutput,
     "Write a result or a memory, in the format of the file's extension", setOutput},
    {"random", "", ofRun, "Random values for every input that has none",
     [](S s, V v) { s.random = flag(v); }},
    {"seed", "N", ofRun, "The seed of random values; by default 1",
     [](S s, V v) { s.seed = number(v); }},
    {"tokens", "PORT=N", ofTestbench,
     "How many tokens an output must deliver, or a control argument offers", setTokens},
    {"stall", "PORT=BITS", ofTestbench,
     "A repeating pattern, such as 110, of the cycles in which a port may act", setStall},
    {"max-cycles", "N", ofTestbench, "Stop after N cycles",
     [](S s, V v) { s.maxCycles = number(v); }},
    {"engine", "NAME", ofRun,
     "auto, or one tier alone: event, replay, tables, native-replay or native-tables", setEngine},
    {"transfers", "", ofRun, "Also give each channel's transfers",
     [](S s, V v) { s.transfers = flag(v); }},
    {"races", "", ofRun, "Look for memory races", [](S s, V v) { s.races = flag(v); }},
    {"runner", "", ofOutput, "Act as CIRCT's handshake-runner; it implies --buffer-all", setRunner},
    {"save-case", "FILE", ofOutput, "Record the inputs and the outcome as a case file",
     [](S s, V v) { s.savedCase = path(v); }},
    {"vcd", "FILE", ofOutput, "Write the waveform", [](S s, V v) { s.waveform.file = path(v); }},
    {"vcd-channels", "PATTERN,...", ofOutput, "Only these channels, as in %12#0,stage.0/*",
     setChannels},
    {"vcd-cycles", "FIRST..LAST", ofOutput, "Only these cycles", setWindow},
};

} // namespace

std::span<const Option> options() {
    return table;
}

Given readGiven(const OptionValue& value) {
    if (value.text.starts_with('@'))
        return readValues(path({value.option, value.text.substr(1), value.origin}));
    Given given = Given::fromText(value.text);
    given.origin = value.origin;
    return given;
}

void applyOption(Settings& settings, const OptionValue& value) {
    const auto* option = std::ranges::find(table, value.option, &Option::name);
    if (option == std::end(table)) {
        std::vector<std::string> names;
        for (const Option& known : table)
            names.emplace_back(known.name);
        fail(value.origin, "there is no option '{}'; {}", value.option,
             suggest(value.option, names));
    }
    option->apply(settings, value);
    if (option->group == ofCircuit || option->group == ofTestbench)
        settings.shaping.emplace_back(value.option, value.text);
}

} // namespace sluice::io
