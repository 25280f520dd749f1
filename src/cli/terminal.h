#pragma once

#include <chrono>
#include <string_view>

namespace sluice::cli {

/// From now on, Ctrl-C sets a flag. If the program has not ended soon after, or at a second Ctrl-C,
/// it is ended with `lastWords` on standard output. No signal that ends it leaves a draft behind.
void catchSignals(std::string_view lastWords);
/// For a child process, which must not touch its parent's drafts.
void restoreSignals();
bool interrupted();

/// From now on, Ctrl-C ends nothing, and is only noted for `takeInterrupt`.
void surviveInterrupts();
/// Whether there has been one since the last call.
bool takeInterrupt();

/// A full disk or a closed pipe is an error.
void writeStandardOutput(std::string_view text);

inline double secondsSince(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// One line on the terminal that is written over while a long run lasts.
class ProgressLine {
public:
    static bool isWanted();
    void update(uint64_t cycles);
    /// Shows how far a search has come in its place. Without a terminal, that gets a line now and
    /// then.
    void stage(std::string_view text);
    void clear();

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    double shownAt_ = 0;
    uint64_t last_ = 0;
    uint64_t total_ = 0; ///< of all runs
    bool shown_ = false;
    std::string stage_;
};

} // namespace sluice::cli
