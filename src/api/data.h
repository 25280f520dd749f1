#pragma once

// What the public classes hide.

#include "circuit/circuit.h"
#include "io/settings.h"
#include "sluice/design.h"
#include "sluice/values.h"

namespace sluice {

struct Values::Data {
    Type type;
    size_t count;
    Limbs limbs;
};

struct Design::Data {
    io::Settings settings;
    std::vector<Diagnostic> remarks;
    Circuit circuit;
};

Values makeValues(const Type& type, size_t count, LimbSpan limbs);

/// Applies the options that the library has. Those that choose the circuit need `loading`.
void applyOptions(io::Settings& settings, const Options& options, bool loading);

} // namespace sluice
