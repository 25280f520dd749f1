#pragma once

// What the public classes hide.

#include "api/options/obeyed.h"
#include "circuit/names.h"
#include "report/results.h"
#include "report/values.h"
#include "sluice/job.h"

namespace sluice {

struct Design::Data {
    Data(api::Settings chosen, Circuit loaded, std::vector<Diagnostic> said)
        : settings(std::move(chosen)), remarks(std::move(said)),
          models(std::make_shared<Models>(std::move(loaded))) {}

    const Circuit& circuit() const { return models->circuit(); }
    const ChannelIndex& channels() const;
    /// The design with a run's memories and inputs. Adds the notes and warnings about those.
    Experiment prepare(const api::RunOptions& run, std::vector<Diagnostic>& said) const;

    api::Settings settings;
    std::vector<Diagnostic> remarks;
    std::shared_ptr<Models> models;

private:
    std::shared_ptr<Models> modelsWith(const dialects::PortMemories& memories) const;

    mutable std::mutex mutex_;
    mutable std::optional<ChannelIndex> channels_;
    mutable std::vector<std::pair<dialects::PortMemories, std::shared_ptr<Models>>> withMemories_;
};

struct Job::Data {
    api::Settings settings;
    /// Those of each `case` but the last, which only sizing uses.
    std::vector<std::function<api::Settings()>> earlierCases = {};
    double secondsToLoad = 0;
};

struct Report::Data {
    Status status = Status::Finished;
    std::vector<Diagnostic> diagnostics;
    std::string differences;              ///< with `findings`
    std::string findings;                 ///< what `fail-on` has found
    std::shared_ptr<const Models> models; ///< these two keep alive what a run refers to
    std::shared_ptr<const Stimulus> stimulus;
    report::Result result;
};

Values wordsOf(const Memory& memory, std::vector<int64_t> shape,
               std::shared_ptr<const Words> words);
/// What a result has delivered: a list, unless just one token was asked for.
/// They are not copied if they have an owner, which keeps them as they are.
Values tokensOf(const Port& result, const units::Delivery& delivery, bool single,
                const std::shared_ptr<const void>& owner = {});
values::Given givenOf(const Values& values);
values::Given givenOf(const Values::Numbers& numbers, bool list);

/// Applies options after those of a design, of which they may not change the circuit.
api::Settings settingsAfter(const Design::Data& design, const Options& options);
} // namespace sluice
