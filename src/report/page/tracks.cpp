#include "report/page/tracks.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/container_hash/hash.hpp>

#include "support/literal.h"

namespace sluice::report {

namespace {

/// A shorter piece would take more text than its values.
constexpr size_t shortestPiece = 8;

/// Whether the page can spell it from its bits.
bool isPlain(const Type& type) {
    return type.limbs() <= 1 && (type.isIntegral() || type.is(Type::Kind::None) ||
                                 (type.is(Type::Kind::Float) && type.width() >= 32));
}

/// 0, or a power of two.
unsigned bitsFor(LimbSpan numbers) {
    const uint64_t largest = numbers.empty() ? 0 : std::ranges::max(numbers);
    return largest ? std::bit_ceil(static_cast<unsigned>(std::bit_width(largest))) : 0;
}

std::string inBase64(LimbSpan numbers, unsigned bits) {
    using namespace boost::archive::iterators;
    using Digits = base64_from_binary<transform_width<const char*, 6, 8>>;
    std::string bytes((numbers.size() * bits + 23) / 24 * 3, '\0');
    for (size_t i = 0; i < numbers.size(); ++i)
        for (unsigned bit = 0; bit < bits; bit += 8) {
            char& byte = bytes[(i * bits + bit) / 8];
            byte = static_cast<char>(byte | numbers[i] >> bit << i * bits % 8);
        }
    return {Digits(bytes.data()), Digits(bytes.data() + bytes.size())};
}

} // namespace

void Track::add(LimbSpan list) {
    size_t kept = std::min(list.size(), sequence.size());
    while (!std::ranges::equal(list.first(kept), LimbSpan(sequence).last(kept)))
        --kept;
    sequence.insert(sequence.end(), list.begin() + static_cast<ptrdiff_t>(kept), list.end());
    added.push_back(sizes.empty() ? 0 : list.size() - kept); // a full buffer would widen all
    sizes.push_back(list.size());
}

uint64_t TrackWriter::numberOf(std::string text) {
    if (const auto known = textNumbers_.find(text); known != textNumbers_.end())
        return known->second;
    const std::string_view kept = texts_.emplace_back(std::move(text));
    return textNumbers_[kept] = texts_.size() - 1;
}

uint64_t TrackWriter::numberOf(LimbSpan token, const Type& type) {
    return !isPlain(type) ? numberOf(formatLiteral(token, type)) : token.empty() ? 0 : token[0];
}

nlohmann::json TrackWriter::packed(LimbSpan numbers) {
    return {bitsFor(numbers), inBase64(numbers, bitsFor(numbers))};
}

nlohmann::json TrackWriter::write(const Track& track, const Type* type) {
    const unsigned bits = bitsFor(track.sequence);
    Pool& pool = pools_[bits];
    std::vector<size_t> pieces; // the start and the end of each
    for (LimbSpan rest = track.sequence; !rest.empty();) {
        const LimbSpan head = rest.first(std::min(rest.size(), shortestPiece));
        size_t start =
            pool.starts.try_emplace(boost::hash_range(head.begin(), head.end()), pool.values.size())
                .first->second;
        size_t length =
            std::ranges::mismatch(rest, LimbSpan(pool.values).subspan(start)).in1 - rest.begin();
        if (length < shortestPiece) {
            start = pool.values.size();
            length = 1;
            pool.values.push_back(rest[0]);
        }
        if (pieces.empty() || pieces.back() != start)
            pieces.insert(pieces.end(), {start, start});
        pieces.back() += length;
        rest = rest.subspan(length);
    }
    const std::string kind =
        !type || !isPlain(*type) ? "text"
        : !type->isIntegral()
            ? type->spelling()
            : fmt::format("{}{}", type->isShownUnsigned() ? 'u' : 'i', type->width());
    return {kind, bits, pieces, packed(track.sizes), packed(track.added)};
}

nlohmann::json TrackWriter::shared() const {
    nlohmann::json pools = nlohmann::json::object();
    for (const auto& [bits, pool] : pools_)
        pools[std::to_string(bits)] = inBase64(pool.values, bits);
    return {{"pools", pools}, {"texts", texts_}};
}

} // namespace sluice::report
