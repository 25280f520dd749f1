#include "engine/tables/plan.h"

#include <algorithm>
#include <map>
#include <utility>

namespace sluice::engine::tables {
namespace {

/// A row has a pointer for each value of the inputs, so more of them make another table.
constexpr unsigned mostInputBits = 8;
constexpr uint32_t noTable = UINT32_MAX;

class Planner {
public:
    Planner(const Jobs& jobs, const std::vector<Cluster>& clusters)
        : jobs_(jobs), clusterOf_(jobs.all().size(), Phase::untabled),
          tableOf_(jobs.all().size(), noTable), arrivesIn_(jobs.netlist().nodes.size(), noTable),
          metIn_(arrivesIn_) {
        const std::vector<Phase> phases = findPhases(jobs, clusters);
        std::vector<std::vector<const Phase*>> phasesOf(clusters.size());
        for (const Phase& phase : phases) {
            for (const JobNumber job : phase.jobs)
                clusterOf_[job] = phase.cluster;
            if (phase.cluster != Phase::untabled)
                phasesOf[phase.cluster].push_back(&phase);
        }
        std::vector<std::pair<uint32_t, uint32_t>> tablesOf(phases.size());
        for (const std::vector<const Phase*>& own : phasesOf) {
            first_ = static_cast<uint32_t>(plan_.tables.size());
            for (const Phase* phase : own)
                tablesOf[phase - phases.data()] = addTables(*phase);
            finishCluster(clusters[own[0]->cluster]);
        }
        for (size_t i = 0; i < phases.size(); ++i) {
            if (phases[i].cluster == Phase::untabled)
                plan_.steps.push_back({false, phases[i].jobs[0]});
            for (uint32_t table = tablesOf[i].first; table < tablesOf[i].second; ++table)
                plan_.steps.push_back({true, table});
        }
        addFields();
    }

    Plan take() { return std::move(plan_); }

private:
    uint32_t newest() const { return static_cast<uint32_t>(plan_.tables.size() - 1); }
    bool isOwn(Signal signal, uint32_t cluster) const {
        return clusterOf_[jobs_.makerOf(signal)] == cluster;
    }
    bool hasArrived(Signal signal) const {
        return arrivesIn_[signal] != noTable && arrivesIn_[signal] >= first_;
    }

    /// Gives the first of the new tables, and the end.
    std::pair<uint32_t, uint32_t> addTables(const Phase& phase) {
        const auto addTable = [&] {
            TablePlan& table = plan_.tables.emplace_back();
            table.cluster = phase.cluster;
            table.next = newest() + 1;
        };
        addTable();
        const uint32_t start = newest();
        for (const JobNumber number : phase.jobs) {
            const Job& job = jobs_.all()[number];
            for (const Signal source : jobs_.sourcesOf(job)) {
                if (isOwn(source, phase.cluster) || hasArrived(source))
                    continue;
                if (plan_.tables.back().inputBits + jobs_.widthOf(source) > mostInputBits)
                    addTable();
                plan_.tables.back().inputs.push_back(source);
                plan_.tables.back().inputBits += jobs_.widthOf(source);
                arrivesIn_[source] = newest();
            }
            tableOf_[number] = newest();
            if (jobs_.originOf(job.signal) == Origin::Gate && job.task == Job::Task::Evaluate)
                arrivesIn_[job.signal] = newest();
        }
        return {start, newest() + 1};
    }

    /// Hands the jobs to the tables, and works out what each has to pass on to the next.
    void finishCluster(const Cluster& cluster) {
        plan_.tables.back().next = first_;
        plan_.lastTables.push_back(newest());
        std::vector<std::vector<Signal>> results(plan_.tables.size() - first_);
        for (const JobNumber number : cluster) {
            const Job& job = jobs_.all()[number];
            const uint32_t at = job.task == Job::Task::Load ? newest() : tableOf_[number];
            TablePlan& table = plan_.tables[at];
            results[at - first_].push_back(job.signal);
            if (job.task == Job::Task::Load)
                table.loads.push_back({job.target, jobs_.registerOf(job), job.signal});
            else if (job.task == Job::Task::Count)
                table.counts.push_back({job.target, job.signal});
            else if (job.task == Job::Task::Refuse)
                table.refusals.push_back(job.signal);
        }
        std::vector<Signal> later; // what the tables from this one on need
        for (uint32_t at = newest() + 1; at-- > first_;) {
            TablePlan& table = plan_.tables[at];
            for (const Signal signal : std::exchange(later, {}))
                if (!hasArrived(signal) || arrivesIn_[signal] < at)
                    results[at - first_].push_back(signal);
            table.gates = gatesFor(results[at - first_], at, [&](Signal signal) {
                const bool isKnown = hasArrived(signal)
                                         ? arrivesIn_[signal] < at
                                         : jobs_.netlist().nodes[signal].op == logic::Op::Register;
                if (isKnown)
                    later.push_back(signal);
                return isKnown || (hasArrived(signal) && !isOwn(signal, table.cluster));
            });
            if (at > first_)
                table.known = later;
        }
    }

