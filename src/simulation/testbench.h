#pragma once

// The equations around the top function. They hold no input: a run writes its own into these
// registers and arrays. Each flag switches a feature on, so what a run does not use costs nothing.

#include "simulation/pauses.h"

namespace sluice {

/// Says in which cycles a port may act.
struct Pace {
    logic::Flag followsPattern;
    logic::Array pattern;
    logic::Register position, lastPosition;

    logic::Flag throwsDice;
    logic::Register dice, odds;

    logic::Bit allows;

    /// Moves on by some cycles that the equations do not run.
    void skip(const units::Storage& storage, uint64_t cycles) const;
};

/// Offers an argument's tokens.
struct Inlet {
    Pace pace;
    /// Token N is at N and `mask`. The run tops it up between slices of cycles.
    logic::Array ring;
    logic::Register mask;
    logic::Register taken, total;
    logic::Flag endless;
    logic::Flag open; ///< `total` may rise, so it is asked in every cycle
    logic::Flag done;
    logic::Flag waiting; ///< it has offered its token already
};

/// Takes a result's tokens.
struct Outlet {
    Pace pace;
    logic::Register delivered, total;
    logic::Flag endless;
    logic::Flag done;
    logic::Flag reactive; ///< only then do these two count
    logic::Register held;
    logic::Register alarm;                  ///< a token pauses the engine
    std::optional<size_t> surplusTag = {};  ///< of the warning that it gets too many
    std::optional<logic::Flag> warned = {}; ///< that has been given
};

/// Finds the last cycle in which a token moves.
struct MotionTimer {
    logic::Flag running;
    logic::Register step;
    logic::Register busyUntil;
};

struct Testbench {
    /// `patternSizes` has the room for each argument's pattern, and then for each result's.
    Testbench(units::Hardware& hardware, std::span<const size_t> patternSizes, size_t roomForPauses,
              std::span<const ChannelId> gates);

    std::vector<Inlet> inlets; ///< an array's entry is not used
    std::vector<Outlet> outlets;
    logic::Flag draining; ///< the last token of an input pauses the engine
    logic::Flag finished; ///< the circuit is only run on to see what it still does
    MotionTimer timer;
    std::optional<PauseSchedule> pauses;

    /// Whether a warning's tag is that of a store after the end.
    bool isLateStore(size_t tag) const {
        return tag >= lateStores_.first && tag < lateStores_.second;
    }

private:
    std::pair<size_t, size_t> lateStores_;
};

} // namespace sluice
