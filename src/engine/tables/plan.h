#pragma once

#include <unordered_map>

#include "engine/tables/phases.h"

namespace sluice::engine::tables {

/// Signals side by side, as an entry holds them.
struct Field {
    struct Part {
        Signal signal;
        unsigned shift;
    };
    std::vector<Part> parts;
    unsigned width = 0;
    uint32_t offset = 0;
    bool ofNextCycle = false; ///< it has state, and is read in the cycle after its lookup

    unsigned bytes() const { return width <= 8 ? 1 : width <= 32 ? 4 : 8; }
};

struct FieldNumber {
    uint32_t table;
    uint32_t field;
};

/// One lookup. What its cluster knows so far picks a *row*, and the inputs pick an *entry* there.
///
/// An entry starts with a pointer to the row of the cluster's next table, and then has its fields.
/// The last table leads back to the first, whose rows are the values of the cluster's registers.
struct TablePlan {
    struct Load {
        uint32_t reg;
        Signal now; ///< `noSignal` if nothing reads it
        Signal next;
    };
    struct Count {
        uint32_t tally;
        Signal when;
    };

    uint32_t cluster = 0;
    uint32_t next = 0;
    std::vector<Signal> known; ///< that pick the row, but in the first table
    /// The lowest first. The computed ones come first, and fields add the rest to the column.
    std::vector<Signal> inputs;
    std::vector<FieldNumber> inputFields;
    unsigned inputBits = 0;

    std::vector<Signal> gates; ///< to evaluate, in this order
    std::vector<Signal> refusals;
    std::vector<Count> counts;
    std::vector<Load> loads;        ///< only in the last table
    std::vector<Signal> stateGates; ///< to evaluate after those
    std::vector<Field> fields;
    uint32_t entryBytes = 0;
};

/// How a cycle is run on tables.
struct Plan {
    struct Step {
        bool isTable;
        uint32_t number; ///< of the table or the job
    };
    std::vector<TablePlan> tables;    ///< those of a cluster follow each other
    std::vector<uint32_t> lastTables; ///< of each cluster
    std::vector<Step> steps;
    std::unordered_map<Signal, FieldNumber> taps; ///< where instructions find a signal
};

Plan makePlan(const Jobs& jobs, const std::vector<Cluster>& clusters);

} // namespace sluice::engine::tables
