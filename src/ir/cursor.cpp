#include "ir/cursor.h"

#include <utility>

#include "support/limits.h"
#include "support/text.h"

namespace sluice::ir {

Cursor::Cursor(Span span)
    : source_(span.source), lexer_(span), token_(lexer_.next()), lastEnd_(span.begin) {}

bool Cursor::atLineStart() const {
    return Span{source_, lastEnd_, token_.offset}.text().find_first_of("\r\n") !=
           std::string_view::npos;
}

Token Cursor::take() {
    lastEnd_ = token_.end();
    return std::exchange(token_, lexer_.next());
}

bool Cursor::accept(std::string_view text) {
    const bool found = at(text);
    if (found)
        take();
    return found;
}

void Cursor::expect(std::string_view text) {
    if (!accept(text))
        expected(fmt::format("'{}'", text));
}

Token Cursor::expect(TokenKind kind, std::string_view what) {
    if (!at(kind))
        expected(what);
    return take();
}

Span Cursor::expectSpan(TokenKind kind, std::string_view what) {
    return spanFrom(expect(kind, what).offset);
}

int64_t Cursor::expectInteger() {
    const auto value = toNumber<int64_t>(token_.text);
    if (!value)
        expected("an integer of at most 64 bits");
    take();
    return *value;
}

void Cursor::expected(std::string_view what) const {
    // What is missing at the end of a line is reported there, and not on the innocent next op.
    const Location where = lastEnd_ > 0 && (at(TokenKind::End) || atLineStart())
                               ? Location{source_, lastEnd_}
                               : location();
    if (at(TokenKind::End))
        fail(where, "expected {}, but the text ends here", what);
    fail(where, "expected {}, but found '{}'", what, clip(token_.text));
}

void Cursor::skipBalanced() {
    constexpr std::string_view openers = "([{<";
    constexpr std::string_view closers = ")]}>";
    std::string owed;
    const Location start = location();
    do {
        if (at(TokenKind::End) && !owed.empty())
            fail(start, "this bracket is never closed");
        const char c = at(TokenKind::Punctuation) ? token_.text[0] : ' ';
        if (const size_t kind = openers.find(c); kind != std::string_view::npos) {
            owed += closers[kind];
        } else if (c == '>') { // on its own it is a comparison, as in an affine set
            if (owed.ends_with('>'))
                owed.pop_back();
        } else if (closers.find(c) != std::string_view::npos) {
            while (owed.ends_with('>'))
                owed.pop_back();
            if (!owed.ends_with(c))
                fail(location(), "this '{}' closes no bracket", c);
            owed.pop_back();
        }
        take();
    } while (!owed.empty());
}

void Cursor::seek(size_t offset) {
    lexer_.seek(offset);
    lastEnd_ = offset;
    token_ = lexer_.next();
}

Cursor::Nesting::Nesting(Cursor& cursor, Of what)
    : depth_(what == Of::Types ? cursor.typeDepth_ : cursor.regionDepth_) {
    // The innermost type is inside the others, but nests nothing itself.
    if (depth_ >= limits::nesting + (what == Of::Types ? 1 : 0))
        fail(cursor.location(), "this is nested deeper than the limit of {}", limits::nesting);
    ++depth_;
}

} // namespace sluice::ir
