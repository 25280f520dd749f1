#include "dialects/forms.h"

#include "support/limits.h"
#include "support/text.h"
#include "units/basic.h"

namespace sluice::dialects {

using ir::TokenKind;

void parseAttributesAndColon(ir::Parser& parser, ir::Operation& op) {
    parser.parseAttributes(op.attributes);
    parser.expect(":");
}

void setOperandTypes(ir::Operation& op, const Type& type, size_t first) {
    for (size_t i = first; i < op.operands.size(); ++i)
        op.operands[i].type = type;
}

ir::Span parseBracketedNumber(ir::Parser& parser) {
    parser.expect("[");
    const ir::Span number = parser.expectSpan(TokenKind::Number, "a number");
    parser.expect("]");
    return number;
}

void parseUniform(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    op.resultTypes = {parser.parseType()};
    setOperandTypes(op, op.resultTypes[0]);
}

void parseSideBySide(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    op.resultTypes = parser.parseTypes();
    assignTypes(op, op.resultTypes);
}

void parseSource(ir::Parser& parser, ir::Operation& op) {
    parser.parseAttributes(op.attributes);
    op.resultTypes = {parser.accept(":") ? parser.parseType() : Type::none()};
}

void parseSink(ir::Parser& parser, ir::Operation& op) {
    parseUniform(parser, op);
    op.resultTypes.clear();
}

void parseFork(ir::Parser& parser, ir::Operation& op) {
    const ir::Span number = parseBracketedNumber(parser);
    const uint64_t count = toNumber<uint64_t>(number.text()).value_or(0);
    if (count < 1 || count > limits::ports)
        fail(number.location(), "a fork has from 1 to {} outputs", grouped(limits::ports));
    parseUniform(parser, op);
    op.resultTypes.resize(count, Type(op.resultTypes[0]));
}

void parseMuxHead(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperand(op);
    parser.parseOperands(op, "[", "]");
    parseAttributesAndColon(parser, op);
    op.operands[0].type = parser.parseType();
    parser.expect(",");
}

void parseInstance(ir::Parser& parser, ir::Operation& op) {
    op.attributes.push_back(
        {"module", parser.expectSpan(TokenKind::Symbol, "a function such as @f")});
    parser.parseOperands(op, "(", ")");
    parser.parseAttributes(op.attributes);
    parser.parseSignature(op);
}

void parseReturn(ir::Parser& parser, ir::Operation& op) {
    parser.parseAttributes(op.attributes);
    parser.parseOperands(op);
    if (op.operands.empty())
        return;
    parseAttributesAndColon(parser, op);
    assignTypes(op, parser.parseTypes());
}

Unit& buildUnary(OpSite& site, Behaviour behaviour) {
    site.expectCounts(1, 1);
    site.expectIn(0, site.out());
    return site.build(std::move(behaviour));
}

Unit& buildBuffer(OpSite& site, Behaviour behaviour, const ir::AttributeValue& slots, Room room) {
    Unit& unit = buildUnary(site, std::move(behaviour));
    unit.capacity.slots = slots.integer();
    unit.text.slotsAt = slots.location().offset;
    // A number that an alias gives is not this op's alone.
    unit.capacity.room =
        unit.text.slotsAt > site.op().span.begin && unit.text.slotsAt < unit.text.end ? room
                                                                                      : Room::Fixed;
    return unit;
}

void buildFork(OpSite& site, Behaviour behaviour) {
    site.expectAtLeast(1, 1);
    site.expectCounts(1, site.outputs());
    for (size_t i = 0; i < site.outputs(); ++i)
        site.expectOut(i, site.in());
    site.build(std::move(behaviour));
}

void buildMerge(OpSite& site, Behaviour behaviour) {
    site.expectAtLeast(1, 1);
    site.expectCounts(site.inputs(), 1);
    site.expectIns(site.out());
    site.build(std::move(behaviour));
}

void buildControlMerge(OpSite& site, Behaviour behaviour) {
    site.expectAtLeast(1, 2);
    site.expectCounts(site.inputs(), 2);
    site.expectIns(site.out());
    site.expectIndex(site.out(1), site.inputs());
    site.build(std::move(behaviour));
}

void buildMux(OpSite& site, Behaviour behaviour) {
    site.expectAtLeast(2, 1);
    site.expectCounts(site.inputs(), 1);
    site.expectIndex(site.in(0), site.inputs() - 1);
    site.expectIns(site.out(), 1);
    site.build(std::move(behaviour));
}

void buildConditionalBranch(OpSite& site, Behaviour behaviour) {
    site.expectCounts(2, 2);
    site.expectIn(0, Type::integer(1));
    site.expectOut(0, site.in(1));
    site.expectOut(1, site.in(1));
    site.build(std::move(behaviour));
}

void buildWire(OpSite& site) {
    buildUnary(site, units::wire());
}

void buildSource(OpSite& site) {
    site.expectCounts(0, 1);
    site.expectOut(0, Type::none());
    site.build(units::source());
}

void buildSink(OpSite& site) {
    site.expectCounts(1, 0);
    site.build(units::sink());
}

void buildConstant(OpSite& site) {
    site.expectCounts(std::min<size_t>(site.inputs(), 1), 1);
    if (!site.out().isModelled())
        refuse(site.op().location, "sluice does not model the type {}", site.out().spelling());
    ir::Constant constant = site.need({"value"}).constant(site.out());
    if (constant.type != site.out())
        site.reject("gives {}, but its value has type {}", site.out().spelling(),
                    constant.type.spelling());
    site.build(units::constant(std::move(constant.value), site.inputs() > 0));
}

} // namespace sluice::dialects
