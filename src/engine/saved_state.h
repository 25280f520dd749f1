#pragma once

#include <memory>

#include "engine/state.h"

namespace sluice::engine {

/// A copy of a state whose arrays lie in pages. Copies share the pages in which they agree.
class SavedState {
public:
    /// The arrays that are `leftOut` must be put back by the user. Either neighbour may be null.
    SavedState(const State& state, size_t registers, const std::vector<bool>& leftOut,
               std::array<const SavedState*, 2> neighbours);

    const std::vector<Tally>& tallies() const { return tallies_; }
    /// The memory that no other copy has a share in.
    size_t ownBytes() const;

    /// The state may have more registers, arrays and tallies. Those stay as they are.
    void copyTo(State& state) const;

private:
    using Pages = std::vector<std::shared_ptr<const std::string>>;

    uint64_t cycle_;
    Limbs registers_;
    std::vector<Tally> tallies_;
    std::vector<Pages> arrays_;
};

} // namespace sluice::engine
