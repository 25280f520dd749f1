#pragma once

#include "logic/netlist.h"
#include "rtl/module.h"
#include "rtl/part.h"

namespace sluice::rtl {

/// A module as a netlist of its own, in the state that a reset leaves. All its registers hold data
/// so far.
struct Gates {
    struct Named {
        std::string name;
        logic::RegisterId reg;
    };

    logic::Netlist netlist;
    Connections connections;
    /// For each connection, limb by limb: the registers that stand for an input, or the signals of
    /// an output.
    std::vector<std::vector<logic::RegisterId>> inputs;
    std::vector<std::vector<logic::Signal>> outputs;
    std::vector<Named> registers;
};

/// Throws `ToolFailure` for what sluice does not model.
Gates toGates(const Module& module, const Connections& connections);

} // namespace sluice::rtl
