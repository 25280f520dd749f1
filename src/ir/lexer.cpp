#include "ir/lexer.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"

namespace sluice::ir {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isHexDigit(char c) {
    return isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

bool startsWord(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

bool continuesWord(char c) {
    return startsWord(c) || isDigit(c) || c == '.' || c == '$';
}

} // namespace

std::vector<Span> splitParts(const Source& source) {
    constexpr std::string_view marker = "// -----";
    const std::string_view text = source.text();
    std::vector<Span> parts;
    size_t begin = 0;
    for (size_t at = text.find(marker); at != std::string_view::npos;) {
        const size_t lineBegin = text.rfind('\n', at) + 1;
        const size_t lineEnd = std::min(text.find('\n', at), text.size());
        // `// -----// IR Dump After ...`, which circt-opt prints, separates too. A rule of many
        // dashes is a comment.
        if (trim(text.substr(lineBegin, at - lineBegin)).empty() &&
            !text.substr(at + marker.size()).starts_with('-')) {
            parts.push_back({&source, begin, lineBegin});
            begin = lineEnd;
        }
        at = text.find(marker, lineEnd);
    }
    parts.push_back({&source, begin, text.size()});
    return parts;
}

std::string unquote(std::string_view token) {
    std::string text;
    for (size_t i = 1; i + 1 < token.size(); ++i) {
        if (token[i] != '\\') {
            text += token[i];
        } else if (i + 3 < token.size() && isHexDigit(token[i + 1]) && isHexDigit(token[i + 2])) {
            unsigned byte = 0;
            std::from_chars(&token[i + 1], &token[i + 3], byte, 16);
            text += static_cast<char>(byte);
            i += 2;
        } else {
            const char escaped = token[++i];
            text += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
        }
    }
    return text;
}

Lexer::Lexer(Span span)
    : source_(span.source), text_(span.source->text().substr(0, span.end)),
      at_(std::max(span.begin, source_->start())) {}

template <class Predicate>
void Lexer::skipWhile(Predicate predicate) {
    while (at_ < text_.size() && predicate(text_[at_]))
        ++at_;
}

Token Lexer::next() {
    skipBlanks();
    const size_t begin = at_;
    const TokenKind kind = at_ < text_.size() ? skipToken() : TokenKind::End;
    return {kind, text_.substr(begin, at_ - begin), begin};
}

bool Lexer::atEnd() {
    skipBlanks();
    return at_ >= text_.size();
}

void Lexer::skipBlanks() {
    for (;;) {
        skipWhile([](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
        if (look() != '/' || look(1) != '/')
            return;
        skipWhile([](char c) { return c != '\n' && c != '\r'; });
    }
}

TokenKind Lexer::skipToken() {
    const char c = look();
    if (startsWord(c)) {
        skipWhile(continuesWord);
        return TokenKind::Word;
    }
    if (isDigit(c) || (c == '-' && isDigit(look(1)))) {
        skipNumber();
        return TokenKind::Number;
    }
    switch (c) {
    case '"': skipString(); return TokenKind::String;
    case '%': return skipName(TokenKind::Value);
    case '@': return skipName(TokenKind::Symbol);
    case '#': return skipName(TokenKind::Hash);
    case '!': return skipName(TokenKind::Bang);
    case '^': return skipName(TokenKind::Label);
    default: break;
    }
    if (c < '!' || c > '~')
        fail({source_, at_}, "unexpected byte 0x{:02X}; handshake IR is text, in ASCII or UTF-8",
             static_cast<unsigned char>(c));
    at_ += c == '-' && look(1) == '>' ? 2 : text_.substr(at_).starts_with("...") ? 3 : 1;
    return TokenKind::Punctuation;
}

TokenKind Lexer::skipName(TokenKind kind) {
    const size_t begin = ++at_;
    if (kind == TokenKind::Symbol && look() == '"')
        skipString();
    else
        skipWhile([&](char c) { return continuesWord(c) || (c == '-' && look(1) != '>'); });
    if (at_ == begin)
        return TokenKind::Punctuation;
    if (kind == TokenKind::Value && look() == '#' && isDigit(look(1))) {
        ++at_;
        skipWhile(isDigit);
    }
    return kind;
}

void Lexer::skipNumber() {
    if (look() == '-')
        ++at_;
    if (look() == '0' && look(1) == 'x' && isHexDigit(look(2))) {
        at_ += 2;
        skipWhile(isHexDigit);
        return;
    }
    skipWhile(isDigit);
    if (look() == '.') {
        ++at_;
        skipWhile(isDigit);
    }
    const size_t sign = look(1) == '+' || look(1) == '-' ? 1 : 0;
    if ((look() | 0x20) == 'e' && isDigit(look(1 + sign))) {
        at_ += 1 + sign;
        skipWhile(isDigit);
    }
}

void Lexer::skipString() {
    const size_t begin = at_++;
    for (; look() != '"'; at_ += look() == '\\' ? 2 : 1)
        if (at_ >= text_.size() || look() == '\n')
            fail({source_, begin}, "this string has no closing quote");
    ++at_;
}

} // namespace sluice::ir
