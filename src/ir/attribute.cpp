#include "ir/attribute.h"

#include "support/literal.h"
#include "support/text.h"

namespace sluice::ir {

template <class Read>
auto AttributeValue::readAll(Read read) const {
    Parser text = parser();
    auto value = read(text);
    if (!text.at(TokenKind::End))
        text.expected("the end of the attribute");
    return value;
}

int64_t AttributeValue::integer() const {
    return readAll([](Parser& text) {
        const int64_t value = text.expectInteger();
        if (text.accept(":"))
            text.parseType();
        return value;
    });
}

uint64_t AttributeValue::count(uint64_t least, uint64_t most, std::string_view what) const {
    const int64_t value = integer();
    if (value < static_cast<int64_t>(least) || static_cast<uint64_t>(value) > most)
        fail(location(), "{} must be from {} to the limit of {}, but is {}", what, least,
             grouped(most), value);
    return value;
}

bool AttributeValue::boolean() const {
    if (isNumber())
        return integer() != 0;
    if (text() != "true" && text() != "false")
        parser().expected("true or false");
    return text() == "true";
}

std::string AttributeValue::string() const {
    return readAll(
        [](Parser& text) { return unquote(text.expect(TokenKind::String, "a string").text); });
}

std::string AttributeValue::symbol() const {
    if (!text().starts_with('@'))
        return string();
    const std::string_view name = text().substr(1);
    return name.starts_with('"') ? unquote(name) : std::string(name);
}

std::string AttributeValue::keyword() const {
    std::string word;
    for (Cursor text(span_); !text.at(TokenKind::End); text.take()) {
        if (text.at(TokenKind::Word))
            word = text.peek().text;
        if (text.at(TokenKind::String))
            word = unquote(text.peek().text);
    }
    return word;
}

Type AttributeValue::type() const {
    return readAll([](Parser& text) { return text.parseType(); });
}

FunctionType AttributeValue::functionType() const {
    return readAll([](Parser& text) { return text.parseFunctionType(); });
}

namespace {

/// The words of `dense<"0x...">`, which has little-endian bytes.
std::vector<std::string> hexWords(const Token& token, const Type& word) {
    const std::string_view digits = token.text.substr(3, token.text.size() - 4);
    const size_t perWord = 2 * ((word.width() + 7) / 8);
    std::vector<std::string> words;
    for (size_t at = 0; at + perWord <= digits.size(); at += perWord) {
        std::string& text = words.emplace_back("0x");
        for (size_t byte = perWord; byte > 0; byte -= 2)
            text += digits.substr(at + byte - 2, 2);
    }
    return words;
}

} // namespace

Limbs AttributeValue::dense(const Type& element, uint64_t count) const {
    Parser text = parser();
    text.expect("dense");
    text.expect("<");
    std::vector<std::string> items;
    if (text.at(TokenKind::String) && text.peek().text.starts_with("\"0x"))
        items = hexWords(text.take(), element);
    for (; !text.at(">") && !text.at(TokenKind::End); text.take())
        if (!text.at("[") && !text.at("]") && !text.at(","))
            items.emplace_back(text.peek().text);

    if (items.size() != 1 && items.size() != count)
        fail(location(), "the array has {}, but this gives {}", counted(count, "word"),
             items.size());
    Limbs values;
    try {
        for (const std::string& item : items)
            parseLiteral(item, element, values);
    } catch (const BadLiteral& bad) {
        fail(location(), "{}", bad.what());
    }
    return values;
}

Constant AttributeValue::constant(const Type& otherwise) const {
    if (Parser text = parser(); text.accept("dense")) {
        text.skipBalanced();
        Constant constant{text.accept(":") ? text.parseType() : otherwise, {}};
        if (!constant.type.is(Type::Kind::Vector) || constant.type.innermost().isComposite())
            refuse(location(), "sluice does not model a dense constant of type {}",
                   constant.type.spelling());
        const Limbs given = dense(constant.type.innermost(), constant.type.scalars().size());
        while (constant.value.size() < constant.type.limbs())
            constant.value.insert(constant.value.end(), given.begin(), given.end());
        return constant;
    }
    return readAll([&](Parser& text) {
        const bool truth = text.at("true") || text.at("false");
        const Token number = truth ? text.take() : text.expect(TokenKind::Number, "a number");
        Constant constant{text.accept(":") ? text.parseType()
                          : truth          ? Type::integer(1)
                                           : otherwise,
                          {}};
        if (!constant.type.isModelled())
            refuse(location(), "sluice does not model the type {}", constant.type.spelling());
        try {
            parseLiteral(number.text, constant.type, constant.value);
        } catch (const BadLiteral& bad) {
            fail(location(), "{}", bad.what());
        }
        return constant;
    });
}

std::vector<AttributeValue> AttributeValue::list() const {
    return readAll([&](Parser& text) {
        std::vector<AttributeValue> items;
        const auto item = [&] { items.emplace_back(text.skipValue(), *module_); };
        if (text.accept("array")) {
            text.expect("<");
            text.parseType();
            if (text.accept(":"))
                text.commaList(item);
            text.expect(">");
        } else {
            text.bracketedList("[", "]", item);
        }
        return items;
    });
}

std::optional<AttributeValue> AttributeValue::entry(std::string_view name) const {
    Attributes entries;
    parser().parseAttributes(entries);
    return lookUp(entries, name, *module_);
}

std::optional<AttributeValue> lookUp(const Attributes& attributes, std::string_view name,
                                     const Module& module) {
    const Attribute* attribute = find(attributes, name);
    return attribute ? std::optional(AttributeValue(attribute->value, module)) : std::nullopt;
}

} // namespace sluice::ir
