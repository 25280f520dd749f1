#pragma once

#include <string>
#include <vector>

#include "api/options/settings.h"
#include "simulation/outcome.h"

namespace sluice::test {

/// A circuit with its inputs. Options are written as in `in=x=1,2` or `buffer-all`.
struct Bench {
    Bench(const std::string& text, const std::vector<std::string>& options = {});

    const Circuit& circuit() const { return experiment.circuit(); }
    Experiment on(const engine::Tuning& tuning) const {
        return {experiment.models, experiment.stimulus, {tuning}};
    }
    Outcome run(const engine::Tuning& tuning = {}) const;
    /// The tokens of a result, as in "1, 2".
    std::string result(const Outcome& outcome, size_t index = 0) const;

    api::Settings settings;
    std::vector<Diagnostic> warnings;
    Experiment experiment;
};

/// Everything that a run gave, as text, so that two can be compared and a difference can be read.
std::string transcript(const Bench& bench, const Outcome& outcome);

/// So many in the preset `long`, and otherwise a third.
uint64_t upTo(uint64_t count);

/// Tunings that reach every tier, and every way from one to another.
std::vector<engine::Tuning> fastTunings();

} // namespace sluice::test
