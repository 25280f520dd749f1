// Units are coloured by their ops, and then again and again by the colours of their neighbours. A
// colour that just one unit of each circuit has makes a pair. That fails around what differs, so
// the rest are paired one by one, first those that have most in common. Changes of width come last,
// since passes add and move them freely.

#include "analysis/diff/pairing.h"

#include <algorithm>
#include <queue>
#include <unordered_map>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "sluice/random.h"

namespace sluice::analysis {
namespace {

/// A colour tells of the units up to so many connections away. A narrower one says too little.
constexpr size_t widestRadius = 6;
constexpr size_t narrowestRadius = 2;
/// Colouring reaches a few units further with each round, and a long chain is left to the rest.
constexpr int mostColourings = 32;
/// Of the many users of one value, each is compared only with those so near in the other list.
constexpr size_t mostRivals = 16;

/// What it counts for two units to have in common: a connection, that connection at other pins, the
/// op, and the value or predicate.
constexpr int forConnection = 4, forOtherPins = 3, forOp = 3, forDetail = 2;

using Colours = IdVector<UnitId, uint64_t>;
using Neighbour = Skeleton::Neighbour;

enum class Pins : uint8_t { Count, Ignored };

class Matcher {
public:
    Matcher(const Circuit& good, const Circuit& bad, Resizes resizes, Pairing& pairing)
        : sides_{{{{good, resizes}, pairing.inBad}, {{bad, resizes}, pairing.inGood}}} {}

    void pairPorts() {
        const Circuit& one = sides_[0].skeleton.circuit;
        const Circuit& other = sides_[1].skeleton.circuit;
        for (const auto ports : {&Circuit::arguments, &Circuit::results})
            for (size_t i = 0; i < std::min((one.*ports).size(), (other.*ports).size()); ++i)
                join((one.*ports)[i].unit, (other.*ports)[i].unit);
    }

    /// Constants are left out, since passes make them anew under names that others had.
    void pairByName() {
        pairAlike([&](size_t side, UnitId id) {
            const Circuit& circuit = sides_.at(side).skeleton.circuit;
            const Unit& unit = circuit.units[id];
            const bool named = !unit.name.starts_with('%') &&
                               unit.name.find(':') == std::string::npos &&
                               !unit.traits().constant && !unit.is(UnitRole::Source);
            return named ? boost::hash_value(circuit.nameOf(unit))
                         : boost::hash_value(std::pair(side, id.index));
        });
    }

    void pairByPlace() {
        for (int round = 0; round < mostColourings && pairByColour(); ++round)
            continue;
        for (const UnitId id : sides_[0].skeleton.units)
            if (sides_[0].twins[id])
                offerNeighbours(id);
        while (!offers_.empty()) {
            const Offer offer = offers_.top();
            offers_.pop();
            if (join(offer.good, offer.bad))
                offerNeighbours(offer.good);
        }
    }

    /// What nothing uses any more has only its op to go by.
    void pairByOp() {
        const std::array colours{firstColours(0), firstColours(1)};
        if (pairAlike([&](size_t side, UnitId id) { return colours.at(side)[id]; }))
            pairByPlace();
    }

private:
    struct Side {
        Skeleton skeleton;
        IdVector<UnitId, UnitId>& twins;
    };
    struct Offer {
        std::tuple<int, size_t, double> merit; ///< in common, like surroundings, near in the file
        UnitId good, bad;

        bool operator<(const Offer& other) const { return merit < other.merit; }
    };

    const Unit& unitOf(size_t side, UnitId id) const {
        return sides_.at(side).skeleton.circuit.units[id];
    }

    bool mayJoin(UnitId good, UnitId bad) const {
        if (!good || !bad || sides_[0].twins[good] || sides_[1].twins[bad])
            return false;
        const auto familyOf = [](const Unit& unit) {
            return unit.is(UnitRole::Source) || unit.is(UnitRole::Select) ? UnitRole::Operator
                                                                          : unit.role();
        };
        return familyOf(unitOf(0, good)) == familyOf(unitOf(1, bad)) &&
               unitOf(0, good).outputs.size() == unitOf(1, bad).outputs.size();
    }

    bool join(UnitId good, UnitId bad) {
        if (!mayJoin(good, bad))
            return false;
        sides_[0].twins[good] = bad;
        sides_[1].twins[bad] = good;
        return true;
    }

    /// Joins the free units whose key just one unit of each circuit has.
    template <class KeyOf>
    bool pairAlike(KeyOf keyOf) {
        std::unordered_map<uint64_t, std::array<std::vector<UnitId>, 2>> classes;
        for (size_t side = 0; side < 2; ++side)
            for (const UnitId id : sides_.at(side).skeleton.units)
                if (!sides_.at(side).twins[id])
                    classes[keyOf(side, id)].at(side).push_back(id);
        bool any = false;
        for (const auto& [key, members] : classes)
            any |= members[0].size() == 1 && members[1].size() == 1 &&
                   join(members[0][0], members[1][0]);
        return any;
    }

