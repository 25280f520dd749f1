#pragma once

#include "engine/tables/specialise.h"

namespace sluice::engine::tables {

/// How a signal gets its value.
enum class Origin : uint8_t {
    Constant,
    Computed, ///< by instructions: data, decisions, and control that is too wide for a table
    State,    ///< a control register, or a function of one alone. It is known a cycle ahead
    Shared,   ///< a function of two computed or state signals at most. Each user works it out
    Gate,     ///< in one table, which passes it on to others
};

using TaskNumber = uint32_t;
constexpr TaskNumber noTask = UINT32_MAX;

/// A piece of a cycle's work that is done in one place.
struct Task {
    enum class Kind : uint8_t {
        // By instructions.
        Compute,
        Guard, ///< exits if the signal holds
        // In a table.
        Evaluate,
        Load,   ///< the signal is the next value of the register `target`
        Count,  ///< in the tally `target`
        Refuse, ///< the cycle, if the signal holds
    };
    Kind kind;
    Signal signal;
    uint32_t target;
    uint32_t firstSource, sources;

    bool isTabled() const { return kind >= Kind::Evaluate; }
};

/// A residue divided into tasks. Each comes after those whose results it needs in the same cycle.
class Tasks {
public:
    Tasks(const logic::Netlist& whole, const Residue& residue);

    const logic::Netlist& netlist() const { return netlist_; }
    const std::vector<Task>& all() const { return tasks_; }
    /// The signals that a task reads, but for constants. A table sees through those that are
    /// shared.
    std::span<const Signal> sourcesOf(const Task& task) const {
        return std::span(sources_).subspan(task.firstSource, task.sources);
    }
    Origin originOf(Signal signal) const { return signals_[signal].origin; }
    unsigned widthOf(Signal signal) const { return widths_[signal]; }
    /// The task that gives a signal. For state, that is the load of its register.
    TaskNumber makerOf(Signal signal) const;
    /// The node of the register that a load sets, or `noSignal` if nothing reads it.
    Signal registerOf(const Task& load) const { return registerSignals_[load.target]; }
    /// Whether instructions need a signal that tables give.
    bool isTapped(Signal signal) const;
    bool isTabled(const logic::Effect& effect) const;

private:
    struct About {
        Origin origin = Origin::Constant;
        bool forTable = false;
        bool forInstructions = false;
        TaskNumber task = noTask;
        /// What a shared signal is a function of. State has its register here.
        std::array<Signal, 2> leaves = {logic::noSignal, logic::noSignal};
    };

    About classify(Signal signal) const;
    bool isCheapToCompute(Signal signal) const;
    void findNeeds();
    void add(Task::Kind kind, Signal signal, uint32_t target, std::span<const Signal> reads);

    const logic::Netlist& whole_;
    const logic::Netlist& netlist_;
    std::vector<uint8_t> widths_;
    std::vector<About> signals_;
    std::vector<Signal> registerSignals_;
    std::vector<Task> tasks_;
    std::vector<Signal> sources_;
};

} // namespace sluice::engine::tables
