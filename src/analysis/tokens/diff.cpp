// Two runs side by side say when the first wrong token is taken. The culprit may have offered its
// own earlier, or to an op that has no twin, so the search goes on from there through the operands.

#include "analysis/tokens/diff.h"

#include <algorithm>

#include "analysis/tokens/pairing.h"
#include "circuit/reach.h"
#include "simulation/aftermath.h"
#include "support/big_integer.h"

namespace sluice::analysis {
namespace {

using Cause = Difference::Cause;

/// How far the search goes back through ops that have no twin.
constexpr int furthestUnpaired = 16;

/// The channels whose tokens depend on time even in a sound circuit: the traffic of a queue with
/// its controller, that of a shared op, and with `speculation` all that follows from guesses.
IdVector<ChannelId, bool> timedChannels(const Circuit& circuit, bool speculation) {
    IdVector<ChannelId, bool> timed(circuit.channels.size());
    std::vector<UnitId> guessers;
    for (const UnitId id : circuit.units.ids())
        if (speculation && circuit.units[id].traits().speculates && circuit.units[id].traits().lazy)
            guessers.push_back(id);
    const auto commits = [&](ChannelId id) {
        return circuit.producer(id).traits().speculates && !circuit.producer(id).traits().lazy &&
               !circuit.channels[id].type.hasMark();
    };
    const auto guessed = unitsReached(circuit, guessers, Direction::Downstream,
                                      [&](ChannelId id) { return !commits(id); });
    for (const ChannelId id : circuit.channels.ids()) {
        const Channel& channel = circuit.channels[id];
        const bool fromMemory = circuit.producer(id).kind == UnitKind::Memory;
        timed[id] =
            (channel.fixed && fromMemory == (circuit.consumer(id).kind == UnitKind::Memory)) ||
            (speculation &&
             (channel.type.hasMark() || (guessed[channel.from.unit] && !commits(id))));
    }
    return timed;
}

class Detective {
public:
    Detective(const Experiment& good, const Experiment& bad, const Pairing& pairing,
              bool skipsSpeculation)
        : good_(good), bad_(bad), circuit_(bad.circuit()), pairing_(pairing),
          twinOf_(circuit_.channels.size()) {
        const auto timed = timedChannels(circuit_, skipsSpeculation);
        for (const UnitId id : circuit_.units.ids()) {
            const Unit& unit = circuit_.units[id];
            const Unit* twin =
                pairing.inGood[id] ? &good.circuit().units[pairing.inGood[id]] : nullptr;
            for (size_t i = 0; twin && i < unit.outputs.size(); ++i)
                twinOf_[unit.outputs[i]] = timed[unit.outputs[i]] ? ChannelId{} : twin->outputs[i];
        }
        const auto endless = endlessChannels(circuit_);
        for (const ChannelId id : circuit_.channels.ids())
            if (twinOf_[id] && !endless[id] && circuit_.channels[id].type.width() > 0 &&
                circuit_.producer(id).kind != UnitKind::Store)
                twins_.push_back({twinOf_[id], id});
        // What reaches a result or a memory counts, whatever lies before it.
        for (const UnitId id : circuit_.units.ids()) {
            const Unit& unit = circuit_.units[id];
            const bool isEnd = unit.kind == UnitKind::Result || unit.kind == UnitKind::Store;
            const Unit* twin =
                isEnd && pairing.inGood[id] ? &good.circuit().units[pairing.inGood[id]] : nullptr;
            for (size_t i = 0; twin && i < std::min(unit.inputs.size(), twin->inputs.size()); ++i)
                if (circuit_.channels[unit.inputs[i]].type.width() > 0)
                    twins_.push_back({twin->inputs[i], unit.inputs[i]});
        }
    }

    Diff investigate(uint64_t maxCycles) {
        Diff diff{runInLockstep(good_, bad_, twins_, maxCycles)};
        const Outcome& expected = diff.runs.good.outcome;
        const Outcome& actual = diff.runs.bad.outcome;
        diff.sameOutcome = expected.status == actual.status && expected.hasValuesOf(actual);
        if (!diff.runs.firstWrongStep && (diff.sameOutcome || expected.status == Status::Limit))
            return diff;

        History goodHistory(good_, diff.runs.good.steps);
        History badHistory(bad_, diff.runs.bad.steps);
        histories_ = {&goodHistory, &badHistory};
        diff.first = firstWrong(diff.runs.firstWrongStep.value_or(badHistory.steps()));
        if (!diff.first && actual.status != Status::Finished)
            diff.first = firstMissing();
        if (!diff.first)
            diff.first = lastWrongStore(expected, actual);
        if (!diff.first)
            diff.first = firstMissing();
        return diff;
    }

private:
    History& goodRun() const { return *histories_[0]; }
    History& badRun() const { return *histories_[1]; }

