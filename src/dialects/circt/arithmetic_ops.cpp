#include "dialects/circt/dialect.h"
#include "dialects/forms.h"
#include "units/circt.h"

namespace sluice::dialects::circt {
namespace {

const units::ArithmeticOp* rowOf(std::string_view name) {
    static constexpr std::pair<std::string_view, std::string_view> renamed[] = {
        {"and", "andi"},
        {"or", "ori"},
        {"xor", "xori"},
        {"divi_signed", "divsi"},
        {"divi_unsigned", "divui"},
        {"remi_signed", "remsi"},
        {"remi_unsigned", "remui"},
        {"ceildivi_signed", "ceildivsi"},
        {"floordivi_signed", "floordivsi"},
        {"shift_left", "shli"},
        {"shift_right_signed", "shrsi"},
        {"shift_right_unsigned", "shrui"},
        {"sexti", "extsi"},
        {"zexti", "extui"},
        {"fpext", "extf"},
        {"fptrunc", "truncf"},
        {"maxf", "maximumf"},
        {"minf", "minimumf"},
        {"abs", "absf"},
        {"ceilf", "ceil"},
        {"floorf", "floor"},
        {"fmaf", "fma"},
    };
    const std::string_view local = withoutDialect(name);
    const std::string_view prefix = name.substr(0, name.size() - local.size());
    if (!prefix.empty() && prefix != "arith." && prefix != "math." && prefix != "std." &&
        name != "handshake.select")
        return nullptr;
    for (const auto& [before, now] : renamed)
        if (local == before)
            return units::findArithmeticOp(now);
    return units::findArithmeticOp(local);
}

void parse(ir::Parser& parser, ir::Operation& op) {
    parseArithmetic(parser, op, rowOf(op.name)->signature);
}

void build(OpSite& site) {
    const units::ArithmeticOp& row = *rowOf(site.op().name);
    site.build(units::circt::operation(checkArithmetic(site, row),
                                       latencyOption(site, row).value_or(0), loweringOf(site)));
}

/// `{...} 42 : i32`, or `true`.
void parseLiteralConstant(ir::Parser& parser, ir::Operation& op) {
    parser.parseAttributes(op.attributes);
    const size_t begin = parser.peek().offset;
    const bool truth = parser.at("true") || parser.at("false");
    parser.take();
    if (parser.at("<"))
        parser.skipBalanced();
    if (!truth)
        parser.expect(":");
    op.resultTypes = {truth ? Type::integer(1) : parser.parseType()};
    op.attributes.push_back({"value", parser.spanFrom(begin)});
    parser.parseAttributes(op.attributes); // where hw.constant has them
}

} // namespace

const OpDefinition* findArithmetic(std::string_view name) {
    static constexpr OpDefinition arithmetic{"", parse, build};
    static constexpr OpDefinition constant{"", parseLiteralConstant, buildConstant};
    if (name == "arith.constant" || name == "std.constant")
        return &constant;
    return rowOf(name) ? &arithmetic : nullptr;
}

} // namespace sluice::dialects::circt
