#pragma once

#include <map>
#include <unordered_map>

#include "simulation/token_order/program.h"
#include "simulation/token_order/recorder.h"
#include "simulation/token_order/recurrence.h"

namespace sluice::token_order {

/// What the courses of one graph share.
struct Learning {
    Learning(Runner& of, const engine::TierShared& tiers);

    bool isHopeless() const {
        return recurrence.isHopeless(runner.places) &&
               shared.tuning.method == engine::Method::Fastest;
    }

    Runner& runner;
    const engine::TierShared& shared;
    Recorder recorder;
    Recurrence recurrence;
    std::vector<bool> kept;           ///< the slots that code must always store
    std::function<void()> pulse = {}; ///< is called now and then, and may throw
    size_t bytes = 0;
    bool hasCompiled = false;
};

/// The markings that recur while the demand of one root is met, with the blocks between them.
///
/// A marking counts here only with the cells that those blocks look at. So where parts of a circuit
/// run by themselves, each has a course that holds whatever the others do.
class Course {
public:
    Course(Learning& learning, NodeId root)
        : learning_(learning), runner_(learning.runner), root_(root) {}

    /// Goes on with the runner, and records what is new. Runs code where it can, and compiles that
    /// when it pays. Gives true if it stops only because the markings have ceased to recur.
    bool follow();
    /// Whether it is the one to follow from the present marking. One that has paid is kept for its
    /// own.
    bool fits();

private:
    using Number = uint32_t;
    struct Arm {
        Recorder::Recording recording;
        uint64_t way;
        Number next;
        uint64_t runs = 0;
        uint64_t round = 0; ///< in which it last ran
    };
    struct Stop {
        /// How it differs from `seen_`: for each stretch of that, the number of its values, or 0 if
        /// they are the same. None ends in 0.
        std::vector<uint32_t> changes;
        uint64_t hash;
        std::vector<Arm> arms = {};
    };

    bool hasPaid() const;
    Stop describePresent();
    /// The stop for the marking as it is now.
    Number presentStop();
    uint64_t presentHash() const { return runner_.marking.cells.hash() - hashOfRest_; }
    void moveMarking(Number from, Number to);
    void dropSurprisedArms();
    Arm* record(Number at, uint64_t way);
    /// Gives false if the rest of the leap is for the runner.
    bool runProgram(Number& at);
    void compile(Number head);
    std::vector<Number> stopsOnRingsThrough(Number head) const;

    Learning& learning_;
    Runner& runner_;
    NodeId root_;
    std::vector<Cells::Setting> seen_; ///< the cells that count, as they first were
    uint64_t hashOfRest_ = 0;          ///< of the marking, if those were still so
    std::map<Limbs, uint32_t> stretchNumbers_;
    std::vector<const Limbs*> stretches_{
        nullptr}; ///< each as differences from `seen_`, without zeros at its end
    std::vector<Stop> stops_;
    std::unordered_multimap<uint64_t, Number> numbers_;
    uint64_t surprises_ = 0;
    uint64_t earned_ = 0; ///< the instructions that its code has run

    std::unique_ptr<Program> program_;
    std::vector<Number> compiled_; ///< the stop of each of its markings
    uint64_t round_ = 1;           ///< counts the compilations
    uint64_t work_ = 0;            ///< instructions that the runner has stood in for since the last
    uint64_t instructions_ = 0;    ///< the same, but each only once
    uint64_t steps_ = 0;
    uint64_t stepsSinceNew_ = 0;
};

} // namespace sluice::token_order
