#pragma once

#include <chrono>
#include <ctime>

namespace sluice {

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// Counts only the time in which this thread runs, so a busy machine does not mislead it. Each look
/// is a call to the system.
class ThreadStopwatch {
public:
    double seconds() const { return now() - start_; }
    /// The same, and starts again.
    double lap() {
        const double before = start_;
        return (start_ = now()) - before;
    }

private:
    static double now() {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    }
    double start_ = now();
};

} // namespace sluice
