#pragma once

#include "simulation/model.h"

namespace sluice {

/// A run's side of the testbench: it writes the inputs into an engine's state, and keeps the
/// tokens that have no room there yet. It is part of what a snapshot copies.
class Ports {
public:
    /// Sets up a state that is before its first cycle. The model and the stimulus must outlive it.
    Ports(const Model& model, const Stimulus& stimulus, engine::Engine& engine);

    /// Tops up the rings. Call this after each slice of cycles.
    void refill(engine::Engine& engine);
    /// No input runs dry before this step.
    uint64_t suppliedUntil() const { return suppliedUntil_; }

    void push(engine::Engine& engine, size_t argument, LimbSpan token);
    void close(engine::Engine& engine, size_t argument);
    void hold(engine::Engine& engine, size_t result, bool held);
    void setAlarm(engine::Engine& engine, size_t result, bool on) const;

    bool isOpen(size_t argument) const { return feeds_[argument].open; }
    bool isHeld(size_t result) const { return held_[result]; }
    /// Whether the run's user can still bring a circuit to move that is stuck.
    bool awaitUser() const;
    /// The tokens that an input has been given, and how many of them it has not passed on.
    uint64_t given(size_t argument) const { return feeds_[argument].total; }
    uint64_t left(const engine::State& state, size_t argument) const;

private:
    struct Feed {
        uint64_t total = 0;
        uint64_t written = 0; ///< into the ring
        bool needsRing = false;
        bool open = false;
        Limbs pushed = {};
        uint64_t firstPushed = 0; ///< the number of the token that `pushed` starts with
    };

    void setPace(engine::State& state, const Pace& pace, const PortPlan& plan) const;
    void setInlet(engine::State& state, size_t argument);
    void fillRing(engine::State& state, size_t argument, uint64_t end);

    const Model* model_;
    const Stimulus* stimulus_;
    std::vector<Feed> feeds_;
    std::vector<bool> held_;
    uint64_t suppliedUntil_ = 0;
};

} // namespace sluice
