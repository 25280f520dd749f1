#pragma once

#include "engine/tables/plan.h"

namespace sluice::engine::tables {

/// The loads and writes of the data path that one cluster enables, where those mostly come in a few
/// patterns: a loop that takes several cycles for a lap, or a part that rests for long. Each such
/// *case* gets code of its own, without what is not enabled. Other cycles carry out all of them.
struct Section {
    std::vector<const logic::Effect*> effects;
    /// For each effect, whether it is enabled. The most frequent case comes first.
    std::vector<std::vector<bool>> cases;
};

/// To tell cases apart takes branches, so there is a section only where the sample shows that the
/// processor could predict them. Those that tokens reach later mostly come first.
std::vector<Section> findSections(const Tasks& tasks, const Plan& plan, const Residue& residue,
                                  const Sample& sample);

inline bool isOfDataPath(const Tasks& tasks, const logic::Effect& effect) {
    return !tasks.isTabled(effect) &&
           (effect.action == logic::Action::Load || effect.action == logic::Action::Write);
}

} // namespace sluice::engine::tables