    static std::optional<Difference::Value> valueOf(History& history, Token token) {
        const auto event = token.channel ? history.event(token) : std::nullopt;
        return event ? std::optional(Difference::Value{
                           history.circuit().channels[token.channel].type, event->value})
                     : std::nullopt;
    }

    /// Whether two tokens are the same number, with a sign or without. Nothing is the same as
    /// anything.
    bool areSame(Token good, Token bad) const {
        const auto one = valueOf(goodRun(), good);
        const auto other = one ? valueOf(badRun(), bad) : std::nullopt;
        if (!one || !other)
            return true;
        if (!one->type.isIntegral() || !other->type.isIntegral() ||
            one->type.width() * other->type.width() == 0)
            return agree(one->limbs, one->type, other->limbs, other->type);
        return unsignedInteger(one->limbs) == unsignedInteger(other->limbs) ||
               signedInteger(one->limbs, one->type.width()) ==
                   signedInteger(other->limbs, other->type.width());
    }

    Token twinOf(Token token) const { return {twinOf_[token.channel], token.number}; }

    /// The token that the twin of its consumer got in that place.
    Token twinOfOperand(Token token) const {
        const Pin pin = circuit_.channels[token.channel].to;
        const UnitId twin = pairing_.inGood[pin.unit];
        const bool has = twin && pin.number < good_.circuit().units[twin].inputs.size();
        return {has ? good_.circuit().units[twin].inputs[pin.number] : ChannelId{}, token.number};
    }

    bool hasOtherWidths(UnitId id) const {
        const Unit& unit = circuit_.units[id];
        const Unit& twin = good_.circuit().units[pairing_.inGood[id]];
        const auto widthIn = [](const Circuit& circuit) {
            return [&](ChannelId channel) { return circuit.channels[channel].type.width(); };
        };
        return !std::ranges::equal(unit.inputs, twin.inputs, {}, widthIn(circuit_),
                                   widthIn(good_.circuit())) ||
               !std::ranges::equal(unit.outputs, twin.outputs, {}, widthIn(circuit_),
                                   widthIn(good_.circuit()));
    }

    /// The nearest op behind a token that has a twin and gave another number.
    std::optional<Making> suspectBehind(Token token, int reach = furthestUnpaired) const {
        Provenance provenance(badRun());
        const Making maker = provenance.makerOf(token);
        if (twinOf_[maker.token.channel])
            return areSame(twinOf(maker.token), maker.token) ? std::nullopt : std::optional(maker);
        if (reach == 0 || pairing_.inGood[maker.unit])
            return {};
        for (const Token source : provenance.originOf(maker).tokens)
            if (auto suspect = suspectBehind(source, reach / 2))
                return suspect;
        return {};
    }

    /// An operand is wrong although no twin gave a wrong one. Then what has no twin has spoilt it,
    /// or else the op before that is narrower than it was.
    std::optional<Making> spoilerOf(Token operand) const {
        Provenance provenance(badRun());
        std::optional<Making> spoiler;
        Making maker = provenance.makerOf(operand);
        for (int i = 0; i < furthestUnpaired && !pairing_.inGood[maker.unit]; ++i) {
            const Unit& unit = circuit_.units[maker.unit];
            const std::vector<Token> sources = provenance.originOf(maker).tokens;
            const bool narrows =
                unit.traits().resizes && circuit_.channels[unit.inputs[0]].type.width() >
                                             circuit_.channels[unit.outputs[0]].type.width();
            if (!spoiler || narrows)
                spoiler = maker;
            if (sources.empty() || !unit.traits().resizes)
                return spoiler;
            maker = provenance.makerOf(sources[0]);
        }
        return spoiler && pairing_.inGood[maker.unit] && hasOtherWidths(maker.unit) ? maker
                                                                                    : spoiler;
    }

    Cause causeOfSpoiler(UnitId id) const {
        return circuit_.units[id].traits().resizes || pairing_.inGood[id] ? Cause::Width
                                                                          : Cause::Op;
    }

