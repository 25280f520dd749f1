#pragma once

#include <string_view>
#include <vector>

#include "support/source.h"

namespace sluice::ir {

/// A range of a source: one of the inputs that `// -----` separates, or an attribute's value.
struct Span {
    const Source* source = nullptr;
    size_t begin = 0;
    size_t end = 0;

    std::string_view text() const { return source->text().substr(begin, end - begin); }
    Location location() const { return {source, begin}; }
};

/// The inputs that `// -----` lines separate.
std::vector<Span> splitParts(const Source& source);

enum class TokenKind {
    End,
    Word,   ///< `arith.addi`, `i32`
    Value,  ///< `%x`, `%3#1`
    Symbol, ///< `@main`
    Hash,   ///< `#loc1`, `#handshake`
    Bang,   ///< `!handshake.channel`
    Label,  ///< `^bb0`
    Number,
    String,
    Punctuation,
};

struct Token {
    TokenKind kind = TokenKind::End;
    std::string_view text;
    size_t offset = 0;

    size_t end() const { return offset + text.size(); }
};

/// The content of a string token, with its escapes undone.
std::string unquote(std::string_view token);

class Lexer {
public:
    explicit Lexer(Span span);

    Token next();
    /// Whether only blanks and comments are left.
    bool atEnd();
    void seek(size_t offset) { at_ = offset; }

private:
    char look(size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
    }
    template <class Predicate>
    void skipWhile(Predicate predicate);
    void skipBlanks();
    void skipNumber();
    void skipString();
    TokenKind skipToken();
    TokenKind skipName(TokenKind kind);

    const Source* source_;
    std::string_view text_; ///< from the start of the source, so that offsets are the file's
    size_t at_;
};

} // namespace sluice::ir
