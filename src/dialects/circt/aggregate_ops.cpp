// The ops of the `vector` and `hw` dialects that make vectors, arrays and structs, and reach into
// them.

#include "dialects/circt/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"
#include "support/text.h"
#include "units/aggregates.h"

namespace sluice::dialects::circt {
namespace {

using units::circt::Path;

const Type& partAt(const ir::Operation& op, const Type& whole, uint64_t position) {
    if (!whole.isModelled())
        refuse(op.location, "sluice does not model the type {}", whole.spelling());
    if (!whole.isComposite() || position >= whole.fields().size())
        fail(op.location, "'{}' finds no part {} in {}", op.name, static_cast<int64_t>(position),
             whole.written());
    return whole.fields()[position];
}

/// `[2, %i] {...} :`
size_t parsePositions(ir::Parser& parser, ir::Operation& op) {
    const size_t begin = parser.peek().offset;
    size_t count = 0;
    parser.bracketedList("[", "]", [&] {
        ++count;
        if (parser.at(ir::TokenKind::Number))
            parser.take();
        else
            parser.parseOperand(op);
    });
    op.attributes.push_back({"position", parser.spanFrom(begin)});
    parseAttributesAndColon(parser, op);
    return count;
}

/// `%v[2, %i] : T from V`, or before 2023 without `T from`.
void parseVectorExtract(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperand(op);
    const size_t depth = parsePositions(parser, op);
    Type part = parser.parseType();
    const bool statesPart = parser.accept("from");
    op.operands[0].type = statesPart ? parser.parseType() : part;
    for (size_t i = 0; !statesPart && i < depth; ++i)
        part = Type(partAt(op, part, 0));
    setOperandTypes(op, Type::index(), 1);
    op.resultTypes = {part};
}

/// `%x, %v[2, %i] : T into V`
void parseVectorInsert(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperand(op);
    parser.expect(",");
    parser.parseOperand(op);
    parsePositions(parser, op);
    op.operands[0].type = parser.parseType();
    parser.expect("into");
    op.operands[1].type = parser.parseType();
    setOperandTypes(op, Type::index(), 2);
    op.resultTypes = {op.operands[1].type};
}

/// `%a[%i], %x : A, i2` of `hw`, and `%x, %v[%i : i32] : V` of older MLIR; a read has no `%x`.
void parseIndexed(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperands(op);
    const size_t whole = op.operands.size() - 1;
    parser.expect("[");
    parser.parseOperand(op);
    if (op.operands.size() == 1)
        fail(op.location, "'{}' needs an operand before its position", op.name);
    if (parser.accept(":"))
        op.operands.back().type = parser.parseType();
    parser.expect("]");
    if (parser.accept(","))
        parser.parseOperand(op);
    parseAttributesAndColon(parser, op);
    const Type type = op.operands[whole].type = parser.parseType();
    if (parser.accept(","))
        op.operands[whole + 1].type = parser.parseType();
    op.resultTypes = {op.operands.size() == 2 ? partAt(op, type, 0) : type};
}

uint64_t fieldNamed(const ir::Operation& op, const Type& whole, std::string_view name) {
    const auto names = whole.fieldNames();
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        fail(op.location, "{} has no field '{}'; {}", whole.written(), clip(name),
             suggest(name, {names.begin(), names.end()}));
    return found - names.begin();
}

/// `%s["name"], %x : S`; a read has no `%x`.
void parseField(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperand(op);
    parser.expect("[");
    const ir::Span name = parser.expectSpan(ir::TokenKind::String, "the name of a field");
    op.attributes.push_back({"field", name});
    parser.expect("]");
    if (parser.accept(","))
        parser.parseOperand(op);
    parseAttributesAndColon(parser, op);
    const Type whole = op.operands[0].type = parser.parseType();
    op.resultTypes = {op.operands.size() > 1
                          ? whole
                          : partAt(op, whole, fieldNamed(op, whole, trim(name.text(), "\"")))};
}

/// `%a, %b : V`, `%x : T to V`, or for `hw.array_create` `%a, %b : T`.
void parseMaking(ir::Parser& parser, ir::Operation& op) {
    parser.parseOperand(op);
    if (parser.accept(","))
        parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    const Type first = parser.parseType();
    const bool isArray = op.name == "hw.array_create";
    const bool statesBoth = !isArray && parser.accept("to");
    setOperandTypes(op, isArray || statesBoth ? first : first.innermost());
    op.resultTypes = {
        isArray      ? ir::arrayType(static_cast<int64_t>(op.operands.size()), first, op.location)
        : statesBoth ? parser.parseType()
                     : first};
}

Path pathOf(const OpSite& site, const Type& whole) {
    if (site.op().name.starts_with("hw.struct")) {
        const ir::AttributeValue field = site.need({"field", "fieldIndex"});
        return {field.isNumber() ? field.count(0, limits::ports, "the field")
                                 : fieldNamed(site.op(), whole, field.string())};
    }
    if (site.op().name != "vector.extract" && site.op().name != "vector.insert")
        return {std::nullopt};
    Path path;
    for (const ir::AttributeValue& step : site.need({"static_position", "position"}).list())
        path.push_back(step.isNumber() && step.integer() != INT64_MIN
                           ? std::optional<uint64_t>(step.integer())
                           : std::nullopt);
    return path;
}

/// Checks the positions, of which the first operand is `first`, and gives the type that they lead
/// to.
Type followPath(const OpSite& site, const Path& path, Type type, size_t first) {
    for (const std::optional<uint64_t>& step : path) {
        if (!step && !type.is(Type::Kind::Vector))
            site.reject("needs a vector or an array, not {}", type.written());
        if (!step)
            site.expectIndex(site.in(first++));
        type = Type(partAt(site.op(), type, step.value_or(0)));
    }
    return type;
}

void buildExtract(OpSite& site) {
    site.expectAtLeast(1, 1);
    const Path path = pathOf(site, site.in());
    site.expectCounts(1 + std::ranges::count(path, std::optional<uint64_t>()), 1);
    site.expectOut(0, followPath(site, path, site.in(), 1));
    site.build(units::circt::extract(path));
}

void buildInsert(OpSite& site) {
    site.expectAtLeast(2, 1);
    const bool wholeIsFirst = site.op().name.starts_with("hw.");
    const size_t whole = wholeIsFirst ? 0 : 1;
    const size_t part = wholeIsFirst ? site.inputs() - 1 : 0;
    const Path path = pathOf(site, site.in(whole));
    site.expectCounts(2 + std::ranges::count(path, std::optional<uint64_t>()), 1);
    site.expectIn(part, followPath(site, path, site.in(whole), whole + 1));
    site.expectOut(0, site.in(whole));
    site.build(units::circt::insert(path, whole, part, whole + 1));
}

void requireVector(const OpSite& site) {
    site.expectAtLeast(1, 1);
    partAt(site.op(), site.out(), 0);
    if (!site.out().is(Type::Kind::Vector))
        site.reject("gives a vector, not {}", site.out().spelling());
}

void buildBroadcast(OpSite& site) {
    requireVector(site);
    site.expectCounts(1, 1);
    const std::vector<int64_t> from = site.in().dimensions();
    const std::vector<int64_t> to = site.out().dimensions();
    if (site.in().innermost() != site.out().innermost() || from.size() > to.size() ||
        !std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](int64_t own, int64_t wanted) { return own == 1 || own == wanted; }))
        site.reject("cannot take {} and give {}", site.in().spelling(), site.out().spelling());
    site.build(units::circt::broadcast());
}

