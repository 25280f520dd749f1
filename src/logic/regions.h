#pragma once

// Loops that drift against each other multiply their states. Cut at the buffers between them, each
// loop has only its own. A *region* is such a part, as a netlist of its own.
//
// Regions share the registers and arrays of the whole, and run one after another within a cycle:
// first those between the cuts, and then each cut buffer. The former read a buffer's registers as
// data, and leave its inputs in mailboxes, which are extra registers.

#include "logic/netlist.h"

namespace sluice::logic {

/// The regions, in the order in which they must run. None if the cuts do not divide the netlist.
std::vector<Netlist> splitIntoRegions(const Netlist& whole);

} // namespace sluice::logic