    /// Goes back from a wrong token to the op that is to blame for it.
    Difference blame(Making making, Token expected) const {
        Provenance provenance(badRun());
        Cause cause = Cause::Op;
        for (size_t steps = 0; steps < mostSteps; ++steps) {
            const Provenance::Origin origin = provenance.originOf(making);
            std::vector<Token> sources = origin.tokens;
            if (origin.store)
                sources.insert(sources.end(), origin.store->stored.begin(),
                               origin.store->stored.end());
            std::optional<Making> suspect;
            for (const Token source : sources)
                suspect = suspect ? suspect : suspectBehind(source);
            if (suspect) {
                making = *suspect;
                expected = twinOf(making.token);
                continue;
            }
            const bool narrowed = pairing_.inGood[making.unit] && hasOtherWidths(making.unit);
            const auto wrong = std::ranges::find_if(
                origin.tokens, [&](Token token) { return !areSame(twinOfOperand(token), token); });
            cause = narrowed                       ? Cause::Width
                    : wrong != origin.tokens.end() ? Cause::Wiring
                                                   : Cause::Op;
            if (const auto spoiler = cause == Cause::Wiring ? spoilerOf(*wrong) : std::nullopt) {
                making = *spoiler;
                expected =
                    twinOf_[making.token.channel] ? twinOf(making.token) : twinOfOperand(*wrong);
                cause = causeOfSpoiler(making.unit);
            }
            break;
        }
        return describe(cause, making, expected);
    }

    Difference describe(Cause cause, const Making& making, Token expected) const {
        const std::vector<Step> steps = explainValue(badRun(), making, 1);
        Difference found{cause,
                         making.unit,
                         making.token,
                         steps[0].step,
                         pairing_.inGood[making.unit],
                         valueOf(goodRun(), expected),
                         valueOf(badRun(), making.token)};
        for (const size_t source : steps[0].from)
            found.operands.push_back(steps[source]);

        const Unit& unit = circuit_.units[making.unit];
        if (cause == Cause::Op && unit.kind == UnitKind::Merge)
            found.cause = Cause::Order;
        if (cause == Cause::Op && expected.channel &&
            (unit.kind == UnitKind::Load || unit.kind == UnitKind::Memory)) {
            Provenance inGood(goodRun());
            found.stores = {inGood.originOf(inGood.makerOf(expected)).store,
                            Provenance(badRun()).originOf(making).store};
            found.cause = found.stores[0] || found.stores[1] ? Cause::Race : Cause::Op;
        }
        return found;
    }

    /// Of the wrong tokens on offer in a step, the one that has been so for longest. Within a
    /// cycle, what steers comes after what computes.
    std::optional<Difference> firstWrong(uint64_t step) const {
        const auto offers = badRun().offersAt(step);
        std::optional<std::tuple<uint64_t, bool, Token, Token>> first;
        for (const auto& [good, bad] : twins_) {
            if (!offers[bad])
                continue;
            const Token token{bad, badRun().countBefore(History::streamOf(bad), step)};
            const auto expected = valueOf(goodRun(), {good, token.number});
            const UnitKind kind = circuit_.producer(bad).kind;
            const std::tuple candidate(offers[bad]->offered, kind != UnitKind::Operator, token,
                                       Token{good, token.number});
            const auto taken = valueOf(badRun(), token); // an offer can change while it waits
            if (expected && taken &&
                !agree(expected->limbs, expected->type, taken->limbs, taken->type) &&
                (!first || std::pair(std::get<0>(candidate), std::get<1>(candidate)) <
                               std::pair(std::get<0>(*first), std::get<1>(*first))))
                first = candidate;
        }
        if (!first)
            return {};
        const auto& [offered, steers, token, expected] = *first;
        if (twinOf_[token.channel] !=
            expected.channel) { // it is the operand of a result or a store
            if (const auto suspect = suspectBehind(token))
                return blame(*suspect, twinOf(suspect->token));
            if (const auto spoiler = spoilerOf(token))
                return describe(causeOfSpoiler(spoiler->unit), *spoiler, expected);
            return describe(Cause::Wiring,
                            {circuit_.channels[token.channel].to.unit, token, {token}}, expected);
        }
        // A load stands for the word that its memory gives.
        if (const UnitId user = loadBehind(token.channel);
            user && circuit_.producer(token.channel).kind == UnitKind::Memory) {
            Difference found = blame({circuit_.channels[token.channel].from.unit, token}, expected);
            if (found.token == token)
                std::tie(found.unit, found.twin) = std::pair(user, pairing_.inGood[user]);
            return found;
        }
        return blame(Provenance(badRun()).makerOf(token), expected);
    }

    UnitId loadBehind(ChannelId channel) const {
        for (size_t steps = 0;
             steps < circuit_.units.size() && isPlumbing(circuit_, circuit_.consumer(channel)) &&
             !circuit_.consumer(channel).outputs.empty();
             ++steps)
            channel = circuit_.consumer(channel).outputs[0];
        return circuit_.consumer(channel).kind == UnitKind::Load
                   ? circuit_.channels[channel].to.unit
                   : UnitId{};
    }

