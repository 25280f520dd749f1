// Tokens and moments of a run, as options name them.
#pragma once

#include "circuit/names.h"
#include "report/vcd.h"

namespace sluice::api {

ChannelId channelOrResult(const Circuit& circuit, std::string_view name);

/// `CHANNEL@N`, if the text has that form.
std::optional<std::pair<ChannelId, uint64_t>>
readToken(const Circuit& circuit, std::string_view text, std::string_view option);

/// The settings with the cycles around their event, which a run of its own looks for.
report::WaveformSettings placeWindow(const Experiment& experiment,
                                     report::WaveformSettings settings, uint64_t maxCycles);

} // namespace sluice::api
