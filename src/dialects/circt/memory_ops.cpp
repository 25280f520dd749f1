#include <algorithm>

#include "dialects/circt/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"
#include "units/circt.h"

namespace sluice::dialects::circt {
namespace {

using ir::Operation;
using ir::Parser;
using ir::TokenKind;

bool inLegacyFile(const OpSite& site) {
    return &site.dialect() == &legacy();
}

/// `[ld = 1, st = 0]`
void parsePortCounts(Parser& parser, Operation& op) {
    const auto count = [&](std::string_view key, std::string_view attribute) {
        parser.expect(key);
        parser.expect("=");
        op.attributes.push_back({attribute, parser.expectSpan(TokenKind::Number, "a number")});
    };
    parser.expect("[");
    count("ld", "ldCount");
    parser.expect(",");
    count("st", "stCount");
    parser.expect("]");
}

void parseMemory(Parser& parser, Operation& op) {
    parsePortCounts(parser, op);
    parser.parseOperands(op, "(", ")");
    parseAttributesAndColon(parser, op);
    const size_t begin = parser.peek().offset;
    parser.parseType();
    op.attributes.push_back({"memRefType", parser.spanFrom(begin)});
    parser.expect(",");
    ir::FunctionType type = parser.parseFunctionType();
    assignTypes(op, type.inputs);
    op.resultTypes = std::move(type.results);
}

void parseExternalMemory(Parser& parser, Operation& op) {
    parsePortCounts(parser, op);
    parser.expect("(");
    parser.parseOperand(op);
    parser.expect(":");
    op.operands[0].type = parser.parseType();
    parser.expect(")");
    parser.parseOperands(op, "(", ")");
    parser.parseAttributes(op.attributes);
    parser.parseSignature(op, 1);
}

/// `[%address] %data, %control {...} : index, i32`
void parseAccess(Parser& parser, Operation& op) {
    parser.parseOperands(op, "[", "]");
    parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    std::vector<Type> types = parser.parseTypes();
    op.resultTypes = types;
    std::rotate(op.resultTypes.begin(), op.resultTypes.end() - 1, op.resultTypes.end());
    types.push_back(Type::none());
    assignTypes(op, types);
}

/// `() : memref<...>`
void parseAlloc(Parser& parser, Operation& op) {
    parser.parseOperands(op, "(", ")");
    parseAttributesAndColon(parser, op);
    op.resultTypes = {parser.parseType()};
}

void buildPorts(OpSite& site, MemoryId id, size_t firstInput) {
    Memory& memory = site.memory(id);
    const size_t rank = memory.type.shape().size();
    const size_t loads = site.need({"ldCount", "ld_count"}).count(0, limits::ports, "'ld'");
    const size_t stores = site.need({"stCount", "st_count"}).count(0, limits::ports, "'st'");
    if (rank != 1 && !inLegacyFile(site))
        site.reject("needs a memref of one dimension, not {}", memory.type.spelling());
    if (rank == 0 && loads > 0)
        refuse(site.op().location, "sluice does not model a load from a memory of rank 0: "
                                   "no token tells the memory when to read");

    site.expectCounts(firstInput + stores * (rank + 1) + loads * rank, 2 * loads + stores);
    for (size_t i = 0; firstInput + i < site.inputs(); ++i) {
        if (i < stores * (rank + 1) && i % (rank + 1) == 0)
            site.expectIn(firstInput + i, memory.type.element());
        else
            site.expectIndex(site.in(firstInput + i));
    }
    for (size_t i = 0; i < site.outputs(); ++i)
        site.expectOut(i, i < loads ? memory.type.element() : Type::none());
    memory.read = loads > 0;
    memory.written = stores > 0;
    site.build(units::circt::memory(loads, stores)).memory = id;
}

void buildMemory(OpSite& site) {
    const Type type = site.need({"memRefType", "type"}).type();
    if (!type.is(Type::Kind::MemRef) && type.isModelled())
        site.reject("needs a memref type, not {}", type.spelling());
    if (std::ranges::count(type.shape(), Type::dynamicSize) > 0)
        site.reject("needs a memref of static size, not {}", type.spelling());
    if (!inLegacyFile(site))
        site.need({"lsq"}); // the hardware ignores it, but the verifier wants it
    buildPorts(site, site.addMemory(fmt::format("mem:{}", site.need({"id"}).integer()), type), 0);
}

void buildExternalMemory(OpSite& site) {
    site.expectAtLeast(1, 0);
    buildPorts(site, site.takeArray(), 1);
}

/// A load or a store whose data is the operand `data`, and whose addresses start at `address`.
void checkAccess(const OpSite& site, size_t data, size_t address) {
    site.expectCounts(site.outputs() + 1, site.outputs());
    site.expectOut(0, site.in(data));
    for (size_t i = 1; i < site.outputs(); ++i) {
        site.expectIndex(site.out(i));
        site.expectIn(address + i - 1, site.out(i));
    }
    site.expectIn(site.inputs() - 1, Type::none());
}

void buildLoad(OpSite& site) {
    site.expectAtLeast(2, 1);
    checkAccess(site, site.inputs() - 2, 0);
    site.build(units::circt::load());
}

void buildStore(OpSite& site) {
    site.expectAtLeast(2, 1);
    const size_t rank = site.inputs() - 2;
    const bool dataFirst = site.op().generic && inLegacyFile(site);
    checkAccess(site, dataFirst ? 0 : rank, dataFirst ? 1 : 0);
    if (dataFirst)
        site.moveOperand(0, rank);
    site.build(units::circt::store());
}

void buildAlloc(OpSite& site) {
    if (site.inputs() > 0)
        refuse(site.op().location, "sluice does not model an 'alloc' of dynamic size");
    site.expectCounts(0, 1);
    if (!site.out().is(Type::Kind::MemRef) && site.out().isModelled())
        site.reject("gives a memref, not {}", site.out().spelling());
    site.build(units::circt::oneToken());
}

constexpr OpDefinition memoryTable[] = {
    {"load", parseAccess, buildLoad},
    {"store", parseAccess, buildStore},
    {"memory", parseMemory, buildMemory},
    {"extmemory", parseExternalMemory, buildExternalMemory},
    {"alloc", parseAlloc, buildAlloc},
    {"std.alloc", parseAlloc, buildAlloc},
    {"memref.alloc", parseAlloc, buildAlloc},
};

} // namespace

std::span<const OpDefinition> memoryOps() {
    return memoryTable;
}

} // namespace sluice::dialects::circt
