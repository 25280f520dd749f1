#pragma once

#include "analysis/tokens/tap.h"
#include "api/options/settings.h"

namespace sluice::api {

/// The lines that Dynamatic's `ii_monitor` instances print, one for each iteration of a loop.
class IntervalLog {
public:
    IntervalLog(std::vector<LoopMonitor> monitors, OutputFile& file);

    Watcher& watcher() { return *tap_; }

private:
    struct Loop {
        LoopMonitor monitor;
        std::vector<uint64_t> selects; ///< how many each mux has taken
        uint64_t iterations = 0, sinceEntry = 0, lastStep = 0;
    };

    void take(const analysis::TokenTap::Tapped& token);

    OutputFile& file_;
    std::vector<Loop> loops_;
    std::vector<std::pair<size_t, size_t>> owners_; ///< the loop and the mux of each tapped channel
    std::optional<analysis::TokenTap> tap_;
};

} // namespace sluice::api
