// How a module that the user names stands for an op. All of these throw `ToolFailure` where it
// cannot.
#pragma once

#include "circuit/circuit.h"
#include "rtl/module.h"
#include "rtl/part.h"

namespace sluice::rtl {

/// The entries of `hw.parameters` that the module has generics for, as its language writes them.
std::vector<std::pair<std::string, std::string>>
genericsFor(const HdlFile& file, const std::string& module, const RtlRequest& request);

std::vector<Type> resultTypesOf(const Module& module, const RtlRequest& request);

struct Match {
    Connections connections;
    std::string description; ///< which ports became which operands and results
};

Match matchPorts(const Module& module, const Circuit& function, const Unit& unit);

} // namespace sluice::rtl
