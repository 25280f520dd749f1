#pragma once

// The arithmetic of cgemm's circuit.

#include <map>

#include "cgemm/cgemm.h"
#include "circuits.h"

namespace sluice::models {

/// The functions that compute, which it adds to a module.
class CgemmLanes {
public:
    CgemmLanes(Module& module, const Cgemm& shape);

    /// Takes `ar`, `ai`, `br` and `bi` for each lane: for each step of a tile, those of each of
    /// its items. Gives the real and the imaginary part of each item's sum over all tiles.
    Function sums() const;
    /// Takes the two parts of such a sum and those of the old element, and gives the new one.
    Function epilogue() const;

private:
    /// A float op, or an instance that has flushing logic around one.
    Channel compute(const std::string& op, const Channel& x, const Operand& y) const;
    Channels sumPart(const Function& f, const std::vector<Channels>& operands, bool real) const;

    Module& module_;
    const Cgemm& p_;
    std::map<std::string, Function> flushing_;
};

} // namespace sluice::models
