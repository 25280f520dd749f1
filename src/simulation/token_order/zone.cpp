#include "simulation/token_order/zone.h"

namespace sluice::token_order {
namespace {

/// After so many falls, a distance falls to the next of these: `usual`, what is less down to 0, and
/// none.
constexpr Zone::Distance mostFalls = 2;
constexpr Zone::Distance usual = 2;

} // namespace

Zone::Zone(LimbSpan times) : Zone(times.size()) {
    for (size_t i = 0; i < size_; ++i)
        for (size_t j = 0; j < size_; ++j)
            row(i)[j] = narrowed(static_cast<int64_t>(times[i] - times[j]));
}

void Zone::copyFrom(const Zone& other, size_t count) {
    for (size_t i = 0; i < count; ++i)
        for (size_t j = 0; j * lanes < count; ++j)
            rows_[i * stride_ + j] = other.rows_[i * other.stride_ + j];
}

void Zone::assign(uint32_t time, Timing::Node::Kind kind, Term a, Term b, size_t count) {
    using Kind = Timing::Node::Kind;
    static constexpr auto narrow = [] {
        std::array<Distance, 256> table{};
        for (size_t i = 0; i < table.size(); ++i)
            table[i] = narrowed(static_cast<Distance>(i));
        return table;
    }();
    const size_t step = stride_ * lanes;
    Distance* const end = row(0) + count * step;
    if (kind == Kind::Unknown || std::max(std::abs(a.offset), std::abs(b.offset)) > range) {
        std::fill_n(row(time), count, loose);
        kind = Kind::Unknown;
    }
    const auto plusA = static_cast<Distance>(a.offset);
    const auto plusB = static_cast<Distance>(b.offset);
    for (size_t i = 0; kind != Kind::Unknown && i * lanes < count; ++i) {
        const Lanes x = rows_[a.base * stride_ + i] + plusA;
        const Lanes y = rows_[b.base * stride_ + i] + plusB;
        const Lanes z = (kind == Kind::Max ? x > y : x < y) ? x : y;
        rows_[time * stride_ + i] = z < -range ? Lanes{} + loose : z > range ? Lanes{} + range : z;
    }
    if (kind == Kind::Unknown || kind == Kind::Later)
        for (Distance* other = row(0); other < end; other += step)
            other[time] = loose;
    else
        for (Distance* other = row(0); other < end; other += step)
            other[time] = narrow[static_cast<uint8_t>(
                std::min(other[a.base] - plusA, other[b.base] - plusB))];
    row(time)[time] = 0;
}

bool Zone::join(const Zone& other) {
    falls_.resize(rows_.size());
    Lanes any{};
    Lanes inside{}; // of a row's last lanes
    for (size_t lane = 0; lane < size_ % lanes; ++lane)
        inside[lane] = -1;

    for (size_t time = 0, i = 0; time < size_; ++time)
        for (size_t j = 0; j < stride_; ++j, ++i) {
            const Lanes less = other.rows_[time * other.stride_ + j];
            const Lanes falls = (less < rows_[i]) & (j + 1 < stride_ ? ~Lanes{} : inside);
            const Lanes often = (falls_[i] -= falls) > mostFalls;
            const Lanes widened = less < 0       ? Lanes{} + loose
                                  : less > usual ? Lanes{} + usual
                                                 : less;
            rows_[i] = falls ? (often ? widened : less) : rows_[i];
            any |= falls;
        }
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(any);
    return (halves[0] | halves[1]) != 0;
}

} // namespace sluice::token_order
