// The ops of CIRCT's hardware dialects that front ends put into a handshake function.

#include <algorithm>

#include "dialects/circt/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice::dialects::circt {
namespace {

using ir::TokenKind;

const units::ArithmeticOp* combRow(std::string_view name) {
    const auto table = units::combOps();
    const auto row = std::ranges::find(table, name, &units::ArithmeticOp::name);
    return row == table.end() ? nullptr : &*row;
}

/// `[bin] [PREDICATE] %a, %b [from N] {...} : TYPES`
void parseComb(ir::Parser& parser, ir::Operation& op) {
    parser.accept("bin"); // it only rules out the X and Z of Verilog
    if (op.name == "comb.icmp")
        op.attributes.push_back({"predicate", parser.expectSpan(TokenKind::Word, "a predicate")});
    parser.parseOperands(op);
    if (parser.accept("from"))
        op.attributes.push_back({"lowBit", parser.expectSpan(TokenKind::Number, "a bit's number")});
    parser.parseAttributes(op.attributes);
    if (op.name == "comb.extract" || op.name == "comb.replicate") {
        parser.parseSignature(op);
        return;
    }

    parser.expect(":");
    const std::vector<Type> types = parser.parseTypes();
    if (op.name == "comb.concat") {
        assignTypes(op, types);
        uint64_t width = 0;
        for (const Type& type : types)
            width += type.width();
        if (width > limits::integerBits)
            fail(op.location, "the result is wider than the limit of {} bits",
                 grouped(limits::integerBits));
        op.resultTypes = {Type::integer(width)};
        return;
    }
    setOperandTypes(op, types[0], op.name == "comb.mux" ? 1 : 0);
    op.resultTypes = {op.name == "comb.icmp" || op.name == "comb.parity" ? Type::integer(1)
                                                                         : types[0]};
}

/// Without X and Z, the four predicates that treat those specially are `eq` and `ne`.
unsigned combPredicate(const OpSite& site) {
    const auto plain = units::predicatesOf(units::Signature::IntCompare);
    std::vector names(plain.begin(), plain.end());
    names.insert(names.end(), {"ceq", "cne", "weq", "wne"});
    const unsigned number = readPredicate(site, names);
    return number < plain.size() ? number : number % 2;
}

units::Operation checkConcat(const OpSite& site, const units::ArithmeticOp& row) {
    site.expectAtLeast(1, 1);
    site.expectCounts(site.inputs(), 1);
    uint64_t width = 0;
    for (size_t i = 0; i < site.inputs(); ++i) {
        site.expectIndex(site.in(i));
        width += site.in(i).width();
    }
    if (width == 0)
        refuse(site.op().location, "sluice does not model '{}' on i0", row.name);
    if (!site.out().is(Type::Kind::Integer) || site.out().width() != width)
        site.reject("gives i{}, not {}", width, site.out().spelling());
    return {&row};
}

units::Operation checkComb(const OpSite& site, const units::ArithmeticOp& row) {
    if (row.name == "comb.concat")
        return checkConcat(site, row);
    checkTypes(site, row.signature);
    const unsigned from = site.in().width();
    const unsigned to = site.out().width();
    if (row.name == "comb.extract")
        return {&row,
                static_cast<unsigned>(site.need({"lowBit"}).count(0, from - to, "the lowest bit"))};
    if ((row.name == "comb.replicate" && to % from != 0) || (row.name == "comb.parity" && to != 1))
        site.reject("cannot take {} and give {}", site.in().spelling(), site.out().spelling());
    return {&row, row.name == "comb.icmp" ? combPredicate(site) : 0};
}

void buildComb(OpSite& site) {
    site.build(
        units::circt::operation(checkComb(site, *combRow(site.op().name)), 0, loweringOf(site)));
}

/// `%a, %b -> [false, true, true, false] {...}`
void parseTruthTable(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperands(op);
    parser.expect("->");
    const size_t begin = parser.peek().offset;
    parser.skipBalanced();
    op.attributes.push_back({"lookupTable", parser.spanFrom(begin)});
    parser.parseAttributes(op.attributes);
    setOperandTypes(op, Type::integer(1), 0);
    op.resultTypes = {Type::integer(1)};
}

void buildTruthTable(OpSite& site) {
    site.expectAtLeast(1, 1);
    site.expectCounts(site.inputs(), 1);
    site.expectIns(Type::integer(1));
    site.expectOut(0, Type::integer(1));
    const ir::AttributeValue rows = site.need({"lookupTable"});
    const auto table = std::make_shared<std::vector<bool>>();
    for (const ir::AttributeValue& row : rows.list())
        table->push_back(row.boolean());
    if (site.inputs() >= 32 || table->size() != size_t{1} << site.inputs())
        site.reject("has {} operands, and so needs 2 to the {} rows, not {}", site.inputs(),
                    site.inputs(), table->size());
    site.build(units::circt::operation({combRow(site.op().name), 0, table}, 0, loweringOf(site)))
        .text.detail = rows.text();
}

/// `(%a, %b) {...} : !hw.struct<...>`
void parseStructCreate(ir::Parser& parser, ir::Operation& op) {
    parser.expect("(");
    parser.parseOperands(op);
    parser.expect(")");
    findIn(flowOps(), "pack")->parse(parser, op);
}

} // namespace

const OpDefinition* findHardwareOp(std::string_view name) {
    static constexpr OpDefinition comb{"", parseComb, buildComb};
    static const OpDefinition create{"", parseStructCreate, findIn(flowOps(), "pack")->build};
    static constexpr OpDefinition truthTable{"", parseTruthTable, buildTruthTable};
    if (name == "comb.truth_table")
        return &truthTable;
    if (name == "hw.constant")
        return findArithmetic("arith.constant");
    if (name == "hw.struct_create")
        return &create;
    if (name == "hw.struct_explode")
        return findIn(flowOps(), "unpack");
    return combRow(name) ? &comb : findAggregateOp(name);
}

std::optional<Type> parseHardwareType(ir::Parser& parser) {
    const Location where = parser.location();
    // Within another of them, CIRCT leaves out the prefix.
    const auto accepts = [&](const std::string& name) {
        return parser.accept("!hw." + name) || parser.accept(name);
    };
    Type type;
    if (accepts("array")) {
        parser.expect("<");
        const std::vector<int64_t> shape = parser.parseShape();
        if (shape.size() != 1)
            fail(where, "an array has one size, as in !hw.array<4xi8>");
        type = ir::arrayType(shape[0], parser.parseType(), where);
        parser.expect(">");
    } else if (accepts("struct")) {
        std::vector<Type> fields;
        std::vector<std::string> names;
        parser.bracketedList("<", ">", [&] {
            names.emplace_back(trim(parser.take().text, "\""));
            parser.expect(":");
            fields.push_back(parser.parseType());
        });
        type = ir::withinLimits(Type::tuple(std::move(fields), std::move(names)), where);
    } else {
        return {};
    }
    return type.writtenAs(std::string(parser.spanFrom(where.offset).text()));
}

} // namespace sluice::dialects::circt
