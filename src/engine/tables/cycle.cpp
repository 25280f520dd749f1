#include "engine/tables/cycle.h"

namespace sluice::engine::tables {
namespace {

using code::Kind;
using code::Value;

class CycleWriter {
public:
    CycleWriter(const logic::Netlist& whole, const Jobs& jobs, const Plan& plan)
        : whole_(whole), netlist_(jobs.netlist()), jobs_(jobs), plan_(plan),
          values_(netlist_.nodes.size(), code::noValue), entries_(plan.tables.size()) {}

    code::Block write() && {
        for (size_t cluster = 0; cluster < plan_.lastTables.size(); ++cluster)
            entriesBefore_.push_back(block_.add(Kind::Load, 64, {}, entrySlot(whole_, cluster)));
        for (const auto [isTable, number] : plan_.steps)
            isTable ? lookUp(number) : run(jobs_.all()[number]);

        for (uint32_t table = 0; table < entries_.size(); ++table)
            if (!plan_.tables[table].counts.empty())
                block_.add(Kind::Count, 64, {entries_[table]});
        for (const bool steps : {false, true}) {
            for (const logic::Effect& effect : netlist_.effects)
                if (!jobs_.isTabled(effect) && (effect.action == logic::Action::Step) == steps)
                    carryOut(effect);
            for (size_t cluster = 0; cluster < plan_.lastTables.size() && !steps; ++cluster)
                block_.add(Kind::Store, 64, {entries_[plan_.lastTables[cluster]]},
                           entrySlot(whole_, cluster));
        }
        block_.next = code::Target::block(0);
        return std::move(block_);
    }

private:
    Value field(FieldNumber number) {
        const TablePlan& table = plan_.tables[number.table];
        const Field& field = table.fields[number.field];
        const Value entry =
            field.ofNextCycle ? entriesBefore_[table.cluster] : entries_[number.table];
        return block_.add(Kind::Field, field.width, {entry}, field.offset);
    }

    Value valueOf(Signal signal) {
        if (jobs_.originOf(signal) == Origin::Constant)
            return block_.constant(netlist_.nodes[signal].value());
        return jobs_.isTapped(signal) ? field(plan_.taps.at(signal)) : values_[signal];
    }

    std::vector<Value> valuesOf(std::span<const Signal> signals, std::vector<Value> values = {}) {
        for (const Signal signal : signals)
            values.push_back(valueOf(signal));
        return values;
    }

    void run(const Job& job) {
        if (job.task == Job::Task::Guard) {
            block_.add(Kind::Guard, 1, {valueOf(job.signal), block_.constant(0)},
                       code::Target().bits);
            return;
        }
        using logic::Op;
        const logic::Node& node = netlist_.nodes[job.signal];
        const std::vector<Value> operands = valuesOf(netlist_.operands(node));
        Value& value = values_[job.signal];
        switch (node.op) {
        case Op::Register: value = load(node.fields[0]); break;
        case Op::Read: value = block_.add(Kind::Read, 64, operands, node.fields[1]); break;
        case Op::Call: value = block_.add(Kind::Call, 64, operands, node.fields[0]); break;
        case Op::Decide: value = operands[0]; break;
        default: value = block_.add(code::kindOf(node.op), node.width, operands);
        }
    }

    Value load(uint32_t reg) {
        return block_.add(Kind::Load, whole_.registers[reg].width, {}, reg);
    }

    void lookUp(uint32_t number) {
        const TablePlan& table = plan_.tables[number];
        Value column = block_.constant(0);
        for (size_t i = table.inputs.size(); i-- > 0;) {
            const Signal input = table.inputs[i];
            if (jobs_.originOf(input) != Origin::Computed)
                continue;
            const Value higher =
                block_.add(Kind::Shl, 32, {column, block_.constant(jobs_.widthOf(input))});
            column = block_.add(Kind::Add, 32, {higher, valueOf(input)});
        }
        for (const FieldNumber input : table.inputFields)
            column = block_.add(Kind::Add, 32, {column, field(input)});

        const bool isFirst = plan_.tables[plan_.lastTables[table.cluster]].next == number;
        const Value before = isFirst ? entriesBefore_[table.cluster] : entries_[number - 1];
        const Value row = block_.add(Kind::Field, 64, {before}, 0);
        entries_[number] = block_.add(Kind::Lookup, 64, {row, column},
                                      uint64_t{number} << 32 | code::Target().bits);
    }

    void carryOut(const logic::Effect& effect) {
        using logic::Action;
        if (effect.action == Action::Pause)
            return; // it is a job
        const Value enable = valueOf(effect.enable);
        const std::vector<Value> v = valuesOf(netlist_.operands(effect), {enable});
        const auto orElse = [&](Value value, Value old) {
            return block_.add(Kind::Select, 1, {enable, value, old});
        };
        if (effect.action == Action::Load)
            block_.add(Kind::Store, 64, {orElse(v[1], load(effect.target))}, effect.target);
        else if (effect.action == Action::Write)
            block_.add(Kind::Write, 64,
                       {v[1], orElse(v[2], block_.add(Kind::Read, 64, {v[1]}, effect.target))},
                       effect.target);
        else
            block_.add(effect.action == Action::Step ? Kind::Step : Kind::Report, 64, v,
                       effect.target);
    }

    const logic::Netlist& whole_;
    const logic::Netlist& netlist_;
    const Jobs& jobs_;
    const Plan& plan_;
    code::Block block_;
    std::vector<Value> values_;        ///< of the signals that are computed
    std::vector<Value> entries_;       ///< of each table
    std::vector<Value> entriesBefore_; ///< of each cluster
};

} // namespace

code::Block writeCycle(const logic::Netlist& whole, const Jobs& jobs, const Plan& plan) {
    return CycleWriter(whole, jobs, plan).write();
}

} // namespace sluice::engine::tables
