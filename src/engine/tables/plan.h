#pragma once

#include <map>

#include "engine/tables/phases.h"

namespace sluice::engine::tables {

/// Signals as an entry holds them: each times its factor, and all of those ored together.
struct Field {
    struct Part {
        Signal signal;
        uint32_t factor;
        uint8_t flipped = 0; ///< the bits that are inverted first

        // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads a defaulted comparison
        auto operator<=>(const Part&) const = default;
    };
    std::vector<Part> parts;
    unsigned width = 0;
    uint32_t offset = 0;
    bool ofNextCycle = false; ///< it has state, and is read in the cycle after its lookup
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
    uint32_t entryBytes = sizeof(void*);
};

/// How a cycle is run on tables.
class Plan {
public:
    struct Step {
        bool isTable;
        uint32_t number; ///< of the table, or of a task that is a guard
    };
    /// State is known in two places.
    enum class Moment { BeforeLookups, AfterLookups };

    Plan(const Tasks& tasks, const std::vector<Cluster>& clusters);

    /// Those of a cluster follow each other.
    const std::vector<TablePlan>& tables() const { return tables_; }
    const std::vector<Step>& steps() const { return steps_; }
    uint32_t clusters() const { return static_cast<uint32_t>(lastTables_.size()); }
    uint32_t lastTableOf(uint32_t cluster) const { return lastTables_[cluster]; }
    uint32_t firstTableOf(uint32_t cluster) const { return tables_[lastTables_[cluster]].next; }

    uint32_t clusterOf(Signal tabled) const { return clusterOf_[tasks_.makerOf(tabled)]; }
    /// The table whose entries can have a tabled signal.
    uint32_t giverOf(Signal signal, Moment moment) const;
    /// A byte of the entries, for instructions to read. Its parts must have one giver.
    FieldNumber tap(std::vector<Field::Part> parts, Moment moment);

private:
    std::pair<uint32_t, uint32_t> addTables(const Phase& phase);
    void finishCluster(const Cluster& cluster);
    void linkInputs(TablePlan& table);
    FieldNumber addField(std::vector<Field::Part> parts, unsigned width, Moment moment);
    template <class IsGiven>
    std::vector<Signal> gatesFor(std::vector<Signal> waiting, IsGiven isGiven);

    uint32_t newest() const { return static_cast<uint32_t>(tables_.size() - 1); }
    bool isOwn(Signal signal, uint32_t cluster) const {
        return clusterOf_[tasks_.makerOf(signal)] == cluster;
    }
    bool hasArrived(Signal signal) const;

    const Tasks& tasks_;
    std::vector<TablePlan> tables_;
    std::vector<uint32_t> lastTables_;
    std::vector<Step> steps_;
    std::map<std::pair<std::vector<Field::Part>, Moment>, FieldNumber> taps_;

    std::vector<uint32_t> clusterOf_; ///< of each task
    std::vector<uint32_t> tableOf_;
    std::vector<uint32_t> arrivesIn_; ///< the table that last got a signal, as an input or a gate
    std::vector<uint32_t> metIn_;
    uint32_t walk_ = 0;
    uint32_t first_ = 0; ///< table of the cluster that is being planned
};

} // namespace sluice::engine::tables
