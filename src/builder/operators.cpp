// Arithmetic on channels, and conversions.

#include "builder/body.h"
#include "dialects/dialect.h"
#include "support/text.h"
#include "units/arithmetic.h"

namespace sluice::build {
namespace {

bool isReal(const Type& type) {
    return type.innermost().is(Type::Kind::Float);
}

/// The channel that gives the others their type: a vector if there is one.
Channel leaderOf(const std::vector<Operand>& operands, std::string_view what) {
    std::optional<Channel> leader;
    for (const Operand& operand : operands)
        if (const auto* channel = std::get_if<Channel>(&operand.value);
            channel && (!leader || (!typeOf(*leader).is(Type::Kind::Vector) &&
                                    typeOf(*channel).is(Type::Kind::Vector))))
            leader = *channel;
    if (!leader)
        reject("{} needs a channel among its operands; constant() makes one of a number", what);
    return *leader;
}

Channels alike(const std::vector<Operand>& operands, std::string_view what, bool wraps) {
    const Channel leader = leaderOf(operands, what);
    const Type type = typeOf(leader);
    Channels channels;
    channels.reserve(operands.size());
    for (const Operand& operand : operands)
        channels.push_back(channelOf(*leader.body(), operand, type, what, wraps));
    return channels;
}

/// Dynamatic has these ops in its own dialect.
std::string_view spelledIn(const Body& body, std::string_view op) {
    return body.isDynamatic ? dialects::withoutDialect(op) : op;
}

Type withScalar(const Type& type, const Type& scalar) {
    return type.is(Type::Kind::Vector)
               ? Type::vector(type.fields().size(), withScalar(type.element(), scalar))
               : scalar;
}

/// What an operator is for each kind of number. Empty where it has no meaning.
struct Meanings {
    std::string_view symbol, ofSigned, ofUnsigned, ofReal;

