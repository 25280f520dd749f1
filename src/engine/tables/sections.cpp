#include "engine/tables/sections.h"

#include <algorithm>
#include <map>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/pending/disjoint_sets.hpp>

namespace sluice::engine::tables {
namespace {

using logic::Action;
using logic::Effect;
using logic::Op;

// Costs, in machine instructions.
constexpr double costOfANode = 1.5;
constexpr double costOfAnEffect = 3;
constexpr double costOfASection = 2;
constexpr double costOfABranch = 3;
constexpr double costOfAMisprediction = 50;
/// Sections compute again what the lookups have needed, so they must save this share at least.
constexpr double leastSaving = 0.3;

/// The share of a history that a processor would get wrong. It is taken to predict what followed
/// the last time that the recent cycles went the same way.
double mispredictedIn(LimbSpan history) {
    std::array<bool, 64> followed = {};
    uint64_t recent = 0;
    size_t wrong = 0;
    for (size_t cycle = 0; cycle < 64 * history.size(); ++cycle) {
        const bool now = (history[cycle / 64] >> (63 - cycle % 64) & 1) != 0;
        wrong += std::exchange(followed[recent], now) != now ? 1 : 0;
        recent = (2 * recent + (now ? 1 : 0)) % followed.size();
    }
    return static_cast<double>(wrong) / static_cast<double>(64 * history.size());
}

/// A section while it is put together.
struct Candidate {
    Section section;
    double size = 0;
    Limbs busy;            ///< the cycles of the sample in which an effect is enabled
    bool needsAll = false; ///< some enable is not tapped

    void add(const Candidate& other) {
        size += other.size;
        needsAll |= other.needsAll;
        busy.resize(std::max(busy.size(), other.busy.size()));
        for (size_t i = 0; i < other.busy.size(); ++i)
            busy[i] |= other.busy[i];
    }

    double costWithBranch() const {
        size_t cycles = 0;
        for (const uint64_t word : busy)
            cycles += std::popcount(word);
        return needsAll ? HUGE_VAL
               : busy.empty()
                   ? costOfABranch
                   : costOfABranch + costOfAMisprediction * mispredictedIn(busy) +
                         size * static_cast<double>(cycles) / static_cast<double>(64 * busy.size());
    }
    double cost() const { return costOfASection + std::min(size, costWithBranch()); }
};

/// The effects of the data path in *knots* that cannot be divided, in an order in which they can
/// run. Effects that share a result are in one, and so are those that pass values round a ring.
/// The vertices here are the nodes, and behind them the effects.
class Knots {
public:
    explicit Knots(const Jobs& jobs)
        : jobs_(jobs), netlist_(jobs.netlist()), nodes_(netlist_.nodes.size()), used_(nodes_),
          sets_(nodes_ + netlist_.effects.size()) {
        for (size_t i = 0; i < netlist_.effects.size(); ++i) {
            const Effect& effect = netlist_.effects[i];
            if (!isOfDataPath(jobs, effect))
                continue;
            const auto [first, isNew] =
                writers_.try_emplace({effect.action, effect.target}, nodes_ + i);
            sets_.union_set(first->second, nodes_ + i);
            use(nodes_ + i, effect.enable);
            for (const Signal operand : netlist_.operands(effect))
                use(nodes_ + i, operand);
        }
        for (size_t signal = nodes_; signal-- > 0;) {
            const logic::Node& node = netlist_.nodes[signal];
            if (!used_[signal])
                continue;
            if (node.op == Op::Read)
                reads_.push_back({{Action::Write, node.fields[1]}, signal});
            for (const Signal operand : netlist_.operands(node))
                use(signal, operand);
        }
    }

    /// Gives each vertex the number of its knot.
    std::vector<uint32_t> number() {
        const size_t vertices = nodes_ + netlist_.effects.size();
        std::vector<std::pair<size_t, size_t>> edges; // from a writer to what must run before it
        for (const auto& [target, reader] : reads_)
            if (const auto writer = writers_.find(target); writer != writers_.end())
                edges.emplace_back(sets_.find_set(writer->second), sets_.find_set(reader));
        const boost::compressed_sparse_row_graph<> graph(boost::edges_are_unsorted_multi_pass,
                                                         edges.begin(), edges.end(), vertices);
        std::vector<uint32_t> components(vertices);
        boost::strong_components(graph, boost::make_iterator_property_map(
                                            components.begin(), get(boost::vertex_index, graph)));
        std::vector<uint32_t> knots;
        for (size_t vertex = 0; vertex < vertices; ++vertex)
            knots.push_back(components[sets_.find_set(vertex)]);
        return knots;
    }

    bool isUsed(Signal signal) const { return used_[signal]; }

private:
    using Target = std::pair<Action, uint32_t>;

    void use(size_t user, Signal signal) {
        const logic::Node& node = netlist_.nodes[signal];
        if (node.op == Op::Constant || jobs_.isTapped(signal))
            return;
        if (node.op == Op::Register) {
            reads_.push_back({{Action::Load, node.fields[0]}, user});
        } else {
            used_[signal] = true;
            sets_.union_set(user, size_t{signal});
        }
    }

    const Jobs& jobs_;
    const logic::Netlist& netlist_;
    size_t nodes_;
    std::vector<bool> used_;
    boost::disjoint_sets_with_storage<> sets_;
    std::map<Target, size_t> writers_;
    std::vector<std::pair<Target, size_t>> reads_;
};

std::map<uint32_t, Candidate> knotsOf(const Jobs& jobs, const Residue& residue,
                                      const Sample& sample) {
    const logic::Netlist& netlist = jobs.netlist();
    Knots finder(jobs);
    const std::vector<uint32_t> numbers = finder.number();
    std::map<uint32_t, Candidate> knots;
    for (Signal signal = 0; signal < netlist.nodes.size(); ++signal)
        if (finder.isUsed(signal))
            knots[numbers[signal]].size += costOfANode;
    for (size_t i = 0; i < netlist.effects.size(); ++i) {
        const Effect& effect = netlist.effects[i];
        if (!isOfDataPath(jobs, effect))
            continue;
        Candidate& knot = knots[numbers[netlist.nodes.size() + i]];
        const LimbSpan busy = sample.historyOf(residue.origins[effect.enable], 0);
        knot.add({{}, costOfAnEffect, {busy.begin(), busy.end()}, !jobs.isTapped(effect.enable)});
        knot.section.effects.push_back(&effect);
    }
    return knots;
}

} // namespace

std::vector<Section> findSections(const Jobs& jobs, const Residue& residue, const Sample& sample) {
    if (sample.length() == 0)
        return {};
    std::vector<Candidate> candidates;
    for (auto& [number, knot] : knotsOf(jobs, residue, sample)) {
        Candidate both;
        both.add(knot);
        if (!candidates.empty())
            both.add(candidates.back());
        if (candidates.empty() || both.cost() > candidates.back().cost() + knot.cost()) {
            candidates.push_back(std::move(knot));
        } else {
            candidates.back().add(knot);
            std::ranges::copy(knot.section.effects,
                              std::back_inserter(candidates.back().section.effects));
        }
    }

    double whole = 0;
    double divided = 0;
    std::vector<Section> sections;
    for (Candidate& candidate : candidates) {
        whole += candidate.size;
        divided += candidate.cost();
        Section& section = sections.emplace_back(std::move(candidate.section));
        if (candidate.costWithBranch() < candidate.size)
            for (const Effect* effect : section.effects)
                section.enables.push_back(effect->enable);
    }
    return divided < (1 - leastSaving) * whole ? sections : std::vector<Section>();
}

} // namespace sluice::engine::tables
