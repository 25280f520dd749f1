#include "terminal.h"

#include <atomic>
#include <csignal>
#include <cstring>

#include <spdlog/spdlog.h>
#include <sys/time.h>
#include <unistd.h>

#include "invocation.h"
#include "sluice/files.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

/// Runs notice Ctrl-C at once. Parsing, compiling and native kernels cannot, and get this long.
constexpr suseconds_t graceMicroseconds = 700'000;
/// A short run shows no progress, and a long one does not flicker.
constexpr double secondsBeforeProgress = 0.5;
constexpr double secondsBetweenUpdates = 0.2;
constexpr std::array endingSignals{SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};

std::atomic<bool> interruptSeen = false;
std::atomic<bool> interruptWaits = false;
std::string_view wordsAtTheEnd;

void endNow(int /*signal*/) {
    removeDrafts();
    [[maybe_unused]] const ssize_t written =
        write(STDOUT_FILENO, wordsAtTheEnd.data(), wordsAtTheEnd.size());
    _exit(128 + SIGINT);
}

void noteInterrupt(int signal) {
    if (interruptSeen.exchange(true))
        endNow(signal);
    const itimerval grace{{}, {0, graceMicroseconds}};
    setitimer(ITIMER_REAL, &grace, nullptr);
}

void endBySignal(int signal) {
    removeDrafts();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

void catchSignals(std::string_view lastWords) {
    wordsAtTheEnd = lastWords;
    struct sigaction action = {};
    action.sa_handler = noteInterrupt; // without SA_RESTART, so that a read gives up
    sigaction(SIGINT, &action, nullptr);
    std::signal(SIGALRM, endNow);
    for (const int signal : endingSignals)
        if (std::signal(signal, endBySignal) == SIG_IGN) // as under nohup
            std::signal(signal, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN); // a closed pipe is then a failed write, with a message
    std::signal(SIGXFSZ, SIG_IGN);
}

void restoreSignals() {
    std::signal(SIGINT, SIG_IGN); // the parent ends its children
    std::signal(SIGALRM, SIG_DFL);
    for (const int signal : endingSignals)
        if (std::signal(signal, SIG_DFL) == SIG_IGN)
            std::signal(signal, SIG_IGN);
}

bool interrupted() {
    return interruptSeen;
}

void surviveInterrupts() {
    struct sigaction action = {};
    action.sa_handler = [](int) { interruptWaits = true; };
    sigaction(SIGINT, &action, nullptr);
}

bool takeInterrupt() {
    return interruptWaits.load(std::memory_order_relaxed) && interruptWaits.exchange(false);
}

void writeStandardOutput(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout))
        badUsage("cannot write to standard output: {}", std::strerror(errno));
}

bool ProgressLine::isWanted() {
    return isatty(STDERR_FILENO) && spdlog::should_log(spdlog::level::info);
}

void ProgressLine::update(uint64_t cycles) {
    total_ += cycles - std::min(cycles, last_);
    last_ = cycles;
    const double seconds = secondsSince(start_);
    if (seconds < std::max(secondsBeforeProgress, shownAt_ + secondsBetweenUpdates))
        return;
    fmt::print(stderr, "\r{}, {:.0f} s{}\033[K",
               stage_.empty() ? "cycle " + grouped(cycles) : stage_, seconds,
               total_
                   ? fmt::format(", {} cycles/s", withPrefix(static_cast<double>(total_) / seconds))
                   : "");
    shown_ = true;
    shownAt_ = seconds;
}

void ProgressLine::stage(std::string_view text) {
    constexpr double secondsBetweenLines = 2;
    stage_ = text;
    if (text.empty())
        return;
    if (const double seconds = secondsSince(start_);
        !isWanted() && seconds >= shownAt_ + secondsBetweenLines) {
        spdlog::info("sluice: {}", text);
        shownAt_ = seconds;
    }
}

void ProgressLine::clear() {
    if (std::exchange(shown_, false))
        std::fputs("\r\033[K", stderr);
}

} // namespace sluice::cli
