#pragma once

#include <algorithm>
#include <cstring>

#include "support/bits.h"

namespace sluice {

/// The bytes that a word of this width takes in an array: 1, 2, 4, or 8 for each limb.
constexpr unsigned bytesFor(unsigned width) {
    return width > 32 || width == 0 ? 8 : std::bit_ceil((width + 7) / 8);
}

/// A view of limbs that may be stored in fewer than 8 bytes each.
class WordSpan {
public:
    WordSpan(const void* data, size_t size, unsigned bytes)
        : data_(static_cast<const char*>(data)), size_(size), bytes_(bytes) {}
    WordSpan(LimbSpan limbs) : WordSpan(limbs.data(), limbs.size(), 8) {}
    WordSpan(const Limbs& limbs) : WordSpan(LimbSpan(limbs)) {}

    size_t size() const { return size_; }
    WordSpan subspan(size_t first, size_t count) const {
        return {data_ + first * bytes_, count, bytes_};
    }
    unsigned bytes() const { return bytes_; }
    const char* data() const { return data_; }

    uint64_t operator[](size_t i) const {
        return bytes_ == 8   ? load<uint64_t>(i)
               : bytes_ == 4 ? load<uint32_t>(i)
               : bytes_ == 2 ? load<uint16_t>(i)
                             : load<uint8_t>(i);
    }

    /// Where each token has so many limbs, those of one.
    Limbs token(size_t index, size_t limbs) const {
        Limbs all(limbs);
        for (size_t i = 0; i < limbs; ++i)
            all[i] = (*this)[index * limbs + i];
        return all;
    }

    Limbs unpacked() const { return token(0, size_); }
    /// The position of the first limb from `first` on that differs, or that only one of the two
    /// has.
    size_t mismatch(WordSpan other, size_t first = 0) const {
        const size_t end = std::min(size_, other.size_);
        while (first < end && (*this)[first] == other[first])
            ++first;
        return first;
    }

private:
    template <class Word>
    Word load(size_t i) const {
        Word word = 0;
        std::memcpy(&word, data_ + i * sizeof(Word), sizeof(Word));
        return word;
    }

    const char* data_;
    size_t size_;
    unsigned bytes_;
};

/// The limbs of an array, each in no more bytes than its width needs.
class Words {
public:
    explicit Words(unsigned bytes = 8, size_t size = 0) : storage_(size * bytes), bytes_(bytes) {}
    /// The limbs must fit.
    Words(unsigned bytes, WordSpan limbs) : Words(bytes, limbs.size()) { write(0, limbs); }

    operator WordSpan() const { return {storage_.data(), size(), bytes_}; }
    size_t size() const { return storage_.size() >> std::countr_zero(bytes_); }
    unsigned bytes() const { return bytes_; }
    char* data() { return storage_.data(); }
    const char* data() const { return storage_.data(); }
    bool operator==(const Words& other) const {
        return bytes_ == other.bytes_
                   ? storage_ == other.storage_
                   : size() == other.size() && WordSpan(*this).mismatch(other) == size();
    }
    Limbs unpacked() const { return WordSpan(*this).unpacked(); }

    uint64_t operator[](size_t i) const { return WordSpan(storage_.data(), 0, bytes_)[i]; }

    void set(size_t i, uint64_t limb) {
        switch (bytes_) {
        case 8: return store(i, limb);
        case 4: return store(i, static_cast<uint32_t>(limb));
        case 2: return store(i, static_cast<uint16_t>(limb));
        default: return store(i, static_cast<uint8_t>(limb));
        }
    }

    void write(size_t first, WordSpan limbs) {
        if (limbs.bytes() == bytes_)
            std::copy_n(limbs.data(), limbs.size() * bytes_, storage_.data() + first * bytes_);
        else
            for (size_t i = 0; i < limbs.size(); ++i)
                set(first + i, limbs[i]);
    }

    /// New limbs are 0.
    void resize(size_t size) { storage_.resize(size * bytes_); }
    void reserve(size_t size) { storage_.reserve(size * bytes_); }
    void zero() { std::ranges::fill(storage_, 0); }

private:
    template <class Word>
    void store(size_t i, Word word) {
        std::memcpy(storage_.data() + i * sizeof(Word), &word, sizeof(Word));
    }

    std::vector<char> storage_;
    unsigned bytes_;
};

} // namespace sluice
