#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace sluice {

/// What a channel carries or a memory holds. It is cheap to copy.
class Type {
public:
    enum class Kind : uint8_t {
        None,    ///< a control token
        Integer, ///< of any width; signedness belongs to the op
        Index,
        Float,
        Tuple,
        Vector, ///< of a fixed size, or a `!hw.array`; one of two dimensions is a vector of vectors
        MemRef, ///< an array, or in legacy files a token without data
        Foreign, ///< valid MLIR that sluice does not model
        Unknown, ///< not stated in the text; it matches every type
    };
    static constexpr int64_t dynamicSize = -1;

    Type() = default;
    static Type none() { return {}; }
    static Type integer(unsigned width) { return {Kind::Integer, width}; }
    static Type index() { return {Kind::Index, 64}; }
    static Type real(unsigned width) { return {Kind::Float, width}; }
    static Type unknown() { return {Kind::Unknown, 0}; }
    static Type bfloat() {
        Type type = real(16);
        type.isBfloat_ = true;
        return type;
    }
    /// The names, which a struct has, are no part of its identity.
    static Type tuple(std::vector<Type> fields, std::vector<std::string> names = {});
    static Type vector(size_t size, const Type& element);
    static Type memref(std::vector<int64_t> shape, Type element);
    static Type foreign(std::string spelling);

    Kind kind() const { return kind_; }
    bool is(Kind kind) const { return kind_ == kind; }
    bool isIntegral() const { return is(Kind::Integer) || is(Kind::Index); }
    bool isComposite() const { return is(Kind::Tuple) || is(Kind::Vector); }
    bool isNarrowFloat() const { return is(Kind::Float) && width_ == 16; }
    /// Of a float, without the leading bit.
    unsigned fractionBits() const {
        return isBfloat_ ? 7 : width_ == 16 ? 10 : width_ == 32 ? 23 : 52;
    }
    /// Whether nothing in it is foreign.
    bool isModelled() const;

    /// The bits that a token has in hardware.
    unsigned wires() const;
    /// Those that it has here. Each field of a tuple or element of a vector starts a limb of 64.
    unsigned width() const { return width_; }
    unsigned limbs() const { return (width_ + 63) / 64; }

    /// The bytes that hold the widest of those.
    unsigned limbBytes() const;

    std::span<const Type> fields() const;
    const Type& element() const { return fields().front(); }
    std::span<const int64_t> shape() const;
    std::span<const std::string> fieldNames() const;
    /// The sizes of a vector, and what is left of it without them. Any other type has none.
    std::vector<int64_t> dimensions() const;
    const Type& innermost() const { return is(Kind::Vector) ? element().innermost() : *this; }
    /// The numbers that a token is made of, in the order of their limbs.
    std::vector<Type> scalars() const;

    std::string spelling() const;
    /// The same type, which remembers how a file writes it. That is no part of its identity.
    Type writtenAs(std::string text) const;
    std::string written() const;
    /// The same type, on a channel whose tokens also say whether they depend on a guess. That is no
    /// part of its identity either.
    Type withMark() const {
        Type type = *this;
        type.hasMark_ = true;
        return type;
    }
    bool hasMark() const { return hasMark_; }
    /// The same type, whose integers are shown without a sign. Nor is that part of its identity.
    Type shownUnsigned() const;
    bool isShownUnsigned() const { return unsigned_ || width_ == 1; }
    bool operator==(const Type& other) const;
    bool matches(const Type& other) const {
        return is(Kind::Unknown) || other.is(Kind::Unknown) || *this == other;
    }

private:
    struct Parts;
    Type(Kind kind, unsigned width, std::shared_ptr<const Parts> parts = {})
        : kind_(kind), width_(width), parts_(std::move(parts)) {}

    Kind kind_ = Kind::None;
    bool hasMark_ = false;
    bool unsigned_ = false;
    bool isBfloat_ = false;
    unsigned width_ = 0;
    std::shared_ptr<const Parts> parts_;
};

} // namespace sluice
