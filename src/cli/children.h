#pragma once

#include <functional>

#include "sluice/suite.h"

namespace sluice::cli {

/// Tasks that each run in a process of their own, so that one which crashes, hangs or takes all the
/// memory harms no other.
struct Children {
    using Answer = CaseResult;

    size_t atOnce;
    double timeout; ///< in seconds, for each
    /// Runs in the child.
    std::function<Answer(size_t task)> work;
    /// Runs in the parent as each ends, with that answer or with how the child died.
    std::function<void(size_t task, Answer answer, double seconds)> done;

    /// Returns when all have ended, or at Ctrl-C.
    void run(size_t tasks) const;
};

} // namespace sluice::cli
