// The one runner of trials. A trial is a run of an edited circuit.
//
// A search hands out its trials in the order in which it would make them alone, on a guess of how
// each turns out. Other cores start on them at once, but the search learns the results in that
// order, and what it had handed out after a wrong guess is thrown away. So neither its answer nor
// what it takes from its budget depends on the number of threads.
#pragma once

#include "simulation/outcome.h"
#include "units/edits.h"

namespace sluice::analysis {

using units::Edits;

/// How many more trials a search may make.
class Budget {
public:
    explicit Budget(uint64_t trials) : left_(trials) {}

    uint64_t left() const { return left_; }
    void spend(uint64_t trials) { left_ -= std::min(left_, trials); }

private:
    uint64_t left_;
};

class Trials {
public:
    struct Task {
        /// Is called on any thread, with a runner that stays on that thread and can be cancelled.
        std::function<void(const Trials&)> run;
        /// Is called on the caller's thread, in the order in which the tasks were handed out. It
        /// gives false if those after it are to be thrown away.
        std::function<bool()> settle;
    };

    /// Only the caller's thread calls the experiment's pulse, or a function of the user's.
    explicit Trials(Experiment base);

    const Experiment& base() const { return base_; }
    Experiment with(const Edits& edits) const {
        return base_.on(units::edited(base_.circuit(), edits));
    }

    /// Goes on until `next` has no task and all are settled. What a task throws is thrown here,
    /// when its turn has come.
    void pursue(const std::function<std::optional<Task>()>& next) const;

    /// Gives `take` the result of `trial(runner, i)` for each i below `count`, until it gives
    /// false.
    template <class Trial, class Take>
    void inOrder(size_t count, Trial trial, Take take) const {
        using Result = decltype(trial(*this, count));
        if (count == 1) {
            take(0, trial(*this, 0));
            return;
        }
        size_t next = 0;
        pursue([&]() -> std::optional<Task> {
            if (next >= count)
                return {};
            const size_t i = next++;
            const auto result = std::make_shared<std::optional<Result>>();
            return Task{[&trial, i, result](const Trials& own) { result->emplace(trial(own, i)); },
                        [&, i, result] {
                            const bool goesOn = take(i, std::move(**result));
                            next = goesOn ? next : count;
                            return goesOn;
                        }};
        });
    }

    /// The first i below `count` for which `holds(runner, i)`.
    template <class Holds>
    std::optional<size_t> firstThat(size_t count, Holds holds) const {
        std::optional<size_t> first;
        inOrder(count, holds, [&](size_t i, bool held) {
            if (held)
                first = i;
            return !held;
        });
        return first;
    }

private:
    Experiment base_;
    size_t threads_;
};

} // namespace sluice::analysis
