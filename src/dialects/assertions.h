#pragma once

#include "dialects/dialect.h"

namespace sluice::dialects {

/// `cf.assert` and `verif.assert`, which every dialect has. Null for any other op.
const OpDefinition* findAssertion(std::string_view name);

} // namespace sluice::dialects
