#pragma once

#include "analysis/verify/inputs.h"
#include "analysis/verify/proof.h"

namespace sluice::verify {

/// How a run should end. What has no value here may be anything.
struct Expected {
    std::vector<std::optional<units::Delivery>> results;
    IdVector<MemoryId, std::optional<Words>> memories;
    bool hasSurplus = false;
    uint64_t cycles = 0; ///< of the reference; they only say how long to wait
};

/// What is to be verified.
struct Question {
    Experiment plain;
    /// The reference is `against`, or else `stated`, or else the run without the trial's pauses.
    std::optional<Experiment> against = {};
    std::optional<Expected> stated = {};
    /// Whether two lists of words, for a result or for a memory, count as the same.
    std::function<bool(WordSpan wanted, WordSpan actual, const Type&, std::optional<size_t> result)>
        agree = {};

    bool variesPorts = true;
    Scope scope = {};
    /// With `anyBuffers`, half the trials have so much room on every channel.
    uint32_t depth = 0;
    std::vector<Input> inputs = {};
    bool variesLength = false; ///< of the streams

    uint64_t maxCycles = UINT64_MAX; ///< of the reference
    uint64_t seed = 1;
    uint64_t trials = UINT64_MAX;
    std::optional<double> seconds = {};
    uint64_t shard = 0, shards = 1;
    std::function<void(uint64_t trials)> progress = {};

    bool variesInputs() const { return std::ranges::any_of(inputs, &Input::isVaried); }
};

struct Trial {
    std::shared_ptr<const Stimulus> inputs; ///< with the user's own pauses
    std::vector<Pause> pauses = {};
    bool isRoomy = false;

    bool isPlain() const { return pauses.empty() && !isRoomy; }
};

struct Failure {
    enum class Kind : uint8_t { Value, Deadlock, Fault, Assertion, Surplus };

    Kind kind;
    UnitId unit = {}; ///< that has faulted, or the output that is wrong, if one is
    MemoryId memory = {};
    uint64_t stoppedAfter = 0; ///< the cycles, if it was not shown to hang, but never ended either
};

} // namespace sluice::verify
