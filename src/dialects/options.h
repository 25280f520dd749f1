#pragma once

#include <array>
#include <map>
#include <optional>

#include "circuit/behaviour.h"
#include "circuit/rtl_units.h"
#include "units/outside.h"

namespace sluice::dialects {

/// Another size for one unit.
struct UnitSetting {
    std::string unit;
    Knob knob;
    std::array<uint32_t, 2> value;

    bool operator==(const UnitSetting&) const = default;
};

/// A memory behind ports of the top function.
struct PortMemory {
    /// The names of each port's results, and then those of the arguments that take its answer.
    std::vector<std::vector<std::string>> loads, stores;
    units::AnswerTime time;
    Bandwidth bandwidth;

    bool operator==(const PortMemory&) const = default;
};

using PortMemories = std::map<std::string, PortMemory>;

/// Another file, with the bodies of external functions or of ops.
struct Linked {
    std::shared_ptr<const Source> source;

    bool operator==(const Linked& other) const { return source->text() == other.source->text(); }
};

/// It follows from the files and the other options, so it makes no difference between two sets of
/// those.
struct Rtl {
    std::shared_ptr<RtlUnits> units;

    bool operator==(const Rtl& /*other*/) const { return true; }
};

/// The options that decide which circuit a file stands for.
struct BuildOptions {
    std::optional<std::string> dialect;
    std::optional<std::string> top;
    std::optional<uint64_t> part; ///< from 1
    std::vector<Linked> links;
    std::vector<Linked> rtlFiles;
    std::optional<std::string> knownOps; ///< as `--units` says
    Rtl rtl;
    std::optional<uint64_t> channelDepth;
    bool bufferAll = false;
    bool showsUnsigned = false;
    std::optional<bool> hardwareFaults;
    std::optional<bool> transparentFifos;
    std::optional<bool> verilog;                              ///< Dynamatic's back end
    std::optional<std::pair<uint64_t, uint64_t>> queueDepths; ///< of loads and of stores
    std::map<std::string, uint64_t, std::less<>> latencies;   ///< by op, without its dialect
    std::vector<UnitSetting> unitSettings;
    std::map<std::string, uint64_t> room; ///< slots, by `CHANNEL` or `CHANNEL:UNIT`
    std::map<std::string, std::shared_ptr<const units::Callback>> bodies; ///< of external functions

    bool operator==(const BuildOptions&) const = default;
};

} // namespace sluice::dialects
