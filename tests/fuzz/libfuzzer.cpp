// libFuzzer's entry. The environment variable SLUICE_FUZZ_TARGET names the target.

#include <cctype>
#include <cstdlib>

#include "sluice/diagnostic.h"
#include "sluice/random.h"
#include "targets.h"

namespace {

/// The names and numbers of a text.
std::vector<std::string_view> wordsOf(std::string_view text) {
    const auto inWord = [&](size_t at) {
        return at < text.size() && (std::isalnum(text[at] & 0x7F) ||
                                    std::string_view("%#_.").find(text[at]) != text.npos);
    };
    std::vector<std::string_view> words;
    for (size_t begin = 0, end = 0; begin < text.size(); begin = ++end) {
        while (inWord(end))
            ++end;
        if (end > begin)
            words.push_back(text.substr(begin, end - begin));
    }
    return words;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer fixes these names

extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(char* data, size_t size, size_t most);

/// Few changes of bytes leave a circuit valid, so half the time this swaps two words of a kind.
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t most, unsigned seed) {
    sluice::Random random(seed);
    const std::vector<std::string_view> words = wordsOf({data, size});
    if (words.size() < 2 || random.oneIn(2))
        return LLVMFuzzerMutate(data, size, most);
    const auto kind = [](std::string_view word) {
        return std::isdigit(word[0] & 0x7F) ? '0' : word[0];
    };
    const size_t first = random.below(words.size() - 1);
    size_t second = first + 1 + random.below(words.size() - 1 - first);
    while (second > first + 1 && kind(words[second]) != kind(words[first]))
        --second;
    std::string text(data, size);
    text.replace(words[second].data() - data, words[second].size(), words[first]);
    text.replace(words[first].data() - data, words[first].size(), words[second]);
    return text.copy(data, size);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    static const char* const name = std::getenv("SLUICE_FUZZ_TARGET");
    static const auto target = sluice::test::fuzzTargets().at(name ? name : "circuit");
    try {
        target({data, size});
    } catch (const sluice::Error& error) {
        render(error.diagnostic());
    }
    return 0;
}

// NOLINTEND(readability-identifier-naming)
