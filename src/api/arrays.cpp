// Values as whole arrays: from programs and files, and back.

#include <algorithm>
#include <cmath>

#include "api/data.h"
#include "support/limits.h"
#include "support/shape.h"
#include "support/text.h"
#include "values/formats.h"
#include "values/npy.h"

namespace sluice {
namespace {

using NumberKind = values::Numbers::Kind;

/// Until they get a type, numbers from an array count as the tokens that have their bits.
Values untyped(values::Given given, InputFiles files = {}) {
    Values::Data data{Type::none(), given.size(), std::make_shared<Words>(), given.shape};
    if (const auto& numbers = given.numbers) {
        const unsigned width = 8 * numbers->words.bytes();
        const bool real = numbers->kind >= NumberKind::Real;
        data.type = real                                  ? Type::real(width)
                    : numbers->kind == NumberKind::Signed ? Type::integer(width)
                                                          : Type::integer(width).shownUnsigned();
        data.words = {numbers, &numbers->words};
    } else if (given.shape.empty() || std::ranges::count(given.shape, Type::dynamicSize) > 0 ||
               given.shape.back() == 1) {
        data.shape = {static_cast<int64_t>(given.size())};
    }
    data.given = std::move(given);
    data.files = std::move(files);
    return Values(std::make_shared<Values::Data>(std::move(data)));
}

/// The bit patterns of f16 numbers. Words of 16 bits and hexadecimal text are those already.
values::Given halvesOf(values::Given given, std::string_view what,
                       std::vector<Diagnostic>* warnings) {
    const auto isHex = [](const std::string& item) { return lowerCase(item).starts_with("0x"); };
    if (given.numbers && given.numbers->words.bytes() == 2) {
        given.numbers = std::make_shared<values::Numbers>(
            values::Numbers{NumberKind::Unsigned, given.numbers->typeName, given.numbers->words});
        return given;
    }
    if (given.typed && given.typed->type == Type::integer(16))
        return given;
    if (!given.items.empty() && std::ranges::all_of(given.items, isHex))
        return given;
    if (std::ranges::any_of(given.items, isHex))
        fail(given.origin, "{} has both numbers and bit patterns; write them all in one way", what);

    return {.numbers = std::make_shared<values::Numbers>(values::Numbers{
                NumberKind::Unsigned, "float16", *given.words(Type::real(16), what, warnings)})};
}

} // namespace

Values Values::fromArray(const Array& array) {
    const auto kind = static_cast<NumberKind>(array.kind);
    const unsigned least = kind == NumberKind::Complex ? 4 : kind == NumberKind::Real ? 2 : 1;
    if (!std::has_single_bit(array.bytes) || array.bytes < least || array.bytes > 8 ||
        std::ranges::any_of(array.shape, [](int64_t size) { return size < 0; }))
        fail({}, "sluice takes arrays of integers and floats of up to 64 bits");
    if (wordsIn(array.shape) > limits::memoryWords)
        fail({}, "this array has more than the limit of {} words", grouped(limits::memoryWords));
    const WordSpan words(array.data, wordsIn(array.shape) * (kind == NumberKind::Complex ? 2 : 1),
                         array.bytes);
    return untyped({.list = !array.shape.empty(),
                    .numbers = std::make_shared<values::Numbers>(values::Numbers{
                        kind, values::numpyName(kind, array.bytes), Words(array.bytes, words)}),
                    .shape = array.shape});
}

Values Values::fromFields(const std::vector<Values>& fields, const std::optional<Values>& rows) {
    values::Given given = rows ? givenOf(*rows) : values::Given();
    for (const Values& field : fields)
        given.fields.push_back(givenOf(field));
    return untyped(std::move(given));
}

std::vector<std::pair<std::string, Values>> Values::fields() const {
    const Type& own = data_->type;
    std::vector<std::pair<std::string, Values>> all;
    size_t first = 0;
    for (const Type& type : own.fields()) {
        Words words(type.limbBytes(), size() * type.limbs());
        for (size_t i = 0; i < size(); ++i)
            words.write(i * type.limbs(),
                        WordSpan(*data_->words).subspan(i * own.limbs() + first, type.limbs()));
        first += type.limbs();
        all.emplace_back(
            own.fieldNames().empty() ? "" : own.fieldNames()[all.size()],
            std::make_shared<Data>(
                Data{type, size(), std::make_shared<Words>(std::move(words)), data_->shape}));
    }
    return all;
}

Values Values::read(std::string_view value) {
    InputFiles files;
    values::Given given = api::readGiven({"in", value, {}}, files);
    return untyped(std::move(given), std::move(files));
}

Values Values::as(std::string_view type, std::string_view what,
                  std::vector<Diagnostic>* warnings) const {
    values::Given given = givenOf(*this);
    if (given.random)
        fail({}, "{} needs values, and cannot be 'random' here", what);
    if (type == "f16")
        given = halvesOf(std::move(given), what, warnings);
    const auto& numbers = given.numbers;
    const bool complex = type == "complex64" && numbers && numbers->kind == NumberKind::Complex;
    if (type == "complex64" && !complex && shape().size() > 1)
        fail(given.origin, "{} needs a matrix of complex numbers, or one list of their parts",
             what);
    if (complex)
        given.numbers = std::make_shared<values::Numbers>(
            values::Numbers{NumberKind::Real, numbers->typeName, numbers->words});

    const Type wanted = parse(type == "f16"         ? "i16"
                              : type == "complex64" ? "f32"
                                                    : type,
                              "")
                            .data()
                            .type;
    const bool isUnsigned = numbers && numbers->kind == NumberKind::Unsigned;
    given = given.groupedAs(wanted, what, warnings);
    return Values(
        std::make_shared<Data>(Data{isUnsigned ? wanted.shownUnsigned() : wanted, given.size(),
                                    given.words(wanted, what, warnings),
                                    wanted.isComposite() ? std::nullopt : std::optional(shape())}));
}

Values Values::transposed() const {
    if (data_->type.limbs() != 1)
        fail({}, "values of type {} cannot be transposed", type());
    std::vector<int64_t> reversed = shape();
    std::ranges::reverse(reversed);
    return Values(std::make_shared<Data>(
        Data{data_->type, data_->count,
             std::make_shared<Words>(values::fromColumnMajor(*data_->words, reversed)), reversed}));
}

std::vector<int64_t> Values::shape() const {
    return data_->shape.value_or(
        std::vector(data_->count == 1 ? 0 : 1, static_cast<int64_t>(data_->count)));
}

Values::Array Values::array() const {
    const Type& own = data_->type.innermost();
    if (own.limbs() != 1 || own.isComposite())
        fail({}, "values of type {} are no array of numbers", type());
    const Array::Kind kind = data_->count > wordsIn(shape()) ? Array::Kind::Complex
                             : own.is(Type::Kind::Float)     ? Array::Kind::Real
                             : own.isShownUnsigned()         ? Array::Kind::Unsigned
                                                             : Array::Kind::Signed;
    std::vector<int64_t> axes = shape();
    std::ranges::copy(data_->type.dimensions(), std::back_inserter(axes));
    return {kind, data_->words->bytes(), std::move(axes), data_->words->data()};
}

std::string Values::fileContents(const std::filesystem::path& path) const {
    std::vector<int64_t> sizes = shape();
    const values::ValueWriter writer = values::writerFor(path, data_->type, {});
    if (data_->count > wordsIn(sizes) && writer != values::writeNpy)
        fail({}, "{}: only a .npy file holds complex numbers", path.string());
    if (data_->type.limbs() == 0)
        fail({}, "{}: these tokens carry no data", path.string());
    return writer(*data_->words, data_->type, sizes);
}

} // namespace sluice