    /// The first token of the good run that the bad one never offers, although it has all that it
    /// is made of.
    std::optional<Difference> firstMissing() const {
        IdVector<ChannelId, ChannelId> inBad(good_.circuit().channels.size());
        std::vector<std::pair<uint64_t, Token>> missing;
        const auto endless = endlessChannels(circuit_);
        for (const ChannelId id : circuit_.channels.ids()) {
            if (!twinOf_[id] || endless[id])
                continue;
            inBad[twinOf_[id]] = id;
            Token next{id, badRun().total(History::streamOf(id))};
            next.number += badRun().event(next) ? 1 : 0;
            if (next.number < goodRun().total(History::streamOf(twinOf_[id])))
                missing.emplace_back(
                    goodRun().event(twinOf(next)).value_or(History::Event{}).offered, twinOf(next));
        }
        if (missing.empty())
            return {};

        Provenance provenance(goodRun());
        const Token earliest =
            std::ranges::min(missing, {}, &std::pair<uint64_t, Token>::first).second;
        Making making = provenance.makerOf(earliest);
        if (!inBad[making.token.channel])
            making.token = earliest;
        for (size_t steps = 0; steps < mostSteps; ++steps) {
            const Token before = making.token;
            for (const Token source : provenance.originOf(making, true).tokens)
                if (const Making maker = provenance.makerOf(source);
                    making.token == before && inBad[maker.token.channel] &&
                    !badRun().event({inBad[maker.token.channel], maker.token.number}))
                    making = maker;
            if (making.token == before)
                break;
        }
        const ChannelId channel = inBad[making.token.channel];
        const UnitId unit = circuit_.channels[channel].from.unit;
        return Difference{Cause::Missing,
                          unit,
                          {channel, making.token.number},
                          goodRun().event(making.token).value_or(History::Event{}).step,
                          pairing_.inGood[unit],
                          valueOf(goodRun(), making.token)};
    }

    /// Every token is right, and a word is wrong: two stores have come in another order.
    std::optional<Difference> lastWrongStore(const Outcome& expected, const Outcome& actual) const {
        for (const MemoryId id : circuit_.memories.ids()) {
            if (id.index >= expected.memories.size() ||
                expected.memories[id].size() != actual.memories[id].size())
                continue;
            const size_t wrong = WordSpan(expected.memories[id]).mismatch(actual.memories[id]);
            if (wrong == actual.memories[id].size())
                continue;
            const uint64_t offset = wrong / circuit_.memories[id].type.element().limbs();
            const auto right = Provenance(goodRun()).lastStore(id, offset);
            const auto store = Provenance(badRun()).lastStore(id, offset);
            if (!right || !store)
                continue;
            Difference found = describe(Cause::Race, *store, right->token);
            found.stores = {right, store};
            return found;
        }
        return {};
    }

    const Experiment& good_;
    const Experiment& bad_;
    const Circuit& circuit_; ///< the bad one
    const Pairing& pairing_;
    IdVector<ChannelId, ChannelId> twinOf_; ///< for the outputs of units that have a twin
    std::vector<Twins> twins_;              ///< those that are compared as the runs go
    std::array<History*, 2> histories_ = {};
};

} // namespace

Diff findDifference(const Experiment& good, const Experiment& bad, uint64_t maxCycles) {
    const Circuit& circuit = bad.circuit();
    const Pairing pairing(good.circuit(), circuit);
    Diff diff = Detective(good, bad, pairing, false).investigate(maxCycles);
    // How far a loop runs ahead is a matter of time, so then only what is committed counts.
    if (diff.first &&
        (diff.sameOutcome || circuit.units[diff.first->unit].traits().speculates ||
         diff.first->cause == Cause::Order) &&
        std::ranges::any_of(circuit.units,
                            [](const Unit& unit) { return unit.traits().speculates; }))
        diff = Detective(good, bad, pairing, true).investigate(maxCycles);
    if (diff.first && diff.sameOutcome && diff.first->cause == Cause::Order)
        diff.first.reset();
    for (const UnitId id : circuit.units.ids())
        if (const Unit& unit = circuit.units[id];
            !pairing.inGood[id] && !isPlumbing(circuit, unit) && !unit.traits().resizes &&
            unit.kind != UnitKind::Source)
            ++diff.unpaired;
    return diff;
}

} // namespace sluice::analysis
