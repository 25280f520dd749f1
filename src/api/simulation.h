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

private:
    report::EndedRun& simulate(std::vector<Watcher*> watchers);
    void explain(Run& run, report::EndedRun& report);
    void saveCase(const report::EndedRun& report);

    std::optional<report::EndedRun> ended_;
};

} // namespace sluice::api
