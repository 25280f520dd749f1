#include "api/options/settings.h"

#include <algorithm>
#include <variant>

#include <fmt/ranges.h>

#include "api/cases/case_file.h"
#include "dialects/dialect.h"
#include "dialects/load.h"
#include "rtl/library.h"
#include "support/limits.h"
#include "support/text.h"
#include "units/arithmetic.h"
#include "values/formats.h"

namespace sluice::api {
namespace {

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

void setInput(RunOptions& s, V v) {
    auto [name, value] = assignment(v, "NAME=VALUE");
    (v.origin.source ? s.caseInputs : s.inputs)
        .push_back({std::move(name), readGiven(value, s.files)});
}

void setKnob(CircuitOptions& s, const std::string& unit, Knob knob, uint32_t first,
             uint32_t second = 0) {
    std::erase_if(s.build.unitSettings,
                  [&](const auto& other) { return other.unit == unit && other.knob == knob; });
    s.build.unitSettings.push_back({unit, knob, {first, second}});
}

void setLatency(CircuitOptions& s, V v) {
    const auto [name, value] = assignment(v, "OP=N");
    const std::string op(dialects::withoutDialect(name));
    if (units::findArithmeticOp(op))
        s.build.latencies[op] = number(value, 0, limits::bufferSlots);
    else
        setKnob(s, name, Knob::Latency, number(value, 0, limits::bufferSlots));
}

void setTokens(TestbenchOptions& s, V v) {
    const auto [port, value] = assignment(v, "PORT=N");
    s.tokens.push_back({port, number(value, 0, limits::tokens), v.origin});
}

void setStall(TestbenchOptions& s, V v) {
    const auto [port, value] = assignment(v, "PORT=BITS");
    if (constexpr std::string_view prefix = "random:"; value.text.starts_with(prefix)) {
        const auto share = toNumber<double>(trim(value.text.substr(prefix.size())));
        if (!share || !(*share >= 0 && *share <= 1))
            bad(value, "a share from 0 to 1, as in random:0.5");
        const bool certain = *share == 0 || *share == 1;
        s.stalls.push_back({port, {{*share > 0}, certain ? std::nullopt : share}, v.origin});
        return;
    }
    if (value.text.empty() || value.text.find_first_not_of("01") != std::string_view::npos)
        bad(value, "a pattern of 0 and 1, such as 110, or random:P");
    std::vector<bool> pattern;
    for (const char bit : value.text)
        pattern.push_back(bit == '1');
    s.stalls.push_back({port, {std::move(pattern)}, v.origin});
}

/// The two sides of `FIRST..LAST`; without dots, both are the text.
std::array<std::string_view, 2> sidesOf(std::string_view text) {
    const size_t dots = text.find("..");
    return dots == std::string_view::npos
               ? std::array{text, text}
               : std::array{trim(text.substr(0, dots)), trim(text.substr(dots + 2))};
}

void setPause(TestbenchOptions& s, V v) {
    const auto [port, value] = assignment(v, "PORT=CYCLES");
    auto& spans = s.pauses.emplace_back(ForPort<CycleSpans>{port, {}, v.origin}).value;
    for (const std::string_view item : splitList(trim(value.text, "[]"))) {
        const auto [firstText, lastText] = sidesOf(item);
        const uint64_t first = number({v.option, firstText, v.origin}, 0, limits::pausedCycle);
        spans.push_back(
            {first, number({v.option, lastText, v.origin}, first, limits::pausedCycle) + 1});
    }
    if (spans.empty())
        bad(v, "some cycles, as in y=8,20..23");
}

void setVary(SearchOptions& s, V v) {
    s.variesPorts = s.variesChannels = s.variesInputs = false;
    for (const std::string_view item : v.text.empty() ? std::vector{v.text} : splitList(v.text)) {
        const std::string what =
            choice({v.option, item, v.origin}, {"ports", "channels", "inputs"});
        (what == "ports"      ? s.variesPorts
         : what == "channels" ? s.variesChannels
                              : s.variesInputs) = true;
    }
}

void setRange(SearchOptions& s, V v) {
    const auto [name, value] = assignment(v, "NAME=LO..HI");
    if (value.text.find("..") == std::string_view::npos)
        bad(v, "NAME=LO..HI");
    const auto [low, high] = sidesOf(value.text);
    s.ranges.push_back({name, {std::string(low), std::string(high)}, v.origin});
}

void setSeconds(SearchOptions& s, V v) {
    s.seconds = toNumber<double>(trim(v.text));
    if (!(s.seconds > 0.0))
        bad(v, "a number above 0");
}

void setShard(SearchOptions& s, V v) {
    const auto shard = Shard::parse(v.text);
    if (!shard)
        bad(v, "I/N, with I from 1 to N");
    s.shard = *shard;
}

report::Window& windowFor(OutputOptions& s, V v) {
    return v.option.starts_with("html") ? s.pageWindow : s.waveform.window;
}

void setWindow(OutputOptions& s, V v) {
    if (v.text.find("..") == std::string_view::npos)
        bad(v, "FIRST..LAST, of which either may be left out");
    const report::Window whole;
    const auto side = [&](std::string_view text, uint64_t otherwise) {
        return text.empty() ? otherwise
                            : std::min(whole.lastCycle, number({v.option, text, v.origin}));
    };
    report::Window& window = windowFor(s, v);
    window.firstCycle = side(sidesOf(v.text)[0], whole.firstCycle);
    window.lastCycle = side(sidesOf(v.text)[1], whole.lastCycle);
    if (window.firstCycle > window.lastCycle)
        bad(v, "a first cycle that is not after the last");
}

void setAround(OutputOptions& s, V v) {
    windowFor(s, v).around = trim(v.text);
}

void setSpan(OutputOptions& s, V v) {
    windowFor(s, v).span = number(v);
}

void setChannels(OutputOptions& s, V v) {
    for (const std::string_view pattern : splitList(v.text))
        s.waveform.channels.emplace_back(pattern);
}

void setOutput(OutputOptions& s, V v) {
    const auto [name, file] = assignment(v, "NAME=FILE");
    s.outputs.push_back({name, path(file), v.origin});
}

void setQueueDepths(CircuitOptions& s, V v) {
    const bool ofOne = v.text.find('=') != std::string_view::npos;
    const auto [unit, value] = ofOne ? assignment(v, "UNIT=L,S") : std::pair(std::string(), v);
    const auto depths = splitList(trim(value.text, "[]"));
    if (depths.empty() || depths.size() > 2)
        bad(v, "L,S");
    const uint64_t loads = number({v.option, depths.front(), v.origin}, 1, limits::queueEntries);
    const uint64_t stores = number({v.option, depths.back(), v.origin}, 1, limits::queueEntries);
    if (ofOne)
        setKnob(s, unit, Knob::Depths, loads, stores);
    else
        s.build.queueDepths = {loads, stores};
}

void setSlots(CircuitOptions& s, V v) {
    const auto [unit, value] = assignment(v, "UNIT=N");
    setKnob(s, unit, Knob::Slots, number(value, 0, limits::bufferSlots));
}

void setRoom(CircuitOptions& s, V v) {
    const auto [channel, value] = assignment(v, "CHANNEL=N");
    s.build.room[channel] = number(value, 0, limits::bufferSlots);
}

void setMemoryLatency(TestbenchOptions& s, V v) {
    const auto [name, value] = assignment(v, "NAME=LO[..HI]");
    const auto [low, high] = sidesOf(value.text);
    const uint64_t least = number({v.option, low, v.origin}, 1, limits::bufferSlots);
    const uint64_t most = number({v.option, high, v.origin}, least, limits::bufferSlots);
    s.memoryLatencies.push_back({name, {least, most}, v.origin});
}

void setMemory(TestbenchOptions& s, V v) {
    constexpr std::string_view form = "NAME=KEY:N,..., as in a=outstanding:8,banks:4,interval:2";
    const auto [name, value] = assignment(v, form);
    if (value.text.empty())
        bad(v, form);
    for (const std::string_view item : splitList(value.text)) {
        const size_t colon = item.find(':');
        if (colon == std::string_view::npos)
            bad(v, form);
        const std::string key = choice({v.option, trim(item.substr(0, colon)), v.origin},
                                       {"outstanding", "banks", "interval"});
        const auto member = key == "outstanding" ? &Bandwidth::outstanding
                            : key == "banks"     ? &Bandwidth::banks
                                                 : &Bandwidth::interval;
        const uint64_t most = key == "banks" ? limits::banks : limits::bufferSlots;
        const std::string option = fmt::format("memory {}={}", name, key);
        s.memoryLimits.push_back(
            {name,
             {member, number({option, item.substr(colon + 1), v.origin}, 1, most)},
             v.origin});
    }
}

void setMemoryPort(TestbenchOptions& s, V v) {
    const bool loads = v.option == "load-port";
    const std::string_view form = optionNamed(v.option).value;
    const auto [name, value] = assignment(v, form);
    const auto ports = splitList(value.text);
    if (ports.size() != 2 && ports.size() != 3)
        bad(v, form);
    auto& all = loads ? s.portMemories[name].loads : s.portMemories[name].stores;
    if (std::vector<std::string> port(ports.begin(), ports.end());
        std::ranges::count(all, port) == 0)
        all.push_back(std::move(port));
}

void setFailOn(VerdictOptions& s, V v) {
    s = {};
    for (const std::string_view item : splitList(v.text)) {
        const std::string finding =
            choice({v.option, item, v.origin}, {"race", "warning", "inner", "slower", "none"});
        s.failsOnRace |= finding == "race";
        s.failsOnWarning |= finding == "warning";
        s.failsOnInner |= finding == "inner";
        s.failsOnSlower |= finding == "slower";
    }
}

void setWaveform(OutputOptions& s, V v) {
    s.waveform.file = path(v);
    const std::string extension = lowerCase(s.waveform.file->extension().string());
    for (const std::string_view other : {".ghw", ".lxt", ".lxt2", ".vzt", ".fsdb", ".gz"})
        if (extension == other)
            fail(v.origin, "--vcd writes no {} file; end the name in .vcd, .fst or .csv", other);
}

void setTop(CircuitOptions& s, V v) {
    s.build.top = v.text;
}

void addLink(CircuitOptions& s, V v) {
    const dialects::Linked linked{s.files.read(path(v))};
    if (std::ranges::count(s.build.links, linked) == 0)
        s.build.links.push_back(linked);
}

void addRtl(CircuitOptions& s, V v) {
    if (!rtl::languageOf(path(v)))
        bad(v, "a file that ends in .v, .sv, .vhd or .vhdl");
    const dialects::Linked file{s.files.read(path(v))};
    requireText(*file.source);
    if (std::ranges::count(s.build.rtlFiles, file) == 0)
        s.build.rtlFiles.push_back(file);
}

void setEngine(RunOptions& s, V v) {
    const std::vector<engine::NamedTuning> all = engine::namedTunings();
    std::vector<std::string> names;
    std::ranges::transform(all, std::back_inserter(names), &engine::NamedTuning::name);
    s.tuning = std::ranges::find(all, choice(v, names), &engine::NamedTuning::name)->tuning;
}

/// In the order of `Group`. What an option can set is what says which commands obey it.
template <class... Parts>
using SetterOf = std::variant<void (*)(Parts&, V)...>;
using Setter =
    SetterOf<CircuitOptions, TestbenchOptions, RunOptions, OutputOptions, SummaryOptions,
             CheckOptions, VerdictOptions, SizingOptions, SearchOptions, EachCaseOptions>;

struct Option {
    constexpr Option(std::string_view name, std::string_view value, std::string_view help,
                     Setter setter)
        : info{name, value, static_cast<Group>(setter.index()), help}, set(setter) {}

