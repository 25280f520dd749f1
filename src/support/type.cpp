#include "support/type.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/words.h"

namespace sluice {

struct Type::Parts {
    std::vector<Type> fields;
    std::vector<int64_t> shape;
    std::string spelling;
    std::vector<std::string> names = {};
};

Type Type::tuple(std::vector<Type> fields, std::vector<std::string> names) {
    unsigned limbs = 0;
    for (const Type& field : fields)
        limbs += field.limbs();
    return {Kind::Tuple, 64 * limbs,
            std::make_shared<Parts>(Parts{std::move(fields), {}, {}, std::move(names)})};
}

Type Type::vector(size_t size, const Type& element) {
    Type type = tuple(std::vector(size, element));
    type.kind_ = Kind::Vector;
    return type;
}

unsigned Type::wires() const {
    if (!isComposite())
        return width_;
    unsigned total = 0;
    for (const Type& field : fields())
        total += field.wires();
    return total;
}

std::span<const std::string> Type::fieldNames() const {
    return parts_ ? parts_->names : std::span<const std::string>{};
}

std::vector<int64_t> Type::dimensions() const {
    std::vector<int64_t> sizes;
    for (const Type* type = this; type->is(Kind::Vector); type = &type->element())
        sizes.push_back(std::ssize(type->fields()));
    return sizes;
}

std::vector<Type> Type::scalars() const {
    if (!isComposite())
        return std::vector(width_ > 0 ? 1 : 0, *this);
    std::vector<Type> all;
    for (const Type& field : fields())
        std::ranges::move(field.scalars(), std::back_inserter(all));
    return all;
}

Type Type::memref(std::vector<int64_t> shape, Type element) {
    return {Kind::MemRef, 0,
            std::make_shared<Parts>(Parts{{std::move(element)}, std::move(shape), {}})};
}

Type Type::foreign(std::string spelling) {
    return {Kind::Foreign, 0, std::make_shared<Parts>(Parts{{}, {}, std::move(spelling)})};
}

bool Type::isModelled() const {
    return !is(Kind::Foreign) && std::ranges::all_of(fields(), &Type::isModelled);
}

unsigned Type::limbBytes() const {
    unsigned bytes = fields().empty() ? bytesFor(width_) : 1;
    for (const Type& field : fields())
        bytes = std::max(bytes, field.limbs() ? field.limbBytes() : 1);
    return bytes;
}

std::span<const Type> Type::fields() const {
    return parts_ ? parts_->fields : std::span<const Type>{};
}

std::span<const int64_t> Type::shape() const {
    return parts_ ? parts_->shape : std::span<const int64_t>{};
}

bool Type::operator==(const Type& other) const {
    return kind_ == other.kind_ && width_ == other.width_ && isBfloat_ == other.isBfloat_ &&
           std::ranges::equal(fields(), other.fields()) &&
           std::ranges::equal(shape(), other.shape()) &&
           (!is(Kind::Foreign) || parts_->spelling == other.parts_->spelling);
}

Type Type::writtenAs(std::string text) const {
    Parts parts = parts_ ? *parts_ : Parts();
    parts.spelling = std::move(text);
    Type type = *this;
    type.parts_ = std::make_shared<Parts>(std::move(parts));
    return type;
}

Type Type::shownUnsigned() const {
    Type type = *this;
    type.unsigned_ = true;
    if (!fields().empty()) {
        Parts parts = *parts_;
        for (Type& field : parts.fields)
            field = field.shownUnsigned();
        type.parts_ = std::make_shared<Parts>(std::move(parts));
    }
    return type;
}

std::string Type::written() const {
    if (parts_ && !parts_->spelling.empty())
        return parts_->spelling;
    if (!is(Kind::Tuple))
        return spelling();
    std::string inner;
    for (const Type& field : fields())
        inner += (inner.empty() ? "" : ", ") + field.written();
    return "tuple<" + inner + ">";
}

std::string Type::spelling() const {
    std::string inner;
    switch (kind_) {
    case Kind::None: return "none";
    case Kind::Integer: return fmt::format("i{}", width_);
    case Kind::Index: return "index";
    case Kind::Float: return isBfloat_ ? "bf16" : fmt::format("f{}", width_);
    case Kind::Vector:
        return innermost().is(Kind::Tuple)
                   ? fmt::format("!hw.array<{}x{}>", fields().size(), element().written())
                   : fmt::format("vector<{}x{}>", fmt::join(dimensions(), "x"),
                                 innermost().spelling());
    case Kind::Tuple:
        for (const Type& field : fields())
            inner += (inner.empty() ? "" : ", ") + field.spelling();
        return "tuple<" + inner + ">";
    case Kind::MemRef:
        for (const int64_t size : shape())
            inner += size == dynamicSize ? "?x" : fmt::format("{}x", size);
        return "memref<" + inner + element().spelling() + ">";
    case Kind::Foreign: return parts_->spelling;
    case Kind::Unknown: break;
    }
    return "?";
}

} // namespace sluice
