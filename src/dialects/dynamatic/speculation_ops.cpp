#include "dialects/dynamatic/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"
#include "units/speculation.h"

namespace sluice::dialects::dynamatic {
namespace {

using ir::Operation;
using ir::Parser;

/// `[%a, %b] %x {...} : T, U, ...`, where the types are in an order of the op's own.
std::vector<Type> parseSteered(Parser& parser, Operation& op, size_t count) {
    parser.parseOperands(op, "[", "]");
    parser.parseOperand(op);
    parseAttributesAndColon(parser, op);
    std::vector<Type> types = parser.parseTypes();
    if (types.size() != count)
        refuse(op.location,
               "sluice does not model this form of '{}', with {} in place of {}; older versions of "
               "Dynamatic had other units",
               op.name, counted(types.size(), "type"), count);
    return types;
}

template <size_t results>
void parseInOrder(Parser& parser, Operation& op) {
    const std::vector<Type> types = parseSteered(parser, op, 2 + results);
    assignTypes(op, {types[0], types[1]});
    op.resultTypes.assign(types.begin() + 2, types.end());
}

void parseSaveCommit(Parser& parser, Operation& op) {
    const std::vector<Type> types = parseSteered(parser, op, 3);
    assignTypes(op, {types[1], types[2], types[0]});
    op.resultTypes = {types[0]};
}

void parseCommit(Parser& parser, Operation& op) {
    const std::vector<Type> types = parseSteered(parser, op, 3);
    assignTypes(op, {types[2], types[0]});
    op.resultTypes = {types[1]};
}

void parseNonSpec(Parser& parser, Operation& op) {
    parseUniform(parser, op);
    parser.expect("to");
    op.resultTypes = {parser.parseType()};
}

uint64_t depthOf(const OpSite& site) {
    return site.need({"fifoDepth"}).count(1, limits::bufferSlots, "fifoDepth");
}

/// The generic form has the token first, and the custom one last.
void moveTokenLast(OpSite& site) {
    if (site.op().generic)
        site.moveOperand(0, site.inputs() - 1);
}

void buildSpeculator(OpSite& site) {
    site.expectCounts(2, 4);
    moveTokenLast(site);
    site.expectIn(0, Type::none());
    if (site.in(1).limbs() == 0)
        site.reject("needs a value to guess, not {}", site.in(1).spelling());
    site.expectOut(0, site.in(1));
    site.expectOut(1, Type::integer(2));
    site.expectOut(2, Type::integer(2));
    site.expectOut(3, Type::integer(1));
    site.build(units::dynamatic::speculator(depthOf(site)));
}

void buildSaveCommit(OpSite& site) {
    site.expectCounts(3, 1);
    moveTokenLast(site);
    site.expectIn(0, Type::integer(2));
    site.expectIn(1, Type::integer(2));
    site.expectOut(0, site.in(2));
    site.build(units::dynamatic::saveCommit(depthOf(site)));
}

void buildCommit(OpSite& site) {
    site.expectCounts(2, 1);
    moveTokenLast(site);
    site.expectIn(0, Type::integer(1));
    site.expectOut(0, site.in(1));
    site.build(units::dynamatic::commit());
}

void buildSpeculatingBranch(OpSite& site) {
    site.expectCounts(2, 2);
    site.expectOut(0, site.in(1));
    site.expectOut(1, site.in(1));
    site.build(units::dynamatic::speculatingBranch());
}

constexpr OpDefinition speculationTable[] = {
    {"speculator", parseInOrder<4>, buildSpeculator},
    {"spec_save_commit", parseSaveCommit, buildSaveCommit},
    {"spec_commit", parseCommit, buildCommit},
    {"speculating_branch", parseInOrder<2>, buildSpeculatingBranch},
    {"non_spec", parseNonSpec, [](OpSite& site) { buildUnary(site, units::dynamatic::wires()); }},
};

} // namespace

std::span<const OpDefinition> speculationOps() {
    return speculationTable;
}

} // namespace sluice::dialects::dynamatic
