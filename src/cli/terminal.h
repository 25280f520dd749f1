#pragma once

#include <chrono>
#include <functional>

#include "simulation/simulation.h"

namespace sluice::cli {

/// From now on, the first Ctrl-C only sets a flag. The second ends the program.
void catchInterrupts();
bool interrupted();

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// Runs a simulation to its end, to `maxCycles` or to Ctrl-C, and shows the progress of a long run
/// if standard error is a terminal. `carryOn` is asked many times a second.
void runWatched(Simulation& simulation, uint64_t maxCycles, const std::function<bool()>& carryOn);

} // namespace sluice::cli
