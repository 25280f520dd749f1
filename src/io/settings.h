#pragma once

#include <array>
#include <filesystem>

#include "dialects/options.h"
#include "engine/engine.h"
#include "io/values/given.h"

namespace sluice::io {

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

struct WaveformSettings {
    std::optional<std::filesystem::path> file;
    std::vector<std::string> channels; ///< patterns; none means all
    uint64_t firstCycle = 0;
    uint64_t lastCycle = UINT64_MAX - 2;

    bool operator==(const WaveformSettings&) const = default;
};

/// Everything that the command line and a case file say about a run. Of two entries for one name,
/// the later counts.
struct Settings {
    dialects::BuildOptions build;
    engine::Tuning tuning;
    std::vector<Given> arguments; ///< by position; these count after a case's inputs
    std::vector<Named> caseInputs;
    std::vector<Named> inputs;
    std::optional<std::filesystem::path> vectors;
    std::vector<ForPort<std::filesystem::path>> outputs;
    bool random = false;
    uint64_t seed = 1;
    std::vector<ForPort<uint64_t>> tokens;
    std::vector<ForPort<std::vector<bool>>> stalls;
    uint64_t maxCycles = UINT64_MAX;
    bool transfers = false;
    bool races = false;
    WaveformSettings waveform;
    Expectation expect;
    bool runner = false;
    std::optional<std::filesystem::path> savedCase;
    /// The options that bear on the outcome, as they were given, for a saved case to repeat.
    std::vector<std::pair<std::string, std::string>> shaping;
};

/// The value of an option, and where it stood.
struct OptionValue {
    std::string_view option;
    std::string_view text;
    Origin origin;
};

/// A long option. The command line and case files both take their options from this one table.
struct Option {
    enum class Group {
        Circuit,   ///< decides which circuit a file stands for
        Testbench, ///< decides when its ports act, and for how long
        Run,
        Output, ///< names a file to write, or the form of the answer
    };

    std::string_view name;
    std::string_view value; ///< what help calls its value; empty for a flag
    Group group;
    std::string_view help;
    void (*apply)(Settings&, const OptionValue&);
};

std::span<const Option> options();

/// A value as `--in` takes it, which may be `@FILE`.
Given readGiven(const OptionValue& value);

/// A flag takes the text "true" or "false".
void applyOption(Settings& settings, const OptionValue& value);

} // namespace sluice::io
