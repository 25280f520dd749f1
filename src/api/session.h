#pragma once

#include <deque>

#include "api/data.h"
#include "sluice/simulator.h"

namespace sluice {

struct Simulator::Snapshot::Data {
    Run::Snapshot run;
    std::vector<uint64_t> pulled;
    std::deque<units::Tapped> untold;
};

/// What a simulator is given, and then its run, which starts when it is first needed.
class Simulator::Session {
public:
    using Callback = std::function<void(int64_t, const Values&)>;

    Session(std::shared_ptr<const Design::Data> design, const Options& options);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    const Design::Data& design() const { return *design_; }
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
    std::optional<Values> pull(size_t result, uint64_t cycles);
    void push(std::string_view argument, const values::Given& tokens);
    std::vector<Diagnostic> diagnostics();

    Snapshot::Data save();
    void restore(const Snapshot::Data& saved);

private:
    void start();
    /// Does something that runs cycles, and so may call bound functions.
    template <class Work>
    void advance(Work work);
    /// The cycle count `cycles` from now, or the limit if that comes first.
    uint64_t horizon(uint64_t cycles);
    std::optional<Status> settle();
    void endWaveform();

    std::shared_ptr<const Design::Data> design_;
    const ChannelIndex* channels_ = nullptr;
    api::Settings settings_;
    bool opensAll_ = false;
    std::vector<ChannelId> taps_;
    std::vector<Callback> callbacks_;
    std::vector<Diagnostic> remarks_;
    std::optional<OutputFiles> files_;
    std::optional<report::VcdWriter> waveform_;
    std::optional<Run> run_;
    bool advancing_ = false;
    std::vector<uint64_t> pulled_;     ///< of each result
    std::deque<units::Tapped> untold_; ///< transfers whose callbacks are due
};

} // namespace sluice
