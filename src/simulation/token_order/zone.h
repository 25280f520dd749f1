#pragma once

#include <span>

#include "simulation/token_order/timing.h"

namespace sluice::token_order {

/// For each two of some times, how much later the one is than the other at least. Bases of terms
/// are positions among them.
class Zone {
public:
    using Distance = int8_t;
    /// A greater distance counts as this, and one below its negative as none.
    static constexpr int range = 24;
    static constexpr Distance loose = -4 * range;

    Zone() = default;
    /// Nothing is known of them.
    explicit Zone(size_t size)
        : size_(size), stride_(size / lanes + 1), rows_(size * stride_, Lanes{} + loose) {}
    /// These are their values.
    explicit Zone(LimbSpan times);

    size_t size() const { return size_; }
    Distance operator()(size_t later, size_t earlier) const { return row(later)[earlier]; }
    Distance between(Term later, Term earlier) const {
        const Distance distance = (*this)(later.base, earlier.base);
        return distance == loose ? loose : narrowed(distance + later.offset - earlier.offset);
    }
    void set(size_t later, size_t earlier, Distance distance) { row(later)[earlier] = distance; }

    /// Takes over what another zone knows of its first times. The rest is left to be assigned.
    void copyFrom(const Zone& other, size_t count);
    /// One of the first `count` times becomes a node of others among them.
    void assign(uint32_t time, Timing::Node::Kind kind, Term a, Term b, size_t count);
    /// Keeps only what also holds of the first times of another zone, and gives whether that is
    /// less. A distance that has fallen often is given up, so this ends soon.
    bool join(const Zone& other);

private:
    static constexpr size_t lanes = 16;
    using Lanes [[gnu::vector_size(lanes)]] = Distance;

    static constexpr Distance narrowed(int64_t distance) {
        return static_cast<Distance>(distance < -range ? loose
                                                       : std::min<int64_t>(distance, range));
    }
    Distance* row(size_t time) { return reinterpret_cast<Distance*>(&rows_[time * stride_]); }
    const Distance* row(size_t time) const {
        return reinterpret_cast<const Distance*>(&rows_[time * stride_]);
    }

    size_t size_ = 0;
    size_t stride_ = 0;
    std::vector<Lanes> rows_;
    std::vector<Lanes> falls_;
};

} // namespace sluice::token_order
