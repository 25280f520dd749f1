#include "api/interval_log.h"

#include <algorithm>

namespace sluice::api {

IntervalLog::IntervalLog(std::vector<LoopMonitor> monitors, OutputFile& file) : file_(file) {
    std::vector<ChannelId> channels;
    for (LoopMonitor& monitor : monitors) {
        const size_t muxes = monitor.channels.size();
        for (size_t i = 0; i < muxes; ++i) {
            channels.push_back({monitor.channels[i]});
            owners_.emplace_back(loops_.size(), i);
        }
        loops_.push_back({std::move(monitor), std::vector<uint64_t>(muxes)});
    }
    tap_.emplace(analysis::TokenTap::Wanted{std::move(channels)},
                 [this](const auto& token) { take(token); });
    file_.write("");
}

/// An iteration has begun when the slowest mux has taken its select.
void IntervalLog::take(const analysis::TokenTap::Tapped& token) {
    const auto [owner, mux] = owners_[token.channel];
    auto& [monitor, selects, iterations, sinceEntry, lastStep] = loops_[owner];
    ++selects[mux];
    if (std::ranges::min(selects) == iterations)
        return;
    const bool enters =
        std::ranges::count(monitor.entries, token.value.empty() ? 0 : token.value[0]) > 0;
    sinceEntry = enters ? 0 : sinceEntry + 1;
    file_.write(fmt::format(
        R"(II_INSTRUMENT: {{"loop": "{}", "depth": {}, "max_depth": {}, "iter": {}, "interval": {}}}{})",
        monitor.label, monitor.depth, monitor.maxDepth, sinceEntry,
        iterations == 0 ? "null" : fmt::to_string(token.step - lastStep), '\n'));
    ++iterations;
    lastStep = token.step;
}

} // namespace sluice::api
