#pragma once

// Tokens and moments of a run, as options and the debugger name them. `asker`, such as "--at",
// starts each message.

#include "analysis/cycles/search.h"
#include "report/window.h"

namespace sluice::api {

/// A channel, or one of its tokens, or a word of a memory.
struct Subject {
    ChannelId channel = {};
    std::optional<uint64_t> number = {};
    MemoryId memory = {};
    uint64_t offset = 0;
};

/// A result, a channel, `CHANNEL@N` or `MEMORY[INDEX]`.
Subject readSubject(const Experiment& experiment, std::string_view text, std::string_view asker);

/// One of those, a unit or a whole memory, perhaps with `=VALUE`; `line N`; or `[CHANNEL] stall N`.
analysis::Condition readCondition(const Experiment& experiment, std::string_view text,
                                  std::string_view asker);

/// Whether the text is `fault`, `deadlock` or `end`.
bool namesEnding(std::string_view text);
/// The step to look at in a run that has ended: its last, or the first of its hang. The run must
/// have ended as the text says.
uint64_t stepOfEnding(Run& run, std::string_view text, std::string_view asker);

/// The step of a cycle, of an ending, or at which a condition first holds. A run of its own looks
/// for that.
uint64_t stepOf(const Experiment& experiment, std::string_view text, std::string_view asker,
                uint64_t maxCycles);

/// The window with the cycles around its event. `option` is "vcd" or "html".
report::Window placeWindow(const Experiment& experiment, report::Window window,
                           std::string_view option, uint64_t maxCycles);

} // namespace sluice::api
