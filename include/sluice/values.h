#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sluice/files.h"

namespace sluice {

/// Tokens of one type: a result, the words of a memory, or what is on a channel. Reading one that
/// is not there, or as a number that it is not, throws `Error`. It is cheap to copy.
class Values {
public:
    /// A program's numbers, before it is known what type they must have.
    struct Numbers {
        enum class Encoding { Unsigned, Signed, Double };

        template <class Number>
        explicit Numbers(const std::vector<Number>& numbers)
            : encoding(std::is_floating_point_v<Number> ? Encoding::Double
                       : std::is_signed_v<Number>       ? Encoding::Signed
                                                        : Encoding::Unsigned) {
            static_assert(std::is_arithmetic_v<Number> && sizeof(Number) <= 8);
            words.reserve(numbers.size());
            for (const Number number : numbers)
                words.push_back(encoding == Encoding::Double
                                    ? std::bit_cast<uint64_t>(static_cast<double>(number))
                                    : static_cast<uint64_t>(number));
        }

        Encoding encoding;
        std::vector<uint64_t> words;
    };

    struct Data;
    explicit Values(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

    /// From a list as `--in` takes it, such as "1.5,-2". The type is as MLIR spells it. Tuples and
    /// vectors take their numbers in turn.
    static Values parse(std::string_view type, std::string_view list);
    template <class Number>
    static Values of(std::string_view type, Number number) {
        return fromNumbers(type, Numbers(std::vector<Number>{number}));
    }
    template <class Number>
    static Values of(std::string_view type, const std::vector<Number>& numbers) {
        return fromNumbers(type, Numbers(numbers));
    }
    /// From bit patterns, for such a type of at most 64 bits.
    static Values fromBits(std::string_view type, std::vector<uint64_t> bits);

    /// A view of an array in row-major order, as NumPy has one.
    struct Array {
        enum class Kind { Unsigned, Signed, Real, Complex };

        Kind kind = Kind::Unsigned;
        unsigned bytes = 1; ///< of a number, or of each part of a complex one: 1, 2, 4 or 8
        std::vector<int64_t> shape = {};
        const void* data = nullptr;
    };
    /// A copy of the numbers. Where they are used, they take the type that is needed if they fit
    /// it.
    static Values fromArray(const Array& array);
    /// Tuples or vectors, from the values of each field. `rows` may have the same numbers side by
    /// side, which then serve where any other type is needed.
    static Values fromFields(const std::vector<Values>& fields,
                             const std::optional<Values>& rows = {});
    /// From a value as `--in` takes it, such as "@image.npy", likewise.
    static Values read(std::string_view value);
    /// What `read` has read them from.
    const InputFiles& files() const;

    /// The same numbers in a type. Besides those of `parse`, it can be "f16", which gives bit
    /// patterns in `i16`, or "complex64", which gives two `f32` for each. `what` names them in a
    /// message.
    Values as(std::string_view type, std::string_view what,
              std::vector<Diagnostic>* warnings = nullptr) const;
    /// The same numbers, with the order of their dimensions reversed.
    Values transposed() const;

    /// That of a memory or an array. A single token has no dimension, and a list one.
    std::vector<int64_t> shape() const;
    /// The fields of tuples or the elements of vectors, with the names that a struct gives them.
    std::vector<std::pair<std::string, Values>> fields() const;
    /// Numbers of at most 64 bits, or vectors of them with their own axes last, as long as these
    /// values live. Bits above a token's width are 0.
    Array array() const;
    /// The bytes of a file that has them, in the format of its extension.
    std::string fileContents(const std::filesystem::path& path) const;

    size_t size() const;
    /// As MLIR spells it, such as "i32".
    std::string type() const;

    /// An integer of at most 64 bits. It is signed, but for `i1`, `ui` types and the option
    /// `unsigned`.
    int64_t integer(size_t index = 0) const;
    /// A float of any type.
    double real(size_t index = 0) const;
    /// The bit pattern of a token of at most 64 bits.
    uint64_t bits(size_t index = 0) const;
    /// A token of any type, as the program prints it.
    std::string text(size_t index = 0) const;

    std::vector<int64_t> integers() const;
    std::vector<double> reals() const;
    /// All as a list, as case files have it.
    std::string json() const;
    /// The first few lines of them, of which the first has `indent` columns in use.
    std::string preview(size_t indent = 0) const;

    const Data& data() const { return *data_; }

private:
    static Values fromNumbers(std::string_view type, const Numbers& numbers);

    std::shared_ptr<const Data> data_;
};

} // namespace sluice
