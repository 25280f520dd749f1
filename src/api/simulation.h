#pragma once

#include "api/execution.h"

namespace sluice::api {

/// A command that starts with one ordinary run, as `simulate` makes it.
class Simulation {
public:
    Simulation(const Design::Data& design, const Job::Data& job, std::string_view name,
               Execution::Runs runs, const Monitor& monitor);

    /// Runs the circuit once, judges and explains that, and writes the files that the options name.
    /// `conclude` then makes the result of it.
    Report carryOut(const std::vector<Watcher*>& watchers,
                    const std::function<report::Result(report::EndedRun&)>& conclude);

    const SimulateOptions options;
    Execution command;
    bool replacesCase = false; ///< a failed run is saved over an older file too

    /// Is done before the run, where an interruption is answered.
    std::function<void()> first;
    bool profiles = false; ///< as it does for a page
    std::optional<report::Profiled> profiled;

private:
    report::EndedRun& simulate(std::vector<Watcher*> watchers);
    void explain(Run& run, report::EndedRun& report);
    void profile(const report::EndedRun& report, const report::Window& window, OutputFile* page);
    void saveCase(const report::EndedRun& report);

    std::optional<report::EndedRun> ended_;
    analysis::Profiler profiler_;
};

} // namespace sluice::api