    OptionInfo info;
    Setter set;
};

constexpr Option table[] = {
    {"top", "NAME", "The function; by default the one that nothing instantiates, or main", setTop},
    {"top-level-function", "NAME", "The same as --top", setTop},
    {"part", "N", "Which of the inputs that '// -----' separates, from 1",
     [](CircuitOptions& s, V v) { s.build.part = number(v, 1); }},
    {"link", "FILE", "Another file, with the bodies of external functions", addLink},
    {"rtl", "FILE", "Verilog or VHDL with the body of an op or of an external function", addRtl},
    {"units", "checked|builtin|rtl",
     "Known ops are checked against the RTL at hand, keep their built-in equations, or are all "
     "imported",
     [](CircuitOptions& s, V v) {
         s.build.knownOps = choice(v, {"checked", "builtin", "rtl"});
     }},
    {"dialect", "NAME", "Overrides what is recognised from the text",
     [](CircuitOptions& s, V v) { s.build.dialect = choice(v, dialects::dialectNames()); }},
    {"channel-depth", "N", "A transparent FIFO of depth N on every channel; 0 is a wire",
     [](CircuitOptions& s, V v) { s.build.channelDepth = number(v, 0, limits::bufferSlots); }},
    {"buffer-all", "", "Buffer a file from before buffer placement",
     [](CircuitOptions& s, V v) { s.build.bufferAll = flag(v); }},
    {"latency", "OP=N", "The latency of every such op, as in mulf=4, or of the unit of that name",
     setLatency},
    {"slots", "UNIT=N", "The slots of one buffer", setSlots},
    {"room", "CHANNEL=N", "Add N slots, as size would; CHANNEL:UNIT is one use of a value",
     setRoom},
    {"fifo", "seq|transparent", "The meaning of CIRCT's fifo buffers",
     [](CircuitOptions& s, V v) {
         s.build.transparentFifos = choice(v, {"seq", "transparent"}) != "seq";
     }},
    {"hdl", "vhdl|verilog", "Dynamatic's back end; by default that of the folder, or VHDL",
     [](CircuitOptions& s, V v) {
         s.build.verilog = choice(v, {"vhdl", "verilog"}) != "vhdl";
     }},
    {"hardware-faults", "",
     "The values of the upstream hardware where it is wrong; the default for a Dynamatic folder",
     [](CircuitOptions& s, V v) { s.build.hardwareFaults = flag(v); }},
    {"unsigned", "", "Print and write integers without a sign",
     [](CircuitOptions& s, V v) { s.build.showsUnsigned = flag(v); }},
    {"lsq-depth", "[UNIT=]L,S", "The depths of Dynamatic's load and store queues, or of one",
     setQueueDepths},
    {"in", "NAME=VALUE", "An argument or memory: a literal, a list, @FILE or random[:LO..HI]",
     setInput},
    {"vectors", "DIR", "Inputs and expectations from a Dynamatic sim folder",
     [](RunOptions& s, V v) { s.vectors = path(v); }},
    {"out", "NAME=FILE", "Write a result or a memory, in the format of the file's extension",
     setOutput},
    {"sim-out", "DIR",
     "Write there what Dynamatic's testbench would: output_*.dat, and intervals.txt",
     [](OutputOptions& s, V v) { s.simFolder = path(v); }},
    {"random", "", "Random values for every input that has none",
     [](RunOptions& s, V v) { s.random = flag(v); }},
    {"seed", "N", "The seed of random values; by default 1",
     [](RunOptions& s, V v) { s.seed = number(v); }},
    {"tokens", "PORT=N", "How many tokens an output must deliver, or a control argument offers",
     setTokens},
    {"stall", "PORT=BITS",
     "A repeating pattern, such as 110, of the cycles in which a port may act; or random:P for a "
     "share of them",
     setStall},
    {"pause", "PORT=CYCLES", "Cycles in which a port or a channel does not act, as in y=8,20..23",
     setPause},
    {"drain", "", "Outputs give as many tokens as they will",
     [](TestbenchOptions& s, V v) { s.drain = flag(v); }},
    {"memory-latency", "NAME=LO[..HI]", "The cycles that a memory behind ports takes to answer",
     setMemoryLatency},
    {"memory", "NAME=KEY:N,...",
     "Its outstanding requests, its banks, and the interval between requests to one bank",
     setMemory},
    {"load-port", "NAME=ADDRESS,DATA[,DONE]",
     "Put the memory NAME behind a result and an argument; DONE gets a token with each answer",
     setMemoryPort},
    {"store-port", "NAME=ADDRESS,DATA,DONE",
     "The same for stores; one result may have both address and data", setMemoryPort},
    {"max-cycles", "N", "Stop after N cycles",
     [](TestbenchOptions& s, V v) { s.maxCycles = number(v); }},
    {"engine", "NAME",
     "auto, or one tier alone: event, replay, tables, tokens, or one of the last three with "
     "native- in front",
     setEngine},
    {"transfers", "", "Also give each channel's transfers",
     [](SummaryOptions& s, V v) { s.transfers = flag(v); }},
    {"unordered", "PORT", "That output's tokens may come in any order",
     [](CheckOptions& s, V v) { s.expect.unordered.emplace_back(trim(v.text), v.origin); }},
    {"races", "", "Look for races on memories and at merges",
     [](CheckOptions& s, V v) { s.races = flag(v); }},
    {"expect", "values|all", "With values, check only a case's status, results and memories",
     [](CheckOptions& s, V v) {
         s.expectsValuesOnly = choice(v, {"values", "all"}) == "values";
     }},
    {"fail-on", "race,warning,inner,slower",
     "Such a finding gives exit status 1; race implies --races, inner is for diff, and slower for "
     "test --baseline",
     setFailOn},
    {"runner", "", "Act as CIRCT's handshake-runner; it implies --buffer-all",
     [](SummaryOptions& s, V v) { s.runner = flag(v); }},
    {"save-case", "FILE", "Record the inputs and the outcome as a case file",
     [](OutputOptions& s, V v) { s.savedCase = path(v); }},
    {"vcd", "FILE",
     "Write the waveform; as FST or for Dynamatic's visualizer, if the name ends in .fst or .csv",
     setWaveform},
    {"vcd-channels", "PATTERN,...", "Only these channels, as in %12#0,stage.0/*", setChannels},
    {"vcd-cycles", "FIRST..LAST", "Only these cycles", setWindow},
    {"vcd-around", "EVENT",
     "Only the cycles around CHANNEL@N, CHANNEL=VALUE, MEMORY[INDEX], fault, deadlock or end",
     setAround},
    {"vcd-span", "N", "So many cycles on either side of that; by default 100", setSpan},
    {"vcd-occupancy", "", "Also how full each buffer and queue is; --vcd-around implies it",
     [](OutputOptions& s, V v) { s.waveform.occupancy = flag(v); }},
    {"html", "FILE",
     "Write a self-contained page, with the profile and a drawing that plays the run",
     [](OutputOptions& s, V v) { s.page = path(v); }},
    {"html-cycles", "FIRST..LAST",
     "The cycles that it plays; by default those round the hang, the fault or the slowest loop",
     setWindow},
    {"html-around", "EVENT", "The cycles around an event, as for --vcd-around", setAround},
    {"html-span", "N", "So many cycles on either side of that; by default 100", setSpan},
    {"queues", "", "Also choose the depths of load-store queues",
     [](SizingOptions& s, V v) { s.queues = flag(v); }},
    {"pareto", "", "Also give the front of cycles against bits; -o may then be left out",
     [](SizingOptions& s, V v) { s.pareto = flag(v); }},
    {"pareto-out", "DIR", "Write the circuit of each point of that front into a folder",
     [](SizingOptions& s, V v) { s.paretoFolder = path(v); }},
    {"keep", "PATTERN,...", "Leave these buffers and queues as they are",
     [](SizingOptions& s, V v) {
         if (trim(v.text).empty())
             bad(v, "the name of a buffer");
         for (const std::string_view pattern : splitList(v.text))
             s.kept.emplace_back(pattern);
     }},
    {"vary", "ports,channels,inputs",
     "When ports act; delays and room on channels; the inputs that have no value. By default "
     "ports,inputs",
     setVary},
    {"against", "GOOD", "A circuit that must give the same values",
     [](SearchOptions& s, V v) { s.against = path(v); }},
    {"range", "NAME=LO..HI", "The bounds of an input that is varied", setRange},
    {"trials", "N", "Stop after N trials; the answer then depends only on --seed",
     [](SearchOptions& s, V v) { s.trials = number(v, 1); }},
    {"seconds", "S", "Stop after S seconds; by default 10, unless --trials is given", setSeconds},
    {"jobs", "N", "How many threads make trials; by default one for each core",
     [](SearchOptions& s, V v) { s.jobs = number(v, 1, limits::threads); }},
    {"shard", "I/N", "Make the Ith of N different sets of trials, from 1", setShard},
    {"verify", "", "Each case that finishes must also pass verify",
     [](EachCaseOptions& s, V v) { s.verifies = flag(v); }},
};

const Option& rowNamed(std::string_view name, Location where) {
    std::vector<std::string> names;
    for (const Option& option : table)
        if (option.info.name == name)
            return option;
    for (const Option& option : table)
        names.emplace_back(option.info.name);
    fail(where, "there is no option '{}'; {}", name, suggest(name, names));
}

} // namespace

Expectation CheckOptions::expectation() const {
    Expectation checked = expect;
    if (expectsValuesOnly) {
        checked.cycles.reset();
        checked.transfers.clear();
    }
    return checked;
}

const OptionInfo& optionNamed(std::string_view name, Location where) {
    return rowNamed(name, where).info;
}

Given readGiven(const OptionValue& value, InputFiles& files) {
    if (value.text.starts_with('@'))
        return values::readValues(
            files.read(path({value.option, value.text.substr(1), value.origin}),
                       value.origin.source ? value.origin.source->name() : ""));
    Given given = Given::fromText(value.text);
    given.origin = value.origin;
    return given;
}

void applyOption(Settings& settings, const OptionValue& value) {
    const Option& option = rowNamed(value.option, value.origin);
    std::visit([&](auto set) { set(settings, value); }, option.set);
    if (option.info.value.empty()) // a flag that is off asks for nothing
        std::erase_if(settings.given,
                      [&](const GivenOption& other) { return other.name == value.option; });
    if (!option.info.value.empty() || flag(value) || option.info.group <= Group::Run)
        settings.given.push_back(
            {std::string(value.option), std::string(value.text), value.origin});

    settings.argumentsAsRunner = settings.runner;
    if (value.option == "runner" && settings.runner)
        applyOption(settings, {"buffer-all", "true", value.origin});
}

void applyOptions(Settings& settings, const Options& options) {
    const auto isCase = [](const auto& option) { return option.first == "case"; };
    if (const auto last = std::find_if(options.rbegin(), options.rend(), isCase);
        last != options.rend())
        applyCase(settings, settings.files.read(last->second, last->second));
    settings.cases = std::ranges::count_if(options, isCase);
    for (const auto& option : options)
        if (!isCase(option))
            applyOption(settings, {option.first, option.second, {}});
}

} // namespace sluice::api

std::span<const sluice::OptionInfo> sluice::optionTable() {
    static constexpr auto infos = [] {
        std::array<OptionInfo, std::size(api::table)> all{};
        std::ranges::transform(api::table, all.begin(), &api::Option::info);
        return all;
    }();
    return infos;
}
