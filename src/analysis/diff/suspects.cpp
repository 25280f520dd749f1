// Two runs side by side say when a wrong token is taken. The op at fault may have offered its own
// earlier, or to an op that has no twin, so the search goes on from there through the operands.

#include "analysis/diff/suspects.h"

#include <algorithm>

#include "simulation/aftermath.h"
#include "support/big_integer.h"

namespace sluice::analysis {
namespace {

/// How many ops that have no twin the search goes back through.
constexpr int furthestUnpaired = 5;
/// Each wrong token that is followed may cost a part of the run again.
constexpr size_t mostTokensFollowed = 24;

} // namespace

Suspects::Suspects(const Experiment& good, const Experiment& bad, const Alterations& alterations,
                   const Comparable& comparable, const Lockstep& runs)
    : badExperiment_(bad), circuit_(bad.circuit()), alterations_(alterations),
      comparable_(comparable), runs_(runs), good_(good, runs.good.steps),
      bad_(bad, runs.bad.steps) {}

std::optional<Difference::Value> Suspects::valueOf(History& history, Token token) {
    const auto event = token.channel ? history.event(token) : std::nullopt;
    return event ? std::optional(Difference::Value{history.circuit().channels[token.channel].type,
                                                   event->value})
                 : std::nullopt;
}

/// Whether two tokens are the same number, with a sign or without. So a narrowed value is right as
/// long as some extension would restore it. A token that is not there is the same as any.
bool Suspects::areSame(Token good, Token bad) {
    const auto one = valueOf(good_, good);
    const auto other = one ? valueOf(bad_, bad) : std::nullopt;
    if (!one || !other)
        return true;
    if (!one->type.isIntegral() || !other->type.isIntegral() ||
        one->type.width() * other->type.width() == 0)
        return agree(one->limbs, one->type, other->limbs, other->type);
    return unsignedInteger(one->limbs) == unsignedInteger(other->limbs) ||
           signedInteger(one->limbs, one->type.width()) ==
               signedInteger(other->limbs, other->type.width());
}

/// The nearest op behind a token that has a twin and gave another number.
std::optional<Maker> Suspects::wrongMakerBehind(Token token, int reach) {
    Provenance provenance(bad_);
    const Maker maker = provenance.makerOf(token);
    if (twinOf(maker.token).channel)
        return areSame(twinOf(maker.token), maker.token) ? std::nullopt : std::optional(maker);
    if (reach == 0 || alterations_.twinOf(maker.unit))
        return {};
    for (const Token source : provenance.originOf(maker).tokens)
        if (auto wrong = wrongMakerBehind(source, reach - 1))
            return wrong;
    return {};
}

/// An operand is wrong although no op that has a twin gave a wrong token. Of the others on its way,
/// this is the earliest whose token cannot stand for the right one.
std::optional<Maker> Suspects::unpairedMakerOf(Token operand) {
    Provenance provenance(bad_);
    std::optional<Maker> earliest;
    for (Maker maker = provenance.makerOf(operand);
         !alterations_.twinOf(maker.unit) && !areSame(twinOfOperand(operand), maker.token);) {
        earliest = maker;
        const std::vector<Token> sources = provenance.originOf(maker).tokens;
        if (sources.empty() || !circuit_.units[maker.unit].is(UnitRole::Resize))
            break;
        maker = provenance.makerOf(sources[0]);
    }
    return earliest;
}

Difference::Cause Suspects::causeAt(UnitId id) const {
    const UnitRole role = circuit_.units[id].role();
    if (!alterations_.twinOf(id))
        return role == UnitRole::Resize ? Cause::Width
               : role == UnitRole::Merge || role == UnitRole::Mux || role == UnitRole::Branch
                   ? Cause::Wiring
                   : Cause::Op;
    if (alterations_.isRewired(id))
        return Cause::Wiring;
    if (alterations_.hasOtherOp(id))
        return Cause::Op;
    if (alterations_.hasOtherWidths(id))
        return Cause::Width;
    return role == UnitRole::Merge ? Cause::Order : Cause::Op;
}

/// Goes back from a wrong token to the op that is to blame for it.
Difference Suspects::blame(Twins twins, uint64_t number) {
    Provenance provenance(bad_);
    const Token token{twins.bad, number};
    Token expected{twins.good, number};
    // A result or a store is judged by what it gets.
    Maker maker = twinOf(token) == expected
                      ? provenance.makerOf(token)
                      : Maker{circuit_.channels[twins.bad].to.unit, token, {token}};
    Provenance::Origin origin;
    for (size_t steps = 0; steps < mostSteps; ++steps) {
        origin = provenance.originOf(maker);
        std::vector<Token> sources = origin.tokens;
        if (origin.store)
            sources.insert(sources.end(), origin.store->stored.begin(), origin.store->stored.end());
        std::optional<Maker> earlier;
        for (const Token source : sources)
            earlier = earlier ? earlier : wrongMakerBehind(source, furthestUnpaired);
        if (!earlier)
            break;
        maker = *earlier;
        expected = twinOf(maker.token);
    }
    for (const Token operand : origin.tokens)
        if (!alterations_.isRewired(operand.channel) && !alterations_.hasOtherOp(maker.unit))
            if (const auto unpaired = unpairedMakerOf(operand))
                return describe(causeAt(unpaired->unit), *unpaired, twinOfOperand(operand));
    return describe(causeAt(maker.unit), maker, expected);
}

Difference Suspects::describe(Cause cause, const Maker& maker, Token expected) {
    const std::vector<Step> steps = explainValue(bad_, maker, 1);
    Difference found{cause,
                     maker.unit,
                     maker.token,
                     steps[0].step,
                     alterations_.twinOf(maker.unit),
                     valueOf(good_, expected),
                     valueOf(bad_, maker.token)};
    for (const size_t source : steps[0].from)
        found.operands.push_back(steps[source]);

    const Unit& unit = circuit_.units[maker.unit];
    if (cause == Cause::Op && found.expected &&
        (unit.is(UnitRole::Load) || unit.is(UnitRole::Memory))) {
        Provenance inGood(good_);
        found.stores = {inGood.originOf(inGood.makerOf(expected)).store,
                        Provenance(bad_).originOf(maker).store};
        found.cause = found.stores[0] || found.stores[1] ? Cause::Race : Cause::Op;
    }
    return found;
}

std::optional<Difference> Suspects::behindFirstWrongToken() {
    const uint64_t step = runs_.mismatches.empty() ? bad_.steps() : runs_.mismatches[0].badStep;
    const auto offers = bad_.offersAt(step);
    std::optional<std::pair<uint64_t, bool>> earliest;
    std::pair<Twins, uint64_t> wrong;
    for (const Twins twins : comparable_.watched) {
        if (!offers[twins.bad])
            continue;
        // Within a cycle, what steers comes after what computes.
        const UnitRole role = circuit_.producer(twins.bad).role();
        const std::pair time(offers[twins.bad]->offered,
                             role != UnitRole::Operator && role != UnitRole::Resize);
        if (earliest && time >= *earliest)
            continue;
        const uint64_t number = bad_.countBefore(History::streamOf(twins.bad), step);
        const auto expected = valueOf(good_, {twins.good, number});
        const auto taken = valueOf(bad_, {twins.bad, number}); // an offer can change while it waits
        if (expected && taken &&
            !agree(expected->limbs, expected->type, taken->limbs, taken->type)) {
            earliest = time;
            wrong = {twins, number};
        }
    }
    return earliest ? std::optional(blame(wrong.first, wrong.second)) : std::nullopt;
}

std::vector<Difference> Suspects::behindLaterWrongTokens() {
    std::vector<Difference> all;
    for (size_t i = 0; i < std::min(runs_.mismatches.size(), mostTokensFollowed); ++i)
        all.push_back(blame(runs_.mismatches[i].twins, runs_.mismatches[i].number));
    return all;
}

std::optional<Difference> Suspects::firstMissing() {
    IdVector<ChannelId, ChannelId> inBad(good_.circuit().channels.size());
    std::vector<std::pair<uint64_t, Token>> missing;
    const auto endless = endlessChannels(circuit_);
    for (const ChannelId id : circuit_.channels.ids()) {
        const ChannelId twin = comparable_.twinOf[id];
        if (!twin || endless[id])
            continue;
        inBad[twin] = id;
        Token next{id, bad_.total(History::streamOf(id))};
        next.number += bad_.event(next) ? 1 : 0;
        if (next.number < good_.total(History::streamOf(twin)))
            missing.emplace_back(good_.event(twinOf(next)).value_or(History::Event{}).offered,
                                 twinOf(next));
    }
    if (missing.empty())
        return {};

    Provenance provenance(good_);
    const Token earliest = std::ranges::min(missing, {}, &std::pair<uint64_t, Token>::first).second;
    Maker maker = provenance.makerOf(earliest);
    if (!inBad[maker.token.channel])
        maker.token = earliest;
    for (size_t steps = 0; steps < mostSteps; ++steps) {
        const Token before = maker.token;
        for (const Token source : provenance.originOf(maker, true).tokens)
            if (const Maker earlier = provenance.makerOf(source);
                maker.token == before && inBad[earlier.token.channel] &&
                !bad_.event({inBad[earlier.token.channel], earlier.token.number}))
                maker = earlier;
        if (maker.token == before)
            break;
    }
    const ChannelId channel = inBad[maker.token.channel];
    const UnitId unit = circuit_.channels[channel].from.unit;
    return Difference{Cause::Missing,
                      unit,
                      {channel, maker.token.number},
                      good_.event(maker.token).value_or(History::Event{}).step,
                      alterations_.twinOf(unit),
                      valueOf(good_, maker.token)};
}

std::optional<Difference> Suspects::lastStore() {
    for (const MemoryId id : circuit_.memories.ids()) {
        const WordSpan expected = runs_.good.outcome.memories[id];
        const size_t wrong = expected.mismatch(runs_.bad.outcome.memories[id]);
        if (wrong == expected.size())
            continue;
        const uint64_t offset = wrong / circuit_.memories[id].type.element().limbs();
        const auto right = Provenance(good_).lastStore(id, offset);
        if (!right)
            continue;
        Run further(badExperiment_);
        further.run(runs_.bad.outcome.cycles);
        runOn(further);
        if (const UnitId store = alterations_.inBad(right->unit);
            store && further.contents(id)[wrong] == expected[wrong]) {
            const size_t output = good_.circuit().channels[right->token.channel].from.number;
            const std::vector<ChannelId>& outputs = circuit_.units[store].outputs;
            return Difference{
                .cause = Cause::Late,
                .unit = store,
                .token = {outputs[std::min(output, outputs.size() - 1)], right->token.number},
                .step = bad_.steps(),
                .twin = right->unit,
                .expected = valueOf(good_, right->token),
                .evidence = Difference::Evidence::RunOn};
        }
        if (const auto store = Provenance(bad_).lastStore(id, offset)) {
            Difference found = describe(Cause::Race, *store, right->token);
            found.stores = {right, store};
            return found;
        }
    }
    return {};
}

Difference Suspects::showAltered(UnitId id) {
    const Unit& unit = circuit_.units[id];
    for (const auto& [twins, number, step] : runs_.mismatches)
        if (const Token token{twins.bad, number};
            circuit_.channels[twins.bad].from.unit == id && twinOf(token).channel == twins.good)
            return describe(causeAt(id), {id, token}, twinOf(token));

    // No token of its own was taken and found wrong. Its next may be wrong, missing or one too
    // many.
    const ChannelId channel = unit.outputs.empty() ? unit.inputs[0] : unit.outputs[0];
    const ChannelId twin = unit.outputs.empty() ? alterations_.twinByConsumer(channel)
                                                : alterations_.twinByProducer(channel);
    Token token{channel, 0};
    if (areSame({twin, 0}, token))
        token.number =
            std::min(bad_.total(History::streamOf(channel)), good_.total(History::streamOf(twin)));
    const auto event = bad_.event(token);
    return {causeAt(id),
            id,
            token,
            event ? event->step : bad_.steps(),
            alterations_.twinOf(id),
            valueOf(good_, {twin, token.number}),
            valueOf(bad_, token)};
}

} // namespace sluice::analysis
