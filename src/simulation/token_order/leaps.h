#pragma once

// The token-order tier, in which time is data.
//
// The other tiers go through the cycles, and pay in each for the tokens that wait. This one goes
// through the tokens: each carries the first cycle in which it is valid, and the rules of
// units/rules.h give all else as maxima and sums. The order of the work is then free, and is chosen
// so that the *untimed* states repeat even where those of the cycles never do.
//
//     graph.h     the rules of a circuit, with formulas for its values
//     marking.h   the untimed state, and the demand that orders the work
//     machine.h   carries the rules out
//     runner.h    does so on numbers: the plain twin of what follows
//     recorder.h  does so on instructions
//     course.h    keeps those blocks for the markings that recur
//     flow.h      joins them into one flow, whose times timing.h cuts out
//     bounds.h    drops the maxima that can be proved idle, with window.h and zone.h
//     program.h   runs them as code
//     crossing.h  comes from the state of a cycle, and goes back to one
//
// A *leap* takes a run from one cycle to a later one, the *horizon*. It stops short of anything
// that the equations must see, such as a fault or a result's last token. If a check fails, it
// leaves no trace, and the engine runs those cycles.

#include <memory>

#include "engine/engine.h"
#include "simulation/stimulus.h"
#include "units/record.h"

namespace sluice {
class Model;
}

namespace sluice::token_order {

class Leaps {
public:
    Leaps(const Model& model, engine::Engine& engine);
    ~Leaps();

    /// Call this when a run starts, or is restored. The stimulus must outlive that.
    void begin(const Stimulus& stimulus);
    /// Leaps towards the step `until`, if the engine has chosen that and the state allows it. Gives
    /// false if nothing has changed. `pulse` is called now and then; if it throws, nothing has
    /// changed either.
    bool leap(uint64_t until, units::Record& record, const std::function<void()>& pulse);

    /// It rests until this step.
    uint64_t nextTry() const { return restUntil_; }

private:
    struct Learned;

    bool prepare();
    bool fly(uint64_t& horizon, units::Record& record);
    void pursue(uint32_t root);
    void giveUp(std::string reason);

    const Model& model_;
    engine::Engine& engine_;
    const Stimulus* stimulus_ = nullptr;
    uint64_t serial_ = 0;
    std::unique_ptr<Learned> learned_;
    bool hasGivenUp_ = false;

    uint64_t restUntil_ = 0; ///< the step of the next try
    uint64_t rest_ = 0;      ///< doubles with each failure in a row
    uint32_t failures_ = 0;  ///< in a row, of those that no second try mends
    uint64_t longest_ = UINT64_MAX;
};

} // namespace sluice::token_order
