#pragma once

#include "analysis/verify/question.h"

namespace sluice::verify {

/// The circuits that trials run. Threads share them.
struct Variants {
    explicit Variants(const Question& asked);

    /// The experiment of a trial.
    Experiment of(const Trial& trial, const Supervision& supervision) const;
    /// The same inputs for the circuit that is the reference.
    Experiment referenceFor(const Trial& trial, const Supervision& supervision) const;

    const Question& question;
    struct Variant {
        std::shared_ptr<Models> models;
        std::vector<ChannelId> gates;
    };
    Variant plain, roomy;
};

/// Runs trials on one thread.
class Judge {
public:
    Judge(const Variants& variants, Supervision supervision)
        : variants_(variants), question_(variants.question), supervision_(std::move(supervision)) {}

    struct Reference {
        Status status = Status::Finished; ///< with any other, the inputs are of no use
        Expected expected = {};
        std::optional<Failure> failure = {}; ///< of the circuit's own run without pauses
    };
    /// Runs the reference, and the circuit without pauses.
    Reference refer(const Trial& trial, uint64_t maxCycles);
    std::optional<Failure> judge(const Trial& trial, const Expected& expected);

    /// If it is not empty, it learns which channels the runs use.
    IdVector<ChannelId, bool> used;
    uint64_t work = 0; ///< the cycles of all runs

private:
    Expected valuesOf(Run& run) const;
    std::optional<Failure> findWrongValue(Run& run, const Expected& expected) const;
    std::optional<Failure> conclude(Run& run, const Expected& expected);

    const Variants& variants_;
    const Question& question_;
    Supervision supervision_;
};

} // namespace sluice::verify
