// The search for a run that ends otherwise than it should.
//
// Trial N is drawn from the seed and N, and from the inputs that earlier rounds have kept. So the
// first that fails is the same on any number of threads.
#pragma once

#include "analysis/verify/judge.h"

namespace sluice::verify {

struct Finding {
    Trial trial;
    Failure failure;
    Expected expected;
};

struct Verification {
    uint64_t trials = 0;
    uint64_t skipped = 0; ///< of those, since the reference did not finish
    std::optional<Finding> finding = {};
    /// The first inputs on which the reference has finished, and the proof for them.
    std::shared_ptr<const Stimulus> inputs = {};
    std::optional<Proof> proof = {};
    bool isProved = false;
    IdVector<ChannelId, bool> used = {};
};

/// If something is thrown, `result` has all that was found so far.
void search(const Variants& variants, Verification& result);

/// Makes a finding as small as it can: the fewest and shortest pauses, the shortest stream, and the
/// simplest values. It fails in the same way after each step.
void shrink(const Variants& variants, Finding& finding);

/// Of two runs that differ, the plain one may be wrong. This is that failure, if its values are not
/// those of the same calls made one at a time.
std::optional<Finding> blamePlainRun(const Variants& variants, const Finding& finding);

} // namespace sluice::verify