    Colours firstColours(size_t side) const {
        const auto& [skeleton, twins] = sides_.at(side);
        Colours colours(skeleton.circuit.units.size());
        for (const UnitId id : skeleton.units) {
            const Unit& unit = unitOf(side, id);
            colours[id] =
                twins[id]
                    ? Random::scramble((side == 0 ? id : twins[id]).index)
                    : boost::hash_value(std::tuple(unit.op, unit.text.detail, unit.inputs.size(),
                                                   unit.outputs.size(), unit.memory.index));
        }
        return colours;
    }

    /// For each radius. A unit that has a twin keeps its colour, and so hides what lies behind it.
    std::vector<Colours> coloursOf(size_t side, Pins pins) const {
        const auto& [skeleton, twins] = sides_.at(side);
        std::vector<Colours> all{firstColours(side)};
        while (all.size() <= widestRadius) {
            Colours next = all.back();
            for (const UnitId id : skeleton.units)
                for (size_t i = 0; !twins[id] && i < skeleton.neighbours[id].size(); ++i) {
                    const auto [unit, isSource, output, input] = skeleton.neighbours[id][i];
                    const uint64_t place = pins == Pins::Count ? uint64_t{output} << 32 | input : 0;
                    next[id] +=
                        Random::scramble(Random::scramble(all.back()[unit] + isSource) + place);
                }
            all.push_back(std::move(next));
        }
        return all;
    }

    /// A wider likeness is the surer one. Without the pins, swapped operands do not hide it.
    bool pairByColour() {
        const std::array exact{coloursOf(0, Pins::Count), coloursOf(1, Pins::Count)};
        loose_ = {coloursOf(0, Pins::Ignored), coloursOf(1, Pins::Ignored)};
        for (size_t radius = widestRadius; radius >= narrowestRadius; --radius)
            for (const auto* colours : {&exact, &std::as_const(loose_)})
                if (pairAlike(
                        [&](size_t side, UnitId id) { return colours->at(side)[radius][id]; }))
                    return true;
        return false;
    }

    int inCommon(UnitId good, UnitId bad) const {
        const Unit& one = unitOf(0, good);
        const Unit& other = unitOf(1, bad);
        int sum =
            one.op != other.op ? 0 : forOp + (one.text.detail == other.text.detail ? forDetail : 0);
        std::unordered_multimap<uint32_t, Neighbour> theirs;
        for (const Neighbour& neighbour : sides_[1].skeleton.neighbours[bad])
            theirs.emplace(neighbour.unit.index, neighbour);
        for (const Neighbour& own : sides_[0].skeleton.neighbours[good]) {
            int best = 0;
            for (auto [match, end] = theirs.equal_range(sides_[0].twins[own.unit].index);
                 match != end; ++match)
                if (const Neighbour& their = match->second; their.isSource == own.isSource)
                    best = std::max(best, their.input == own.input && their.output == own.output
                                              ? forConnection
                                              : forOtherPins);
            sum += best;
        }
        return sum;
    }

    void offer(UnitId good, UnitId bad) {
        if (!mayJoin(good, bad))
            return;
        size_t radius = 0;
        while (radius <= widestRadius && loose_[0][radius][good] == loose_[1][radius][bad])
            ++radius;
        const auto placeOf = [&](size_t side, UnitId id) {
            const std::vector<UnitId>& all = sides_.at(side).skeleton.units;
            return static_cast<double>(std::lower_bound(all.begin(), all.end(), id) - all.begin()) /
                   static_cast<double>(all.size());
        };
        offers_.push({{inCommon(good, bad), radius, -std::abs(placeOf(0, good) - placeOf(1, bad))},
                      good,
                      bad});
    }

    /// Offers the free neighbours of a unit and of its twin to each other.
    void offerNeighbours(UnitId good) {
        for (const bool sources : {true, false}) {
            std::array<std::vector<UnitId>, 2> free;
            for (size_t side = 0; side < 2; ++side)
                for (const Neighbour& neighbour :
                     sides_.at(side).skeleton.neighbours[side == 0 ? good : sides_[0].twins[good]])
                    if (neighbour.isSource == sources && !sides_.at(side).twins[neighbour.unit])
                        free.at(side).push_back(neighbour.unit);
            for (size_t i = 0; i < free[0].size(); ++i)
                for (size_t k = i - std::min(i, mostRivals);
                     k < std::min(free[1].size(), i + mostRivals); ++k)
                    offer(free[0][i], free[1][k]);
        }
    }

    std::array<Side, 2> sides_; ///< the good circuit, and the bad one
    std::array<std::vector<Colours>, 2> loose_;
    std::priority_queue<Offer> offers_;
};

} // namespace

Pairing::Pairing(const Circuit& good, const Circuit& bad)
    : inGood(bad.units.size()), inBad(good.units.size()) {
    Matcher ops(good, bad, Resizes::PassedOver, *this);
    ops.pairPorts();
    ops.pairByName();
    ops.pairByPlace();
    ops.pairByOp();
    Matcher(good, bad, Resizes::Kept, *this).pairByPlace();
}

} // namespace sluice::analysis
