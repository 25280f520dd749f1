// The words of Verilog and VHDL, as far as it takes to find names and port maps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::rtl {

enum class Language : uint8_t { Vhdl, Verilog };

/// A name as its language compares it: VHDL knows no case.
std::string canonical(std::string_view name, Language language);

/// Letters, digits and underscores. Nothing else is ever put into a script or a wrapper as a name.
bool isIdentifier(std::string_view word);

/// Turns a part of a text into blanks. Lines and columns keep their numbers.
void blank(std::string& text, size_t begin, size_t end);

/// A text without its comments. Each word is a name, a number, a string or one mark.
class HdlWords {
public:
    HdlWords(std::string_view text, Language language);

    Language language() const { return language_; }
    size_t size() const { return words_.size(); }
    /// Past either end, a word is empty.
    std::string_view operator[](size_t at) const { return at < size() ? words_[at] : ""; }
    /// `word` is in lower case.
    bool is(size_t at, std::string_view word) const {
        return (*this)[at].size() == word.size() && spells((*this)[at], word);
    }
    std::string name(size_t at) const { return canonical((*this)[at], language_); }

    size_t offsetOf(size_t at) const {
        return at < size() ? words_[at].data() - text_.data() : text_.size();
    }
    /// The words from `first` to before `end`, with blanks between them.
    std::string join(size_t first, size_t end) const;
    /// The position after the partner of the bracket at `open`.
    size_t after(size_t open) const;

    struct Range {
        size_t first, end;
    };
    /// The position of a word outside any brackets, or else the end.
    size_t find(Range range, std::string_view word) const;
    /// What stands between the bracket at `open` and its partner, cut at each `separator`.
    std::vector<Range> items(size_t open, std::string_view separator) const;

private:
    bool spells(std::string_view written, std::string_view word) const;
    std::string_view text_;
    Language language_;
    std::vector<std::string_view> words_;
};

} // namespace sluice::rtl
