// Buffers for a file from before buffer placement. They are few on purpose: a store is announced to
// its controller by a path of its own, and delay on that path could end the run before the store.

#include <algorithm>

#include "circuit/edit.h"
#include "dialects/dynamatic/dialect.h"
#include "units/dynamatic.h"

namespace sluice::dialects::dynamatic {
namespace {

/// Whether a token on the channel makes a queue allocate a group.
bool opensGroup(const Circuit& function, ChannelId channel) {
    const Unit& consumer = function.consumer(channel);
    return consumer.traits().ordersAccesses &&
           function.channels[channel].type.is(Type::Kind::None) &&
           channel != consumer.inputs.back();
}

} // namespace

void placeBuffers(Circuit& function) {
    // Control must not go on to the next block before a queue has the group of this one.
    for (Unit& unit : function.units)
        if (unit.added && unit.is(UnitRole::Fork) &&
            std::ranges::any_of(unit.outputs,
                                [&](ChannelId id) { return opensGroup(function, id); }))
            unit.behaviour = units::dynamatic::lazyFork();

    // Tokens and verdicts wait for each other while guesses are open.
    constexpr uint64_t roomForGuesses = 64;
    addBuffers(function, units::idealRoom(roomForGuesses), [&](ChannelId id) {
        return function.consumer(id).is(UnitRole::SaveCommit) ||
               function.consumer(id).is(UnitRole::Commit);
    });

    const Unit buffer{"buffer", units::dynamatic::olderBuffer(2, true)};
    addBuffers(function, buffer, [&](ChannelId id) {
        const Unit& unit = function.producer(id);
        const bool merges =
            unit.is(UnitRole::Mux) || (unit.is(UnitRole::Merge) && unit.inputs.size() > 1);
        return merges || unit.initialTokens > 0 ||
               (unit.traits().lazy && !opensGroup(function, id));
    });
}

} // namespace sluice::dialects::dynamatic
