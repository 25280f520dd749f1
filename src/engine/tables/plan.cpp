#include "engine/tables/plan.h"

#include <algorithm>
#include <utility>

namespace sluice::engine::tables {
namespace {

/// A row has a pointer for each value of the inputs, so more of them make another table.
constexpr unsigned mostInputBits = 8;
constexpr uint32_t noTable = UINT32_MAX;

} // namespace

Plan::Plan(const Tasks& tasks, const std::vector<Cluster>& clusters)
    : tasks_(tasks), clusterOf_(tasks.all().size(), Phase::untabled),
      tableOf_(tasks.all().size(), noTable), arrivesIn_(tasks.netlist().nodes.size(), noTable),
      metIn_(tasks.netlist().nodes.size()) {
    const std::vector<Phase> phases = findPhases(tasks, clusters);
    std::vector<std::vector<size_t>> phasesOf(clusters.size());
    for (size_t i = 0; i < phases.size(); ++i) {
        for (const TaskNumber task : phases[i].tasks)
            clusterOf_[task] = phases[i].cluster;
        if (phases[i].cluster != Phase::untabled)
            phasesOf[phases[i].cluster].push_back(i);
    }
    std::vector<std::pair<uint32_t, uint32_t>> tablesOf(phases.size());
    for (size_t cluster = 0; cluster < clusters.size(); ++cluster) {
        first_ = static_cast<uint32_t>(tables_.size());
        for (const size_t phase : phasesOf[cluster])
            tablesOf[phase] = addTables(phases[phase]);
        finishCluster(clusters[cluster]);
    }
    for (size_t i = 0; i < phases.size(); ++i) {
        if (tasks.all()[phases[i].tasks[0]].kind == Task::Kind::Guard)
            steps_.push_back({false, phases[i].tasks[0]});
        for (uint32_t table = tablesOf[i].first; table < tablesOf[i].second; ++table)
            steps_.push_back({true, table});
    }
    for (TablePlan& table : tables_)
        linkInputs(table);
}

bool Plan::hasArrived(Signal signal) const {
    return arrivesIn_[signal] != noTable && arrivesIn_[signal] >= first_;
}

/// Gives the first of the new tables, and the end.
std::pair<uint32_t, uint32_t> Plan::addTables(const Phase& phase) {
    const auto addTable = [&] {
        TablePlan& table = tables_.emplace_back();
        table.cluster = phase.cluster;
        table.next = newest() + 1;
    };
    addTable();
    const uint32_t start = newest();
    for (const TaskNumber number : phase.tasks) {
        const Task& task = tasks_.all()[number];
        for (const Signal source : tasks_.sourcesOf(task)) {
            if (isOwn(source, phase.cluster) || hasArrived(source))
                continue;
            if (tables_.back().inputBits + tasks_.widthOf(source) > mostInputBits)
                addTable();
            tables_.back().inputs.push_back(source);
            tables_.back().inputBits += tasks_.widthOf(source);
            arrivesIn_[source] = newest();
        }
        tableOf_[number] = newest();
        if (tasks_.originOf(task.signal) == Origin::Gate && task.kind == Task::Kind::Evaluate)
            arrivesIn_[task.signal] = newest();
    }
    return {start, newest() + 1};
}

/// The nodes to evaluate for some results, in order, back to those that are given.
template <class IsGiven>
std::vector<Signal> Plan::gatesFor(std::vector<Signal> waiting, IsGiven isGiven) {
    std::vector<Signal> gates;
    for (++walk_; !waiting.empty();) {
        const Signal signal = waiting.back();
        waiting.pop_back();
        if (std::exchange(metIn_[signal], walk_) == walk_ ||
            tasks_.originOf(signal) == Origin::Constant || isGiven(signal))
            continue;
        gates.push_back(signal);
        for (const Signal operand : tasks_.netlist().operands(tasks_.netlist().nodes[signal]))
            waiting.push_back(operand);
    }
    std::ranges::sort(gates);
    return gates;
}

/// Hands the tasks to the tables, and works out what each has to pass on to the next.
void Plan::finishCluster(const Cluster& cluster) {
    tables_.back().next = first_;
    lastTables_.push_back(newest());
    std::vector<std::vector<Signal>> results(tables_.size() - first_);
    for (const TaskNumber number : cluster) {
        const Task& task = tasks_.all()[number];
        const uint32_t at = task.kind == Task::Kind::Load ? newest() : tableOf_[number];
        TablePlan& table = tables_[at];
        results[at - first_].push_back(task.signal);
        if (task.kind == Task::Kind::Load)
            table.loads.push_back({task.target, tasks_.registerOf(task), task.signal});
        else if (task.kind == Task::Kind::Count)
            table.counts.push_back({task.target, task.signal});
        else if (task.kind == Task::Kind::Refuse)
            table.refusals.push_back(task.signal);
    }
    std::vector<Signal> later; // what the tables from this one on need
    for (uint32_t at = newest() + 1; at-- > first_;) {
        TablePlan& table = tables_[at];
        for (const Signal signal : std::exchange(later, {}))
            if (!hasArrived(signal) || arrivesIn_[signal] < at)
                results[at - first_].push_back(signal);
        table.gates = gatesFor(results[at - first_], [&](Signal signal) {
            const bool isKnown = hasArrived(signal)
                                     ? arrivesIn_[signal] < at
                                     : tasks_.netlist().nodes[signal].op == logic::Op::Register;
            if (isKnown)
                later.push_back(signal);
            return isKnown || (hasArrived(signal) && !isOwn(signal, table.cluster));
        });
        if (at > first_)
            table.known = later;
    }
}

uint32_t Plan::giverOf(Signal signal, Moment moment) const {
    const TaskNumber maker = tasks_.makerOf(signal);
    return tasks_.originOf(signal) != Origin::State ? tableOf_[maker]
           : moment == Moment::BeforeLookups        ? lastTableOf(clusterOf_[maker])
                                                    : firstTableOf(clusterOf_[maker]);
}

void Plan::linkInputs(TablePlan& table) {
    const auto isComputed = [&](Signal s) { return tasks_.originOf(s) == Origin::Computed; };
    std::stable_partition(table.inputs.begin(), table.inputs.end(), isComputed);
    std::map<std::pair<uint32_t, Origin>, std::vector<Field::Part>> byGiver;
    uint32_t factor = 1;
    for (const Signal input : table.inputs) {
        if (!isComputed(input))
            byGiver[{giverOf(input, Moment::BeforeLookups), tasks_.originOf(input)}].push_back(
                {input, factor});
        factor <<= tasks_.widthOf(input);
    }
    for (auto& [giver, parts] : byGiver) // an instruction can add 32 bits straight from memory
        table.inputFields.push_back(addField(std::move(parts), 32, Moment::BeforeLookups));
}

FieldNumber Plan::tap(std::vector<Field::Part> parts, Moment moment) {
    const auto [known, isNew] = taps_.try_emplace({parts, moment});
    if (isNew) {
        uint64_t bits = 0;
        for (const Field::Part& part : parts)
            bits |= maskOf(tasks_.widthOf(part.signal)) * part.factor;
        known->second = addField(std::move(parts), std::bit_width(bits), moment);
    }
    return known->second;
}

FieldNumber Plan::addField(std::vector<Field::Part> parts, unsigned width, Moment moment) {
    const uint32_t giver = giverOf(parts[0].signal, moment);
    TablePlan& table = tables_[giver];
    std::vector<Signal> state;
    for (const Field::Part& part : parts)
        if (tasks_.originOf(part.signal) == Origin::State)
            state.push_back(part.signal);
    const bool ofNextCycle = !state.empty() && moment == Moment::BeforeLookups;
    std::ranges::copy(gatesFor(std::move(state),
                               [&](Signal signal) {
                                   return tasks_.netlist().nodes[signal].op == logic::Op::Register;
                               }),
                      std::back_inserter(ofNextCycle ? table.stateGates : table.gates));
    table.fields.push_back({std::move(parts), width, table.entryBytes, ofNextCycle});
    table.entryBytes += width <= 8 ? 1 : 4;
    return {giver, static_cast<uint32_t>(table.fields.size() - 1)};
}

} // namespace sluice::engine::tables
