#pragma once

#include "simulation/token_order/zone.h"

namespace sluice::token_order {

/// What always holds among some times of a flow, whatever the others do. It is a fixed point over
/// the markings, from the state at the head.
class Window {
public:
    /// `times` are positions among the flow's, and `start` has their values.
    Window(const Flow& flow, std::span<const Timing> timings, std::vector<uint32_t> times,
           LimbSpan start);

    /// Gives false if it has not settled after so many passes over the flow. Nothing else may be
    /// asked then.
    bool solve(uint32_t mostPasses);

    const std::vector<uint32_t>& times() const { return times_; }
    /// Markings between which none of the times changes have the same zone: that of the first of
    /// them.
    uint32_t firstLike(uint32_t marking) const { return firsts_[marking]; }
    const Zone& zoneAt(uint32_t marking) const { return zones_[firsts_[marking]]; }
    /// Gives `found` each maximum of which one side is never the less, and whether that is the
    /// second.
    void
    findIdleMaxima(const std::function<void(uint32_t edge, uint32_t node, bool second)>& found);

private:
    /// A node, in which bases are positions in the working zone.
    struct Step {
        Timing::Node node;
        uint32_t number; ///< among the edge's nodes
        uint32_t target;
        uint32_t partner = none; ///< the step before with the same condition
    };
    /// What an edge does to the times.
    struct Slice {
        std::vector<Step> steps = {};
        std::vector<std::pair<uint32_t, Term>> stores = {};
        uint32_t positions = 0;
    };

    Slice sliceOf(const Timing& timing) const;
    void place(Slice& slice) const;
    void findFirsts();

    void run(uint32_t edge, const std::function<void(const Step&)>& before);

    const Flow& flow_;
    std::vector<uint32_t> times_;
    std::vector<uint32_t> positions_; ///< of each of the flow's times, or none
    std::vector<Slice> slices_;
    std::vector<uint32_t> firsts_;
    std::vector<Zone> zones_;
    Zone work_;
};

} // namespace sluice::token_order