void buildFromElements(OpSite& site) {
    requireVector(site);
    const bool isArray = site.op().name == "hw.array_create";
    site.expectCounts(isArray ? site.out().fields().size() : site.out().scalars().size(), 1);
    site.expectIns(isArray ? site.out().element() : site.out().innermost());
    site.build(units::circt::fromElements(isArray));
}

constexpr OpDefinition aggregateTable[] = {
    {"vector.extract", parseVectorExtract, buildExtract},
    {"vector.insert", parseVectorInsert, buildInsert},
    {"vector.extractelement", parseIndexed, buildExtract},
    {"vector.insertelement", parseIndexed, buildInsert},
    {"vector.broadcast", parseMaking, buildBroadcast},
    {"vector.splat", parseMaking, buildBroadcast},
    {"vector.from_elements", parseMaking, buildFromElements},
    {"hw.array_create", parseMaking, buildFromElements},
    {"hw.array_get", parseIndexed, buildExtract},
    {"hw.array_inject", parseIndexed, buildInsert},
    {"hw.struct_extract", parseField, buildExtract},
    {"hw.struct_inject", parseField, buildInsert},
};

} // namespace

const OpDefinition* findAggregateOp(std::string_view name) {
    const auto* const row = std::ranges::find(aggregateTable, name, &OpDefinition::name);
    return row == std::end(aggregateTable) ? nullptr : row;
}

} // namespace sluice::dialects::circt
