#include <algorithm>
#include <array>

#include "ir/parser.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice::ir {
namespace {

/// The digits of `i32`, `si32` or `ui32`.
std::optional<std::string_view> integerWidth(std::string_view word) {
    if (word.starts_with("si") || word.starts_with("ui"))
        word.remove_prefix(1);
    if (word.size() < 2 || word[0] != 'i' ||
        word.find_first_not_of("0123456789", 1) != std::string_view::npos)
        return {};
    return word.substr(1);
}

bool isOtherBuiltinType(std::string_view word) {
    constexpr std::array prefixes{"tensor", "complex", "tf32", "f128", "f80", "f8E", "f6E", "f4E"};
    return std::ranges::any_of(prefixes, [&](const char* p) { return word.starts_with(p); });
}

/// How many types make up `type`, counted up to a bound. Aliases can double that with each line,
/// and nest without the parser's recursion.
size_t extentOf(const Type& type, size_t bound, unsigned depth = 0) {
    size_t extent = depth > limits::nesting ? bound : 1;
    for (const Type& field : type.fields())
        if (extent < bound)
            extent += extentOf(field, bound - extent, depth + 1);
    return extent;
}

/// Whether a memref with this layout has its words one after the other, wherever they begin.
bool isContiguous(Span layout, std::span<const int64_t> shape) {
    std::string text(layout.text());
    std::erase_if(text, [](char c) { return std::isspace(static_cast<unsigned char>(c)); });
    if (text.starts_with("affine_map<")) {
        const std::string indices =
            text.substr(text.find('<') + 1, text.find(')') - text.find('<'));
        return text == fmt::format("affine_map<{0}->{0}>", indices) ||
               text == "affine_map<(d0)[s0]->(d0+s0)>";
    }
    std::string strides = "]";
    uint64_t stride = 1;
    for (size_t i = shape.size(); i-- > 0; stride *= shape[i])
        strides = fmt::format("{}{}{}", i ? "," : "", stride, strides);
    return text.find('[' + strides) != std::string::npos;
}

/// Any other attribute of a memref is its memory space, which changes nothing here.
bool isLayout(Span attribute) {
    const std::string_view word = Cursor(attribute).peek().text;
    return word.starts_with("stride") || word == "affine_map" || word.find("layout") != word.npos;
}

} // namespace

Type withinLimits(Type type, Location where) {
    constexpr size_t bound = limits::tokenBits / 16;
    if (type.width() > limits::tokenBits || extentOf(type, bound) >= bound)
        fail(where, "this type is nested too deeply, or is over the limit of {} bits for a token",
             grouped(limits::tokenBits));
    return type;
}

Type Parser::parseType() {
    const Nesting nesting(*this, Nesting::Of::Types);
    if (auto own = module_.syntax->parseType(*this))
        return *own;
    if (at(TokenKind::Word))
        return parseNamedType();
    const size_t begin = peek().offset;
    if (at("(")) {
        parseFunctionType();
        return Type::foreign(std::string(spanFrom(begin).text()));
    }
    const Location where = location();
    const std::string_view name = expect(TokenKind::Bang, "a type").text;
    if (const auto alias = module_.aliases.types.find(name); alias != module_.aliases.types.end())
        return alias->second;
    if (name.find('.') == std::string_view::npos && !at("<"))
        fail(where, "the type alias {} is not defined", name);
    return foreignType(begin);
}

