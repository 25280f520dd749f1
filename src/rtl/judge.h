// Decides whether a unit keeps its built-in equations, and otherwise gives it those of its RTL.
#pragma once

#include "circuit/circuit.h"
#include "rtl/modules.h"

namespace sluice::rtl {

struct Candidate {
    Unit unit; ///< the judge changes it
    Part part;
    Connections connections;
    bool onlyHandshake = false; ///< the part lacks the cores that compute its values
    std::string match = {};     ///< how its ports were matched, if there was a choice
};

/// Gives each unit its `RtlFinding`. With `importsAll`, known units are imported wherever they can
/// be. Stops if an unknown or a changed one cannot.
void judge(const Circuit& function, std::vector<Candidate>& candidates, bool importsAll,
           Modules& modules, const Progress& progress);

[[noreturn]] void refuseImport(const RtlRequest& request, const Part& part,
                               const ToolFailure& failure);

} // namespace sluice::rtl
