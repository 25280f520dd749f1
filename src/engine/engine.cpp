#include "engine/engine.h"

#include <algorithm>
#include <utility>

#include "engine/events.h"
#include "engine/replay.h"
#include "logic/regions.h"

namespace sluice::engine {

std::vector<Tier> tiers() {
    if (Native::available())
        return {Tier::Events, Tier::Replay, Tier::Native};
    return {Tier::Events, Tier::Replay};
}

std::string_view nameOf(Tier tier) {
    return tier == Tier::Events ? "event" : tier == Tier::Replay ? "replay" : "native";
}

Engine::Engine(const logic::Netlist& netlist, Listener& listener, Tuning tuning)
    : netlist_(netlist), listener_(listener), tuning_(tuning), state_(netlist),
      eventsUntil_(tuning.top == Tier::Events ? UINT64_MAX : 0), allowance_(tuning.trial) {}

Engine::~Engine() = default;

Events& Engine::events() {
    if (!events_)
        events_ = std::make_unique<Events>(netlist_, state_, listener_);
    if (std::exchange(eventsStale_, false))
        events_->reload();
    return *events_;
}

Replay& Engine::replay() {
    if (!replay_)
        replay_ = std::make_unique<Replay>(std::span(&netlist_, 1), state_, listener_, tuning_,
                                           statistics_);
    if (std::exchange(replayStale_, false))
        replay_->reload();
    return *replay_;
}

bool Engine::run(uint64_t until) {
    bool stopped = false;
    while (!stopped && state_.cycle < until)
        stopped = state_.cycle < eventsUntil_ ? runEvents(std::min(until, eventsUntil_))
                                              : runReplay(until);
    return stopped;
}

bool Engine::runEvents(uint64_t until) {
    const uint64_t start = state_.cycle;
    const bool stopped = events().run(until);
    statistics_.eventCycles += state_.cycle - start;
    replayStale_ = true;
    return stopped;
}

bool Engine::runReplay(uint64_t until) {
    const uint64_t start = state_.cycle;

    const Replay::Stop stop = replay().run(until, allowance_);
    statistics_.replayCycles += state_.cycle - start;

    eventsStale_ = true;
    if (stop == Replay::Stop::Reached || stop == Replay::Stop::Listener)
        return stop == Replay::Stop::Listener;

    // A recording costs about as much as four cycles on events.
    const bool repeats = state_.cycle - trialStart_ > 4 * (tuning_.trial - allowance_);
    const bool split = trySplitting(repeats);
    const bool paid = repeats || split;
    if (paid)
        backOff_ = 1;
    const bool full = stop == Replay::Stop::Full && !split;
    if (full) {
        replay_->clear();
        ++statistics_.clears;
    }
    if (full || !paid)
        eventsUntil_ = state_.cycle + backOff_ * tuning_.trial;
    if (!paid)
        backOff_ *= 4;
    trialStart_ = std::max(state_.cycle, eventsUntil_);
    allowance_ = tuning_.trial;
    return false;
}

bool Engine::trySplitting(bool repeats) {
    if (regions_)
        return false;
    const uint64_t flags =
        std::ranges::count(netlist_.registers, logic::Role::Control, &logic::RegisterSpec::role);
    if (tuning_.pathsToSplit > 0 &&
        replay_->table().paths.size() < (tuning_.pathsToSplit + flags) / (repeats ? 1 : 2))
        return false;
    const auto& regions = regions_.emplace(splitIntoRegions(netlist_));
    if (regions.empty())
        return false;
    replay_->settleTallies();
    replay_ = std::make_unique<Replay>(regions, state_, listener_, tuning_, statistics_);
    statistics_.regions = regions.size();
    return true;
}

void Engine::set(uint32_t reg, uint64_t value) {
    state_.slots[reg] = value;
    eventsStale_ = replayStale_ = true;
}

uint64_t Engine::value(logic::Signal signal) {
    return events().value(signal);
}

const std::vector<Tally>& Engine::settleTallies() {
    if (replay_)
        replay_->settleTallies();
    return state_.tallies;
}

Statistics Engine::statistics() const {
    Statistics statistics = statistics_;
    if (replay_) {
        statistics.states = replay_->table().roots.size();
        statistics.paths = replay_->table().paths.size();
    }
    return statistics;
}

} // namespace sluice::engine
