#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "support/bits.h"
#include "support/type.h"

namespace sluice::report {

/// A list in each cycle, such as the tokens in a buffer. Those of one cycle are mostly those of the
/// one before, so it keeps one long sequence, and how far the list has moved along that.
struct Track {
    void add(LimbSpan list);

    Limbs sequence;
    Limbs sizes, added; ///< for each cycle
};

/// Writes tracks compactly. Tokens pass from channel to channel, so their sequences are written as
/// pieces of pools that all of them share.
class TrackWriter {
public:
    /// What stands for a token in a track: its bits, or the number of its text.
    uint64_t numberOf(LimbSpan token, const Type& type);
    uint64_t numberOf(std::string text);

    /// Without a type, the numbers are those of texts.
    nlohmann::json write(const Track& track, const Type* type);
    /// What those refer to.
    nlohmann::json shared() const;

    /// As `[bits, base64]`, in no more bits than the largest needs.
    static nlohmann::json packed(LimbSpan numbers);

private:
    struct Pool {
        Limbs values;
        std::unordered_map<uint64_t, size_t> starts; ///< by the hash of the values from there on
    };

    std::map<unsigned, Pool> pools_; ///< by their bits
    std::deque<std::string> texts_;
    std::unordered_map<std::string_view, size_t> textNumbers_;
};

} // namespace sluice::report
