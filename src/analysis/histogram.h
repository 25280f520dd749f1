#pragma once

#include "simulation/run.h"

namespace sluice::analysis {

/// Sums by a number that a run computes, which the run keeps itself.
class Histogram {
public:
    /// For the numbers below `size`.
    Histogram(units::Hardware& hardware, size_t size)
        : sums_(hardware.logic().array(size, 64)), size_(size) {}

    /// Call this once.
    void add(logic::Bit when, logic::Word number, logic::Word amount) const {
        sums_.write(when, number, sums_[number] + amount);
    }

    std::vector<uint64_t> read(Run& run) const {
        return WordSpan(run.engine().state().arrays[sums_.index]).token(0, size_);
    }

private:
    logic::Array sums_;
    size_t size_;
};

} // namespace sluice::analysis