    std::string_view on(const std::vector<Operand>& operands) const {
        const Type type = typeOf(leaderOf(operands, symbol));
        const std::string_view op = isReal(type)                     ? ofReal
                                    : !type.innermost().isIntegral() ? ""
                                    : isUnsigned(type)               ? ofUnsigned
                                                                     : ofSigned;
        if (op.empty())
            reject("{} cannot take {}", symbol, nameOf(type));
        return op;
    }
};

Channel addArithmetic(std::string_view op, const Channels& operands) {
    Body& body = *operands[0].body();
    const Type type = typeOf(operands[0]);
    return body.addPure(fmt::format("{} * : {}", spelledIn(body, op), body.spell(type)), operands,
                        type);
}

Channel binary(const Meanings& meanings, const Operand& a, const Operand& b) {
    const From here(a.place);
    const std::string op(meanings.on({a, b}));
    return addArithmetic("arith." + op,
                         alike({a, b}, meanings.symbol, meanings.ofSigned == meanings.ofUnsigned));
}

Channel comparison(const Meanings& meanings, const Operand& a, const Operand& b) {
    const From here(a.place);
    return compare(meanings.on({a, b}), a, b);
}

Channel converted(std::string_view op, const Channel& value, const Type& type) {
    Body& body = *value.body();
    return body.addPure(fmt::format("{} $ : {} to {}", spelledIn(body, op),
                                    body.spell(typeOf(value)), body.spell(type)),
                        {value}, type);
}

Channel asInteger(const Channel& value, const Type& type) {
    const Type from = typeOf(value);
    const Type word = withScalar(from, Type::integer(64));
    const bool fromIndex = from.innermost().is(Type::Kind::Index);
    if (from == type)
        return value.body()->relabel(value, type);
    if (type.innermost().is(Type::Kind::Index) || fromIndex) {
        // The cast extends with the sign.
        const Type& other = fromIndex ? type : from;
        const bool extendsZeros = fromIndex ? other.innermost().width() > 64
                                            : isUnsigned(from) && from.innermost().width() < 64;
        if (!extendsZeros)
            return converted("arith.index_cast", value, type);
        return asInteger(asInteger(value, word.shownUnsigned()), type);
    }
    return converted(type.innermost().width() < from.innermost().width() ? "arith.trunci"
                     : isUnsigned(from)                                  ? "arith.extui"
                                                                         : "arith.extsi",
                     value, type);
}

/// One for a scalar stands for a vector of them too.
Type targetOf(const Channel& value, std::string_view spelling) {
    const Type from = typeOf(value);
    const Type named = typeNamed(spelling);
    Type type = named.is(Type::Kind::Vector) ? named : withScalar(from, named);
    const auto isNumber = [](const Type& each) {
        return isReal(each) || each.innermost().isIntegral();
    };
    if (!isNumber(from) || !isNumber(type) || from.dimensions() != type.dimensions())
        reject("{} cannot become {}", nameOf(from), nameOf(type));
    return type;
}

} // namespace

Channel apply(std::string_view op, const std::vector<Operand>& operands, const Where& where) {
    const From here(where);
    const std::string_view name = dialects::withoutDialect(op);
    if (!units::findArithmeticOp(name) || !(op.starts_with("arith.") || op.starts_with("math.")))
        reject("'{}' is no op such as arith.maxsi or math.sqrt that sluice knows", clip(op));
    return addArithmetic(op, alike(operands, op, true));
}

Channel compare(std::string_view predicate, const Operand& a, const Operand& b) {
    const From here(a.place);
    const Channels operands = alike({a, b}, "a comparison", false);
    Body& body = *operands[0].body();
    const Type type = typeOf(operands[0]);
    const auto known = units::predicatesOf(isReal(type) ? units::Signature::RealCompare
                                                        : units::Signature::IntCompare);
    if (std::ranges::count(known, predicate) == 0)
        reject("'{}' is no predicate for {}; {}", clip(predicate), nameOf(type),
               suggest(predicate, {known.begin(), known.end()}));
    return body.add(fmt::format("{} {}, * : {}",
                                spelledIn(body, isReal(type) ? "arith.cmpf" : "arith.cmpi"),
                                predicate, body.spell(type)),
                    operands, withScalar(type, Type::integer(1)));
}

#define SLUICE_OPERATOR(name, kind, symbol, ofSigned, ofUnsigned, ofReal)                          \
    Channel name(const Operand& a, const Operand& b) {                                             \
        return kind({symbol, ofSigned, ofUnsigned, ofReal}, a, b);                                 \
    }

SLUICE_OPERATOR(operator+, binary, "+", "addi", "addi", "addf")
SLUICE_OPERATOR(operator-, binary, "-", "subi", "subi", "subf")
SLUICE_OPERATOR(operator*, binary, "*", "muli", "muli", "mulf")
SLUICE_OPERATOR(operator/, binary, "/", "divsi", "divui", "divf")
SLUICE_OPERATOR(operator%, binary, "%", "remsi", "remui", "remf")
SLUICE_OPERATOR(operator&, binary, "&", "andi", "andi", "")
SLUICE_OPERATOR(operator|, binary, "|", "ori", "ori", "")
SLUICE_OPERATOR(operator^, binary, "^", "xori", "xori", "")
SLUICE_OPERATOR(operator<<, binary, "<<", "shli", "shli", "")
SLUICE_OPERATOR(operator>>, binary, ">>", "shrsi", "shrui", "")
SLUICE_OPERATOR(minimum, binary, "minimum", "minsi", "minui", "minimumf")
SLUICE_OPERATOR(maximum, binary, "maximum", "maxsi", "maxui", "maximumf")
SLUICE_OPERATOR(operator==, comparison, "==", "eq", "eq", "oeq")
SLUICE_OPERATOR(operator!=, comparison, "!=", "ne", "ne", "une")
SLUICE_OPERATOR(operator<, comparison, "<", "slt", "ult", "olt")
SLUICE_OPERATOR(operator<=, comparison, "<=", "sle", "ule", "ole")
SLUICE_OPERATOR(operator>, comparison, ">", "sgt", "ugt", "ogt")
SLUICE_OPERATOR(operator>=, comparison, ">=", "sge", "uge", "oge")

#undef SLUICE_OPERATOR

Channel operator-(const Operand& a) {
    const From here(a.place);
    return isReal(typeOf(leaderOf({a}, "-"))) ? apply("arith.negf", {a}) : 0 - a;
}

Channel operator~(const Operand& a) {
    const From here(a.place);
    return a ^ -1;
}

Channel absolute(const Operand& a) {
    const From here(a.place);
    const Channel value = leaderOf({a}, "absolute");
    // CIRCT builds no absi.
    return isReal(typeOf(value))       ? apply("math.absf", {a})
           : isUnsigned(typeOf(value)) ? value
                                       : select(value < 0, -value, value);
}

Channel select(const Channel& condition, const Operand& ifTrue, const Operand& ifFalse) {
    const From here(ifTrue.place);
    Body& body = *condition.body();
    const Type chooser = typeOf(condition);
    Type type = typeOf(leaderOf({ifTrue, ifFalse}, "select"));
    type = type.isComposite() ? type : withScalar(chooser, type);
    const bool isElementwise = chooser.is(Type::Kind::Vector);
    requireType(condition, isElementwise ? withScalar(type, Type::integer(1)) : Type::integer(1),
                "the condition");
    const Channels operands{condition, channelOf(body, ifTrue, type, "select"),
                            channelOf(body, ifFalse, type, "select")};
    return body.add(body.isDynamatic ? "select $[*] : <i1>, " + body.spell(type)
                                     : fmt::format("arith.select * : {}{}",
                                                   isElementwise ? chooser.spelling() + ", " : "",
                                                   type.spelling()),
                    operands, type);
}

Channel choose(const Channel& condition, const Operand& ifTrue, const Operand& ifFalse) {
    const From here(ifTrue.place);
    requireType(condition, Type::integer(1), "the condition");
    const Channels sides = alike({ifFalse, ifTrue}, "choose", true);
    Body& body = *condition.body();
    const Type type = typeOf(sides[0]);
    return body.add(body.isDynamatic
                        ? fmt::format("mux $ [*] : <i1>, [{0}, {0}] to {0}", body.spell(type))
                        : "mux $ [*] : i1, " + type.spelling(),
                    {condition, sides[0], sides[1]}, type);
}

Channel Channel::like(const Number& number, const Where& where) const {
    const From here(where);
    return constantOf(*body(), number, Type(typeOf(*this)));
}

Channel Channel::to(std::string_view type, const Where& where) const {
    const From here(where);
    const Type from = typeOf(*this);
    const Type target = targetOf(*this, type);
    const bool meetsIndex = (isReal(from) ? target : from).innermost().is(Type::Kind::Index);
    if (isReal(from) != isReal(target) && meetsIndex)
        return to("ui64").to(type);
    if (!isReal(from))
        return isReal(target)
                   ? converted(isUnsigned(from) ? "arith.uitofp" : "arith.sitofp", *this, target)
                   : asInteger(*this, target);
    if (!isReal(target))
        return converted(isUnsigned(target) ? "arith.fptoui" : "arith.fptosi", *this, target);
    const auto [before, after] = std::pair(from.innermost().width(), target.innermost().width());
    if (before == after)
        return from == target ? *this : to("f32").to(type);
    return converted(before < after ? "arith.extf" : "arith.truncf", *this, target);
}

Channel Channel::bitsAs(std::string_view type, const Where& where) const {
    const From here(where);
    const Type from = typeOf(*this);
    const Type target = targetOf(*this, type);
    if (from.wires() != target.wires())
        reject("{} and {} have different numbers of bits", nameOf(from), nameOf(target));
    return isReal(from) || isReal(target) ? converted("arith.bitcast", *this, target) : to(type);
}

} // namespace sluice::build
