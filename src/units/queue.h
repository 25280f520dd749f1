#pragma once

#include "units/rules.h"

namespace sluice::units {

/// The values of up to `capacity` tokens, in the order of their arrival. Its user keeps count.
///
/// They lie in a ring, so a token is written once and read once however deep the unit is.
class Queue {
public:
    /// `initial` has the limbs of the tokens that it starts with, the oldest first.
    Queue(logic::Builder& logic, uint64_t capacity, unsigned width, LimbSpan initial = {});

    Word oldest() const { return oldest_; }
    /// Call this once. Both may hold in one cycle, also when it is full.
    void update(Bit push, Word value, Bit pop) const;

    /// Read the values of its tokens between two cycles, and write them.
    void get(const Storage& storage, std::span<HeldToken> tokens) const;
    void set(const Storage& storage, std::span<const HeldToken> tokens) const;

private:
    logic::Register only_; ///< stands for the ring at a capacity of 1
    logic::Array ring_;
    logic::Register head_;
    logic::Register tail_;
    Word oldest_;
};

/// How many tokens a unit holds, from 0 to `capacity`.
class Occupancy {
public:
    Occupancy(logic::Builder& logic, uint64_t capacity, uint64_t initial = 0);

    Bit empty() const { return empty_; }
    Bit full() const { return full_; }
    Word count() const { return count_; }
    /// Call this once.
    void update(Bit up, Bit down) const;

    /// The count between two cycles.
    uint64_t get(const Storage& storage) const { return storage[count_][0]; }
    void set(const Storage& storage, uint64_t count) const;

private:
    /// A count above this is data, and only its ends are control. Otherwise each level that the
    /// count passes through would multiply the states that replay has to record.
    static constexpr uint64_t deepestControl = 8;

    uint64_t capacity_;
    logic::Register count_;
    Flag empty_;
    Flag full_;
};

} // namespace sluice::units
