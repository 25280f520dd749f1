#pragma once

#include "units/wiring.h"

namespace sluice::units {

/// Holds back the requests to a memory that its `Bandwidth` has no room for.
class Throttle {
public:
    explicit Throttle(const Wiring& unit);

    /// The same requests, as they are let in. Those of an earlier call go first.
    Link admit(const Link& request, Word address, Word latency);
    /// Call this once, after the last port.
    void finish() const;

private:
    Bit hasFreeEntry(Bit granted, Word latency);
    Bit hasFreeBank(Bit granted, Word address);
    void busyUntil(Bit granted, Word time);

    const Wiring& unit_;
    Bandwidth limits_;
    /// It stands still once nothing is due, so that a circuit which hangs comes to rest.
    logic::Register clock_, horizon_;
    Word latest_;
    Bit anyGranted_; ///< a wire
    Bit grantedSoFar_;

    logic::Array answerTimes_; ///< of the last requests, as a ring
    logic::Register requests_; ///< before this cycle
    Word inThisCycle_;

    logic::Array bankTimes_; ///< from which each is free
    Word banksTaken_;        ///< in this cycle, with a bit for each
};

} // namespace sluice::units
