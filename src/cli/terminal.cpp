#include "cli/terminal.h"

#include <atomic>
#include <csignal>

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "io/report.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

std::atomic<bool> interruptSeen = false;

/// One line on the terminal that is written over, and gone at the end.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (shown_)
            std::fputs("\r\033[K", stderr);
    }

    void update(uint64_t cycles, double seconds) {
        if (!wanted_ || seconds < next_)
            return;
        const std::string line =
            fmt::format("\rcycle {}, {:.0f} s, {} cycles/s\033[K", grouped(cycles), seconds,
                        io::withPrefix(static_cast<double>(cycles) / seconds));
        std::fputs(line.c_str(), stderr);
        shown_ = true;
        next_ = seconds + 0.2;
    }

private:
    bool wanted_ = isatty(STDERR_FILENO) && spdlog::should_log(spdlog::level::info);
    bool shown_ = false;
    double next_ = 0.5;
};

} // namespace

void catchInterrupts() {
    struct sigaction action = {};
    action.sa_handler = [](int) { interruptSeen = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND); // and no SA_RESTART, so that a read gives up
    sigaction(SIGINT, &action, nullptr);
}

bool interrupted() {
    return interruptSeen;
}

void runWatched(Simulation& simulation, uint64_t maxCycles, const std::function<bool()>& carryOn) {
    const Stopwatch whole;
    ProgressLine progress;
    // A run can slow down a thousandfold from one cycle to the next, so slices stay short.
    constexpr uint64_t longestSlice = 1 << 17;
    uint64_t slice = 256;
    while (simulation.cycles() < maxCycles && !interrupted() && carryOn()) {
        const Stopwatch one;
        if (simulation.run(simulation.cycles() + std::min(slice, maxCycles - simulation.cycles())))
            return;
        slice = one.seconds() < 0.02 ? std::min(2 * slice, longestSlice) : slice / 2 + 1;
        progress.update(simulation.cycles(), whole.seconds());
    }
    simulation.stop(interrupted() ? Status::Interrupted : Status::Limit);
}

} // namespace sluice::cli
