#include "support/literal.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "support/big_integer.h"
#include "support/limits.h"
#include "support/reals.h"
#include "support/text.h"

namespace sluice {
namespace {

using Kind = Type::Kind;

[[noreturn]] void notA(std::string_view text, const Type& type) {
    throw BadLiteral(fmt::format("'{}' is not a value of type {}", clip(text), type.spelling()));
}

[[noreturn]] void tooLarge(std::string_view text, const Type& type) {
    throw BadLiteral(fmt::format("{} does not fit in {}", clip(text), type.spelling()));
}

bool takePrefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found)
        text.remove_prefix(prefix.size());
    return found;
}

bool isHex(std::string_view text) {
    return text.starts_with("0x") || text.starts_with("0X");
}

std::optional<BigInteger> digitsValue(std::string_view digits, int base) {
    if (digits.empty() || digits.size() > 2 * limits::integerBits)
        return {};
    BigInteger value;
    for (const char& c : digits) {
        int digit = 0;
        if (std::from_chars(&c, &c + 1, digit, base).ec != std::errc{})
            return {};
        value = value * base + digit;
    }
    return value;
}

/// A whole number as a spreadsheet or numpy may write it: `12`, `12.0` or `1.2e+01`.
std::optional<BigInteger> decimalValue(std::string_view text) {
    int64_t exponent = 0;
    if (const size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
        std::string_view power = text.substr(e + 1);
        takePrefix(power, "+");
        const auto parsed = toNumber<int16_t>(power);
        if (!parsed)
            return {};
        exponent = *parsed;
        text = text.substr(0, e);
    }
    std::string digits(text);
    if (const size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        exponent -= static_cast<int64_t>(digits.size() - point);
    }
    const auto value = digitsValue(digits, 10);
    if (!value)
        return {};
    const BigInteger scale = pow(BigInteger(10), static_cast<unsigned>(std::abs(exponent)));
    if (exponent < 0 && *value % scale != 0)
        return {};
    return exponent < 0 ? *value / scale : *value * scale;
}

void parseInteger(std::string_view text, const Type& type, Limbs& into) {
    const unsigned width = type.width();
    std::string_view digits = text;
    if (width == 1)
        digits = lowerCase(text) == "true" ? "1" : lowerCase(text) == "false" ? "0" : text;
    const bool negative = takePrefix(digits, "-");
    if (!negative)
        takePrefix(digits, "+");
    const auto magnitude = isHex(digits)              ? digitsValue(digits.substr(2), 16)
                           : digits.starts_with("0b") ? digitsValue(digits.substr(2), 2)
                                                      : decimalValue(digits);
    if (!magnitude)
        notA(text, type);
    const BigInteger range = BigInteger(1) << width;
    if (negative ? 2 * *magnitude > range : *magnitude >= range)
        tooLarge(text, type);
    const Limbs limbs = wrapToLimbs(negative ? -*magnitude : *magnitude, width);
    into.insert(into.end(), limbs.begin(), limbs.end());
}

template <class Real>
uint64_t parseReal(std::string_view text, const Type& type) {
    std::string_view digits = text;
    takePrefix(digits, "+");
    Real value{};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (end != digits.end() || error == std::errc::invalid_argument)
        notA(text, type);
    if (error == std::errc::result_out_of_range)
        tooLarge(text, type);
    return bitsOf(value);
}

uint64_t parseNarrowReal(std::string_view text, const Type& type) {
    const double value = toDouble(parseReal<double>(text, type));
    const uint64_t bits = nearestReal(value, type);
    if (std::isinf(realValue(bits, type)) != std::isinf(value))
        tooLarge(text, type);
    return bits;
}

void parseTuple(std::string_view text, const Type& type, Limbs& into) {
    if (!text.starts_with('(') || !text.ends_with(')'))
        notA(text, type);
    const auto items = splitList(text.substr(1, text.size() - 2));
    if (items.size() != type.fields().size())
        notA(text, type);
    for (size_t i = 0; i < items.size(); ++i)
        parseLiteral(items[i], type.fields()[i], into);
}

std::string formatReal(uint64_t bits, const Type& type) {
    // Versions of fmt differ on when a float gets an exponent, so its digits go through a double.
    const double value = shortestDouble(bits, type);
    return std::isnan(value) ? "nan" : fmt::to_string(value);
}

std::string formatTuple(LimbSpan value, const Type& type, decltype(formatLiteral) format) {
    std::string text;
    for (const Type& field : type.fields()) {
        text += (text.empty() ? "" : ", ") + format(value.first(field.limbs()), field);
        value = value.subspan(field.limbs());
    }
    return "(" + text + ")";
}

} // namespace

void parseLiteral(std::string_view text, const Type& type, Limbs& into) {
    text = trim(text);
    if (type.isComposite()) {
        parseTuple(text, type, into);
    } else if (type.is(Kind::Float) && !isHex(text)) {
        into.push_back(type.isNarrowFloat() ? parseNarrowReal(text, type)
                       : type.width() == 32 ? parseReal<float>(text, type)
                                            : parseReal<double>(text, type));
    } else if (type.is(Kind::None)) {
        if (text != "none" && text != "0")
            notA(text, type);
    } else if (const auto small = toNumber<int64_t>(text);
               small && type.limbs() == 1 && signedValue(*small, type.width()) == *small) {
        into.push_back(*small & maskOf(type.width())); // nearly all words of a large array
    } else {
        parseInteger(text, type, into);
    }
}

double shortestDouble(uint64_t bits, const Type& type) {
    const double value = realValue(bits, type);
    for (int digits = 1; type.isNarrowFloat() && std::isfinite(value); ++digits)
        if (const double near =
                toNumber<double>(fmt::format("{:.{}g}", value, digits)).value_or(value);
            nearestReal(near, type) == bits)
            return near;
    return type.width() == 32 ? toNumber<double>(fmt::to_string(toFloat(bits))).value_or(value)
                              : value;
}

std::string formatExactly(LimbSpan value, const Type& type) {
    if (type.isComposite())
        return formatTuple(value, type, formatExactly);
    return type.is(Kind::Float) && std::isnan(realValue(value[0], type))
               ? fmt::format("{:#x}", value[0])
               : formatLiteral(value, type);
}

std::string formatLiteral(LimbSpan value, const Type& type) {
    const unsigned width = type.width();
    if (type.isComposite())
        return formatTuple(value, type, formatLiteral);
    if (width == 0)
        return type.is(Kind::Integer) ? "0" : "none";
    if (type.is(Kind::Float))
        return formatReal(value[0], type);
    if (type.isShownUnsigned())
        return width > 64 ? unsignedInteger(value).str() : fmt::to_string(value[0]);
    if (width > 64)
        return signedInteger(value, width).str();
    return fmt::to_string(integerValue(value[0], width));
}

} // namespace sluice
