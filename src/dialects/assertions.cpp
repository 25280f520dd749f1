#include "dialects/assertions.h"

#include "dialects/op_site.h"
#include "units/basic.h"

namespace sluice::dialects {
namespace {

/// `%condition, "message" {...}`
void parseMessageAssertion(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperand(op);
    parser.expect(",");
    op.attributes.push_back({"msg", parser.expectSpan(ir::TokenKind::String, "a message")});
    parser.parseAttributes(op.attributes);
    assignTypes(op, {Type::integer(1)});
}

/// `%property [if %enable] [label "name"] {...} : i1`
void parseLabelledAssertion(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperand(op);
    const bool isEnabled = parser.accept("if");
    if (isEnabled)
        parser.parseOperand(op);
    if (parser.accept("label"))
        op.attributes.push_back({"label", parser.expectSpan(ir::TokenKind::String, "a label")});
    parser.parseAttributes(op.attributes);
    parser.expect(":");
    std::vector types{parser.parseType()};
    if (isEnabled)
        types.push_back(Type::integer(1));
    assignTypes(op, types);
}

void buildAssertion(OpSite& site) {
    const bool isOfVerif = site.op().name == "verif.assert";
    site.expectCounts(isOfVerif && site.inputs() == 2 ? 2 : 1, 0);
    if (!site.in().isModelled())
        refuse(site.op().location, "sluice models an assertion only on a channel of i1, not of {}",
               site.in().spelling());
    site.expectIns(Type::integer(1));
    const auto text = site.attribute(isOfVerif ? "label" : "msg");
    site.build(units::assertion(text ? text->string() : ""));
}

} // namespace

const OpDefinition* findAssertion(std::string_view name) {
    static constexpr OpDefinition table[] = {
        {"cf.assert", parseMessageAssertion, buildAssertion},
        {"verif.assert", parseLabelledAssertion, buildAssertion}};
    return findIn(table, name);
}

} // namespace sluice::dialects