    /// The nodes to evaluate for some results, back to those that are given. `round` must be new.
    template <class IsGiven>
    std::vector<Signal> gatesFor(std::vector<Signal> waiting, uint32_t round, IsGiven isGiven) {
        std::vector<Signal> gates;
        while (!waiting.empty()) {
            const Signal signal = waiting.back();
            waiting.pop_back();
            if (std::exchange(metIn_[signal], round) == round ||
                jobs_.originOf(signal) == Origin::Constant || isGiven(signal))
                continue;
            gates.push_back(signal);
            for (const Signal operand : jobs_.netlist().operands(jobs_.netlist().nodes[signal]))
                waiting.push_back(operand);
        }
        std::ranges::sort(gates);
        return gates;
    }

    /// The table whose entries have a signal, and whether they have it for the next cycle.
    std::pair<uint32_t, bool> giverOf(Signal signal) const {
        const JobNumber maker = jobs_.makerOf(signal);
        return jobs_.originOf(signal) == Origin::State
                   ? std::pair(plan_.lastTables[clusterOf_[maker]], true)
                   : std::pair(tableOf_[maker], false);
    }

    FieldNumber addField(std::pair<uint32_t, bool> giver, Field field) {
        std::vector<Field>& fields = plan_.tables[giver.first].fields;
        field.ofNextCycle = giver.second;
        fields.push_back(std::move(field));
        return {giver.first, static_cast<uint32_t>(fields.size() - 1)};
    }

    void addFields() {
        for (TablePlan& table : plan_.tables) {
            const auto isComputed = [&](Signal s) { return jobs_.originOf(s) == Origin::Computed; };
            std::ranges::stable_partition(table.inputs, isComputed);
            std::map<std::pair<uint32_t, bool>, Field> byGiver;
            unsigned shift = 0;
            for (const Signal input : table.inputs) {
                if (!isComputed(input))
                    byGiver[giverOf(input)].parts.push_back({input, shift});
                shift += jobs_.widthOf(input);
            }
            for (auto& [giver, field] : byGiver) {
                field.width = 32; // which an instruction can add straight from memory
                table.inputFields.push_back(addField(giver, std::move(field)));
            }
        }
        for (Signal signal = 0; signal < arrivesIn_.size(); ++signal)
            if (jobs_.isTapped(signal))
                plan_.taps[signal] =
                    addField(giverOf(signal), {{{signal, 0}}, jobs_.widthOf(signal)});
        for (TablePlan& table : plan_.tables)
            layOut(table);
    }

    void layOut(TablePlan& table) {
        std::vector<Signal> state;
        table.entryBytes = sizeof(void*);
        for (Field& field : table.fields) { // the wide ones are first
            field.offset = std::exchange(table.entryBytes, table.entryBytes + field.bytes());
            for (const Field::Part& part : field.parts)
                if (field.ofNextCycle)
                    state.push_back(part.signal);
        }
        const auto round =
            static_cast<uint32_t>(plan_.tables.size() + (&table - plan_.tables.data()));
        table.stateGates = gatesFor(std::move(state), round, [&](Signal signal) {
            return jobs_.netlist().nodes[signal].op == logic::Op::Register;
        });
    }

    const Jobs& jobs_;
    Plan plan_;
    std::vector<uint32_t> clusterOf_; ///< of each job
    std::vector<uint32_t> tableOf_;
    std::vector<uint32_t>
        arrivesIn_; ///< the table that last got each signal, as an input or a gate
    std::vector<uint32_t> metIn_;
    uint32_t first_ = 0; ///< table of the cluster that is being planned
};

} // namespace

Plan makePlan(const Jobs& jobs, const std::vector<Cluster>& clusters) {
    return Planner(jobs, clusters).take();
}

} // namespace sluice::engine::tables
