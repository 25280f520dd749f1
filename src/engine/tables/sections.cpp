#include "engine/tables/sections.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "sluice/random.h"

namespace sluice::engine::tables {
namespace {

using logic::Action;
using logic::Effect;

// Costs, in machine instructions.
constexpr double costOfANode = 1.5;
constexpr double costOfAnEffect = 2;
constexpr double costOfABranch = 3;
constexpr double costOfAMisprediction = 50;
/// A section computes again what others have too, so it must save this share at least.
constexpr double leastSaving = 0.3;
/// They are tried one after another, and a later one would cost more to reach than it saves.
constexpr size_t mostCases = 12;

/// The share of a sequence of cases that a processor would get wrong. It is taken to predict what
/// followed the last time that the two before were the same.
double mispredictedIn(std::span<const uint8_t> sequence) {
    std::vector<uint8_t> followed((mostCases + 1) * (mostCases + 1));
    size_t wrong = 0;
    for (size_t i = 2; i < sequence.size(); ++i) {
        uint8_t& guess = followed[sequence[i - 2] * (mostCases + 1) + sequence[i - 1]];
        wrong += std::exchange(guess, sequence[i]) != sequence[i] ? 1 : 0;
    }
    return static_cast<double>(wrong) / static_cast<double>(sequence.size());
}

class CaseFinder {
public:
    CaseFinder(const Tasks& tasks, const Residue& residue, const Sample& sample)
        : tasks_(tasks), residue_(residue), sample_(sample), metIn_(residue.origins.size()) {}

    /// Leaves the section without cases if they would not pay.
    void addCases(Section& section) {
        const double whole = costOf(section, std::vector(section.effects.size(), true));
        const std::vector<uint64_t> keys = keysOf(section);
        std::vector<uint8_t> sequence(keys.size(), mostCases);
        double cost = 0;
        double left = 1; // the share of the cycles that no case has taken
        for (const auto& [count, cycle] : mostFrequent(keys)) {
            std::vector<bool> enabled;
            enabled.reserve(section.effects.size());
            for (const Effect* effect : section.effects)
                enabled.push_back(isEnabled(*effect, cycle));
            const double share = static_cast<double>(count) / static_cast<double>(keys.size());
            const double own = costOf(section, enabled);
            if (share * (whole - own) < left * costOfABranch)
                continue;
            cost += left * costOfABranch + share * own;
            left -= share;
            for (size_t i = cycle; i < keys.size(); ++i)
                sequence[i] = keys[i] == keys[cycle] ? section.cases.size() : sequence[i];
            section.cases.push_back(std::move(enabled));
        }
        cost += left * whole + costOfAMisprediction * mispredictedIn(sequence);
        if (cost > (1 - leastSaving) * whole)
            section.cases.clear();
    }

private:
    LimbSpan historyOf(const Effect& effect) const {
        return sample_.historyOf(residue_.origins[effect.enable], 0);
    }
    bool isEnabled(const Effect& effect, size_t cycle) const {
        const LimbSpan history = historyOf(effect);
        return !history.empty() && (history[cycle / 64] >> (63 - cycle % 64) & 1) != 0;
    }

    /// For each cycle of the sample, a hash of which effects are enabled.
    std::vector<uint64_t> keysOf(const Section& section) const {
        std::vector<uint64_t> keys(sample_.length());
        for (const Effect* effect : section.effects) {
            const LimbSpan history = historyOf(*effect);
            const uint64_t key = Random::scramble(effect->enable);
            for (size_t word = 0; word < history.size(); ++word)
                for (uint64_t bits = history[word]; bits; bits &= bits - 1)
                    keys[64 * word + 63 - std::countr_zero(bits)] += key;
        }
        return keys;
    }

    struct Pattern {
        size_t count = 0;
        size_t firstCycle = 0;

        // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads a defaulted comparison
        auto operator<=>(const Pattern&) const = default;
    };
    static std::vector<Pattern> mostFrequent(LimbSpan keys) {
        std::unordered_map<uint64_t, Pattern> seen;
        for (size_t cycle = 0; cycle < keys.size(); ++cycle)
            ++seen.try_emplace(keys[cycle], Pattern{0, cycle}).first->second.count;
        std::vector<Pattern> patterns;
        patterns.reserve(seen.size());
        for (const auto& [key, pattern] : seen)
            patterns.push_back(pattern);
        std::ranges::sort(patterns, std::greater());
        patterns.resize(std::min(patterns.size(), mostCases));
        return patterns;
    }

    double costOf(const Section& section, const std::vector<bool>& enabled) {
        const logic::Netlist& netlist = tasks_.netlist();
        double cost = 0;
        std::vector<Signal> waiting;
        for (size_t i = 0; i < enabled.size(); ++i) {
            if (!enabled[i])
                continue;
            cost += costOfAnEffect;
            std::ranges::copy(netlist.operands(*section.effects[i]), std::back_inserter(waiting));
        }
        for (++walk_; !waiting.empty();) {
            const Signal signal = waiting.back();
            waiting.pop_back();
            const auto operands = netlist.operands(netlist.nodes[signal]);
            if (operands.empty() || tasks_.isTapped(signal) ||
                std::exchange(metIn_[signal], walk_) == walk_)
                continue;
            cost += costOfANode;
            waiting.insert(waiting.end(), operands.begin(), operands.end());
        }
        return cost;
    }

    const Tasks& tasks_;
    const Residue& residue_;
    const Sample& sample_;
    std::vector<uint32_t> metIn_;
    uint32_t walk_ = 0;
};

} // namespace

std::vector<Section> findSections(const Tasks& tasks, const Plan& plan, const Residue& residue,
                                  const Sample& sample) {
    if (sample.length() == 0)
        return {};
    std::unordered_map<uint32_t, uint32_t> writes; // those to one array must stay in their order
    for (const Effect& effect : tasks.netlist().effects)
        if (effect.action == Action::Write)
            ++writes[effect.target];

    std::vector<Section> sections(plan.clusters());
    for (const Effect& effect : tasks.netlist().effects)
        if (isOfDataPath(tasks, effect) && tasks.isTapped(effect.enable) &&
            (effect.action == Action::Load || writes[effect.target] == 1))
            sections[plan.clusterOf(effect.enable)].effects.push_back(&effect);
    CaseFinder finder(tasks, residue, sample);
    for (Section& section : sections)
        if (!section.effects.empty())
            finder.addCases(section);
    std::erase_if(sections, [](const Section& section) { return section.cases.empty(); });
    std::ranges::sort(sections, std::greater(),
                      [](const Section& s) { return s.effects[s.effects.size() / 2]; });
    return sections;
}

} // namespace sluice::engine::tables
