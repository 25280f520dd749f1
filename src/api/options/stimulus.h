#pragma once

#include "api/options/settings.h"
#include "simulation/stimulus.h"

namespace sluice::api {

/// Gives a circuit's arguments and memories the values that the settings have for them, and adds a
/// warning for each that gets none, or does not use the one that it gets.
Stimulus bindInputs(const Circuit& circuit, const RunOptions& settings,
                    std::vector<Diagnostic>& warnings);

/// One call with zeros, for what needs a netlist but no run.
Stimulus blankStimulus(const Circuit& circuit);

/// What the file says that a memory starts with, or nothing.
std::shared_ptr<const Words> initialWords(const Memory& memory, std::span<const int64_t> shape);

} // namespace sluice::api
