#pragma once

#include "engine/fanout.h"
#include "engine/partial.h"
#include "engine/state.h"

namespace sluice::engine {

/// Finds the signals that will keep their present value for ever.
///
/// It starts from the present state, with every register known. A register that might load another
/// value becomes unknown, which may make more of them unknown, until nothing changes. What is still
/// known then holds in every later cycle. This is how a hang is proved beside a ring that spins.
class Forecast {
public:
    explicit Forecast(const logic::Netlist& netlist);

    /// For each signal, its lasting value if it has one.
    std::vector<Partial> from(const State& state) const;
    /// Whether this cycle does the same to the arrays and to the registers that `matter`, whatever
    /// the other registers hold.
    bool dependsOnlyOn(const State& state, const std::vector<bool>& matter) const;

private:
    const logic::Netlist& netlist_;
    Fanout fanout_;
};

} // namespace sluice::engine
