#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sluice {

/// An index that cannot stand in for one of another kind.
template <class Tag>
struct Id {
    uint32_t index = UINT32_MAX;

    explicit operator bool() const { return index != UINT32_MAX; }
    bool operator==(const Id&) const = default;
    bool operator<(const Id& other) const { return index < other.index; }
};

/// The first `count` ids of a kind, for a loop.
template <class Key>
struct IdRange {
    struct Iterator {
        uint32_t index;
        Key operator*() const { return Key{index}; }
        void operator++() { ++index; }
        bool operator==(const Iterator&) const = default;
    };
    uint32_t count;
    Iterator begin() const { return {0}; }
    Iterator end() const { return {count}; }
};

/// A vector that is indexed by one kind of id.
template <class Key, class Item>
class IdVector {
public:
    IdVector() = default;
    explicit IdVector(size_t size, const Item& item = {}) : items_(size, item) {}

    Key add(Item item) {
        items_.push_back(std::move(item));
        return {static_cast<uint32_t>(items_.size() - 1)};
    }
    decltype(auto) operator[](Key key) { return items_[key.index]; }
    decltype(auto) operator[](Key key) const { return items_[key.index]; }
    bool operator==(const IdVector&) const = default;
    size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    auto begin() { return items_.begin(); }
    auto end() { return items_.end(); }
    auto begin() const { return items_.begin(); }
    auto end() const { return items_.end(); }

    /// The ids that exist now. Items may be added while they are walked.
    IdRange<Key> ids() const { return {static_cast<uint32_t>(items_.size())}; }

private:
    std::vector<Item> items_;
};

} // namespace sluice
