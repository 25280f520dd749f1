#pragma once

#include <optional>

#include "ir/lexer.h"

namespace sluice::ir {

/// The verbs that all parsing rests on: look at the next token, take it, or insist on it.
class Cursor {
public:
    explicit Cursor(Span span);

    const Token& peek() const { return token_; }
    bool at(TokenKind kind) const { return token_.kind == kind; }
    bool at(std::string_view text) const { return token_.text == text; }
    Location location() const { return {source_, token_.offset}; }
    /// Whether a line break lies between the last token and the next.
    bool atLineStart() const;
    /// From `begin` to the end of the last token taken.
    Span spanFrom(size_t begin) const { return {source_, begin, std::max(begin, lastEnd_)}; }

    Token take();
    bool accept(std::string_view text);
    void expect(std::string_view text);
    Token expect(TokenKind kind, std::string_view what);
    /// Takes one token, and gives it as the value of an attribute.
    Span expectSpan(TokenKind kind, std::string_view what);
    int64_t expectInteger();
    [[noreturn]] void expected(std::string_view what) const;

    /// Takes one token or, if that opens a bracket, everything up to its partner.
    void skipBalanced();
    /// Goes on from another offset, for text such as `4x6xf32` that is not made of tokens.
    void seek(size_t offset);

    /// Parses `item, item, ...`.
    template <class ParseItem>
    void commaList(ParseItem parseItem) {
        do
            parseItem();
        while (accept(","));
    }

    /// Parses `open item, item, ... close`, with any number of items.
    template <class ParseItem>
    void bracketedList(std::string_view open, std::string_view close, ParseItem parseItem) {

        expect(open);
        if (accept(close))
            return;
        commaList(parseItem);
        expect(close);
    }

    /// Bounds the parser's recursion while it lives.
    class Nesting {
    public:
        enum class Of : uint8_t { Regions, Types };

        Nesting(Cursor& cursor, Of what);
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --depth_; }

    private:
        unsigned& depth_;
    };

private:
    const Source* source_;
    Lexer lexer_;
    Token token_;
    size_t lastEnd_;
    unsigned regionDepth_ = 0, typeDepth_ = 0;
};

} // namespace sluice::ir
