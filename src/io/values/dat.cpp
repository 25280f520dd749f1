#include "io/values/dat.h"

#include "ir/cursor.h"
#include "support/text.h"

namespace sluice::io {

Given readDat(const std::shared_ptr<const Source>& source) {
    requireText(*source);
    Given given{.origin = {source, 0}, .bitPatterns = true};
    ir::Cursor text({source.get(), 0, source->text().size()});
    const auto marker = [&](std::string_view spelling) {
        const Location where = text.location();
        const size_t begin = text.peek().offset;
        if (text.at("["))
            text.skipBalanced();
        if (text.spanFrom(begin).text() != spelling)
            fail(where, "expected {} here, as in the .dat files that Dynamatic writes", spelling);
    };
    marker("[[[runtime]]]");
    marker("[[transaction]]");
    text.expectInteger();
    while (!text.at("[") && !text.at(ir::TokenKind::End)) {
        const size_t begin = text.take().offset;
        while (!text.atLineStart() && !text.at(ir::TokenKind::End))
            text.take();
        given.items.emplace_back(text.spanFrom(begin).text());
        given.offsets.push_back(begin);
    }
    marker("[[/transaction]]");
    marker("[[[/runtime]]]");
    if (!text.at(ir::TokenKind::End))
        fail(text.location(), "expected the file to end here");
    given.list = given.items.size() != 1;
    return given;
}

std::string writeDat(LimbSpan values, const Type& type) {
    std::string text = "[[[runtime]]]\n[[transaction]] 0\n";
    for (; !values.empty(); values = values.subspan(type.limbs())) {
        text += "0x";
        for (unsigned digit = (type.width() + 3) / 4; digit-- > 0;)
            text += "0123456789abcdef"[values[digit / 16] >> (digit % 16 * 4) & 15];
        text += '\n';
    }
    return text + "[[/transaction]]\n[[[/runtime]]]\n";
}

} // namespace sluice::io
