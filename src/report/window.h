#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sluice::report {

/// The cycles that a waveform or a page shows.
struct Window {
    uint64_t firstCycle = 0;
    uint64_t lastCycle = UINT64_MAX - 2;
    std::optional<std::string> around = {}; ///< an event, which then chooses the cycles
    std::optional<uint64_t> span = {};

    bool operator==(const Window&) const = default;
};

} // namespace sluice::report
