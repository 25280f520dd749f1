#include "builder/body.h"

#include <cmath>

#include "dialects/load.h"
#include "support/limits.h"
#include "support/literal.h"
#include "support/reals.h"
#include "support/text.h"

namespace sluice::build {
namespace {

thread_local std::optional<Origin> outermost;

} // namespace

From::From(const Where& where) : isOutermost_(!outermost) {
    if (isOutermost_)
        outermost = {std::string(where.file), where.line};
}

From::~From() {
    if (isOutermost_)
        outermost.reset();
}

Origin currentOrigin() {
    return outermost.value_or(Origin());
}

void rejectAt(const Origin& origin, std::string message) {
    Diagnostic error{Severity::Error, std::move(message)};
    if (origin.line > 0)
        error.place = placeInProgram(origin.file, origin.line);
    throw Error(Status::Error, std::move(error));
}

Number::Number(double value) : text(fmt::to_string(value)) {}

const std::shared_ptr<Body>& Channel::body() const {
    if (!body_)
        reject("this channel was never given a value");
    return body_;
}

const Type& typeOf(const Channel& channel) {
    return channel.body()->values[channel.id()].type;
}

Type typeNamed(std::string_view spelling) try {
    const Type type = dialects::typeNamed(spelling);
    if (type.written().find("!hw.") != std::string::npos)
        fail({}, "the builder has tuples and vectors, and not {}", spelling);
    return type;
} catch (const Error& error) {
    reject("{}", error.diagnostic().message);
}

bool isUnsigned(const Type& type) {
    return type.innermost().isShownUnsigned() || type.innermost().is(Type::Kind::Index);
}

std::string nameOf(const Type& type) {
    std::vector<std::string> fields;
    for (const Type& field : type.is(Type::Kind::Tuple) ? type.fields() : std::span<const Type>())
        fields.push_back(nameOf(field));
    if (type.is(Type::Kind::Tuple))
        return fmt::format("tuple<{}>", fmt::join(fields, ", "));
    if (type.is(Type::Kind::Vector))
        return fmt::format("vector<{}x{}>", fmt::join(type.dimensions(), "x"),
                           nameOf(type.innermost()));
    return (type.is(Type::Kind::Integer) && type.width() > 1 && isUnsigned(type) ? "u" : "") +
           type.spelling();
}

void requireName(std::string_view name) {
    const auto isPlain = [](unsigned char c) {
        return c < 128 && (std::isalnum(c) || c == '_' || c == '.');
    };
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) || name[0] == '.' ||
        !std::ranges::all_of(name, isPlain))
        reject("'{}' is no name: one starts with a letter, and has only ASCII letters, digits, _ "
               "and .",
               clip(name));
}

void requireType(const Channel& channel, const Type& type, std::string_view what) {
    if (nameOf(typeOf(channel)) != nameOf(type))
        reject("{} needs {}, but gets {}{}", what, nameOf(type), nameOf(typeOf(channel)),
               type.scalars().size() == typeOf(channel).scalars().size() && type.width() > 0
                   ? fmt::format("; to(\"{}\") converts it", nameOf(type))
                   : "");
}

std::string literalOf(const Number& number, const Type& type, bool wraps) {
    const Type& scalar = type.innermost();
    if (scalar.isComposite() || scalar.limbs() == 0)
        reject("a number is no value of type {}", nameOf(type));
    Limbs bits;
    try {
        parseLiteral(number.text, scalar, bits);
    } catch (const BadLiteral& bad) {
        reject("{}", bad.what());
    }
    std::string text = formatLiteral(bits, isUnsigned(scalar) ? scalar.shownUnsigned() : scalar);
    if (!scalar.is(Type::Kind::Float)) {
        if (!wraps && text != "0" && text.starts_with('-') != number.text.starts_with('-'))
            reject("{} does not fit in {}", clip(number.text), nameOf(scalar));
        return scalar.width() == 1 ? text : formatLiteral(bits, Type::integer(scalar.width()));
    }
    if (!std::isfinite(realValue(bits[0], scalar)))
        return fmt::format("0x{:0{}X}", bits[0], scalar.width() / 4);
    return text.find('.') == std::string::npos
               ? text.insert(std::min(text.find('e'), text.size()), ".0")
               : text;
}

Channel constantOf(Body& body, const Number& number, const Type& type, bool wraps) {
    const std::string literal = literalOf(number, type, wraps);
    const Channel trigger = Function(body.shared_from_this()).source();
    const Channel constant =
        body.addPure(fmt::format("constant $ {{value = {} : {}}} : {}{}",
                                 type.is(Type::Kind::Vector) ? "dense<" + literal + ">" : literal,
                                 type.spelling(), body.isDynamatic ? "<>, " : "", body.spell(type)),
                     {trigger}, type);
    return toNumber<uint32_t>(literal) ? constant.named("c" + literal) : constant;
}

