#pragma once

#include <optional>

#include "engine/chooser.h"
#include "engine/forecast.h"
#include "engine/reader.h"
#include "engine/tier.h"
#include "support/stopwatch.h"

namespace sluice::engine {

class Events;

/// Runs a netlist on the tier that its tuning names, or on the one that proves faster.
class Engine {
public:
    Engine(const logic::Netlist& netlist, Listener& listener, Tuning tuning);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Runs towards `until` for a slice of time, which is well under a millisecond unless a tier
    /// has to prepare. Gives true if the netlist paused it.
    bool advance(uint64_t until);

    // For a user that can leap over cycles in token order. The engine runs what is left between the
    // leaps.
    void offerTokens(Prospect prospect) {
        chooser_.offerTokens(prospect);
        offersTokens_ = prospect != Prospect::None;
    }
    bool wantsTokens() const;
    bool hasLostOnTokens() const {
        return tuning_.method == Method::Fastest && chooser_.hasLostOnTokens();
    }
    /// Takes what a leap has cost, and what its user keeps. One that was lost has no cycles.
    void noteLeap(uint64_t cycles, double seconds, size_t bytes);
    const TierShared& shared() const { return shared_; }

    /// From now on, runs on events in front of this witness; or with null, as before.
    void attend(Witness* witness);

    const State& state() const { return state_; }
    /// The state, for its user to change before the next cycle. Slots and arrays must not move.
    State& edit();
    /// The same but cheaper, if only arrays and driven registers are changed.
    State& editInputs();
    /// Goes back to before the first cycle. What the tiers have learned stays.
    void reset();
    /// A signal in the cycle that is about to be run.
    uint64_t value(logic::Signal signal);
    const Forecast& forecast();
    const Tuning& tuning() const { return tuning_; }
    const std::vector<Tally>& settleTallies();
    const Statistics& statistics() const { return statistics_; }

private:
    bool runEvents(uint64_t until);
    Tier& tier(Method method);
    Method methodFor(uint64_t& until) const;
    void fitSlice(uint64_t cycles, double seconds);
    void time(uint64_t cycles, double seconds);

    Tuning tuning_;
    State state_;
    Statistics statistics_;
    TierShared shared_;
    Chooser chooser_;
    std::unique_ptr<Events> events_;
    std::array<std::unique_ptr<Tier>, 2> tiers_; ///< replay and tables
    std::optional<Reader> reader_;
    std::optional<Forecast> forecast_;
    enum class Stale { Nothing, Inputs, All } stale_ = Stale::Nothing;
    Tier* last_ = nullptr;
    Witness* witness_ = nullptr;
    uint64_t slice_; ///< the cycles that are timed together
    bool offersTokens_ = false;
    size_t tokenBytes_ = 0;

    /// What the chooser has not been told yet.
    struct Untold {
        uint64_t cycles = 0;
        double seconds = 0;
        uint64_t recordings = 0; ///< before it
    } untold_;
    ThreadStopwatch sinceTold_;
};

} // namespace sluice::engine
