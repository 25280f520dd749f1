#pragma once

#include <array>
#include <cstddef>

#include "engine/tuning.h"

namespace sluice::engine {

/// Chooses between replay and tables, by the time that each is measured to take.
///
/// It keeps the *regret*: how much sooner the other tier would have run the recent cycles, at the
/// rate that it last had. It changes when that reaches the price of a change, and so never loses
/// much more than it would by knowing the future. Since the other's rate goes stale, it also tries
/// that now and then, ever more rarely.
class Chooser {
public:
    /// The size of the netlist gives the first guesses.
    explicit Chooser(size_t nodes, size_t devices = 0);

    Method choice() const { return choice_; }
    /// Takes what the chosen tier has just done, and may choose the other.
    void note(uint64_t cycles, double seconds);

private:
    /// A mean in which the past fades.
    struct Rate {
        double cycles = 0;
        double seconds = 0;
    };
    Rate& rateOf(Method method) { return rates_[method == Method::Tables ? 1 : 0]; }

    Method choice_ = Method::Replay;
    std::array<Rate, 2> rates_;
    double price_;
    double patience_ = 1; ///< rises with each change that was a mistake
    double rarity_ = 1;   ///< rises with each trial
    bool onTrial_ = false;
    double regret_ = 0;
    double stay_ = 0; ///< seconds since the last change
};

} // namespace sluice::engine
