// Tuples and vectors.

#include "builder/body.h"
#include "ir/parser.h"

namespace sluice::build {
namespace {

Type vectorType(size_t size, const Type& element) {
    if (element.innermost().is(Type::Kind::Tuple))
        reject("a vector cannot have tuples; make a tuple of vectors");
    try {
        return ir::arrayType(static_cast<int64_t>(size), element, {});
    } catch (const Error& error) {
        reject("{}", error.diagnostic().message);
    }
}

size_t positionIn(const Type& type, int64_t position) {
    const int64_t size = std::ssize(type.fields());
    if (!type.isComposite() || position < -size || position >= size)
        reject("{} has no part {}", nameOf(type), position);
    return position < 0 ? position + size : position;
}

/// The text between the brackets of a vector's op. Adds the operand that it may need.
std::string spellPosition(const Type& type, const std::variant<int64_t, Channel>& position,
                          Channels& operands) {
    if (!type.is(Type::Kind::Vector))
        reject("this needs a vector, but gets {}", nameOf(type));
    if (const auto* number = std::get_if<int64_t>(&position))
        return fmt::to_string(positionIn(type, *number));
    operands.push_back(std::get<Channel>(position).to("index"));
    return "$";
}

} // namespace

Channels Channel::parts(const Where& where) const {
    const From here(where);
    const Type whole = typeOf(*this);
    if (whole.is(Type::Kind::Tuple))
        return body_->add("unpack $ : " + whole.spelling(), {*this},
                          std::vector(whole.fields().begin(), whole.fields().end()));
    positionIn(whole, 0);
    Channels elements(whole.fields().size());
    for (int64_t i = 0; Channel & element : elements)
        element = at(i++);
    return elements;
}

Channel Channel::at(const std::variant<int64_t, Channel>& position, const Where& where) const {
    const From here(where);
    const Type whole = typeOf(*this);
    if (const auto* number = std::get_if<int64_t>(&position);
        number && !whole.is(Type::Kind::Vector)) {
        const size_t field = positionIn(whole, *number);
        return parts()[field];
    }
    Channels operands{*this};
    const std::string index = spellPosition(whole, position, operands);
    return body_->addPure(fmt::format("vector.extract $[{}] : {} from {}", index,
                                      whole.element().spelling(), whole.spelling()),
                          operands, whole.element());
}

Channel Channel::with(const std::variant<int64_t, Channel>& position, const Channel& element,
                      const Where& where) const {
    const From here(where);
    const Type whole = typeOf(*this);
    Channels operands{element, *this};
    const std::string index = spellPosition(whole, position, operands);
    requireType(element, whole.element(), "an element");
    return body_->add(fmt::format("vector.insert $, $[{}] : {} into {}", index,
                                  whole.element().spelling(), whole.spelling()),
                      operands, whole);
}

Channel Channel::broadcast(size_t size, const Where& where) const {
    const From here(where);
    return broadcastTo(*body(), *this, vectorType(size, typeOf(*this)));
}

Channel tupleOf(const Channels& fields, const Where& where) {
    const From here(where);
    if (fields.empty())
        reject("a tuple needs a field");
    std::vector<Type> types;
    std::ranges::transform(fields, std::back_inserter(types), typeOf);
    const Type whole = Type::tuple(std::move(types));
    return fields[0].body()->add("pack * : " + whole.spelling(), fields, whole);
}

Channel vectorOf(const Channels& elements, const Where& where) {
    const From here(where);
    if (elements.empty())
        reject("a vector needs an element");
    const Type whole = vectorType(elements.size(), typeOf(elements[0]));
    for (const Channel& element : elements)
        requireType(element, whole.element(), "an element");
    if (!whole.element().is(Type::Kind::Vector))
        return elements[0].body()->add("vector.from_elements * : " + whole.spelling(), elements,
                                       whole);
    Channel rows = elements[0].broadcast(elements.size());
    for (size_t i = 1; i < elements.size(); ++i)
        rows = rows.with(static_cast<int64_t>(i), elements[i]);
    return rows;
}

} // namespace sluice::build
