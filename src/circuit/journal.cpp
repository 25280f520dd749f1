#include "circuit/journal.h"

#include <algorithm>

namespace sluice {

Limbs Journal::answer(const std::string& caller, uint64_t number, LimbSpan arguments,
                      const std::function<Limbs(LimbSpan)>& call) {
    auto& [count, words] = byCaller_[caller];
    if (number < count) {
        const size_t size = words.size() / count;
        const LimbSpan entry = LimbSpan(words).subspan(number * size, size);
        if (std::ranges::equal(entry.first(arguments.size()), arguments))
            return {entry.begin() + std::ssize(arguments), entry.end()};
    }
    Limbs answer = call(arguments);
    if (number == count) {
        words.insert(words.end(), arguments.begin(), arguments.end());
        words.insert(words.end(), answer.begin(), answer.end());
        ++count;
    }
    return answer;
}

} // namespace sluice
