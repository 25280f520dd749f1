#pragma once

#include <optional>

#include "logic/netlist.h"

namespace sluice::logic {

struct Compiled {
    Netlist netlist;
    /// What each signal of the draft became, or `noSignal` if nothing needed it.
    std::vector<Signal> signals;
    /// For each register, whether the core depends on it.
    std::vector<bool> inCore;
};

/// How many of the first effects, and of the first kept signals, are there whoever looks on.
struct Core {
    size_t effects = SIZE_MAX;
    size_t kept = SIZE_MAX;
};

/// Turns a draft into a netlist that engines can run: in dependency order, without wires, with
/// constants folded and equal nodes shared. Only what probes, array writes and the signals in
/// `kept` depend on remains. Registers and arrays keep their numbers.
///
/// Gives nothing, and leaves the draft as it was, if there is a combinational loop. Otherwise the
/// draft is used up.
std::optional<Compiled> compile(Netlist& draft, std::span<const Signal> kept, Core core = {});

} // namespace sluice::logic
