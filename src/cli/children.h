#pragma once

#include <functional>
#include <string>

namespace sluice::cli {

/// Tasks that each run in a process of their own, so that one which crashes, hangs or takes all the
/// memory harms no other.
struct Children {
    size_t atOnce;
    double timeout; ///< in seconds, for each
    /// Runs in the child, and gives why the task failed, or nothing.
    std::function<std::string(size_t task)> work;
    /// Runs in the parent as each ends, with that text or with how the child died.
    std::function<void(size_t task, std::string failure, double seconds)> done;

    /// Returns when all have ended, or at Ctrl-C.
    void run(size_t tasks) const;
};

} // namespace sluice::cli
