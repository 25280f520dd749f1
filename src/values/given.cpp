#include "values/given.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/ranges.h>

#include "sluice/random.h"
#include "support/limits.h"
#include "support/literal.h"
#include "support/reals.h"
#include "support/shape.h"
#include "support/text.h"

namespace sluice::values {
namespace {

std::pair<std::string_view, std::string_view> splitBounds(std::string_view bounds) {
    const size_t dots = bounds.find("..");
    if (dots == std::string_view::npos)
        throw BadLiteral(fmt::format("'{}' is no range such as 0..9", clip(bounds)));
    return {bounds.substr(0, dots), bounds.substr(dots + 2)};
}

void addRandomReal(const Type& type, std::string_view bounds, Random& random, Limbs& into) {
    const auto [lowText, highText] = splitBounds(bounds.empty() ? "-4..4" : bounds);
    Limbs ends;
    parseLiteral(lowText, type, ends);
    parseLiteral(highText, type, ends);
    const double low = realValue(ends[0], type);
    const double high = realValue(ends[1], type);
    if (!(low <= high) || !std::isfinite(low) || !std::isfinite(high))
        throw BadLiteral(fmt::format("the range {} is empty or has no end", bounds));
    const double value = std::lerp(low, high, random.fraction());
    into.push_back(nearestReal(value, type));
}

void addRandomInteger(const Type& type, std::string_view bounds, Random& random, Limbs& into) {
    int64_t low = 0;
    int64_t high = type.width() >= 7 ? 99 : (int64_t{1} << type.width()) - 1;
    if (!bounds.empty()) {
        const auto bound = [&](std::string_view text) {
            Limbs value;
            parseLiteral(text, type, value); // it must fit the type, and then the generator
            value.clear();
            parseLiteral(text, Type::integer(64), value);
            return static_cast<int64_t>(value[0]);
        };
        const auto [lowText, highText] = splitBounds(bounds);
        low = bound(lowText);
        high = bound(highText);
        if (low > high)
            throw BadLiteral(fmt::format("the range {} is empty", bounds));
    }
    const Limbs token = limbsOf(random.between(low, high), type.width());
    into.insert(into.end(), token.begin(), token.end());
}

void addRandom(const Type& type, std::string_view bounds, Random& random, Limbs& into) {
    if (type.isComposite())
        for (const Type& field : type.fields())
            addRandom(field, bounds, random, into);
    else if (type.is(Type::Kind::Float))
        addRandomReal(type, bounds, random, into);
    else if (type.isIntegral())
        addRandomInteger(type, bounds, random, into);
}

/// A bit pattern that is too wide for an integer type, as the signed number that its digits spell.
std::string withoutSignExtension(const std::string& text, const Type& type) {
    const auto bits = static_cast<unsigned>(4 * text.size() - 8);
    if (!type.isIntegral() || !text.starts_with("0xf") || bits <= type.width() || bits > 64)
        return text;
    Limbs value;
    parseLiteral(text, Type::integer(bits), value);
    return formatLiteral(value, Type::integer(bits));
}

/// After how many words a row, a plane and so on ends.
std::set<uint64_t> strides(std::span<const int64_t> shape) {
    std::set<uint64_t> all{1};
    for (size_t i = 0; i < shape.size(); ++i)
        all.insert(wordsIn(shape.subspan(i)));
    return all;
}

bool isRagged(const Given& given) {
    return std::ranges::count(given.shape, Type::dynamicSize) > 0;
}

[[noreturn]] void misshapen(const Given& given, std::string message) {
    Diagnostic error = diagnose(Severity::Error, given.origin, std::move(message));
    if (!given.numbers && given.shape.size() == 2 && given.shape[1] != 1)
        error.notes.push_back(
            noteAt({}, "a table must hold only the values: no column of row numbers, no numbers as "
                       "headings, and decimal commas only between semicolons or quotes"));
    throw Error(Status::Error, std::move(error));
}

} // namespace

std::string Given::layout() const {
    if (isRagged(*this))
        return fmt::format("{} of different lengths", counted(shape[0], "row"));
    return fmt::format(
        "{} {}", shape.empty() ? fmt::to_string(size()) : fmt::format("{}", fmt::join(shape, "x")),
        numbers ? numbers->typeName
        : typed ? typed->type.spelling()
                : "cells");
}

Given Given::fromText(std::string_view text) {
    text = trim(text);
    if (text == "random" || text.starts_with("random:"))
        return {.random = std::string(text.substr(std::min<size_t>(text.size(), 7)))};
    const bool bracketed = text.starts_with('[') && text.ends_with(']');
    std::string flat(text); // nested lists are arrays, in row-major order
    std::erase_if(flat, [&](char c) { return bracketed && (c == '[' || c == ']'); });
    const auto items = splitList(flat);
    if (items.empty() && !bracketed)
        return {.items = {""}};
    Given given{.items = {items.begin(), items.end()}, .list = bracketed || items.size() > 1};
    for (size_t open = text.find('[', 1); bracketed && open != text.npos;) {
        const size_t next = text.find_first_of("[]", open + 1);
        if (text[next] == ']')
            given.addRow(std::ssize(splitList(text.substr(open + 1, next - open - 1))));
        open = text.find('[', next);
    }
    return given;
}

Limbs Given::tokens(const Type& type, std::string_view what,
                    std::vector<Diagnostic>* warnings) const {
    return words(type, what, warnings)->unpacked();
}

std::shared_ptr<const Words> Given::words(const Type& type, std::string_view what,
                                          std::vector<Diagnostic>* warnings) const {
    if (warnings && !skipped.empty())
        warnings->push_back(noteAt(origin,
                                   "{}: the values start here; {} above {} taken for a heading",
                                   what, listed(skipped), skipped.size() > 1 ? "are" : "is"));
    if (!fields.empty() && !numbers && items.empty())
        fail(origin, "{} needs values of type {}, but these are tuples", what, type.spelling());
    if (rounded && !type.is(Type::Kind::Float))
        fail(origin, "{}: write an integer of this size as a string, so that JSON keeps its digits",
             what);
    if (numbers && !numbers->canBe(type))
        fail(origin, "{} needs values of type {}, but these are {}", what, type.spelling(),
             numbers->typeName);
    if (size() * type.limbs() > limits::memoryWords)
        fail(origin, "the values of {} are more than the limit of {} words", what,
             grouped(limits::memoryWords));
    if (typed && typed->type != type)
        fail(origin, "{} needs values of type {}, but these are {}", what, type.spelling(),
             typed->type.spelling());
    if (typed)
        return typed->words;
    if (numbers && numbers->areAllTokensOf(type))
        return {numbers, &numbers->words};

    const auto packed = std::make_shared<Words>(type.limbBytes(), size() * type.limbs());
    Limbs limbs;
    size_t inexact = 0;
    for (size_t i = 0; i < size(); ++i) {
        try {
            limbs.clear();
            if (numbers)
                inexact += numbers->convert(i, type, limbs) ? 0 : 1;
            else
                parseLiteral(bitPatterns ? withoutSignExtension(items[i], type) : items[i], type,
                             limbs);
            packed->write(i * type.limbs(), limbs);
        } catch (const BadLiteral& bad) {
            fail(Origin{origin.source, offsets.empty() ? origin.offset : offsets[i]}, "{}{}: {}",
                 what, list ? fmt::format("[{}]", i) : "", bad.what());
        }
    }
    if (inexact > 0 && warnings)
        warnings->push_back(warningAt(origin, "{}: {} rounded from {} to {}", what,
                                      counted(inexact, "value"), numbers->typeName,
                                      type.spelling()));
    return packed;
}

void Given::requireShape(std::span<const int64_t> wanted, const Type& element,
                         std::string_view what) const {
    const std::string array = describeArray(wanted, element);
    if (size() != wordsIn(wanted))
        misshapen(*this, fmt::format("{} is {} and so needs {}, but has {}{}", what, array,
                                     counted(wordsIn(wanted), "value"), grouped(size()),
                                     shape.empty() ? "" : " (" + layout() + ")"));
    if (isRagged(*this))
        return;
    const auto ours = strides(shape);
    const auto theirs = strides(wanted);
    if (!std::ranges::includes(ours, theirs) && !std::ranges::includes(theirs, ours))
        fail(origin, "{} is {}, but its values are {}; transpose, reshape or flatten them", what,
             array, layout());
}

void Given::requireFlat(const Type& type, std::string_view what,
                        std::vector<Diagnostic>& warnings) const {
    const auto refuseAs = [&](std::string_view doubt) {
        misshapen(*this, fmt::format("{} needs one row or one column of values, but these are {}{}",
                                     what, layout(), doubt));
    };
    if (isRagged(*this))
        refuseAs("");
    if (numbers || typed || strides(shape).size() <= 2 || shape.back() != 2)
        return;

    // Two columns may also be one, with row numbers or with decimal commas.
    const auto isWhole = [](const std::string& item) {
        return toNumber<int64_t>(item).has_value();
    };
    const int64_t first = toNumber<int64_t>(items[0]).value_or(-1);
    bool numbered = first == 0 || first == 1;
    for (size_t i = 0; i < items.size(); i += 2)
        numbered &= toNumber<int64_t>(items[i]) == first + static_cast<int64_t>(i / 2);
    if (numbered)
        refuseAs(", and the first column seems to number the rows");
    if (type.is(Type::Kind::Float) && std::ranges::all_of(items, isWhole))
        refuseAs(", and the commas may be decimal ones");
    warnings.push_back(noteAt(origin, "{}: both columns are taken, row by row", what));
}

Words randomTokens(const Type& type, uint64_t count, std::string_view bounds, uint64_t seed,
                   std::string_view name) {
    Random random(seed, name);
    Words words(type.limbBytes(), count * type.limbs());
    Limbs limbs;
    try {
        for (uint64_t i = 0; i < count; ++i) {
            limbs.clear();
            addRandom(type, bounds, random, limbs);
            words.write(i * type.limbs(), limbs);
        }
    } catch (const BadLiteral& bad) {
        fail({}, "{}: {}", name, bad.what());
    }
    return words;
}

} // namespace sluice::values