Type Parser::parseNamedType() {
    const Location where = location();
    const std::string_view word = peek().text;
    if (const auto digits = integerWidth(word)) {
        const unsigned width = toNumber<unsigned>(*digits).value_or(UINT32_MAX);
        if (width > limits::integerBits)
            fail(where, "{} is wider than the limit of {} bits", clip(word),
                 grouped(limits::integerBits));
        take();
        const Type type =
            word[0] == 'u' ? Type::integer(width).shownUnsigned() : Type::integer(width);
        return word[0] == 'i' ? type : type.writtenAs(std::string(word));
    }
    if (accept("none"))
        return Type::none();
    if (accept("index"))
        return Type::index();
    if (accept("f16"))
        return Type::real(16);
    if (accept("bf16"))
        return Type::bfloat();
    if (accept("vector"))
        return parseVector(where);
    if (accept("f32"))
        return Type::real(32);
    if (accept("f64"))
        return Type::real(64);
    if (accept("tuple"))
        return withinLimits(parseTuple(), where);
    if (accept("memref"))
        return withinLimits(parseMemRef(where.offset), where);
    if (!isOtherBuiltinType(word))
        expected("a type");
    take();
    return foreignType(where.offset);
}

Type Parser::parseTuple() {
    std::vector<Type> fields;
    bracketedList("<", ">", [&] {
        if (fields.size() == limits::ports)
            fail(location(), "a tuple may have at most {} fields", grouped(limits::ports));
        fields.push_back(parseType());
    });
    return Type::tuple(std::move(fields));
}

Type arrayType(int64_t size, const Type& element, Location where) {
    if (size < 1 || element.limbs() == 0 || !element.isModelled())
        refuse(where, "sluice does not model a vector or an array of {} of type {}",
               counted(size, "element"), element.spelling());
    if (size > limits::vectorElements / element.limbs())
        fail(where, "a vector or an array may have at most {} numbers of up to 64 bits",
             grouped(limits::vectorElements));
    return withinLimits(Type::vector(size, element), where);
}

Type Parser::parseVector(Location where) {
    const Span whole = [&] {
        Cursor ahead = *this;
        ahead.skipBalanced();
        return ahead.spanFrom(where.offset);
    }();
    if (whole.text().find_first_of("[?") != std::string_view::npos) // it has no fixed size
        return foreignType(where.offset);
    expect("<");
    const std::vector<int64_t> shape = parseShape();
    Type type = parseType();
    expect(">");
    if (shape.empty() || !type.isModelled())
        return Type::foreign(std::string(whole.text()));
    for (size_t i = shape.size(); i-- > 0;)
        type = arrayType(shape[i], type, where);
    return type.writtenAs(std::string(whole.text()));
}

std::vector<int64_t> Parser::parseShape() {
    const std::string_view text = location().source->text();
    std::vector<int64_t> shape;
    while (at(TokenKind::Number) || at("?")) {
        const size_t begin = peek().offset;
        const size_t end = at("?") ? begin + 1 : text.find_first_not_of("0123456789", begin);
        const auto size =
            at("?") ? Type::dynamicSize : toNumber<int64_t>(text.substr(begin, end - begin));
        if (!size)
            expected("the size of a dimension");
        shape.push_back(*size);
        seek(std::min(end, peek().end()));
        if (!peek().text.starts_with('x'))
            expected("'x'");
        seek(peek().offset + 1);
    }
    return shape;
}

Type Parser::parseMemRef(size_t begin) {
    expect("<");
    std::vector<int64_t> shape = parseShape();
    Type element = parseType();
    bool hasLayout = false;
    while (accept(",")) {
        const Span attribute = skipValue();
        hasLayout |= isLayout(attribute) && !isContiguous(attribute, shape);
    }
    expect(">");
    if (hasLayout)
        return Type::foreign(std::string(spanFrom(begin).text()));
    return Type::memref(std::move(shape), std::move(element));
}

Type Parser::foreignType(size_t begin) {
    if (at("<"))
        skipBalanced();
    return Type::foreign(std::string(spanFrom(begin).text()));
}

std::vector<Type> Parser::parseTypes() {
    std::vector<Type> types;
    commaList([&] { types.push_back(parseType()); });
    return types;
}

FunctionType Parser::parseFunctionType() {
    FunctionType type;
    bracketedList("(", ")", [&] { type.inputs.push_back(parseType()); });
    expect("->");
    if (at("("))
        bracketedList("(", ")", [&] { type.results.push_back(parseType()); });
    else
        type.results.push_back(parseType());
    return type;
}

} // namespace sluice::ir
