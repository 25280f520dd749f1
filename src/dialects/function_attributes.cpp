#include "dialects/function_attributes.h"

#include <set>

#include "ir/attribute.h"
#include "support/text.h"

namespace sluice::dialects {
namespace {

std::optional<ir::AttributeValue> attributeOf(const Lowering& lowering, std::string_view name) {
    return ir::lookUp(lowering.function.op->attributes, name, *lowering.function.module);
}

/// The entries of `#handshake<NAME {...}>`.
ir::Attributes entriesOf(const Lowering& lowering, std::string_view name) {
    ir::Attributes entries;
    if (const auto attribute = attributeOf(lowering, name)) {
        ir::Parser text = attribute->parser();
        while (!text.at("{") && !text.at(ir::TokenKind::End))
            text.take();
        text.parseAttributes(entries);
    }
    return entries;
}

/// The blocks in the order in which control first reaches them, so a loop's header comes before
/// the rest of it.
std::vector<int> blocksInOrder(const Circuit& circuit) {
    std::vector<UnitId> reached;
    IdVector<UnitId, bool> isReached(circuit.units.size());
    for (const Port& argument : circuit.arguments)
        if (argument.unit)
            reached.push_back(argument.unit);
    std::vector<int> blocks;
    for (size_t i = 0; i < reached.size(); ++i) {
        const Unit& unit = circuit.units[reached[i]];
        if (blocks.empty() || blocks.back() != unit.text.block)
            blocks.push_back(unit.text.block);
        for (const ChannelId id : unit.outputs)
            if (const UnitId next = circuit.channels[id].to.unit;
                circuit.channels[id].type.is(Type::Kind::None) && !unit.is(UnitRole::Memory) &&
                !isReached[next]) {
                isReached[next] = true;
                reached.push_back(next);
            }
    }
    return blocks;
}

} // namespace

void readUnsignedNames(Lowering& lowering) {
    const auto list = attributeOf(lowering, "sluice.unsigned");
    if (!list)
        return;
    std::set<std::string> names;
    for (const ir::AttributeValue& name : list->list())
        names.insert(name.string());
    const auto change = [&](auto& all) {
        for (auto& typed : all)
            if (names.contains(typed.name.substr(0, typed.name.find('#'))))
                typed.type = typed.type.shownUnsigned();
    };
    change(lowering.circuit.arguments);
    change(lowering.circuit.results);
    change(lowering.circuit.channels);
    change(lowering.circuit.memories);
}

void readSolvedCycles(Lowering& lowering) try {
    const ir::Module& module = *lowering.function.module;
    const ir::Attributes blocks = entriesOf(lowering, "handshake.cfdfcToBBList");
    const std::vector<int> order =
        blocks.empty() ? std::vector<int>() : blocksInOrder(lowering.circuit);
    for (const auto& [name, value] : entriesOf(lowering, "handshake.cfdfcThroughput")) {
        const auto number = toNumber<uint64_t>(name);
        const auto list = ir::lookUp(blocks, name, module);
        const ir::Constant throughput = ir::AttributeValue(value, module).constant(Type::real(64));
        if (!number || !list || list->list().empty() || throughput.type != Type::real(64))
            continue;
        SolvedCycle cycle{*number, {}, toDouble(throughput.value[0])};
        for (const ir::AttributeValue& block : list->list())
            cycle.blocks.push_back(static_cast<int>(block.integer()));
        if (const auto first = std::ranges::find_first_of(order, cycle.blocks);
            first != order.end())
            cycle.header = *first;
        lowering.circuit.solvedCycles.push_back(std::move(cycle));
    }
} catch (const Error&) { // a branch of Dynamatic may have them in another form
    lowering.circuit.solvedCycles.clear();
}

} // namespace sluice::dialects
