#include "analysis/diff/repairs.h"

#include <algorithm>
#include <set>

#include "analysis/tokens/tap.h"

namespace sluice::analysis {
namespace {

/// A mended circuit may take so many times the cycles of the longer run that finished, and more.
constexpr uint64_t timesLongerMended = 10;
constexpr uint64_t cyclesLongerMended = 10'000;
/// No more of the good run's tokens are kept for one trial.
constexpr size_t mostWordsFed = size_t{1} << 23;

uint64_t patienceFor(const Lockstep& runs, uint64_t maxCycles) {
    if (runs.good.outcome.status == Status::Limit)
        return maxCycles;
    const uint64_t longer =
        std::max(runs.good.outcome.cycles,
                 runs.bad.outcome.status == Status::Finished ? runs.bad.outcome.cycles : 0);
    return timesLongerMended * longer + cyclesLongerMended;
}

} // namespace

Repairs::Repairs(const Experiment& good, const Experiment& bad, const Alterations& alterations,
                 const Lockstep& runs, uint64_t maxCycles)
    : good_(good), alterations_(alterations), wanted_(runs.good.outcome), trials_(bad),
      patience_(patienceFor(runs, maxCycles)) {}

bool Repairs::mends(const Trials& trials, const Edits& edits) const try {
    if (edits.empty())
        return false;
    Run run(trials.with(edits));
    return run.runToEnd(patience_) == wanted_.status && outcomeOf(run).hasValuesOf(wanted_);
} catch (const Error&) {
    return false; // such as a ring that has lost its buffer
}

std::optional<UnitId> Repairs::firstToUndo(const std::vector<UnitId>& ops) const {
    const auto first = trials_.firstThat(ops.size(), [&](const Trials& own, size_t i) {
        return mends(own, alterations_.undoing(ops[i]));
    });
    return first ? std::optional(ops[*first]) : std::nullopt;
}

Edits Repairs::undoingAll(const std::vector<UnitId>& ops, UnitId except) const {
    Edits all;
    for (const UnitId id : ops)
        if (id != except)
            std::ranges::move(alterations_.undoing(id), std::back_inserter(all));
    return all;
}

std::optional<UnitId> Repairs::firstOfAllToUndo(const std::vector<UnitId>& ops) const {
    if (ops.size() < 2 || !mends(trials_, undoingAll(ops, {})))
        return {};
    const auto first = trials_.firstThat(ops.size(), [&](const Trials& own, size_t i) {
        return !mends(own, undoingAll(ops, ops[i]));
    });
    return first ? std::optional(ops[*first]) : std::nullopt;
}

/// The nearest channels after an op that have a twin, and are wide enough for its tokens.
std::vector<Twins> Repairs::channelsToFeed(const Difference& suspect) const {
    const Circuit& bad = trials_.base().circuit();
    std::vector<ChannelId> waiting = bad.units[suspect.unit].outputs;
    if (bad.channels[suspect.token.channel].to.unit == suspect.unit) // it is judged by what it gets
        return {{alterations_.twinByConsumer(suspect.token.channel), suspect.token.channel}};
    std::set<ChannelId> seen;
    std::vector<Twins> found;
    while (!waiting.empty()) {
        const ChannelId id = waiting.back();
        waiting.pop_back();
        if (bad.channels[id].type.width() == 0 || !seen.insert(id).second)
            continue;
        const auto fits = [&](ChannelId twin) {
            return twin && good_.circuit().channels[twin].type == bad.channels[id].type;
        };
        const std::array twins{alterations_.twinByProducer(id), alterations_.twinByConsumer(id)};
        if (const auto twin = std::ranges::find_if(twins, fits); twin != twins.end())
            found.push_back({*twin, id});
        else
            std::ranges::copy(bad.consumer(id).outputs, std::back_inserter(waiting));
    }
    return found;
}

Edits Repairs::feeding(const Trials& trials, const Difference& suspect) const {
    std::vector<Twins> twins = channelsToFeed(suspect);
    std::erase_if(twins, [&](Twins pair) {
        return !pair.good || good_.circuit().channels[pair.good].type !=
                                 trials.base().circuit().channels[pair.bad].type;
    });
    std::vector<ChannelId> channels;
    std::ranges::transform(twins, std::back_inserter(channels), &Twins::good);
    std::vector<Limbs> values(channels.size());
    size_t words = 0;
    TokenTap tap({channels}, [&](const TokenTap::Tapped& token) {
        if ((words += token.value.size()) <= mostWordsFed)
            std::ranges::copy(token.value, std::back_inserter(values[token.channel]));
    });
    Run run({good_.models, good_.stimulus, trials.base().supervision, good_.journal},
            {.watchers = {&tap}});
    run.run(patience_);
    tap.finish(run);

    Edits edits;
    for (size_t i = 0; i < twins.size(); ++i)
        if (!values[i].empty())
            edits.emplace_back(
                units::Substitute{twins[i].bad, std::make_shared<Limbs>(std::move(values[i]))});
    return edits;
}

std::optional<size_t> Repairs::firstToFeed(std::span<const Difference> suspects) const {
    return trials_.firstThat(suspects.size(), [&](const Trials& own, size_t i) {
        return suspects[i].actual && mends(own, feeding(own, suspects[i]));
    });
}

} // namespace sluice::analysis
