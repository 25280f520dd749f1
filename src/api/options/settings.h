#pragma once

#include <array>
#include <filesystem>

#include "dialects/options.h"
#include "report/vcd.h"
#include "sluice/options.h"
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
    /// The absolute error that an f32 and an f64 may have.
    std::optional<std::array<double, 2>> tolerance;

    bool checksAnything() const {
        return status || cycles || results || !memories.empty() || !transfers.empty();
    }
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

/// Everything that the command line and a case file say about a run. Of two entries for one name,
/// the later counts.
struct Settings {
    dialects::BuildOptions build;
    engine::Tuning tuning;
    std::vector<Given> arguments; ///< by position; these count after a case's inputs
    std::vector<std::filesystem::path> caseFiles;
    std::vector<Named> caseInputs;
    std::vector<Named> inputs;
    std::optional<std::filesystem::path> vectors;
    std::vector<ForPort<std::filesystem::path>> outputs;
    bool random = false;
    uint64_t seed = 1;
    std::vector<ForPort<uint64_t>> tokens;
    std::vector<ForPort<Stall>> stalls;
    bool drain = false;
    std::vector<std::string> openPorts;  ///< which only the library can have
    dialects::PortMemories portMemories; ///< those whose ports an option names
    std::vector<ForPort<units::AnswerTime>> memoryLatencies;
    uint64_t maxCycles = UINT64_MAX;
    bool transfers = false;
    bool races = false;
    bool failsOnRace = false;
    bool failsOnWarning = false;
    bool expectsValuesOnly = false;
    report::WaveformSettings waveform;
    Expectation expect;
    bool runner = false;
    std::optional<std::filesystem::path> savedCase;
    /// The options that bear on the outcome, as they were given, for a saved case to repeat.
    std::vector<std::pair<std::string, std::string>> shaping;

    /// What is checked of `expect`.
    Expectation expectation() const;
};

/// The value of an option, and where it stood.
struct OptionValue {
    std::string_view option;
    std::string_view text;
    Origin origin;
};

/// A value as `--in` takes it, which may be `@FILE`.
Given readGiven(const OptionValue& value);

/// A flag takes the text "true" or "false".
void applyOption(Settings& settings, const OptionValue& value);

/// Applies the last `case`, and then the others.
void applyOptions(Settings& settings, const Options& options);

/// Throws if there is none of that name.
const OptionInfo& optionNamed(std::string_view name, Location where = {});

} // namespace sluice::api
