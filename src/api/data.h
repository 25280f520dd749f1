#pragma once

// What the public classes hide.

#include "analysis/profile/profile.h"
#include "analysis/sizing/sizing.h"
#include "api/options/settings.h"
#include "circuit/names.h"
#include "report/json.h"
#include "sluice/job.h"

namespace sluice {

struct Values::Data {
    Type type;
    size_t count;
    std::shared_ptr<const Words> words;
    std::optional<std::vector<int64_t>> shape = {}; ///< if it is not that of a token or a list
    /// Numbers that have no type yet. Those of an array also stand above, as the array has them.
    std::optional<values::Given> given = {};
};

struct Design::Data {
    Data(api::Settings chosen, Circuit loaded, std::vector<Diagnostic> said)
        : settings(std::move(chosen)), remarks(std::move(said)),
          models(std::make_shared<Models>(std::move(loaded))) {}

    const Circuit& circuit() const { return models->circuit(); }
    const ChannelIndex& channels() const;
    /// The design with a run's memories and inputs. Adds the notes and warnings about those.
    Experiment prepare(const api::Settings& run, std::vector<Diagnostic>& said) const;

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
    std::string differences;

    std::optional<Experiment> experiment; ///< which keeps alive what `run` refers to
    std::optional<report::Report> run;
    bool asRunner = false;
    enum class Shown { All, FirstLine, Nothing };
    Shown ofRun = Shown::All; ///< how much of the run's summary its text has
    std::optional<analysis::Profile> profile;
    std::optional<analysis::Sizing> sizing;
    std::optional<std::vector<Speed>> speeds;
    /// What a command says besides those.
    std::string text;
    report::Json json; ///< where there is no run
    report::Json more; ///< after the keys of the run
};

Values makeValues(const Type& type, size_t count, WordSpan limbs);
Values wordsOf(const Memory& memory, std::vector<int64_t> shape,
               std::shared_ptr<const Words> words);
/// What a result has delivered: a list, unless just one token was asked for.
Values tokensOf(const Port& result, const units::Delivery& delivery, bool single);
values::Given givenOf(const Values& values);
values::Given givenOf(const Values::Numbers& numbers, bool list);

/// Applies options after those of a design, of which they may not change the circuit.
api::Settings settingsAfter(const Design::Data& design, const Options& options);
/// Stops for an option that only a `Job` can obey.
void refuseJobOptions(const Options& options);

} // namespace sluice
