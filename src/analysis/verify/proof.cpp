#include "analysis/verify/proof.h"

#include <algorithm>

#include "analysis/verify/causal_order.h"
#include "analysis/verify/places.h"
#include "simulation/aftermath.h"
#include "support/text.h"
#include "units/edits.h"

namespace sluice::verify {
namespace {

/// Each takes about 20 bytes, beside the clocks.
constexpr uint64_t mostTokensInProof = 8'000'000;
constexpr uint64_t leastCyclesToRest = 1024;

/// A pipeline with bubbles holds as little as one token. More room never makes patient units hang,
/// so it is enough that the run finishes with that little in each.
std::optional<Obstacle> tryLeastRoom(const Experiment& experiment, const Network& network,
                                     Run& plain) {
    units::Edits edits;
    for (const Network::Way& way : network.ways)
        if (way.shrinks)
            edits.emplace_back(units::TurnKnob{way.unit, {1, 0}});
    if (edits.empty())
        return {};
    Run narrow(experiment.on(units::edited(network.circuit, edits)));
    if (narrow.runToEnd(16 * plain.cycles() + leastCyclesToRest) == Status::Finished &&
        narrow.record().deliveries == plain.record().deliveries)
        return {};
    return Obstacle{std::get<units::TurnKnob>(edits[0]).unit,
                    "stalls as a whole, and the run needs the room that such a pipeline has only "
                    "without bubbles"};
}

/// Where room is fixed, every timing comes to rest in the same state.
bool restsAlike(const Network& network, const Scope& scope, Run& run) {
    const auto isWaiting = [&](ChannelId id) {
        return run.value(run.model().hardware().link(id).valid) != 0;
    };
    return !scope.anyBuffers && !network.circuit.joinsOutputs &&
           std::ranges::none_of(network.ways, [&](const Network::Way& way) {
               const bool isPlace = way.chooses() || network.unitOf(way).is(UnitRole::Memory);
               return way.shrinks || (isPlace && std::ranges::any_of(way.ins, isWaiting));
           });
}

void followOrder(const Experiment& experiment, const Network& network, const Scope& scope,
                 Run& plain, uint64_t patience, Proof& proof) {
    uint64_t tokens = 0;
    for (const Tally& tally : plain.transfers())
        tokens += tally.count;
    const Obstacle tooLong{
        {}, fmt::format("the run moves {}, which is too many to follow", counted(tokens, "token"))};
    if (tokens > mostTokensInProof)
        return proof.obstacles.push_back(tooLong);

    std::vector<ChannelId> all;
    for (const ChannelId id : network.circuit.channels.ids())
        all.push_back(id);
    Recording recording(std::move(all), SIZE_MAX);
    Run again(experiment, {.watchers = {&recording}});
    again.runToEnd();
    runOn(again, patience);
    try {
        settlePlaces(network, recording, plain.stimulus(), scope, proof);
        proof.hasFollowedOrder = true;
    } catch (const CausalOrder::TooLarge&) {
        proof.obstacles.push_back(tooLong);
    }
}

} // namespace

Proof prove(const Experiment& experiment, const Scope& scope, uint64_t maxCycles) {
    Run plain(experiment, {.transfers = true, .lineages = true});
    const Network network(plain.model());
    Proof proof{network.obstacles(scope.anyBuffers)};
    if (!plain.model().hardware().warnings().empty())
        proof.obstacles.push_back({{}, "the circuit has a combinational loop"});
    if (plain.runToEnd(maxCycles) != Status::Finished)
        proof.obstacles.push_back({{}, "the plain run does not finish"});
    const bool areAllDeclared =
        std::ranges::all_of(network.insight.accesses, [&](const units::AccessPort& port) {
            return network.wayOf(port) != nullptr;
        });
    if (plain.status() != Status::Finished || !areAllDeclared || network.circuit.callsOut)
        return proof;

    const uint64_t patience = std::max(leastCyclesToRest, plain.cycles());
    const bool rests = runOn(plain, patience).still.has_value();
    if (!plain.record().faults.empty())
        proof.obstacles.push_back({plain.faultyUnit(), "faults once the run has ended"});
    if (hasPlaces(network))
        followOrder(experiment, network, scope, plain, patience, proof);
    if (proof.holds() && !(rests && restsAlike(network, scope, plain)))
        if (auto unspent = network.findUnspent(plain))
            proof.obstacles.push_back(std::move(*unspent));
    if (proof.holds())
        if (auto narrow = tryLeastRoom(experiment, network, plain))
            proof.obstacles.push_back(std::move(*narrow));

    proof.forAnyInput = proof.holds() && !hasPlaces(network) && network.insight.faults.empty() &&
                        std::ranges::none_of(network.ways, &Network::Way::shrinks);
    return proof;
}

} // namespace sluice::verify
