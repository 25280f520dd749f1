#pragma once

#include <optional>

#include "units/queue.h"

namespace sluice::units {

struct FifoKind {
    bool transparent; ///< a token may leave in the cycle in which it arrives
    bool passesReady; ///< when full, it takes a token in a cycle in which one leaves
};

/// Adds room and no latency, and cuts `ready`.
constexpr FifoKind transparentFifo{.transparent = true, .passesReady = false};

struct Fifo {
    Occupancy held;
    Queue values;

    std::vector<HeldToken> get(const Storage& storage) const;
};

struct Pipeline {
    std::vector<logic::Register> flags = {}; ///< a bit for each stage
    std::optional<Queue> values = {};

    std::vector<HeldToken> get(const Storage& storage) const;
};

/// A FIFO of `depth` tokens, which may start with one.
Fifo fifo(const Link& in, const Link& out, uint64_t depth, FifoKind kind,
          const Limbs* firstToken = nullptr);

/// A pipeline that stalls as a whole, and only when its last stage is valid and not taken.
/// With no stages it is a wire.
Pipeline pipeline(const Link& in, const Link& out, uint64_t stages);

/// A unit that hands on every token in order, with the timing of these equations.
template <class Equations>
Behaviour buffer(Traits traits, Equations equations) {
    return {UnitRole::Buffer,
            [equations = std::move(equations)](Wiring& unit) {
                equations(unit);
                unit.copies(0, 0);
            },
            traits};
}

/// The FIFO as a whole unit.
Behaviour fifo(uint64_t depth, FifoKind kind);
/// `stages` elastic stages in a row. Each has a latency of one cycle and holds two tokens.
/// If `initial` is given, each stage starts with a token, and it has their limbs, the last first.
Behaviour elasticStages(uint64_t stages, std::optional<Limbs> initial = {});

/// Buffers for options and analyses to put on channels: one without latency, and one with.
Unit idealRoom(uint64_t depth);
Unit delay(uint64_t stages);

} // namespace sluice::units
