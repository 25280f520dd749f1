#pragma once

#include <string>

#include "ir/parser.h"
#include "support/bits.h"

namespace sluice::ir {

/// A number with its type: `42 : i32`, `1.5 : f32`, `true`.
struct Constant {
    Type type;
    Limbs value;
};

/// Reads the text of an attribute's value as what a dialect expects it to be.
class AttributeValue {
public:
    AttributeValue(Span span, const Module& module) : span_(span), module_(&module) {}

    Location location() const { return span_.location(); }
    std::string_view text() const { return span_.text(); }
    bool isNumber() const { return Cursor(span_).at(TokenKind::Number); }
    /// A parser at the start of the value, for a form that only one op has.
    Parser parser() const { return {span_, *module_}; }

    int64_t integer() const;
    /// An integer that must lie in a range. `what` names it in the error.
    uint64_t count(uint64_t least, uint64_t most, std::string_view what) const;
    bool boolean() const;
    std::string string() const;
    /// A string, or a symbol without its `@`.
    std::string symbol() const;
    /// The case of an enum: `seq`, `"seq"` or `#handshake<buffer_type_enum seq>`.
    std::string keyword() const;
    Type type() const;
    FunctionType functionType() const;
    /// `dense<...>`: one value for all of `count` words, a list of them, or their bytes.
    Limbs dense(const Type& element, uint64_t count) const;
    /// A number, or a dense vector. Without a type of its own, it has the type `otherwise`.
    Constant constant(const Type& otherwise) const;
    /// `[a, b]` or `array<i64: a, b>`.
    std::vector<AttributeValue> list() const;
    /// An entry of a dictionary.
    std::optional<AttributeValue> entry(std::string_view name) const;

private:
    template <class Read>
    auto readAll(Read read) const;

    Span span_;
    const Module* module_;
};

/// The value of an attribute, if it is there.
std::optional<AttributeValue> lookUp(const Attributes& attributes, std::string_view name,
                                     const Module& module);

} // namespace sluice::ir
