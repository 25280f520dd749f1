#pragma once

#include "circuit/circuit.h"
#include "dialects/options.h"

namespace sluice::dialects {

/// The names that `--dialect` takes.
std::vector<std::string> dialectNames();

/// The type of a token, as a program spells it. Stops if sluice does not model it.
Type typeNamed(std::string_view spelling);

/// The circuit of a file's top function, with its instances inlined.
Circuit loadCircuit(const std::shared_ptr<const Source>& source, const BuildOptions& options);

/// Hands the circuit of every function of every part to `visit`, with whether another function
/// instantiates it, or is chosen as the top one. Gives the errors, `visit`'s own included; none of
/// them stops the rest.
std::vector<Error> loadEveryCircuit(const std::shared_ptr<const Source>& source,
                                    const BuildOptions& options,
                                    const std::function<void(const Circuit&, bool)>& visit);

} // namespace sluice::dialects
