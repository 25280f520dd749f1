#include "engine/saved_state.h"

namespace sluice::engine {

namespace {

constexpr size_t bytesInPage = 8192;

} // namespace

SavedState::SavedState(const State& state, size_t registers, const std::vector<bool>& leftOut,
                       std::array<const SavedState*, 2> neighbours)
    : cycle_(state.cycle), registers_(state.slots.data(), state.slots.data() + registers),
      tallies_(state.tallies), arrays_(state.arrays.size()) {
    for (size_t array = 0; array < arrays_.size(); ++array) {
        const Words& words = state.arrays[array];
        const std::string_view bytes(words.data(),
                                     leftOut[array] ? 0 : words.size() * words.bytes());
        Pages& pages = arrays_[array];
        const auto pageFor = [&](std::string_view part) {
            for (const SavedState* other : neighbours)
                if (other && *other->arrays_[array][pages.size()] == part)
                    return other->arrays_[array][pages.size()];
            return !pages.empty() && *pages.back() == part // as in an array that is still empty
                       ? pages.back()
                       : std::make_shared<const std::string>(part);
        };
        pages.reserve(bytes.size() / bytesInPage + 1);
        for (size_t first = 0; first < bytes.size(); first += bytesInPage)
            pages.push_back(pageFor(bytes.substr(first, bytesInPage)));
    }
}

size_t SavedState::ownBytes() const {
    size_t bytes = bytesOf(registers_, tallies_, arrays_);
    for (const Pages& pages : arrays_) {
        bytes += bytesOf(pages);
        for (const auto& page : pages)
            bytes += page.use_count() == 1 ? page->size() : 0;
    }
    return bytes;
}

void SavedState::copyTo(State& state) const {
    state.cycle = cycle_;
    std::ranges::copy(registers_, state.slots.begin());
    std::ranges::copy(tallies_, state.tallies.begin());
    for (size_t array = 0; array < arrays_.size(); ++array)
        for (char* at = state.arrays[array].data(); const auto& page : arrays_[array])
            at += page->copy(at, page->size());
}

} // namespace sluice::engine
