#pragma once

#include <deque>

#include "api/data.h"
#include "report/waveform/waveform.h"
#include "simulation/timeline.h"
#include "sluice/simulator.h"

namespace sluice {

struct Simulator::Snapshot::Data {
    Run::Snapshot run;
    Acts acts;
    units::Journal journal;
    std::vector<uint64_t> pulled;
    std::deque<units::Tapped> untold;
    uint64_t steps;
};

/// What a simulator is given, and then its run, which starts when it is first needed.
class Simulator::Session {
public:
    using Callback = std::function<void(int64_t, const Values&)>;

    Session(std::shared_ptr<const Design::Data> design, api::Settings settings)
        : design_(std::move(design)), settings_(std::move(settings)) {}
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    const Design::Data& design() const { return *design_; }
    const api::Settings& settings() const { return settings_; }
    Monitor monitor;
    /// Stops if the run has started. `what` is about to be given.
    api::Settings& settingsFor(std::string_view what);
    void openAll() {
        settingsFor("an open port");
        opensAll_ = true;
    }
    void follow(ChannelId channel, Callback callback);

    /// Stops if a bound function asks, since the run is then in the middle of a cycle.
    Run& run();
    uint64_t cycles() { return (run_ ? *run_ : run()).length(); }
    ChannelId channel(std::string_view name);
    size_t argument(std::string_view name);
    size_t openArgument(std::string_view name);

    std::optional<Status> step(uint64_t cycles);
    /// Goes back or forward, but not before cycle 0 or past the end.
    void goTo(uint64_t step);
    /// Takes the timeline up to a step without telling any callback, so `goTo` must follow. Gives
    /// how far it goes: not past the end, nor on and on where the circuit only waits for its ports.
    uint64_t explore(uint64_t step);
    Timeline& timeline() {
        run();
        return *timeline_;
    }
    /// For another run to go the same way, with the timeline's acts.
    Experiment again();
    /// It changes whenever the run takes another course.
    uint64_t revision() const { return revision_; }

    void act(Acts::Kind kind, size_t port, LimbSpan token = {});
    void closeAll();
    std::optional<Values> pull(size_t result, uint64_t cycles);
    void push(std::string_view argument, const values::Given& given);
    std::vector<Diagnostic> diagnostics();

    Snapshot::Data save();
    void restore(const Snapshot::Data& saved);
    void replay(std::string_view history);

private:
    void start();
    /// Does something that runs cycles, and so may call bound functions.
    template <class Work>
    void advance(Work work);
    /// The cycle count `cycles` from now, or the limit if that comes first.
    uint64_t horizon(uint64_t cycles);
    std::optional<Status> settle();
    void endWaveform();
    void refuseWaveform() const;

    std::shared_ptr<const Design::Data> design_;
    const ChannelIndex* channels_ = nullptr;
    api::Settings settings_;
    bool opensAll_ = false;
    std::vector<ChannelId> taps_;
    std::vector<Callback> callbacks_;
    std::vector<Diagnostic> remarks_;
    std::optional<OutputFiles> files_;
    std::optional<report::Waveform> waveform_;
    std::optional<Run> run_;
    std::optional<Timeline> timeline_;
    uint64_t revision_ = 0;
    uint64_t toldUntil_ = 0; ///< the callbacks have had the transfers of the steps before this
    bool advancing_ = false;
    std::vector<uint64_t> pulled_;     ///< of each result
    std::deque<units::Tapped> untold_; ///< transfers whose callbacks are due
};

} // namespace sluice
