#include <algorithm>

#include "dialects/forms.h"
#include "support/text.h"

namespace sluice::dialects {
namespace {

using ir::TokenKind;
using units::Signature;
using enum units::Signature;

bool isConversion(Signature signature) {
    return signature >= IntExtend;
}

size_t operandCount(Signature signature) {
    if (isConversion(signature) || signature == IntUnary || signature == RealUnary ||
        signature == RealTest || signature == RealPair)
        return 1;
    return signature == Select || signature == RealTernary ? 3 : 2;
}

bool isReal(const Type& type) {
    return type.is(Type::Kind::Float);
}

/// A bit for a number, or for each element of a vector.
Type bitsLike(const Type& type) {
    return type.is(Type::Kind::Vector)
               ? Type::vector(type.fields().size(), bitsLike(type.element()))
               : Type::integer(1);
}

/// Whether an op of this signature can turn `from` into `to`.
bool allows(Signature signature, const Type& from, const Type& to) {
    if (from.is(Type::Kind::Vector) && signature != Select)
        return from.dimensions() == to.dimensions() &&
               allows(signature, from.innermost(), to.innermost());
    const bool integers = from.isIntegral() && to.isIntegral();
    const bool reals = isReal(from) && isReal(to);
    switch (signature) {
    case IntCompare: return from.isIntegral() && to == Type::integer(1);
    case RealCompare:
    case RealTest: return isReal(from) && to == Type::integer(1);
    case RealUnary:
    case RealBinary:
    case RealPair:
    case RealAndInt:
    case RealTernary: return reals && from == to;
    case Select: return from == to;
    case IntExtend: return integers && from.width() <= to.width();
    case IntTruncate: return integers && from.width() >= to.width();
    case IndexCast: return integers;
    case RealExtend: return reals && (from.width() < to.width() || from == to);
    case RealTruncate: return reals && (from.width() > to.width() || from == to);
    case IntToReal: return from.isIntegral() && isReal(to);
    case RealToInt: return isReal(from) && to.isIntegral();
    case Bitcast:
        return (from.isIntegral() || isReal(from)) && (to.isIntegral() || isReal(to)) &&
               from.width() == to.width();
    default: return integers && from == to;
    }
}

/// `overflow<nsw>`, `fastmath<fast>` and the like allow optimisations, and change no hardware.
void parseFlags(ir::Parser& parser, ir::Operation& op) {
    while (parser.at(TokenKind::Word) && !parser.atLineStart()) {
        const ir::Span word = parser.expectSpan(TokenKind::Word, "a flag");
        if (parser.at("<"))
            parser.skipBalanced();
        else if (op.name.ends_with("truncf"))
            op.attributes.push_back({"roundingmode", word});
        else if (word.text() != "exact" && word.text() != "nneg")
            fail(word.location(), "expected ':', but found '{}'", clip(word.text()));
    }
}

} // namespace

void parseArithmetic(ir::Parser& parser, ir::Operation& op, Signature signature) {
    if (!units::predicatesOf(signature).empty()) {
        const TokenKind kind = parser.at(TokenKind::String) ? TokenKind::String : TokenKind::Word;
        op.attributes.push_back({"predicate", parser.expectSpan(kind, "a predicate")});
        parser.expect(",");
    }
    parser.parseOperands(op);
    if (signature == RealTernary && parser.accept("to")) // the bounds of `clampf`
        parser.parseOperands(op, "[", "]");
    parseFlags(parser, op);
    parseAttributesAndColon(parser, op);
    Type type = parser.parseType();
    if (signature == Select && parser.accept(","))
        type = parser.parseType();
    setOperandTypes(op, type, signature == Select ? 1 : 0);

    op.resultTypes = {type};
    if (isConversion(signature)) {
        parser.expect("to");
        op.resultTypes = {parser.parseType()};
    } else if (signature == IntCompare || signature == RealCompare || signature == RealTest) {
        op.resultTypes = {type.hasMark() ? Type::integer(1).writtenAs("<i1, [spec: i1]>").withMark()
                                         : bitsLike(type)};
    } else if (signature == AddExtended) {
        parser.expect(",");
        op.resultTypes.push_back(parser.parseType());
    } else if (signature == RealAndInt) {
        parser.expect(",");
        assignTypes(op, {type, parser.parseType()});
    } else if (signature == MulExtended || signature == RealPair) {
        op.resultTypes.push_back(type);
    }
}

unsigned readPredicate(const OpSite& site, std::span<const std::string_view> names) {
    const ir::AttributeValue value = site.need({"predicate"});
    if (value.isNumber())
        return value.count(0, names.size() - 1, "the predicate");
    const auto found = std::ranges::find(names, value.keyword());
    if (found == names.end())
        fail(value.location(), "'{}' is no predicate of '{}'; {}", value.keyword(), site.op().name,
             suggest(value.keyword(), {names.begin(), names.end()}));
    return found - names.begin();
}

void checkTypes(const OpSite& site, Signature signature) {
    const bool twoResults =
        signature == AddExtended || signature == MulExtended || signature == RealPair;
    site.expectCounts(signature == IntVariadic ? std::max<size_t>(1, site.inputs())
                                               : operandCount(signature),
                      twoResults ? 2 : 1);
    const Type& from = site.in(signature == Select ? 1 : 0);
    const Type& to = site.out();
    for (const Type* type : {&from, &to})
        if (!type->isModelled() || type->is(Type::Kind::Unknown) || *type == Type::integer(0))
            refuse(site.op().location, "sluice does not model '{}' on {}", site.op().name,
                   type->spelling());

    if (signature == RealAndInt && site.in(1).dimensions() == from.dimensions())
        site.expectIndex(site.in(1).innermost());
    else
        site.expectIns(from, signature == Select ? 1 : 0);
    if (signature == RealAndInt &&
        (site.in(1).innermost().limbs() != 1 || !site.in(1).innermost().isIntegral()))
        refuse(site.op().location, "sluice does not model an exponent of type {}",
               site.in(1).spelling());
    if (signature == Select)
        site.expectIn(0, site.in().is(Type::Kind::Vector) && !to.innermost().isComposite()
                             ? bitsLike(to)
                             : Type::integer(1));
    if (twoResults)
        site.expectOut(1, signature == AddExtended ? bitsLike(to) : to);
    if (!allows(signature, from, to) ||
        (site.in().is(Type::Kind::Vector) && site.op().name.starts_with("comb.")))
        site.reject("cannot take {} and give {}", from.spelling(), to.spelling());
}

units::Operation checkArithmetic(const OpSite& site, const units::ArithmeticOp& op) {
    checkTypes(site, op.signature);
    if (const auto mode = site.attribute("roundingmode");
        mode && (mode->isNumber() ? mode->integer() != 0 : mode->keyword() != "to_nearest_even"))
        refuse(mode->location(), "sluice does not model any rounding but to_nearest_even");

    const auto predicates = units::predicatesOf(op.signature);
    return {&op,
            predicates.empty() ? 0 : readPredicate(site, predicates),
            {},
            site.in().is(Type::Kind::Vector)};
}

std::optional<uint64_t> latencyOption(const OpSite& site, const units::ArithmeticOp& op) {
    const auto& latencies = site.options().latencies;
    const auto found = latencies.find(op.name);
    if (found != latencies.end())
        site.obeys("latency " + found->first);
    return found == latencies.end() ? std::nullopt : std::optional(found->second);
}

} // namespace sluice::dialects
