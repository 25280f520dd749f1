// What a critical path means: its hops in words, the kind of limit, and where a remedy may lie.

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/profile/remedies.h"

namespace sluice::analysis {
namespace {

/// Below this, an II is 1 but for the loop's start.
constexpr double noLimit = 1.02;
/// A ring with less than this share of a path's cycles is left out of its hops.
constexpr double minorShare = 0.04;
/// What rings with this share wait for is a limit.
constexpr double majorShare = 0.25;
/// Room is the limit if it wins this many cycles in each iteration, and this share of the loop's.
constexpr double gainPerIteration = 0.1;
constexpr double gainOfLoop = 0.03;

std::string_view wordsFor(const Unit& unit, const Hop& hop, std::optional<Delay> delay) {
    if (!delay)
        return hop.forRoom ? "for room" : "for a token";
    if (unit.capacity.bandwidth.outstanding > 0 && delay == Delay::Full)
        return "for an answer: the memory has all the outstanding requests that it can";
    if (unit.capacity.bandwidth.banks > 0 && delay == Delay::Busy)
        return "for a bank of the memory, which is busy";
    switch (*delay) {
    case Delay::Turn: return "for the token before: one passes in each cycle";
    case Delay::Busy: return "for the port, which is busy";
    case Delay::Full: return "for an entry: the queue is full";
    case Delay::Order: return "for an earlier access: the queue keeps order";
    case Delay::Owed: return "for a value that it did not choose: it can owe only one";
    case Delay::Outside:
        return unit.is(UnitRole::Result) ? "for the output, which stalls"
                                         : "for the input, which is starved";
    default: break;
    }
    if (!hop.forRoom)
        return unit.traits().splits ? "for its slowest output to take the token before"
                                    : "for its latency";
    return unit.is(UnitRole::Memory) ? "for the turn of that access"
                                     : "for room, which comes a cycle after a token leaves";
}

/// Adds a hop with a share for each kind of delay. Hops of one unit that follow each other become
/// one.
void addShares(const Circuit& circuit, const Hop& hop, double scale, std::vector<Share>& shares) {
    const Unit& unit = circuit.units[hop.unit];
    if (hop.cycles() == 0 && !unit.added && (shares.empty() || shares.back().unit != hop.unit))
        shares.push_back({hop.unit, wordsFor(unit, hop, {}), 0});
    for (size_t i = 0; i < units::kindsOfDelay; ++i) {
        if (hop.delays.at(i) == 0)
            continue;
        const Share share{hop.unit, wordsFor(unit, hop, Delay(i)),
                          scale * static_cast<double>(hop.delays.at(i))};
        if (!shares.empty() && shares.back().unit == hop.unit && shares.back().cycles == 0)
            shares.pop_back();
        const auto same = std::ranges::find_if(shares, [&](const Share& other) {
            return other.unit == share.unit && other.waits == share.waits;
        });
        if (same == shares.end())
            shares.push_back(share);
        else
            same->cycles += share.cycles;
    }
}

/// A path, taken apart.
struct Parts {
    explicit Parts(const Path& path) : all(path.rings()), rings(all.size()) {
        std::ranges::move(path.stretches(), std::back_inserter(all));
        for (const Hops& hops : all)
            cycles += cyclesOf(hops);
    }

    double shareOf(uint64_t part) const {
        return static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(cycles, 1));
    }

    /// The share of the parts that have such a hop.
    template <class Predicate>
    double shareWith(Predicate predicate) const {
        uint64_t sum = 0;
        for (const Hops& hops : all)
            sum += std::ranges::any_of(hops, predicate) ? cyclesOf(hops) : 0;
        return shareOf(sum);
    }

    double shareWith(Delay delay) const {
        return shareWith([=](const Hop& hop) { return hop.spentOn(delay) > 0; });
    }

