// Units are coloured by their ops, and then again and again by the colours of their neighbours. A
// colour that just one unit of each circuit has makes a pair. That fails around an op that differs,
// so what is left is paired from its consumers, operand by operand.

#include "analysis/tokens/pairing.h"

#include <algorithm>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>

namespace sluice::analysis {
namespace {

constexpr int widestRadius = 6;
/// Colouring reaches a few units further with each round, and a long chain is left to the operands.
constexpr int mostColourings = 24;

/// A circuit without its plumbing and its changes of width.
struct Skeleton {
    struct Edge {
        Pin from;
        std::vector<UnitId> resizes = {}; ///< on its way, from the consumer back
    };

    explicit Skeleton(const Circuit& whole)
        : circuit(whole), edges(whole.units.size()), partners(whole.units.size()) {
        for (const UnitId id : circuit.units.ids()) {
            if (isPlumbing(circuit, circuit.units[id]) || circuit.units[id].traits().resizes)
                continue;
            units.push_back(id);
            for (const ChannelId input : circuit.units[id].inputs)
                edges[id].push_back(edgeInto(input));
        }
    }

    Edge edgeInto(ChannelId channel) const {
        Edge edge{circuit.channels[channel].from};
        for (size_t steps = 0; steps < circuit.units.size(); ++steps) { // they may form a ring
            const Unit& unit = circuit.units[edge.from.unit];
            if (unit.traits().resizes)
                edge.resizes.push_back(edge.from.unit);
            else if (!isPlumbing(circuit, unit))
                return edge;
            edge.from = circuit.channels[unit.inputs[0]].from;
        }
        return {};
    }

    bool isMuxData(UnitId id, size_t pin) const {
        return circuit.units[id].kind == UnitKind::Mux && pin > 0;
    }

    IdVector<UnitId, size_t> firstColours(bool isGood) const {
        IdVector<UnitId, size_t> colours(circuit.units.size());
        for (const UnitId id : units) {
            const Unit& unit = circuit.units[id];
            colours[id] =
                partners[id]
                    ? boost::hash_value(std::pair((isGood ? id : partners[id]).index, -1))
                    : boost::hash_value(std::tuple(std::string(unit.op), std::string(unit.detail),
                                                   unit.inputs.size(), unit.outputs.size()));
        }
        return colours;
    }

    /// The data inputs of a mux count in any order, or else two that are swapped would mislead.
    IdVector<UnitId, size_t> nextColours(const IdVector<UnitId, size_t>& colours) const {
        const auto mixed = [](auto... parts) {
            const uint64_t hash = boost::hash_value(std::tuple(parts...)) * 0x9E3779B97F4A7C15;
            return (hash ^ hash >> 31) * 0xBF58476D1CE4E5B9;
        };
        IdVector<UnitId, size_t> next = colours;
        for (const UnitId id : units)
            for (size_t pin = 0; pin < edges[id].size(); ++pin) {
                const Pin from = edges[id][pin].from;
                if (!from.unit)
                    continue;
                const size_t place = isMuxData(id, pin) ? 1 : pin;
                next[id] += partners[id] ? 0 : mixed(colours[from.unit], from.number, place, 0);
                next[from.unit] +=
                    partners[from.unit] ? 0 : mixed(colours[id], from.number, place, 1);
            }
        return next;
    }

    const Circuit& circuit;
    std::vector<UnitId> units;
    IdVector<UnitId, std::vector<Edge>> edges;
    IdVector<UnitId, UnitId> partners;
};

class Matcher {
public:
    Matcher(const Circuit& one, const Circuit& other) : good(one), bad(other) {
        for (const auto ports : {&Circuit::arguments, &Circuit::results})
            for (size_t i = 0; i < std::min((one.*ports).size(), (other.*ports).size()); ++i)
                join((one.*ports)[i].unit, (other.*ports)[i].unit);
        pairByName();
        for (int round = 0; (round++ < mostColourings && pairByColour()) || pairOperands(false) ||
                            pairOperands(true);)
            continue;
        pairResizes();
    }

    Skeleton good, bad;

private:
    bool join(UnitId g, UnitId b) {
        if (!g || !b || good.partners[g] || bad.partners[b])
            return false;
        const Unit& one = good.circuit.units[g];
        const Unit& other = bad.circuit.units[b];
        const auto kindOf = [](const Unit& unit) {
            return unit.kind == UnitKind::Source ? UnitKind::Operator : unit.kind;
        };
        if (kindOf(one) != kindOf(other) || one.outputs.size() != other.outputs.size())
            return false;
        good.partners[g] = b;
        bad.partners[b] = g;
        return true;
    }

