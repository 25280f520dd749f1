#include "engine/engine.h"

#include <algorithm>

#include <utility>

#include "engine/events.h"
#include "engine/replay/replay.h"
#include "engine/tables/tables.h"

namespace sluice::engine {
namespace {

/// Long enough for the clock to cost nothing, and short beside the price of changing tiers.
constexpr double sliceSeconds = 2e-4;
/// However slow a cycle is, a slice has this many, since a tier pays for each start.
constexpr uint64_t shortestSlice = 64;

} // namespace

std::vector<NamedTuning> namedTunings() {
    std::vector<NamedTuning> all{{"event", {.method = Method::Events}},
                                 {"replay", {.method = Method::Replay, .native = false}},
                                 {"tables", {.method = Method::Tables, .native = false}},
                                 {"tokens", {.method = Method::Tokens, .native = false}}};
    if (code::hasNativeBackEnd()) {
        all.push_back({"native-replay", {.method = Method::Replay}});
        all.push_back({"native-tables", {.method = Method::Tables}});
        all.push_back({"native-tokens", {.method = Method::Tokens}});
    }
    all.push_back({"auto", {}});
    return all;
}

Engine::Engine(const logic::Netlist& netlist, Listener& listener, Tuning tuning)
    : tuning_(std::move(tuning)),
      state_(netlist), shared_{{netlist, state_, listener}, tuning_, statistics_},
      chooser_(netlist.nodes.size(), netlist.devices.size()), slice_(shortestSlice) {}

Engine::~Engine() = default;

bool Engine::runEvents(uint64_t until) {
    if (!events_)
        events_ = std::make_unique<Events>(shared_.workspace.netlist, state_,
                                           shared_.workspace.listener, nullptr, witness_);
    if (stale_ != Stale::Nothing || last_)
        events_->reload();
    stale_ = Stale::Nothing;
    last_ = nullptr;
    const uint64_t first = state_.cycle;
    const bool paused = events_->run(until);
    statistics_.eventCycles += state_.cycle - first;
    return paused;
}

Tier& Engine::tier(Method method) {
    std::unique_ptr<Tier>& tier = tiers_[method == Method::Tables ? 1 : 0];
    if (!tier && method == Method::Tables)
        tier = std::make_unique<Tables>(shared_);
    else if (!tier)
        tier = std::make_unique<Replay>(shared_);
    else if (stale_ == Stale::All || tier.get() != last_)
        tier->reload();
    else if (stale_ == Stale::Inputs)
        tier->reloadInputs();
    statistics_.switches += last_ && tier.get() != last_ ? 1 : 0;
    stale_ = Stale::Nothing;
    last_ = tier.get();
    return *tier;
}

/// It may shorten the slice.
Method Engine::methodFor(uint64_t& until) const {
    if (witness_ || tuning_.method == Method::Tokens)
        return Method::Events;
    const uint64_t turn = tuning_.turnCycles;
    if (turn == 0)
        return tuning_.method != Method::Fastest     ? tuning_.method
               : chooser_.choice() == Method::Tokens ? Method::Events
                                                     : chooser_.choice();
    until = std::min(until, (state_.cycle / turn + 1) * turn);
    return state_.cycle / turn % 2 ? Method::Tables : Method::Replay;
}

bool Engine::advance(uint64_t until) {

    const uint64_t first = state_.cycle;
    until = first + std::min(until - first, slice_);
    const Method method = methodFor(until);
    Tier* const chosen = method == Method::Events ? nullptr : &tier(method);
    if (reader_)
        reader_->forget();

    const Stopwatch stopwatch;
    const bool paused = chosen ? chosen->run(until) : runEvents(until);
    const double seconds = stopwatch.seconds();

    if (!chosen || !chosen->isPreparing())
        time(state_.cycle - first, seconds);
    fitSlice(state_.cycle - first, seconds);
    size_t bytes = tokenBytes_;
    for (const std::unique_ptr<Tier>& each : tiers_)
        bytes += each ? each->bytes() : 0;
    statistics_.peakBytes = std::max<uint64_t>(statistics_.peakBytes, bytes);
    return paused;
}

/// The wall clock is cheap to read, but also counts what other programs do. So the thread's own
/// clock is asked about once for a slice.
void Engine::time(uint64_t cycles, double seconds) {
    untold_.cycles += cycles;
    untold_.seconds += seconds;
    if (untold_.seconds < sliceSeconds / 2)
        return;
    // An engine may have moved to another thread, whose clock is another.
    const double own = sinceTold_.lap();
    seconds = own > 0 ? std::min(untold_.seconds, own) : untold_.seconds;
    if (chooser_.choice() == Method::Tokens)
        chooser_.noteDebt(untold_.cycles, seconds);
    else
        chooser_.note(untold_.cycles, seconds, statistics_.recordings - untold_.recordings);
    untold_ = {.recordings = statistics_.recordings};
}

bool Engine::wantsTokens() const {
    return offersTokens_ && !witness_ &&
           (tuning_.method == Method::Tokens ||
            (tuning_.method == Method::Fastest && tuning_.turnCycles == 0 &&
             chooser_.choice() == Method::Tokens));
}

void Engine::noteLeap(uint64_t cycles, double seconds, size_t bytes) {
    statistics_.tokenCycles += cycles;
    ++(cycles ? statistics_.leaps : statistics_.lostLeaps);
    tokenBytes_ = bytes;
    chooser_.noteDebt(cycles, seconds);
    if (cycles > 0)
        chooser_.note(cycles, seconds);
}

void Engine::fitSlice(uint64_t cycles, double seconds) {
    if (seconds > 2 * sliceSeconds)
        slice_ = std::max(shortestSlice, std::min(slice_, cycles) / 2);
    else if (seconds < sliceSeconds && cycles == slice_)
        slice_ *= 2;
}

State& Engine::editInputs() {
    stale_ = std::max(stale_, Stale::Inputs);
    if (reader_)
        reader_->forget();
    return state_;
}

State& Engine::edit() {
    stale_ = Stale::All;
    return editInputs();
}

void Engine::attend(Witness* witness) {
    settleTallies();
    edit();
    events_.reset();
    witness_ = witness;
}

void Engine::reset() {
    settleTallies();
    edit().reset(shared_.workspace.netlist);
}

uint64_t Engine::value(logic::Signal signal) {
    if (!reader_)
        reader_.emplace(shared_.workspace.netlist, state_);
    return reader_->value(signal);
}

const Forecast& Engine::forecast() {
    return forecast_ ? *forecast_ : forecast_.emplace(shared_.workspace.netlist);
}

const std::vector<Tally>& Engine::settleTallies() {
    for (const std::unique_ptr<Tier>& tier : tiers_)
        if (tier)
            tier->settleTallies();
    return state_.tallies;
}

} // namespace sluice::engine
