#pragma once

#include "circuit/circuit.h"

namespace sluice {

/// Gives the body of the function that an instance calls, or throws.
using FindCallee = std::function<const Circuit&(const Unit& instance)>;

/// A copy of `top` in which each instance is replaced by its callee's units, in a scope of its own.
/// `wire` is what remains of a ring that is made of nothing but ports.
Circuit inlineInstances(const Circuit& top, const FindCallee& findCallee, const Behaviour& wire);

} // namespace sluice