    /// Constants are left out, since passes make them anew under names that others had.
    void pairByName() {
        const auto isNamed = [](const Unit& unit) {
            return !unit.name.starts_with('%') && unit.name.find(':') == std::string::npos &&
                   !unit.traits().constant && unit.kind != UnitKind::Source;
        };
        std::unordered_map<std::string, UnitId> named;
        for (const UnitId id : good.units)
            if (isNamed(good.circuit.units[id]))
                named[good.circuit.nameOf(good.circuit.units[id])] = id;
        for (const UnitId id : bad.units)
            if (const auto found = named.find(bad.circuit.nameOf(bad.circuit.units[id]));
                found != named.end())
                join(found->second, id);
    }

    bool pairByColour() {
        std::vector<std::array<IdVector<UnitId, size_t>, 2>> colours{
            {good.firstColours(true), bad.firstColours(false)}};
        for (int radius = 0; radius < widestRadius; ++radius)
            colours.push_back(
                {good.nextColours(colours.back()[0]), bad.nextColours(colours.back()[1])});

        // A wider likeness is the surer one. An op alone says too little, since one may have been
        // changed.
        bool any = false;
        for (; colours.size() > 1; colours.pop_back()) {
            std::unordered_map<size_t, std::array<std::vector<UnitId>, 2>> classes;
            for (size_t side = 0; const Skeleton* skeleton : {&good, &bad}) {
                for (const UnitId id : skeleton->units)
                    if (!skeleton->partners[id])
                        classes[colours.back().at(side)[id]].at(side).push_back(id);
                ++side;
            }
            for (const auto& [colour, members] : classes)
                any |= members[0].size() == 1 && members[1].size() == 1 &&
                       join(members[0][0], members[1][0]);
        }
        return any;
    }

    /// With `throughMuxes`, it stops at the first pair: that may be wrong if the inputs are
    /// swapped.
    bool pairOperands(bool throughMuxes) {
        bool any = false;
        std::vector<UnitId> waiting = good.units;
        while (!waiting.empty()) {
            const UnitId g = waiting.back();
            waiting.pop_back();
            const UnitId b = good.partners[g];
            for (size_t pin = 0; b && pin < std::min(good.edges[g].size(), bad.edges[b].size());
                 ++pin) {
                const UnitId from = good.edges[g][pin].from.unit;
                if (good.isMuxData(g, pin) != throughMuxes ||
                    !join(from,
                          throughMuxes ? likeliest(from, b, pin) : bad.edges[b][pin].from.unit))
                    continue;
                any = true;
                waiting.push_back(from);
            }
            if (any && throughMuxes)
                break;
        }
        return any;
    }

    /// Of the data inputs of a mux of the bad circuit, the one in that place, unless only another
    /// is the same op.
    UnitId likeliest(UnitId from, UnitId mux, size_t pin) const {
        const auto isSame = [&](const Skeleton::Edge& edge) {
            const UnitId id = edge.from.unit;
            return from && id && !bad.partners[id] &&
                   bad.circuit.units[id].op == good.circuit.units[from].op &&
                   bad.circuit.units[id].detail == good.circuit.units[from].detail;
        };
        const auto& edges = bad.edges[mux];
        const auto other = std::find_if(edges.begin() + 1, edges.end(), isSame);
        return (isSame(edges[pin]) || other == edges.end() ? edges[pin] : *other).from.unit;
    }

    void pairResizes() {
        for (const UnitId g : good.units) {
            const UnitId b = good.partners[g];
            for (size_t pin = 0; b && pin < std::min(good.edges[g].size(), bad.edges[b].size());
                 ++pin) {
                const Skeleton::Edge& one = good.edges[g][pin];
                const Skeleton::Edge& other = bad.edges[b][pin];
                const bool alike = one.from.unit &&
                                   good.partners[one.from.unit] == other.from.unit &&
                                   one.resizes.size() == other.resizes.size();
                for (size_t i = 0; alike && i < one.resizes.size(); ++i)
                    join(one.resizes[i], other.resizes[i]);
            }
        }
    }
};

} // namespace

bool isPlumbing(const Circuit& circuit, const Unit& unit) {
    if (unit.kind == UnitKind::Fork)
        return circuit.channels[unit.inputs[0]].type == circuit.channels[unit.outputs[0]].type;
    return unit.kind == UnitKind::Sink ||
           (unit.kind == UnitKind::Buffer && unit.initialTokens == 0) ||
           (unit.kind == UnitKind::Wire && unit.inputs.size() == 1);
}

Pairing::Pairing(const Circuit& good, const Circuit& bad)
    : inGood(Matcher(good, bad).bad.partners) {}

} // namespace sluice::analysis
