#pragma once

#include "sluice/monitor.h"
#include "sluice/report.h"
#include "sluice/simulator.h"

namespace sluice {

/// A simulator that can go to any cycle of its run.
///
/// What was pushed, closed and held then happens again, and no callback is called twice for a
/// token. Doing something to a port drops all that had come later. A waveform cannot follow, so
/// going back and searching are refused with one.
class Debugger : public Simulator {
public:
    explicit Debugger(const Design& design, const Options& options = {})
        : Debugger(Simulator(design, options)) {}
    /// Takes over a run, with all that it has done.
    explicit Debugger(Simulator&& run);
    Debugger(Debugger&&) noexcept;
    Debugger& operator=(Debugger&&) noexcept;
    ~Debugger();

    /// Lets a monitor follow and interrupt all that runs cycles. Such a call then throws `Error`,
    /// and
    /// the run can go on.
    void supervise(Monitor monitor);

    void goTo(uint64_t cycle);
    /// To the first `CHANNEL@N`, `CHANNEL=VALUE` and so on, or to `fault`, `deadlock` or `end`.
    void goTo(std::string_view event);
    void back(uint64_t cycles = 1);
    /// Sets a breakpoint, as the debugger's `break` takes it, and gives its number.
    size_t breakAt(std::string_view condition);
    void removeBreakpoint(size_t number);
    /// Goes to the next cycle in which a breakpoint holds, and gives its number. Without one it
    /// goes to the end, or until the circuit only waits for its ports.
    std::optional<size_t> resume();
    /// The same backwards, at most to cycle 0.
    std::optional<size_t> reverse();

    /// The cycle that the next `step` runs. No patterns mean all channels.
    Report state(const std::vector<std::string>& channels = {});
    /// How a value came about. A channel or a word of a memory stands for what it has now.
    Report why(std::string_view what, std::optional<uint64_t> depth = {});
    /// Why a unit does not fire now, with a line for each wait.
    std::string waits(std::string_view unit);
    /// Carries out a line of `sluice debug`, and gives what that prints; or nothing for `quit`.
    std::optional<std::string> command(std::string_view line);
    /// The words that may stand in place of the last one of such a line.
    std::vector<std::string> completions(std::string_view line);

    class Moves;

private:
    friend class Job;
    std::unique_ptr<Moves> moves_;
};

} // namespace sluice
