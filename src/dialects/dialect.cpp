#include "dialects/dialect.h"

#include <algorithm>

#include "circuit/edit.h"
#include "dialects/functions.h"
#include "units/buffers.h"

namespace sluice::dialects {

bool Dialect::parseOperation(ir::Parser& parser, ir::Operation& op) const {
    if (parseModuleOrFunction(parser, op))
        return true;
    const OpDefinition* definition = find(op.name);
    if (definition && !definition->parse)
        fail(op.location, "'{}' has no custom form; write it in quotes, in the generic form",
             op.name);
    if (definition)
        definition->parse(parser, op);
    return definition != nullptr;
}

std::string_view withoutDialect(std::string_view name) {
    return name.substr(name.find('.') + 1);
}

const OpDefinition* findIn(std::span<const OpDefinition> table, std::string_view name) {
    if (name.starts_with("handshake."))
        name = withoutDialect(name);
    const auto row = std::ranges::find(table, name, &OpDefinition::name);
    return row == table.end() ? nullptr : &*row;
}

void addChannelDepth(Circuit& circuit, uint64_t depth) {
    if (depth > 0)
        addBuffers(circuit,
                   {UnitKind::Buffer, "buffer", units::fifo(depth, units::transparentFifo)},
                   [&](ChannelId id) { return circuit.consumer(id).kind != UnitKind::Sink; });
}

} // namespace sluice::dialects
