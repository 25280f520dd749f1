#pragma once

#include "engine/tables/variety.h"

namespace sluice::engine::tables {

/// Tabled tasks, in rising order, that are looked up together and own the registers that they load.
using Cluster = std::vector<TaskNumber>;

/// Divides the tabled tasks into few clusters, none of which has more than the variety allows.
///
/// Tasks that pass each other gates form a *stretch*, which in a dataflow circuit is what lies
/// between buffers. A stretch stays whole if it can, since it is then one lookup that waits for no
/// other. Neighbours are then joined, which costs little where they keep step.
std::vector<Cluster> findClusters(const Tasks& tasks, Variety& variety);

} // namespace sluice::engine::tables
