#include "values/table.h"

#include <algorithm>
#include <array>

#include <boost/tokenizer.hpp>

#include "support/limits.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::values {
namespace {

constexpr std::string_view decimalDigits = "0123456789";
/// What may stand around a value. Brackets are those of a list from Python or C.
constexpr std::string_view padding = " \t[]{}";
constexpr std::string_view aroundValues = " \t[]{},;\"";

/// What R, pandas and databases write for a value that is not there. It must be an error, and not a
/// heading.
bool marksMissing(std::string_view row) {
    const std::string word =
        lowerCase(trim(row.substr(0, row.find_first_of(",;\t")), aroundValues));
    constexpr std::array<std::string_view, 10> marks{"na",  "n/a",     "<na>", "null", "none",
                                                     "nil", "missing", "\\n",  "?",    "-"};
    return std::ranges::count(marks, word) > 0;
}

bool startsLikeValue(std::string_view text) {
    text = trim(text, aroundValues);
    if (text.starts_with("\u2212")) // a typographic minus must be an error, and not a heading
        return true;
    text = trim(text, "+-.('");
    const std::string word = lowerCase(text.substr(0, text.find_first_of(aroundValues)));
    return (!word.empty() &&
            (word[0] == '#' || decimalDigits.find(word[0]) != std::string::npos)) ||
           word == "nan" || word == "inf" || word == "infinity" || word == "true" ||
           word == "false";
}

/// A comment starts with `//` or `#`. A spreadsheet's `#N/A` or `#REF!` is a bad value instead.
std::string_view withoutComment(std::string_view line) {
    line = line.substr(0, line.find("//"));
    const size_t hash = line.find('#');
    const std::string_view word = line.substr(std::min(hash, line.size()));
    for (const std::string_view error : {"#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"})
        if (word.starts_with(error))
            return line;
    return line.substr(0, hash);
}

/// Visits each line that has more than separators and a comment.
template <class Visit>
void forEachRow(std::string_view text, Visit visit) {
    while (!text.empty()) {
        const size_t end =
            std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) -
            text.begin();
        if (const std::string_view row = trim(withoutComment(text.substr(0, end)));
            !trim(row, aroundValues).empty())
            visit(row);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

/// Semicolons and tabs come before commas, which may then be decimal ones.
std::string separatorsOf(std::string_view rows) {
    bool semicolon = false, tab = false, comma = false, looseComma = false;
    forEachRow(rows, [&](std::string_view row) {
        const auto has = [&](std::string_view part) { return row.find(part) != row.npos; };
        semicolon |= has(";");
        tab |= has("\t");
        comma |= has(",");
        looseComma |= has(", ") || has(",\t") || has("\t,") || row.ends_with(',');
    });
    return semicolon ? ";" : looseComma || (comma && !tab) ? "," : " \t";
}

class TableReader {
public:
    explicit TableReader(const std::shared_ptr<const Source>& source)
        : text_(source->text()), given_{.origin = {source, source->start()}} {}

    Given read() {
        std::string_view heading;
        std::string_view first;
        forEachRow(text_.substr(given_.origin.offset), [&](std::string_view row) {
            if (first.empty())
                (startsLikeValue(row) || marksMissing(row) ? first : heading) = row;
            if (first.empty())
                given_.skipped.push_back(fmt::format("'{}'", clip(row)));
        });
        if (first.empty())
            fail(given_.origin, "no row of this file starts with a value");
        refuseEmptyCell(heading.empty() ? given_.origin.offset : offsetOf(heading));
        given_.origin.offset = offsetOf(first);
        const std::string_view rows = text_.substr(offsetOf(first));
        separators_ = separatorsOf(rows);

        // What has values after its first cell, and is as wide as they are, has a label or a slip.
        const std::vector<Cell> above = cellsOf(heading);
        if (above.size() > 1 && above.size() == cellsOf(first).size() &&
            std::all_of(above.begin() + 1, above.end(),
                        [](const Cell& cell) { return startsLikeValue(cell.text); })) {
            addRow(heading);
            given_.skipped.pop_back();
        }
        forEachRow(rows, [&](std::string_view row) { addRow(row); });
        readDecimalMarks();
        given_.list = given_.items.size() != 1;
        return std::move(given_);
    }

private:
    struct Cell {
        std::string text;
        size_t offset;
    };

    /// A spreadsheet writes the empty cell of a single column as a row of two quotes.
    void refuseEmptyCell(size_t from) const {
        const auto endsRow = [&](size_t i) { return text_[i] == '\n' || text_[i] == '\r'; };
        const size_t last = text_.find_last_of(decimalDigits);
        for (size_t i = text_.find("\"\"", from); last != text_.npos && i < last;
             i = text_.find("\"\"", i + 1))
            if ((i == from || endsRow(i - 1)) && endsRow(i + 2))
                fail(at(i), "this cell is empty; give it a value");
    }

    size_t offsetOf(std::string_view part) const { return part.data() - text_.data(); }
    Location at(size_t offset) const { return {given_.origin.source.get(), offset}; }

    /// Without the empty ones at the end.
    std::vector<Cell> cellsOf(std::string_view row) const {
        std::vector<Cell> cells;
        if (row.starts_with('(')) {
            for (const std::string_view tuple : splitList(row))
                cells.push_back({std::string(tuple), offsetOf(row)});
            return cells;
        }
        using Separator = boost::escaped_list_separator<char>;
        const boost::tokenizer<Separator, const char*> fields(row.data(), row.data() + row.size(),
                                                              Separator("", separators_, "\""));
        const char* begin = row.data();
        for (auto field = fields.begin(); field != fields.end(); begin = (field++).base()) {
            if (given_.items.size() + cells.size() == limits::tableCells)
                fail(at(offsetOf(row)), "a table may have {} cells; use a .npy file for more",
                     grouped(limits::tableCells));
            if (const std::string_view text = trim(*field, padding);
                !text.empty() || separators_.size() == 1)
                cells.push_back({std::string(text), offsetOf({begin, field.base()})});
        }
        while (!cells.empty() && cells.back().text.empty())
            cells.pop_back();
        return cells;
    }

    void addRow(std::string_view row) {
        std::vector<Cell> cells = cellsOf(row);
        const auto isEmpty = [](const Cell& cell) { return cell.text.empty(); };
        const size_t margin = std::ranges::find_if_not(cells, isEmpty) - cells.begin();
        const auto width = static_cast<int64_t>(cells.size() - margin);
        if (given_.shape.empty()) {
            given_.shape = {0, width};
            margin_ = margin;
        }
        const auto gap = std::find_if(cells.begin() + margin, cells.end(), isEmpty);
        if (margin != margin_ || gap != cells.end())
            fail(at(margin < margin_   ? given_.origin.offset
                    : margin > margin_ ? offsetOf(row)
                                       : gap->offset),
                 "this cell is empty; give it a value");
        ++given_.shape[0];
        if (width != given_.shape[1])
            given_.shape[1] = Type::dynamicSize;
        for (size_t i = margin; i < cells.size(); ++i) {
            given_.items.push_back(std::move(cells[i].text));
            given_.offsets.push_back(cells[i].offset);
        }
    }

    /// How the cells use a comma or a point between digits.
    struct Mark {
        bool decimal = false;           ///< in some cell it cannot group thousands
        std::optional<size_t> doubtful; ///< the offset of the first cell in which it can
    };

    Mark usesOf(char mark) const {
        Mark uses;
        for (size_t i = 0; i < given_.items.size(); ++i) {
            const std::string_view number = trim(given_.items[i], "+-");
            const size_t at = number.find_first_not_of(decimalDigits);
            if (at == number.npos || number[at] != mark ||
                number.find_first_of(",.", at + 1) != number.npos)
                continue;
            if (at == 0 || at > 3 || number.size() != at + 4 || number[0] == '0' ||
                number.find_first_not_of(decimalDigits, at + 1) != number.npos)
                uses.decimal = true;
            else if (!uses.doubtful)
                uses.doubtful = given_.offsets[i];
        }
        return uses;
    }

    /// Where semicolons part the cells, commas are usually decimal ones, and points group digits.
    void readDecimalMarks() {
        const Mark comma = usesOf(',');
        if (comma.doubtful && !comma.decimal)
            fail(at(*comma.doubtful),
                 "this comma may be a decimal one, or group thousands; write the number with a "
                 "point, or without the comma");
        if (!comma.decimal && separators_ != ";")
            return;
        if (const Mark point = usesOf('.'); point.doubtful && (comma.decimal || !point.decimal))
            fail(at(*point.doubtful),
                 "this point may be a decimal one, or group thousands; write the number with a "
                 "fourth decimal, or without the point");
        for (std::string& item : given_.items)
            if (std::ranges::count(item, ',') == 1 && !item.starts_with('(') &&
                item.find('.') == item.npos)
                std::ranges::replace(item, ',', '.');
    }

    std::string_view text_;
    Given given_;
    std::string separators_;
    size_t margin_ = 0; ///< the empty columns to the left of the table
};

} // namespace

Given readTable(const std::shared_ptr<const Source>& source) {
    requireText(*source);
    return TableReader(source).read();
}

std::string writeTable(WordSpan values, const Type& type, std::span<const int64_t> shape,
                       char separator) {
    if (type.is(Type::Kind::Vector) && !type.innermost().isComposite())
        return writeTable(values, type.innermost(),
                          std::array<int64_t, 2>{0, std::ssize(type.scalars())}, separator);
    const size_t columns = shape.size() > 1 ? shape.back() : 1;
    const std::string_view quote = type.isComposite() ? "\"" : "";
    std::string text;
    for (size_t i = 0; i < values.size() / type.limbs(); ++i)
        text.append(quote)
            .append(formatLiteral(values.token(i, type.limbs()), type))
            .append(quote) += (i + 1) % columns == 0 ? '\n' : separator;
    return text;
}

} // namespace sluice::values
