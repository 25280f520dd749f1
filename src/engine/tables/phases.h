#pragma once

#include "engine/tables/clusters.h"

namespace sluice::engine::tables {

/// Tasks that are done together: some of one cluster, or a single one that is not tabled.
struct Phase {
    static constexpr uint32_t untabled = UINT32_MAX;

    uint32_t cluster;
    std::vector<TaskNumber> tasks;
};

/// Puts all tasks into an order. A cluster has one phase if all that it needs can come before it,
/// and more where a signal leaves it and the answer comes back in the same cycle.
std::vector<Phase> findPhases(const Tasks& tasks, const std::vector<Cluster>& clusters);

} // namespace sluice::engine::tables
