#include "engine/engine.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/events.h"
#include "engine/replay/replay.h"
#include "engine/tables/tables.h"

namespace sluice::engine {
namespace {

/// Long enough for the clock to cost nothing, and short beside the price of changing tiers.
constexpr double sliceSeconds = 2e-4;

} // namespace

std::vector<NamedTuning> namedTunings() {
    std::vector<NamedTuning> all{{"event", {.method = Method::Events}},
                                 {"replay", {.method = Method::Replay, .native = false}},
                                 {"tables", {.method = Method::Tables, .native = false}}};
    if (code::hasNativeBackEnd()) {
        all.push_back({"native-replay", {.method = Method::Replay}});
        all.push_back({"native-tables", {.method = Method::Tables}});
    }
    all.push_back({"auto", {}});
    return all;
}

Engine::Engine(const logic::Netlist& netlist, Listener& listener, Tuning tuning)
    : tuning_(std::move(tuning)),
      state_(netlist), context_{{netlist, state_, listener}, tuning_, statistics_},
      chooser_(netlist.nodes.size(), netlist.devices.size()) {}

Engine::~Engine() = default;

Events& Engine::events() {
    if (!events_)
        events_ =
            std::make_unique<Events>(context_.machine.netlist, state_, context_.machine.listener);
    if (std::exchange(eventsStale_, false))
        events_->reload();
    return *events_;
}

Tier& Engine::tier(Method method) {
    std::unique_ptr<Tier>& tier = tiers_[method == Method::Tables ? 1 : 0];
    if (!tier && method == Method::Tables)
        tier = std::make_unique<Tables>(context_);
    else if (!tier)
        tier = std::make_unique<Replay>(context_);
    else if (tierStale_ || tier.get() != last_)
        tier->reload();
    statistics_.switches += last_ && tier.get() != last_ ? 1 : 0;
    tierStale_ = false;
    last_ = tier.get();
    return *tier;
}

bool Engine::run(uint64_t until) {
    bool paused = false;
    if (tuning_.method == Method::Events) {
        paused = events().run(until);
        statistics_.eventCycles = state_.cycle;
    }
    while (!paused && state_.cycle < until)
        paused = runSlice(until);
    return paused;
}

bool Engine::runSlice(uint64_t until) {
    using Clock = std::chrono::steady_clock;
    const uint64_t first = state_.cycle;
    Method method = tuning_.method == Method::Fastest ? chooser_.choice() : tuning_.method;
    if (const uint64_t turn = tuning_.turnCycles) {
        method = first / turn % 2 ? Method::Tables : Method::Replay;
        until = std::min(until, (first / turn + 1) * turn);
    }
    Tier& chosen = tier(method);
    eventsStale_ = true;

    const Clock::time_point start = Clock::now();
    const bool paused = chosen.run(first + std::min(until - first, slice_));
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();

    const uint64_t cycles = state_.cycle - first;
    if (!chosen.isPreparing())
        chooser_.note(cycles, seconds);
    if (seconds > 2 * sliceSeconds)
        slice_ = std::max<uint64_t>(64, std::min(slice_, cycles) / 2);
    else if (seconds < sliceSeconds && cycles == slice_)
        slice_ *= 2;
    size_t bytes = 0;
    for (const std::unique_ptr<Tier>& each : tiers_)
        bytes += each ? each->bytes() : 0;
    statistics_.peakBytes = std::max<uint64_t>(statistics_.peakBytes, bytes);
    return paused;
}

void Engine::set(uint32_t reg, uint64_t value) {
    state_.slots[reg] = value;
    eventsStale_ = tierStale_ = true;
}

uint64_t Engine::value(logic::Signal signal) {
    return events().value(signal);
}

const std::vector<Tally>& Engine::settleTallies() {
    for (const std::unique_ptr<Tier>& tier : tiers_)
        if (tier)
            tier->settleTallies();
    return state_.tallies;
}

} // namespace sluice::engine
