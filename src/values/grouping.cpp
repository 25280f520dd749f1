// Tuples and vectors from the numbers that they are made of.

#include "support/limits.h"
#include "support/shape.h"
#include "support/text.h"
#include "values/given.h"

namespace sluice::values {
namespace {

Given typedAs(const Type& type, size_t count, std::shared_ptr<const Words> words,
              const Given& from) {
    return {.list = from.list,
            .origin = from.origin,
            .typed = std::make_shared<Typed>(Typed{type, count, std::move(words)})};
}

/// Each field has its values apart from those of the others.
Given fromFields(const Given& given, const Type& type, std::string_view what,
                 std::vector<Diagnostic>* warnings) {
    if (given.fields.size() != type.fields().size())
        fail(given.origin, "{} needs values of type {}, but these have {}", what, type.spelling(),
             counted(given.fields.size(), "field"));
    const auto words = std::make_shared<Words>(type.limbBytes());
    Given whole;
    for (size_t i = 0, first = 0; i < given.fields.size(); first += type.fields()[i++].limbs()) {
        const Type& own = type.fields()[i];
        const std::string name = fmt::format("field {} of {}", i, what);
        const Given field = given.fields[i].groupedAs(own, name, warnings);
        if (i == 0) {
            whole = typedAs(type, field.size(), words, field);
            whole.shape = field.shape;
            words->resize(field.size() * type.limbs());
        }
        if (field.size() != whole.size() || field.list != whole.list)
            fail(given.origin, "{} has {}, but field 0 has {}", name,
                 counted(field.size(), "value"), grouped(whole.size()));
        const std::shared_ptr<const Words> limbs = field.words(own, name, warnings);
        for (size_t token = 0, from = 0; token < field.size(); ++token)
            for (size_t limb = 0; limb < own.limbs(); ++limb)
                words->set(token * type.limbs() + first + limb, (*limbs)[from++]);
    }
    return whole;
}

/// The shape of the tokens, if the last axes hold one of them each.
std::optional<std::vector<int64_t>> shapeOfTokens(const Given& given, const Type& type) {
    const auto perToken = static_cast<int64_t>(type.scalars().size());
    std::vector<int64_t> shape = given.shape;
    const bool isColumn = !given.numbers && shape.size() == 2 && shape.back() == 1;
    if (given.rowLength != 0 || shape.size() <= 1 || isColumn) {
        const int64_t row = given.rowLength;
        const bool rowsFit = row == 0 || row == perToken ||
                             (type.is(Type::Kind::Vector) && row == type.dimensions().back());
        if (!rowsFit || given.size() % perToken != 0)
            return {};
        const bool isOne = static_cast<int64_t>(given.size()) == perToken && row != perToken;
        return std::vector(isOne ? 0 : 1, static_cast<int64_t>(given.size()) / perToken);
    }
    const std::vector<int64_t> own = type.dimensions();
    const bool hasOwnAxes = wordsIn(own) == static_cast<uint64_t>(perToken) &&
                            shape.size() >= own.size() &&
                            std::equal(own.rbegin(), own.rend(), shape.rbegin());
    if (!hasOwnAxes && shape.back() != perToken)
        return {};
    shape.resize(shape.size() - (hasOwnAxes ? own.size() : 1));
    return shape;
}

/// Every `stride`-th number from `first` on.
Given columnOf(const Given& given, size_t first, size_t stride) {
    Given column{.list = true, .rounded = given.rounded, .origin = given.origin};
    if (const auto& all = given.numbers) {
        Words words(all->words.bytes(), given.size() / stride);
        for (size_t i = 0; i < words.size(); ++i)
            words.set(i, all->words[first + i * stride]);
        column.numbers =
            std::make_shared<Numbers>(Numbers{all->kind, all->typeName, std::move(words)});
    }
    for (size_t i = first; i < given.items.size(); i += stride) {
        column.items.push_back(given.items[i]);
        if (!given.offsets.empty())
            column.offsets.push_back(given.offsets[i]);
    }
    return column;
}

Given fromNumbers(const Given& given, const Type& type, std::string_view what,
                  std::vector<Diagnostic>* warnings) {
    const std::vector<Type> scalars = type.scalars();
    const auto shape = shapeOfTokens(given, type);
    if (!shape)
        fail(given.origin, "{} needs values of type {}, so rows of {}, but these are {}", what,
             type.spelling(), counted(scalars.size(), "number"),
             given.rowLength > 0   ? fmt::format("rows of {}", given.rowLength)
             : given.rowLength < 0 ? "rows of different lengths"
                                   : given.layout());
    const size_t count = given.size() / scalars.size();
    std::shared_ptr<const Words> words;
    if (std::ranges::count(scalars, scalars[0]) == std::ssize(scalars)) {
        words = given.words(scalars[0], what, warnings);
    } else {
        Given columns;
        for (size_t i = 0; i < scalars.size(); ++i)
            columns.fields.push_back(columnOf(given, i, scalars.size()));
        words = fromFields(columns, Type::tuple(scalars), what, warnings).typed->words;
    }
    Given tokens = typedAs(type, count, words, given);
    tokens.list = !shape->empty();
    tokens.shape = *shape;
    return tokens;
}

} // namespace

Given Given::groupedAs(const Type& type, std::string_view what,
                       std::vector<Diagnostic>* warnings) const {
    const bool hasNumbers = numbers || (!items.empty() && !items[0].starts_with('('));
    if (!type.isComposite() || type.limbs() == 0 || typed || (!hasNumbers && fields.empty()))
        return *this;
    const auto fits = [&](const Type& scalar) { return numbers && numbers->canBe(scalar); };
    return fields.empty() || (std::ranges::all_of(type.scalars(), fits))
               ? fromNumbers(*this, type, what, warnings)
               : fromFields(*this, type, what, warnings);
}

} // namespace sluice::values
