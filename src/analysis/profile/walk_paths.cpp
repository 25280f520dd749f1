// Which cycles of a run are walked, and from where. A short run is walked whole, window by window
// from its end. Of a long one, only samples are.

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/profile/profile.h"
#include "analysis/profile/walker.h"
#include "simulation/aftermath.h"
#include "simulation/timeline.h"

namespace sluice::analysis {
namespace {

/// A run is walked whole if it has at most so many cycles, or so many cycles and transfers
/// together. That takes about a second.
constexpr uint64_t cyclesToWalk = 10'000;
constexpr uint64_t workToWalk = 2'000'000;
/// A window's log has at most about this many changes.
constexpr uint64_t changesInWindow = 8'000'000;
constexpr uint64_t samples = 16;
constexpr uint64_t cyclesInSample = 256;
/// A slower loop gets a sample of its own, of some iterations but no more than so many cycles.
constexpr uint64_t iterationsInSample = 8;
constexpr uint64_t longestSample = 2048;

struct LoopWalk {
    const Gate& gate;
    logic::Bit passes = {};
    logic::Word first = {};
    std::optional<Walker> walker = {};
    bool underWay = false;
};

class Walks : public Watcher {
public:
    explicit Walks(Profile& profile) : profile_(profile) {
        for (const LoopProfile& loop : profile.loops)
            loops_.push_back({loop.iterations.gate});
    }

    void attach(units::Hardware& hardware) override {
        for (LoopWalk& loop : loops_) {
            std::tie(loop.passes, loop.first) = loop.gate.attach(hardware);
            hardware.keep(loop.passes);
            hardware.keep(loop.first);
        }
        for (const units::Timer& timer : hardware.insight().timers)
            hardware.keep(timer.count);
    }

    void walk(Run& run) {
        const Circuit& circuit = run.circuit();
        const Causes causes(run.model());
        whole_.emplace(causes);
        for (LoopWalk& loop : loops_)
            loop.walker.emplace(causes);
        listStarts(circuit);

        const uint64_t steps = profile_.steps;
        if (steps <= cyclesToWalk || std::accumulate(profile_.activity.begin(),
                                                     profile_.activity.end(), steps) <= workToWalk)
            walkWhole(run);
        else
            walkSamples(run);
        profile_.critical.path = std::move(whole_->path);
        for (size_t i = 0; i < loops_.size(); ++i)
            profile_.loops[i].limit.path = std::move(loops_[i].walker->path);
    }

private:
    /// The run's path starts at its last transfer: best at an output, else where a loop is busy.
    void listStarts(const Circuit& circuit) {
        for (const Port& port : circuit.results)
            starts_.push_back(circuit.channelOf(port));
        for (const LoopWalk& loop : loops_)
            starts_.insert(starts_.end(), loop.gate.channels.begin(), loop.gate.channels.end());
        const IdVector<ChannelId, bool> endless = endlessChannels(circuit);
        for (const bool wanted : {false, true})
            for (const ChannelId id : circuit.channels.ids())
                if (endless[id] == wanted)
                    starts_.push_back(id);
    }

    void walkWhole(Run& run) {
        const uint64_t stride = std::clamp<uint64_t>(
            changesInWindow / run.model().compiled().netlist.nodes.size(), 16, 1 << 14);
        Timeline timeline(run);
        // Windows share a cycle, since a change is known only with the cycle before.
        for (uint64_t end = profile_.steps; end > 1 || profile_.walked == 0;) {
            const uint64_t first = (std::max<uint64_t>(end, 2) - 2) / stride * stride;
            timeline.returnTo(first);
            SignalLog log(run, end);
            for (; log.hasBefore(); log.goBack())
                visit(run, log);
            if (first == 0 && run.circuit().leadIn == 0)
                visit(run, log);
            end = first + 1;
        }
        stopAll();
    }

    void walkSamples(Run& run) {
        std::set<std::pair<uint64_t, uint64_t>> windows;
        for (uint64_t i = 1; i <= samples; ++i)
            windows.emplace(profile_.steps * i / samples - cyclesInSample,
                            profile_.steps * i / samples);
        const std::set even = windows;
        for (const LoopProfile& loop : profile_.loops) {
            const Iterations& iterations = loop.iterations;
            const uint64_t length = std::min(
                longestSample, iterationsInSample * (iterations.cycles / iterations.gaps + 1));
            const uint64_t end = std::min(iterations.lastStep + 1, profile_.steps);
            if (length > cyclesInSample || iterations.cycles < profile_.steps / 2)
                windows.emplace(end - std::min(end, std::max(length, cyclesInSample)), end);
        }
        // Windows that overlap become one, since the run goes only forward.
        for (auto window = windows.begin(); window != windows.end();) {
            auto [first, end] = *window;
            uint64_t wanted = 0;
            for (; window != windows.end() && window->first <= end; ++window) {
                end = std::max(end, window->second);
                wanted += even.contains(*window) ? cyclesInSample : 0;
            }
            run.runToStep(first);
            SignalLog log(run, end);
            for (; log.hasBefore(); log.goBack())
                visit(run, log, end - log.step() <= wanted);
            stopAll();
        }
    }

    void stopAll() {
        whole_->path.close();
        wholeUnderWay_ = false;
        idle_ = 0;
        for (LoopWalk& loop : loops_) {
            loop.walker->path.close();
            loop.underWay = false;
        }
    }

    /// The first of the channels that has a transfer.
    static ChannelId transferring(const Run& run, const SignalLog& log,
                                  std::span<const ChannelId> channels) {
        const auto found = std::ranges::find_if(channels, [&](ChannelId id) {
            return log.now(run.model().hardware().link(id).transfer.signal) != 0;
        });
        return found == channels.end() ? ChannelId{} : *found;
    }

    void visit(const Run& run, const SignalLog& log, bool countsForWhole = true) {
        if (countsForWhole)
            visitForWhole(run, log);
        for (LoopWalk& loop : loops_) {
            const bool first = log.now(loop.first.signal) != 0;
            if (!loop.underWay && !first && log.now(loop.passes.signal)) {
                loop.walker->start(transferring(run, log, loop.gate.channels));
                loop.underWay = true;
            }
            if (!loop.underWay)
                continue;
            if (log.hasBefore())
                loop.walker->follow(log);
            loop.underWay = !first;
            if (first)
                loop.walker->path.close();
            else
                loop.walker->spend();
        }
    }

    void visitForWhole(const Run& run, const SignalLog& log) {
        ++profile_.walked;
        if (!wholeUnderWay_) {
            const ChannelId start = transferring(run, log, starts_);
            if (!start) {
                ++idle_;
                return;
            }
            whole_->start(start);
            whole_->path.hop().spentOn(Delay::Latency) += idle_;
            wholeUnderWay_ = true;
        }
        if (log.hasBefore())
            whole_->follow(log);
        whole_->spend();
    }

    Profile& profile_;
    std::vector<LoopWalk> loops_;
    std::vector<ChannelId> starts_;
    std::optional<Walker> whole_;
    bool wholeUnderWay_ = false;
    uint64_t idle_ = 0; ///< cycles after the last transfer
};

} // namespace

void walkPaths(const Experiment& experiment, Profile& profile) {
    if (profile.steps <= experiment.circuit().leadIn)
        return;
    Walks walks(profile);
    Run run(experiment, {.equations = true, .watchers = {&walks}});
    walks.walk(run);
}

} // namespace sluice::analysis
