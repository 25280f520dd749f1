#pragma once

// What a circuit is like in the cycle that its run does next. The run needs the probe `data`.

#include "simulation/run.h"

namespace sluice::analysis {

/// The bits are valid and ready.
enum class Flow : uint8_t { Idle, Accept, Stall, Transfer };

constexpr Flow flowOf(bool valid, bool ready) {
    return static_cast<Flow>((valid ? 2 : 0) + (ready ? 1 : 0));
}
constexpr bool hasToken(Flow flow) {
    return flow >= Flow::Stall;
}
std::string_view nameOf(Flow flow);

Flow flowIn(Run& run, ChannelId channel);
/// Of the token that is on offer.
Limbs valueIn(Run& run, ChannelId channel);

/// The tokens inside a unit that will leave it by one channel, the oldest first.
struct Held {
    ChannelId channel;
    std::vector<Limbs> tokens;
};

/// One for each output behind which there is room, in the same order in every cycle.
std::vector<Held> heldIn(Run& run);
std::vector<Limbs> heldFor(Run& run, ChannelId channel);

struct QueueState {
    struct Entry {
        UnitId op;
        std::optional<uint64_t> address;
        std::optional<uint64_t> value;
        std::string waits; ///< what for; empty for a store that has just been written
    };

    UnitId unit;
    Type word;
    std::vector<Entry> loads = {}, stores = {}; ///< the oldest first
};

std::vector<QueueState> queuesIn(Run& run);

struct RegisterState {
    UnitId unit; ///< which is imported
    std::string_view name;
    uint64_t value;
};

std::vector<RegisterState> registersIn(Run& run);

/// "1, 2, 3", or "3 tokens" if they have no data. A long list is cut short.
std::string spellTokens(std::span<const Limbs> tokens, const Type& type);

} // namespace sluice::analysis
