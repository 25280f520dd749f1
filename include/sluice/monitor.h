#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sluice/diagnostic.h"

namespace sluice {

/// How a command keeps its caller informed. Any of these may be left out.
struct Monitor {
    /// Gets each diagnostic as it comes up, also those before an `Error`.
    std::function<void(const Diagnostic&)> say = {};
    /// Is asked thousands of times a second. Once it holds, the report's status is `Interrupted`.
    std::function<bool()> interrupted = {};
    /// Is told as often how many cycles the present run has behind it. A command may make many
    /// runs.
    std::function<void(uint64_t cycles)> progress = {};
    /// What is done and how long it takes.
    std::function<void(std::string_view)> log = {};
    /// The engine's code, after each pass.
    std::function<void(std::string_view)> logCode = {};
    /// How far a search or the work on RTL has come. It gets an empty text once a circuit is
    /// loaded.
    std::function<void(std::string_view)> stage = {};
};

} // namespace sluice
