#pragma once

#include <string>
#include <vector>

#include "ir/parser.h"

namespace sluice::dialects {

/// For an attribute that its op has not read: its name, unless it is known to change no hardware.
/// For `hw.parameters`, the names of such entries.
std::vector<std::string> unknownIn(const ir::Attribute& attribute, const ir::Module& module);

} // namespace sluice::dialects
