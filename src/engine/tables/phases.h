#pragma once

#include "engine/tables/clusters.h"

namespace sluice::engine::tables {

/// Jobs that are done together: some of one cluster, or a single one that is not tabled.
struct Phase {
    static constexpr uint32_t untabled = UINT32_MAX;

    uint32_t cluster;
    std::vector<JobNumber> jobs;
};

/// Puts all jobs into an order. A cluster has one phase if all that it needs can come before it,
/// and more where a signal leaves it and the answer comes back in the same cycle.
std::vector<Phase> findPhases(const Jobs& jobs, const std::vector<Cluster>& clusters);

} // namespace sluice::engine::tables
