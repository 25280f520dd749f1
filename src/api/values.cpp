#include "api/data.h"
#include "dialects/load.h"
#include "support/limits.h"
#include "support/literal.h"
#include "support/reals.h"
#include "support/text.h"

namespace sluice {
namespace {

Limbs tokenAt(const Values::Data& data, size_t index) {
    if (index >= data.count)
        fail({}, "there is no value {} among {}", index, counted(data.count, "value"));
    return WordSpan(*data.words).token(index, data.type.limbs());
}

Values valuesOf(std::string_view typeName, const values::Given& numbers) {
    const Type type = dialects::typeNamed(typeName);
    const values::Given given = numbers.groupedAs(type, "a value");
    return Values(std::make_shared<Values::Data>(
        Values::Data{type, given.size(), given.words(type, "a value")}));
}

} // namespace

Values wordsOf(const Memory& memory, std::vector<int64_t> shape,
               std::shared_ptr<const Words> words) {
    const Type& type = memory.type.element();
    if (words->bytes() != type.limbBytes())
        words = std::make_shared<Words>(type.limbBytes(), *words);
    return Values(std::make_shared<Values::Data>(
        Values::Data{type, words->size() / type.limbs(), std::move(words), std::move(shape)}));
}

Values tokensOf(const Port& result, const units::Delivery& delivery, bool single,
                const std::shared_ptr<const void>& owner) {
    const size_t limbs = delivery.tokens * result.type.limbs();
    Values::Data data =
        owner && delivery.values.size() == limbs &&
                delivery.values.bytes() == result.type.limbBytes()
            ? Values::Data{result.type, delivery.tokens, {owner, &delivery.values}}
            : makeValues(result.type, delivery.tokens, WordSpan(delivery.values).subspan(0, limbs))
                  .data();
    if (!single)
        data.shape = {static_cast<int64_t>(delivery.tokens)};
    return Values(std::make_shared<Values::Data>(std::move(data)));
}

values::Given givenOf(const Values& values) {
    const Values::Data& data = values.data();
    if (data.given)
        return *data.given;
    return {.list = data.count != 1,
            .typed =
                std::make_shared<values::Typed>(values::Typed{data.type, data.count, data.words})};
}

values::Given givenOf(const Values::Numbers& numbers, bool list) {
    using Encoding = Values::Numbers::Encoding;
    using Kind = values::Numbers::Kind;
    const auto [kind, name] = numbers.encoding == Encoding::Double ? std::pair(Kind::Real, "double")
                              : numbers.encoding == Encoding::Signed
                                  ? std::pair(Kind::Signed, "signed integers")
                                  : std::pair(Kind::Unsigned, "unsigned integers");
    return {.list = list,
            .numbers = std::make_shared<values::Numbers>(
                values::Numbers{kind, name, Words(8, numbers.words)})};
}

Values Values::parse(std::string_view type, std::string_view list) {
    const auto items = splitList(list);
    return valuesOf(type, {.items = {items.begin(), items.end()}});
}

Values Values::fromNumbers(std::string_view type, const Numbers& numbers) {
    return valuesOf(type, givenOf(numbers, false));
}

Values Values::fromBits(std::string_view type, std::vector<uint64_t> bits) {
    const Type own = dialects::typeNamed(type);
    if (own.limbs() != 1 ||
        std::ranges::any_of(bits, [&](uint64_t word) { return word > maskOf(own.width()); }))
        fail({}, "these are no bit patterns of {}", type);
    return makeValues(own, bits.size(), bits);
}

uint64_t Values::bits(size_t index) const {
    if (data_->type.limbs() != 1)
        fail({}, "a value of type {} does not have 1 to 64 bits", type());
    return index < data_->count ? (*data_->words)[index] : tokenAt(*data_, index)[0];
}

std::string Values::json() const {
    return report::toJson(*data_->words, data_->count, data_->type).dump();
}

std::string Values::preview(size_t indent) const {
    return report::preview(*data_->words, data_->count, data_->type, indent);
}

const InputFiles& Values::files() const {
    return data_->files;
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
    const uint64_t word = tokenAt(*data_, index)[0];
    return data_->type.isShownUnsigned() ? static_cast<int64_t>(word)
                                         : signedValue(word, data_->type.width());
}

double Values::real(size_t index) const {
    if (!data_->type.is(Type::Kind::Float))
        fail({}, "a value of type {} is no float", type());
    return realValue(tokenAt(*data_, index)[0], data_->type);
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
