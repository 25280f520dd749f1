#pragma once

#include "engine/tables/jobs.h"

namespace sluice::engine::tables {

/// Loads and writes of the data path that are carried out together, after the lookups.
struct Section {
    std::vector<const logic::Effect*> effects;
    /// If there are any, it is passed over in a cycle in which none of these tapped signals holds.
    std::vector<Signal> enables;
};

/// Divides the data path so that the parts that mostly rest can be passed over. That takes a
/// branch, so it is done only where the sample shows long or regular rests. A section comes before
/// those that overwrite what it reads. Gives none if too little would be gained.
std::vector<Section> findSections(const Jobs& jobs, const Residue& residue, const Sample& sample);

/// Whether an effect belongs in a section, if there are any.
inline bool isOfDataPath(const Jobs& jobs, const logic::Effect& effect) {
    return !jobs.isTabled(effect) &&
           (effect.action == logic::Action::Load || effect.action == logic::Action::Write);
}

} // namespace sluice::engine::tables
