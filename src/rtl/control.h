// Which nodes of an imported unit are control. Any choice gives the same run; this one lets its
// states repeat, which makes the run fast.
#pragma once

#include "rtl/gates.h"

namespace sluice::rtl {

struct Division {
    std::vector<bool> data; ///< for each node
    /// For each node, whether a valid or a ready depends on it, and it is no data. Where such a
    /// node uses data, that is decided.
    std::vector<bool> steers;
    std::vector<logic::Signal> next; ///< of each register, or `noSignal`
};

Division divide(const Gates& gates);

} // namespace sluice::rtl
