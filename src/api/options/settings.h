#pragma once

#include <array>
#include <filesystem>

#include "dialects/options.h"
#include "engine/tuning.h"
#include "report/waveform/choice.h"
#include "sluice/files.h"
#include "sluice/options.h"
#include "support/shard.h"
#include "values/given.h"

namespace sluice::api {

using values::Given;
using values::Named;
using values::Origin;

/// What a run should give. All of it is optional.
struct Expectation {
    struct Transfers {
        std::string channel;
        std::array<int64_t, 3> countFirstLast;
        Origin origin;
    };

    std::optional<Status> status;
    std::optional<uint64_t> cycles;
    std::optional<std::vector<Given>> results;
    Origin resultsOrigin;
    std::vector<Named> memories;
    std::vector<Transfers> transfers;
    std::vector<Named> outputs; ///< results by name
    std::vector<std::pair<std::string, Origin>>
        unordered; ///< results whose tokens may come in any order
    /// The absolute error that an f32 and an f64 may have.
    std::optional<std::array<double, 2>> tolerance;

    /// An infinity matches one of the other sign, as in Dynamatic's own check.
    bool anyInfinity = false;
};

template <class Value>
struct ForPort {
    std::string port;
    Value value;
    Origin origin;
};

/// The cycles in which a port may act: a pattern, or else a share of them at random.
struct Stall {
    std::vector<bool> pattern;
    std::optional<double> share = {};
};

/// The first cycle of each, and the one after its last.
using CycleSpans = std::vector<std::array<uint64_t, 2>>;

using Group = OptionInfo::Group;

constexpr unsigned bitOf(Group group) {
    return 1U << static_cast<unsigned>(group);
}

/// An option as it was given.
struct GivenOption {
    std::string name, text;
    Origin origin;
};

// Each group of options has a type. Of two entries for one name, the later counts.

struct CircuitOptions {
    static constexpr unsigned groups = bitOf(Group::Circuit);

    dialects::BuildOptions build;
    InputFiles files;               ///< all that has been read for these options and the others
    std::vector<GivenOption> given; ///< likewise of all groups
};

struct TestbenchOptions {
    std::vector<ForPort<uint64_t>> tokens;
    std::vector<ForPort<Stall>> stalls;
    std::vector<ForPort<CycleSpans>> pauses; ///< these add up
    bool drain = false;
    std::vector<std::string> openPorts;  ///< which only the library can have
    dialects::PortMemories portMemories; ///< those whose ports an option names
    std::vector<ForPort<units::AnswerTime>> memoryLatencies;
    std::vector<ForPort<std::pair<uint32_t Bandwidth::*, uint32_t>>> memoryLimits;
    uint64_t maxCycles = UINT64_MAX;
};

/// All that decides the outcome of a run.
struct RunOptions : CircuitOptions, TestbenchOptions {
    static constexpr unsigned groups =
        bitOf(Group::Circuit) | bitOf(Group::Testbench) | bitOf(Group::Run);

    engine::Tuning tuning;
    std::vector<Given> arguments; ///< by position; these count after a case's inputs
    bool argumentsAsRunner = false;
    std::vector<Named> caseInputs;
    std::vector<Named> inputs;
    std::optional<std::filesystem::path> vectors;
    bool random = false;
    uint64_t seed = 1;
};

struct OutputOptions {
    static constexpr unsigned groups = bitOf(Group::Output);

    std::vector<ForPort<std::filesystem::path>> outputs;
    report::WaveformSettings waveform;
    std::optional<std::filesystem::path> page;
    report::Window pageWindow;
    std::optional<std::filesystem::path> savedCase;
    std::optional<std::filesystem::path> simFolder;
};

struct SummaryOptions {
    static constexpr unsigned groups = bitOf(Group::Summary);

    bool runner = false;
    bool transfers = false;
};

struct CheckOptions {
    static constexpr unsigned groups = bitOf(Group::Checks);

    bool races = false;
    bool expectsValuesOnly = false;
    Expectation expect;

    /// What is checked of `expect`.
    Expectation expectation() const;
};

struct VerdictOptions {
    static constexpr unsigned groups = bitOf(Group::Verdict);

    bool failsOnRace = false;
    bool failsOnWarning = false;
    bool failsOnInner = false;
    bool failsOnSlower = false;
};

struct SizingOptions {
    static constexpr unsigned groups = bitOf(Group::Sizing);

    bool queues = false;
    bool pareto = false;
    std::optional<std::filesystem::path> paretoFolder;
    std::vector<std::string> kept; ///< patterns
};

struct SearchOptions {
    static constexpr unsigned groups = bitOf(Group::Search);

    bool variesPorts = true, variesChannels = false, variesInputs = true;
    std::optional<std::filesystem::path> against;
    std::vector<ForPort<std::array<std::string, 2>>> ranges;
    std::optional<uint64_t> trials;
    std::optional<double> seconds;
    std::optional<size_t> jobs;
    Shard shard;
};

struct EachCaseOptions {
    static constexpr unsigned groups = bitOf(Group::Suite);

    bool verifies = false;
};

/// Everything that the command line and a case file say. No command reads it: each takes what it
/// obeys, as obeyed.h has it.
struct Settings : RunOptions,
                  OutputOptions,
                  SummaryOptions,
                  CheckOptions,
                  VerdictOptions,
                  SizingOptions,
                  SearchOptions,
                  EachCaseOptions {
    size_t cases = 0; ///< of which only the last has been applied
};

/// The value of an option, and where it stood.
struct OptionValue {
    std::string_view option;
    std::string_view text;
    Origin origin;
};

/// A value as `--in` takes it, which may be `@FILE`.
Given readGiven(const OptionValue& value, InputFiles& files);

/// A flag takes the text "true" or "false".
void applyOption(Settings& settings, const OptionValue& value);

/// Applies the last `case`, and then the others.
void applyOptions(Settings& settings, const Options& options);

/// Throws if there is none of that name.
const OptionInfo& optionNamed(std::string_view name, Location where = {});

} // namespace sluice::api
