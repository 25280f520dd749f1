#pragma once

// What the debugger prints.

#include "api/debugging/moves.h"

namespace sluice::api {

/// The cycle, and the tokens that move in it.
std::string showPlace(Moves& moves);
/// What has stopped the run, and its line.
std::string showStop(Moves& moves, const Moves::Stop& stop);
std::string showThing(Moves& moves, std::string_view name);
/// Some lines around a line or a unit. With no text, it goes on from the last that was shown.
std::string showSource(Moves& moves, std::string_view text);

} // namespace sluice::api
