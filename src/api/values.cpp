#include "api/data.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice {
namespace {

LimbSpan tokenAt(const Values::Data& data, size_t index) {
    if (index >= data.count)
        fail({}, "there is no value {} among {}", index, counted(data.count, "value"));
    return LimbSpan(data.limbs).subspan(index * data.type.limbs(), data.type.limbs());
}

} // namespace

Values makeValues(const Type& type, size_t count, LimbSpan limbs) {
    return Values(
        std::make_shared<Values::Data>(Values::Data{type, count, {limbs.begin(), limbs.end()}}));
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
