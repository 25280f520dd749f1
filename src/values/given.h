#pragma once

#include <memory>
#include <optional>
#include <string>

#include "support/source.h"
#include "support/type.h"
#include "values/numbers.h"

namespace sluice::values {

/// Where a setting comes from: a place in a file, or nowhere for the command line.
struct Origin {
    std::shared_ptr<const Source> source;
    size_t offset = 0;

    operator Location() const { return {source.get(), offset}; }
};

/// Tokens that have their type already.
struct Typed {
    Type type;
    size_t count;
    std::shared_ptr<const Words> words;
};

/// Values as a user gave them, before it is known what type they must have.
struct Given {
    std::vector<std::string> items = {};
    bool list = false;    ///< it was written as a list, even if it has one item
    bool rounded = false; ///< a JSON number was too large to have kept all its digits
    /// For `random`, its bounds as they were written: `LO..HI`, or empty.
    std::optional<std::string> random = {};
    Origin origin = {};
    std::vector<size_t> offsets = {}; ///< of the items, if each has a place of its own
    /// From a `.dat` file, where a negative number may be sign-extended to more digits than it has.
    bool bitPatterns = false;
    std::shared_ptr<const Numbers> numbers = {}; ///< instead of `items`
    std::shared_ptr<const Typed> typed = {};     ///< likewise
    /// That of a file's array or table. Rows of different lengths have a dynamic size.
    std::vector<int64_t> shape = {};
    std::vector<std::string> skipped = {}; ///< the rows above a table's values
    /// That of the innermost lists in a list of lists, or -1 if they differ.
    int64_t rowLength = 0;
    /// The same values as a list for each field, in case they are to be tuples.
    std::vector<Given> fields = {};

    /// From the command line: `7`, `2,3,4`, `[5]`, `(1, 2)` or `random:0..9`.
    static Given fromText(std::string_view text);

    size_t size() const {
        return typed ? typed->count : numbers ? numbers->words.size() : items.size();
    }
    void addRow(int64_t length) { rowLength = rowLength == 0 || rowLength == length ? length : -1; }
    /// "6x4 float64"
    std::string layout() const;
    /// For a tuple or a vector, the tokens that rows of numbers or the fields make. All that
    /// follows needs this first.
    Given groupedAs(const Type& type, std::string_view what,
                    std::vector<Diagnostic>* warnings = nullptr) const;
    /// The items as tokens of a type. `what` names them in a message.
    Limbs tokens(const Type& type, std::string_view what,
                 std::vector<Diagnostic>* warnings = nullptr) const;
    /// The same, packed as an array has them. Those that are so already are not copied.
    std::shared_ptr<const Words> words(const Type& type, std::string_view what,
                                       std::vector<Diagnostic>* warnings = nullptr) const;

    /// Stops unless they can be the words of such an array. Dimensions may be merged or split, but
    /// not swapped.
    void requireShape(std::span<const int64_t> wanted, const Type& element,
                      std::string_view what) const;
    /// Stops unless they are one row, one column, or an image that is read row by row.
    void requireFlat(const Type& type, std::string_view what,
                     std::vector<Diagnostic>& warnings) const;
};

/// A value for the argument or memory of a name.
struct Named {
    std::string name;
    Given value;
};

/// `count` random tokens within `bounds`, as `Given::random` has them. Without bounds, integers are
/// from 0 to 99, and floats from -4 to 4: wild values would be loop counts and addresses too.
Words randomTokens(const Type& type, uint64_t count, std::string_view bounds, uint64_t seed,
                   std::string_view name);

} // namespace sluice::values
