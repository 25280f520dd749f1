#pragma once

#include "simulation/model.h"
#include "units/journal.h"

namespace sluice {

/// What every run of one command shares, trials included.
struct Supervision {
    engine::Tuning tuning = {};
    /// Is called between slices of cycles, with how many the run has behind it. It cancels the
    /// command by throwing.
    std::function<void(uint64_t cycles)> pulse = {};
    size_t threads = 0; ///< for trials; 0 is one for each core
};

/// A circuit with its inputs: all that a run starts from. It is cheap to copy.
struct Experiment {
    std::shared_ptr<Models> models;
    std::shared_ptr<const Stimulus> stimulus;
    Supervision supervision = {};
    /// If it is set, the answers of the user's functions are kept here, for every run to share.
    std::shared_ptr<units::Journal> journal = {};

    const Circuit& circuit() const { return models->circuit(); }
    /// The same inputs on a circuit that has the same ports and memories.
    Experiment on(Circuit changed) const {

        return {std::make_shared<Models>(std::move(changed)), stimulus, supervision, journal};
    }
    /// Whether a second run does what the first did, since no program reacts to it.
    bool repeats() const {
        return (!circuit().callsOut || journal) &&
               std::ranges::none_of(stimulus->arguments, &PortPlan::open) &&
               std::ranges::none_of(stimulus->results, &PortPlan::open);
    }
};

} // namespace sluice
