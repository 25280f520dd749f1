#include "values/dat.h"

#include "support/text.h"

namespace sluice::values {
namespace {

/// Walks over a file, and stands at no blank and no comment.
class DatScanner {
public:
    explicit DatScanner(const Source& source) : source_(source), at_(source.start()) { skip(0); }

    Location location() const { return {&source_, at_}; }
    std::string_view rest() const { return source_.text().substr(at_); }

    void expectMarker(std::string_view spelling) {
        if (!rest().starts_with(spelling))
            fail(location(), "expected {} here, as in the .dat files that Dynamatic writes",
                 spelling);
        skip(spelling.size());
    }
    /// The text before the first of `ends`, or before a comment.
    std::string_view takeUntil(std::string_view ends) {
        std::string_view taken = rest().substr(0, rest().find_first_of(ends));
        taken = taken.substr(0, taken.find("//"));
        skip(taken.size());
        return trim(taken);
    }

private:
    void skip(size_t bytes) {
        const std::string_view text = source_.text();
        for (at_ += bytes;; at_ = text.find_first_of("\r\n", at_)) {
            at_ = std::min(text.size(), text.find_first_not_of(" \t\r\n", at_));
            if (!rest().starts_with("//"))
                return;
        }
    }

    const Source& source_;
    size_t at_;
};

} // namespace

Given readDat(const std::shared_ptr<const Source>& source) {
    requireText(*source);
    Given given{.origin = {source, 0}, .bitPatterns = true};
    DatScanner text(*source);
    text.expectMarker("[[[runtime]]]");
    text.expectMarker("[[transaction]]");
    if (const Location where = text.location(); !toNumber<uint64_t>(text.takeUntil(" \t\r\n")))
        fail(where, "expected the number of the transaction");
    while (!text.rest().empty() && !text.rest().starts_with('[')) {
        given.offsets.push_back(text.location().offset);
        given.items.emplace_back(text.takeUntil("\r\n"));
    }
    text.expectMarker("[[/transaction]]");
    text.expectMarker("[[[/runtime]]]");
    if (!text.rest().empty())
        fail(text.location(), "expected the file to end here");
    given.list = given.items.size() != 1;
    return given;
}

std::string writeDat(WordSpan values, const Type& type) {
    std::string text = "[[[runtime]]]\n[[transaction]] 0\n";
    for (size_t first = 0; first < values.size(); first += type.limbs()) {
        text += "0x";
        for (unsigned digit = (type.width() + 3) / 4; digit-- > 0;)
            text += "0123456789abcdef"[values[first + digit / 16] >> (digit % 16 * 4) & 15];
        text += '\n';
    }
    return text + "[[/transaction]]\n[[[/runtime]]]\n";
}

} // namespace sluice::values
