#pragma once

#include "api/data.h"

namespace sluice::api {

/// One command of a job while it runs. Every run that it makes starts from its experiment, and so
/// has its engine, its progress and its cancellation.
class Execution {
public:
    /// With `Again`, runs are gone through several times, so the answers of bound functions are
    /// kept.
    enum class Runs : uint8_t { Once, Again };

    Execution(const Design::Data& loaded, const Job::Data& job, const RunOptions& run,
              const VerdictOptions& verdict, Runs runs, const Monitor& monitor);

    /// The report of what `work` gives or, if that is interrupted, of what `salvage` does.
    Report carryOut(const std::function<report::Result()>& work,
                    const std::function<report::Result()>& salvage = {});

    void say(const Diagnostic& diagnostic);
    void say(const std::vector<Diagnostic>& diagnostics);
    void log(const std::string& line) const;
    void log(const engine::Statistics& statistics) const;

    const Experiment& experiment() const { return experiment_; }

    /// Looks for races in a run of so many cycles, and adds a diagnostic for each.
    std::vector<analysis::Race> findRaces(const Experiment& experiment, uint64_t cycles,
                                          uint64_t seed, std::vector<Diagnostic>& diagnostics);

    /// What the supervision throws to cancel a command. It is no `Error`, so nothing on its way
    /// catches it.
    struct Interruption {};

    OutputFiles files;
    Status status = Status::Finished;
    std::string differences; ///< a line for each expectation that does not hold

private:
    std::string findings() const;

    const VerdictOptions& verdict_;
    const Monitor& monitor_;
    Experiment experiment_;
    std::vector<Diagnostic> diagnostics_;
    size_t races_ = 0;
};

/// The monitor must outlive it.
Supervision supervisionFor(const engine::Tuning& tuning, const Monitor& monitor);

} // namespace sluice::api
