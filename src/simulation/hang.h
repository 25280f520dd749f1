#pragma once

#include "simulation/model.h"

namespace sluice {

/// What is certain of all the cycles that a run has before it, if its user does nothing more.
struct Outlook {
    /// The channels that will never transfer again.
    IdVector<ChannelId, bool> dead;
    /// If it is not 0, tokens still move, but no port takes or gives one, and the whole state comes
    /// back after this many cycles.
    uint64_t period = 0;

    bool rulesOut(ChannelId portChannel) const { return period > 0 || dead[portChannel]; }
};

/// The proof that a run will never finish.
struct Hang : Outlook {
    std::vector<size_t> results;   ///< the positions of those that will never be complete
    std::vector<size_t> arguments; ///< and of those that must be drained, but keep some tokens
};

Outlook forecast(const Model& model, engine::Engine& engine);

/// Looks at a run now and then, for what it can never do again.
///
/// The cycles in which it looks depend on the circuit alone, so neither an engine nor a watcher
/// changes how a run ends. The gaps grow with the run, so the looks cost a small share of it.
class HangDetector {
public:
    HangDetector(const Model& model, uint64_t step);

    /// The step at which `look` wants to be called.
    uint64_t nextLook() const { return window_.first ? window_.step + 1 : nextForecast_; }
    /// The latest step for a leap to end, if the run is to be looked at in `until`. A leap leaves
    /// other values in idle registers than the equations would, and those have to be gone by then.
    uint64_t lastLanding(uint64_t until) const;
    /// `delivered` is the number of tokens that all outputs have given.
    std::optional<Outlook> look(engine::Engine& engine, uint64_t delivered);

private:
    /// Cycles whose states are compared with an earlier one, to find a loop that repeats for ever.
    struct Window {
        std::shared_ptr<const engine::State> first = {}; ///< null between windows
        uint64_t delivered = 0;
        uint64_t step = 0;
        uint64_t end = 0;
        /// The state has come back once. It must do so again, and now whatever the dice give.
        bool proving = false;
        size_t differing = 0; ///< the register that did so last, and nearly always still does
    };

    std::optional<Outlook> lookForRepeat(engine::Engine& engine, uint64_t delivered);
    void closeWindow();
    bool isBack(const engine::State& state);

    const Model* model_;
    uint64_t origin_;
    uint64_t firstGap_;
    uint64_t nextForecast_;
    uint64_t nextWindow_;
    Window window_;
};

} // namespace sluice