    std::vector<Hops> all; ///< the rings, and then the stretches
    size_t rings;
    uint64_t cycles = 0;
};

/// The costliest ring, with the detours of other costly ones. What lies off those is summed up
/// last.
void describeLoop(const Circuit& circuit, const Parts& parts, LoopProfile& loop) {
    Hops merged;
    uint64_t elsewhere = 0;
    for (const Hops& part : parts.all) {
        const bool costly = merged.empty() || parts.shareOf(cyclesOf(part)) >= minorShare;
        const bool isRing = static_cast<size_t>(&part - parts.all.data()) < parts.rings;
        auto after = merged.end();
        for (const Hop& hop : part) {
            if (const auto known = std::ranges::find(merged, hop.place(), &Hop::place);
                known != merged.end()) {
                known->add(hop);
                after = known + 1;
            } else if ((costly && (isRing || &part == parts.all.data())) ||
                       parts.shareOf(hop.cycles()) >= minorShare) {
                after = merged.insert(after, hop) + 1;
            } else {
                elsewhere += hop.cycles();
            }
        }
    }
    if (const auto gate = std::ranges::find(merged, loop.iterations.gate.unit, &Hop::unit);
        gate != merged.end())
        std::rotate(merged.begin(), gate, merged.end());

    const double scale =
        loop.iterations.ii() / static_cast<double>(std::max<uint64_t>(parts.cycles, 1));
    for (const Hop& hop : merged) {
        addShares(circuit, hop, scale, loop.limit.hops);
        if (hop.channel)
            loop.limit.channels.push_back(hop.channel);
    }
    if (elsewhere > 0 || merged.empty())
        loop.limit.hops.push_back(
            {loop.iterations.gate.unit,
             "for what lies off this ring, such as the start of the loop",
             merged.empty() ? loop.iterations.ii() : scale * static_cast<double>(elsewhere)});

    for (const Hop& hop : loop.iterations.ii() < noLimit || merged.empty() ? Hops() : parts.all[0])
        if (!circuit.units[hop.unit].added && std::ranges::count(loop.limit.ring, hop.unit) == 0)
            loop.limit.ring.push_back(hop.unit);
}

/// By unit, in whole cycles that add up to those of the run.
void describeRun(const Circuit& circuit, const Parts& parts, uint64_t cycles, Limit& limit) {
    std::map<UnitId, Hop> byUnit;
    for (const Hops& hops : parts.all)
        for (const Hop& hop : hops) {
            if (hop.channel && parts.shareOf(cyclesOf(hops)) >= minorShare)
                limit.channels.push_back(hop.channel);
            Hop& sum = byUnit.try_emplace(hop.unit, Hop{hop.unit}).first->second;
            sum.forRoom = hop.cycles() > sum.cycles() ? hop.forRoom : sum.forRoom;
            sum.add(hop);
        }
    uint64_t walked = 0;
    double given = 0;
    for (const auto& [unit, hop] : byUnit) {
        const double upTo =
            std::round(parts.shareOf(walked += hop.cycles()) * static_cast<double>(cycles));
        // A queue spends most cycles on its own steps, also when what starts them is that it is
        // full.
        const auto special = std::ranges::max_element(
            std::span(hop.delays).subspan(static_cast<size_t>(Delay::Busy)));
        const auto most = Delay(*special * 5 >= hop.cycles()
                                    ? &*special - hop.delays.data()
                                    : std::ranges::max_element(hop.delays) - hop.delays.begin());
        if (upTo > given)
            limit.hops.push_back({unit, wordsFor(circuit.units[unit], hop, most),
                                  upTo - std::exchange(given, upTo)});
    }
    std::ranges::stable_sort(limit.hops, std::greater(), &Share::cycles);
}

void classify(const Circuit& circuit, const Parts& parts, Remedies::Goal goal, Remedies& remedies,
              Limit& limit) {
    for (const Hops& hops : parts.all)
        for (const Hop& hop : parts.shareOf(cyclesOf(hops)) >= minorShare ? hops : Hops()) {
            if (hop.forRoom)
                goal.stalled.push_back(hop.channel);
            const bool waitsForBank = hop.spentOn(Delay::Busy) > 0 &&
                                      circuit.units[hop.unit].capacity.bandwidth.isLimited();
            if ((hop.spentOn(Delay::Full) > 0 || waitsForBank) &&
                std::ranges::count(goal.queues, hop.unit) == 0)
                goal.queues.push_back(hop.unit);
        }
    const bool full = parts.shareWith(Delay::Full) >= majorShare && !goal.queues.empty();
    const bool memory =
        full || parts.shareWith(Delay::Order) + parts.shareWith(Delay::Busy) >= majorShare;
    if (parts.shareWith(Delay::Outside) >= 2 * majorShare) {
        limit.kind = LimitKind::Environment;
        return;
    }
    // The walk says where the time goes, and a trial whether room would win any of it back.
    const bool stalls = !goal.stalled.empty() && parts.shareWith(&Hop::forRoom) >= minorShare;
    const bool room = stalls && !full && remedies.roomHelps(goal).value_or(!memory);
    limit.kind = room ? LimitKind::Buffering : memory ? LimitKind::Memory : LimitKind::Recurrence;
    if (limit.kind == LimitKind::Recurrence && parts.shareWith(Delay::Owed) >= 2 * majorShare) {
        limit.kind = LimitKind::Select;
        limit.whyNoRemedy =
            "a select fires without the value that it does not choose, but can owe only one token, "
            "and then stops until that comes; a branch and a mux in its place do not wait";
    }
    if (room || !goal.queues.empty())
        remedies.seek(goal, room, limit);
}

} // namespace

void findLimits(const Experiment& experiment, const Outcome& outcome, Profile& profile) {
    const Circuit& circuit = experiment.circuit();
    const auto cycles = static_cast<double>(std::max<uint64_t>(outcome.cycles, 1));
    Remedies remedies(experiment, outcome, profile);
    for (LoopProfile& loop : profile.loops) {
        const Parts parts(loop.limit.path);
        describeLoop(circuit, parts, loop);
        const Iterations& iterations = loop.iterations;
        const double gain = std::max(gainPerIteration * static_cast<double>(iterations.gaps),
                                     gainOfLoop * static_cast<double>(iterations.cycles));
        if (iterations.ii() >= noLimit)
            classify(circuit, parts,
                     {.pulse = circuit.units[iterations.gate.unit].outputs[0],
                      .leastGain = gain / cycles},
                     remedies, loop.limit);
    }

    const Parts parts(profile.critical.path);
    describeRun(circuit, parts, outcome.cycles, profile.critical);
    const auto isCured = [](const LoopProfile& loop) { return loop.limit.remedy.has_value(); };
    if (outcome.status != Status::Finished || parts.all.empty() ||
        std::ranges::any_of(profile.loops, isCured))
        return;
    const auto onChannel = std::ranges::find_if(parts.all[0], [&](const Hop& hop) {
        return hop.channel && !circuit.channels[hop.channel].added;
    });
    if (onChannel != parts.all[0].end())
        classify(circuit, parts, {.pulse = onChannel->channel, .leastGain = gainOfLoop}, remedies,
                 profile.critical);
}

} // namespace sluice::analysis
