#include "units/queue.h"

namespace sluice::units {

using logic::Role;

Queue::Queue(logic::Builder& logic, uint64_t capacity, unsigned width, LimbSpan initial) {
    if (capacity == 1 || width == 0) {
        oldest_ = only_ = logic.newRegister(Role::Data, width, initial);
        return;
    }
    ring_ = logic.array(capacity, width, initial);
    const uint64_t end = (initial.size() / limbsFor(width)) & maskOf(ring_.addressBits);
    head_ = logic.newRegister(Role::Data, ring_.addressBits);
    tail_ = logic.newRegister(Role::Data, ring_.addressBits, {&end, 1});
    oldest_ = ring_[head_];
}

void Queue::update(Bit push, Word value, Bit pop) const {
    if (!ring_.builder) {
        only_.load(push, value);
        return;
    }
    ring_.write(push, tail_, value);
    tail_.load(push, tail_ + tail_.like(1));
    head_.load(pop, head_ + head_.like(1));
}

void Queue::get(const Storage& storage, std::span<HeldToken> tokens) const {
    for (size_t i = 0; i < tokens.size(); ++i)
        for (unsigned limb = 0; limb < oldest_.limbs(); ++limb)
            tokens[i].value.push_back(
                ring_.builder ? storage.arrays[ring_.index + limb]
                                              [(storage[head_][0] + i) & maskOf(ring_.addressBits)]
                              : storage[only_][limb]);
}

void Queue::set(const Storage& storage, std::span<const HeldToken> tokens) const {
    if (ring_.builder) {
        storage[head_][0] = 0;
        storage[tail_][0] = tokens.size() & maskOf(ring_.addressBits);
    }
    for (size_t i = 0; i < tokens.size(); ++i)
        for (unsigned limb = 0; limb < oldest_.limbs(); ++limb)
            if (ring_.builder)
                storage.arrays[ring_.index + limb].set(i, tokens[i].value[limb]);
            else
                storage[only_][limb] = tokens[i].value[limb];
}

Occupancy::Occupancy(logic::Builder& logic, uint64_t capacity, uint64_t initial)
    : capacity_(capacity),
      count_(logic.newRegister(capacity > deepestControl ? Role::Data : Role::Control,
                               bitsToIndex(capacity + 1), {&initial, 1})) {
    if (capacity > deepestControl) {
        empty_ = logic.flag(initial == 0);
        full_ = logic.flag(initial == capacity);
    } else {
        empty_ = {decide(equal(count_, 0))};
        full_ = {decide(equal(count_, capacity))};
    }
}

void Occupancy::set(const Storage& storage, uint64_t count) const {
    storage[count_][0] = count;
    if (capacity_ > deepestControl) {
        storage[empty_] = count == 0;
        storage[full_] = count == capacity_;
    }
}

void Occupancy::update(Bit up, Bit down) const {
    const Bit changes = up ^ down;
    const Word next = count_ + select(up, count_.like(1), count_.like(-1));
    count_.load(changes, next);
    std::vector<logic::UpDownCounter>& counters = up.builder->draft().counters;
    counters.push_back({count_.index, up.signal, down.signal});
    if (capacity_ > deepestControl) {
        counters.insert(counters.end(), {{empty_.index, down.signal, up.signal},
                                         {full_.index, up.signal, down.signal}});
        empty_.next(select(changes, down & decide(equal(next, 0)), empty_));
        full_.next(select(changes, up & decide(equal(next, capacity_)), full_));
    }
}

} // namespace sluice::units
