#pragma once

#include <array>
#include <cstddef>

#include "engine/tuning.h"

namespace sluice::engine {

/// What the token-order tier promises on a circuit.
enum class Prospect : uint8_t {
    None,
    Fair, ///< it is tried in place of tables
    Good, ///< and sooner, since it is cheaper to start
};

/// Chooses between replay and a *rival*, by the time that each is measured to take. That is the
/// token-order tier if it is offered, and else tables.
///
/// It keeps the *regret*: how much sooner the other tier would have run the recent cycles, at the
/// rate that it last had. It changes when that reaches the price of a change, and so never loses
/// much more than it would by knowing the future. Since the other's rate goes stale, it also tries
/// that now and then, ever more rarely.
class Chooser {
public:
    /// The size of the netlist gives the first guesses.
    explicit Chooser(size_t nodes, size_t devices = 0);

    Method choice() const {
        return onReplay_                   ? Method::Replay
               : tokens_ == Prospect::None ? Method::Tables
                                           : Method::Tokens;
    }
    /// Takes what the chosen tier has just done, and may choose the other. `recordings` are those
    /// that replay has made for it.
    void note(uint64_t cycles, double seconds, uint64_t recordings = 0);

    void offerTokens(Prospect prospect);
    /// Takes the time for cycles that were meant for tokens, whoever ran them.
    void noteDebt(uint64_t cycles, double seconds);
    /// Whether tables would probably have been faster by more than it costs to start them.
    bool hasLostOnTokens() const;

private:
    /// A mean in which the past fades.
    struct Rate {
        double cycles = 0;
        double seconds = 0;
    };

    double nodes_;
    Rate guess_; ///< for a rival
    double priceOfTables_;
    Prospect tokens_ = Prospect::None;
    double debt_ = 0;
    uint64_t recordings_ = 0;

    bool onReplay_ = true;
    Rate ofReplay_;
    Rate ofRival_;
    double patience_ = 1; ///< rises with each change that was a mistake
    double rarity_ = 1;   ///< rises with each trial
    bool onTrial_ = false;
    double regret_ = 0;
    double stay_ = 0; ///< seconds since the last change
};

} // namespace sluice::engine
