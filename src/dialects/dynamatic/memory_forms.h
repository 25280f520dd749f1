#pragma once

// The custom forms of `load`, `store`, `mem_controller` and `lsq`, from every date. They all give
// operands and results in the order of today's generic form.

#include "ir/parser.h"

namespace sluice::dialects::dynamatic {

void parseAccess(ir::Parser& parser, ir::Operation& op);
/// Until 2024-09 a store gave the type of its data first. Only its operands tell which is meant.
void orderTypesOfStores(ir::Region& body);
void parseController(ir::Parser& parser, ir::Operation& op);
void parseQueue(ir::Parser& parser, ir::Operation& op);

} // namespace sluice::dialects::dynamatic
