#include "analysis/diff/suspects.h"
#include "circuit/reach.h"
#include "simulation/aftermath.h"

namespace sluice::analysis {
namespace {

/// The channels whose tokens depend on time even in a sound circuit: the traffic of a queue with
/// its controller, that of a shared op, and all that follows from guesses.
IdVector<ChannelId, bool> timedChannels(const Circuit& circuit, Comparable::Guesses guesses) {
    const bool withGuesses = guesses == Comparable::Guesses::LeftOut;
    std::vector<UnitId> speculators;
    for (const UnitId id : circuit.units.ids())
        if (withGuesses && circuit.units[id].is(UnitRole::Speculator))
            speculators.push_back(id);
    const auto isOpen = [&](ChannelId id) { return !circuit.producer(id).is(UnitRole::Commit); };
    const auto guessed = unitsReached(circuit, speculators, Direction::Downstream, isOpen);

    IdVector<ChannelId, bool> timed;
    for (const ChannelId id : circuit.channels.ids()) {
        const Channel& channel = circuit.channels[id];
        const Unit& from = circuit.producer(id);
        const Unit& to = circuit.consumer(id);
        timed.add((from.is(UnitRole::Memory) && to.is(UnitRole::Memory)) ||
                  (channel.fixed && (from.is(UnitRole::Sharer) || to.is(UnitRole::Sharer))) ||
                  (withGuesses &&
                   (channel.type.hasMark() || (guessed[channel.from.unit] && isOpen(id)))));
    }
    return timed;
}

/// A load stands for the words that its memory gives it.
bool leadsToLoad(const Circuit& circuit, ChannelId channel) {
    for (size_t steps = 0; steps < circuit.units.size() && isPlumbing(circuit.consumer(channel)) &&
                           !circuit.consumer(channel).outputs.empty();
         ++steps)
        channel = circuit.consumer(channel).outputs[0];
    return circuit.consumer(channel).is(UnitRole::Load);
}

} // namespace

Comparable::Comparable(const Circuit& bad, const Alterations& alterations, Guesses guesses) {
    const auto timed = timedChannels(bad, guesses);
    const auto endless = endlessChannels(bad);
    for (const ChannelId id : bad.channels.ids()) {
        twinOf.add(timed[id] ? ChannelId{} : alterations.twinByProducer(id));
        if (bad.channels[id].type.width() == 0)
            continue;
        const Unit& from = bad.producer(id);
        if (twinOf[id] && !endless[id] && !from.is(UnitRole::Store) &&
            !(from.is(UnitRole::Memory) && leadsToLoad(bad, id)))
            watched.push_back({twinOf[id], id});
        // What reaches a result or a memory counts, whatever lies before it.
        const bool isEnd =
            bad.consumer(id).is(UnitRole::Result) || bad.consumer(id).is(UnitRole::Store);
        if (const ChannelId twin = alterations.twinByConsumer(id);
            isEnd && twin && (twin != twinOf[id] || endless[id]))
            watched.push_back({twin, id});
    }
}

} // namespace sluice::analysis
