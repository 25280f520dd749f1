#include "api/data.h"
#include "support/limits.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice {
namespace {

LimbSpan tokenAt(const Values::Data& data, size_t index) {
    if (index >= data.count)
        fail({}, "there is no value {} among {}", index, counted(data.count, "value"));
    return LimbSpan(data.limbs).subspan(index * data.type.limbs(), data.type.limbs());
}

Type numberType(std::string_view name) {
    if (name == "index")
        return Type::index();
    if (name == "f32" || name == "f64")
        return Type::real(name == "f32" ? 32 : 64);
    const auto width = name.starts_with('i') ? toNumber<unsigned>(name.substr(1)) : std::nullopt;
    if (!width || *width < 1 || *width > limits::integerBits)
        fail({}, "'{}' is no type such as i32, index or f64", clip(name));
    return Type::integer(*width);
}

Values valuesOf(std::string_view typeName, const values::Given& given) {
    const Type type = numberType(typeName);
    return makeValues(type, given.size(), given.tokens(type, "a value"));
}

} // namespace

Values makeValues(const Type& type, size_t count, LimbSpan limbs) {
    return Values(
        std::make_shared<Values::Data>(Values::Data{type, count, {limbs.begin(), limbs.end()}}));
}

Values wordsOf(const Memory& memory, LimbSpan limbs) {
    return makeValues(memory.type.element(), limbs.size() / memory.type.element().limbs(), limbs);
}

values::Given givenOf(const Values& values) {
    const Values::Data& data = values.data();
    return {.list = data.count != 1,
            .typed =
                std::make_shared<values::Typed>(values::Typed{data.type, data.count, data.limbs})};
}

values::Given givenOf(Values::Numbers numbers, bool list) {
    using Encoding = Values::Numbers::Encoding;
    using Kind = values::Numbers::Kind;
    values::Numbers own = numbers.encoding == Encoding::Double
                              ? values::Numbers{Kind::Double, "double"}
                          : numbers.encoding == Encoding::Signed
                              ? values::Numbers{Kind::Signed, "signed integers"}
                              : values::Numbers{Kind::Unsigned, "unsigned integers"};
    own.words = std::move(numbers.words);
    return {.list = list, .numbers = std::make_shared<values::Numbers>(std::move(own))};
}

Values Values::parse(std::string_view type, std::string_view list) {
    const auto items = splitList(list);
    return valuesOf(type, {.items = {items.begin(), items.end()}});
}

Values Values::fromNumbers(std::string_view type, Numbers numbers) {
    return valuesOf(type, givenOf(std::move(numbers), false));
}

Values Values::fromBits(std::string_view type, std::vector<uint64_t> bits) {
    const Type own = numberType(type);
    if (own.limbs() != 1 ||
        std::ranges::any_of(bits, [&](uint64_t word) { return word > maskOf(own.width()); }))
        fail({}, "these are no bit patterns of {}", type);
    return Values(std::make_shared<Data>(Data{own, bits.size(), std::move(bits)}));
}

uint64_t Values::bits(size_t index) const {
    if (data_->type.limbs() != 1)
        fail({}, "a value of type {} does not have 1 to 64 bits", type());
    return tokenAt(*data_, index)[0];
}

std::string Values::json() const {
    return report::toJson(data_->limbs, data_->count, data_->type).dump();
}

std::string Values::preview(size_t indent) const {
    return report::preview(data_->limbs, data_->count, data_->type, indent);
}

size_t Values::size() const {
    return data_->count;
}

std::string Values::type() const {
    return data_->type.spelling();
}

int64_t Values::integer(size_t index) const {
    if (!data_->type.isIntegral() || data_->type.limbs() != 1)
        fail({}, "a value of type {} is no integer of 1 to 64 bits", type());
    return integerValue(tokenAt(*data_, index)[0], data_->type.width());
}

double Values::real(size_t index) const {
    if (!data_->type.is(Type::Kind::Float))
        fail({}, "a value of type {} is no float", type());
    return realValue(tokenAt(*data_, index)[0], data_->type.width());
}

std::string Values::text(size_t index) const {
    return formatLiteral(tokenAt(*data_, index), data_->type);
}

std::vector<int64_t> Values::integers() const {
    std::vector<int64_t> all(size());
    for (size_t i = 0; i < all.size(); ++i)
        all[i] = integer(i);
    return all;
}

std::vector<double> Values::reals() const {
    std::vector<double> all(size());
    for (size_t i = 0; i < all.size(); ++i)
        all[i] = real(i);
    return all;
}

} // namespace sluice