Channel broadcastTo(Body& body, const Channel& channel, const Type& type) {
    return body.addPure(
        fmt::format("vector.broadcast $ : {} to {}", typeOf(channel).spelling(), type.spelling()),
        {channel}, type);
}

Channel channelOf(Body& body, const Operand& operand, const Type& type, std::string_view what,
                  bool wraps) {
    if (const auto* number = std::get_if<Number>(&operand.value))
        return constantOf(body, *number, type, wraps);
    Channel channel = std::get<Channel>(operand.value);
    if (type.is(Type::Kind::Vector) && nameOf(typeOf(channel)) == nameOf(type.innermost()))
        return broadcastTo(body, channel, type);
    requireType(channel, type, what);
    return channel;
}

Channel Body::channel(const Type& type) {
    if (isDynamatic && (type.isComposite() || type.isNarrowFloat() || type.is(Type::Kind::Index)))
        reject("Dynamatic's hardware has no {}", nameOf(type));
    if (isExternal && hasInstance)
        reject("@{} is external, and so has no body to add to", name);
    if (values.size() >= 2 * limits::units)
        reject("@{} is over the limit of {} units", name, grouped(limits::units));
    values.push_back({.type = type, .origin = currentOrigin()});
    return {shared_from_this(), static_cast<uint32_t>(values.size() - 1)};
}

Channel Body::relabel(const Channel& channel, const Type& type) {
    const uint32_t id = idOf(channel);
    Channel same = this->channel(type);
    values.back().alias = id;
    return same;
}

uint32_t Body::idOf(const Channel& channel) const {
    if (channel.body().get() != this)
        reject("this channel is of @{}, and so cannot be used in @{}; hand it to an instance",
               channel.body()->name, name);
    return channel.id();
}

Ids Body::idsOf(const Channels& channels) const {
    Ids ids;
    ids.reserve(channels.size());
    for (const Channel& each : channels)
        ids.push_back(idOf(each));
    return ids;
}

uint32_t Body::resolve(uint32_t id) const {
    while (const auto alias = values[id].alias)
        id = *alias;
    return id;
}

Channels Body::add(std::string form, const Channels& operands, const std::vector<Type>& types) {
    Ids used = idsOf(operands);
    Channels results;
    results.reserve(types.size());
    for (const Type& type : types)
        results.push_back(channel(type));
    lines.push_back({idsOf(results), std::move(form), std::move(used), currentOrigin()});
    return results;
}

Channel Body::add(std::string form, const Channels& operands, const Type& type) {
    return add(std::move(form), operands, std::vector{type})[0];
}

Channel Body::addPure(std::string form, const Channels& operands, const Type& type) {
    Channel result = add(std::move(form), operands, type);
    if (operands.empty() || (operands.size() == 1 && values[resolve(operands[0].id())].constant))
        values[result.id()].constant = lines.size() - 1;
    return result;
}

void Body::checkNewPort(std::string_view port, const std::vector<Port>& others) const {
    requireName(port);
    if (hasInstance)
        reject("@{} has an instance already, so it cannot get the port {}", name, port);
    if (std::ranges::count(others, port, &Port::name) > 0)
        reject("@{} has a port called {} already", name, port);
}

Channel Body::addInput(std::string_view port, const Type& type) {
    checkNewPort(port, inputs);
    Channel input = channel(type).named(port);
    inputs.push_back({std::string(port), input.id()});
    return input;
}

void Body::addOutput(std::string_view port, const Channel& channel) {
    checkNewPort(port, outputs);
    outputs.push_back({std::string(port), relabel(channel.named(port), typeOf(channel)).id()});
}

std::string Body::spell(const Type& type) const {
    if (!isDynamatic || type.is(Type::Kind::MemRef))
        return type.spelling();
    return type.is(Type::Kind::None) ? "<>" : "<" + type.spelling() + ">";
}

std::string Body::spellInFull(const Type& type) const {
    if (!isDynamatic || type.is(Type::Kind::MemRef))
        return type.spelling();
    return (type.is(Type::Kind::None) ? "!handshake.control" : "!handshake.channel") + spell(type);
}

std::string Body::typesOf(const Ids& ids) const {
    std::string text;
    for (const uint32_t id : ids)
        text += (text.empty() ? "" : ", ") + spell(values[id].type);
    return text;
}

void Body::requireCirct(std::string_view what) const {
    if (isDynamatic)
        reject("the builder has {} only for CIRCT; for Dynamatic, write the op with op()", what);
}

} // namespace sluice::build
