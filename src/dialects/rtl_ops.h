// Ops that have RTL at hand.
#pragma once

#include "dialects/op_site.h"

namespace sluice::dialects {

/// How an op would find its RTL, or null if there is none for it.
std::shared_ptr<const RtlRequest> requestFor(const Lowering& lowering, const ir::Operation& op,
                                             bool required);

/// Gives the results of each op whose form was not read the widths that its RTL has.
void findResultTypes(Lowering& lowering);

/// Builds an op by its dialect or, if that cannot, as a unit that waits for its RTL. `refusal` is
/// what screening has found.
void buildWithRtl(Lowering& lowering, OpSite& site, std::optional<Error> refusal);

/// Says what was imported, and what could not be checked.
void noteRtlFindings(Circuit& circuit);

} // namespace sluice::dialects
