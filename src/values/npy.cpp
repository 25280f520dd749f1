#include "values/npy.h"

#include <cmath>

#include <fmt/ranges.h>

#include "support/limits.h"
#include "support/shape.h"
#include "support/text.h"

namespace sluice::values {
namespace {

uint64_t loadWord(std::string_view bytes, bool bigEndian) {
    uint64_t word = 0;
    for (size_t i = 0; i < bytes.size(); ++i)
        word = word << 8 | static_cast<unsigned char>(bytes[bigEndian ? i : bytes.size() - 1 - i]);
    return word;
}

void storeWord(std::string& bytes, uint64_t word, size_t count) {
    for (size_t i = 0; i < count; ++i)
        bytes += static_cast<char>(word >> (8 * i));
}

class NpyReader {
public:
    // A binary file has no line to show, so messages point at an empty one of its name.
    explicit NpyReader(const Source& source)
        : rest_(source.text()), origin_{std::make_shared<Source>(source.name(), "")} {}

    Given read() {
        if (!rest_.starts_with(npyMagic))
            fail(origin_, "this is no .npy file, as numpy.save writes one");
        const int version = static_cast<unsigned char>(take(8)[6]);
        if (version < 1 || version > 3)
            fail(origin_, "this .npy file has version {}, and sluice reads 1 to 3", version);
        header_ = take(loadWord(take(version == 1 ? 2 : 4), false));

        const std::vector<int64_t> shape = readShape();
        Numbers numbers = readNumbers(wordsIn(shape));
        if (!rest_.empty())
            fail(origin_, "this .npy file goes on for {} after its array; save one array in a file",
                 counted(rest_.size(), "byte"));
        if (const std::string_view order = field("fortran_order"); order.starts_with("True"))
            numbers.words = fromColumnMajor(numbers.words, shape);
        else if (!order.starts_with("False"))
            badField("fortran_order");
        return {.list = !shape.empty(),
                .origin = origin_,
                .numbers = std::make_shared<Numbers>(std::move(numbers)),
                .shape = shape};
    }

private:
    std::string_view take(uint64_t bytes) {
        if (bytes > rest_.size())
            fail(origin_, "this .npy file is cut short by at least {}",
                 counted(bytes - rest_.size(), "byte"));
        const std::string_view taken = rest_.substr(0, bytes);
        rest_.remove_prefix(bytes);
        return taken;
    }

    [[noreturn]] void badField(std::string_view key) const {
        fail(origin_, "the header of this .npy file has no valid '{}'", key);
    }

    /// The header is a Python dictionary. This gives its text from the value of a key on.
    std::string_view field(std::string_view key) const {
        const size_t colon = header_.find(':', header_.find(key));
        if (colon == std::string_view::npos)
            badField(key);
        return trim(header_.substr(colon + 1));
    }

    std::vector<int64_t> readShape() const {
        const std::string_view text = field("shape");
        const size_t end = text.find(')');
        if (!text.starts_with('(') || end == std::string_view::npos)
            badField("shape");
        std::vector<int64_t> shape;
        for (const std::string_view item : splitList(text.substr(1, end - 1))) {
            if (item.empty()) // as in `(3,)`
                continue;
            const auto size = toNumber<int64_t>(item.substr(0, item.find('L'))); // Python 2 adds it
            if (!size || *size < 0 || shape.size() == limits::nesting)
                badField("shape");
            shape.push_back(*size);
        }
        if (wordsIn(shape) > limits::memoryWords)
            fail(origin_, "an array of {} has more than the limit of {} words",
                 fmt::join(shape, "x"), grouped(limits::memoryWords));
        return shape;
    }

    Numbers readNumbers(uint64_t count) {
        const std::string_view text = field("descr");
        const std::string_view code = text.starts_with('\'') || text.starts_with('"')
                                          ? text.substr(1, text.find(text[0], 1) - 1)
                                          : "record";
        const std::string_view type =
            code.substr(std::min(code.find_first_not_of("<>|="), code.size()));
        constexpr std::string_view known[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                              "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
        if (std::ranges::count(known, type) == 0)
            fail(origin_,
                 "this array has the type '{}'{}; sluice reads bool, and integers and floats of up "
                 "to 64 bits",
                 clip(code), type == "O" ? ", for objects" : "");

        using enum Numbers::Kind;
        const Numbers::Kind kind = type[0] == 'i'   ? Signed
                                   : type[0] == 'f' ? Real
                                   : type[0] == 'c' ? Complex
                                                    : Unsigned;
        const unsigned parts = kind == Complex ? 2 : 1;
        const unsigned bytes = toNumber<unsigned>(type.substr(1)).value_or(1) / parts;
        const std::string_view data = take(count * parts * bytes);
        Numbers numbers{kind, type == "b1" ? "bool" : numpyName(kind, bytes),
                        Words(bytes, {data.data(), count * parts, bytes})};
        for (size_t i = 0; (code[0] == '>' || type == "b1") && i < numbers.words.size(); ++i)
            numbers.words.set(i, type == "b1" ? std::min<uint64_t>(numbers.words[i], 1)
                                              : loadWord(data.substr(i * bytes, bytes), true));
        return numbers;
    }

    std::string_view rest_;
    std::string_view header_;
    Origin origin_;
};

} // namespace

Given readNpy(const Source& source) {
    return NpyReader(source).read();
}

Words fromColumnMajor(const Words& words, std::span<const int64_t> shape) {
    Words ordered(words.bytes(), words.size());
    const size_t count = wordsIn(shape);
    const size_t parts = count ? words.size() / count : 0;
    for (size_t from = 0; from < count; ++from) {
        size_t to = 0;
        size_t rest = from;
        for (const int64_t size : shape) {
            to = to * size + rest % size;
            rest /= size;
        }
        for (size_t part = 0; part < parts; ++part)
            ordered.set(to * parts + part, words[from * parts + part]);
    }
    return ordered;
}

bool npyHolds(const Type& type) {
    return !type.innermost().isComposite() && type.innermost().limbs() <= 1;
}

std::string writeNpy(WordSpan values, const Type& type, std::span<const int64_t> shape) {
    if (type.is(Type::Kind::Vector)) {
        std::vector<int64_t> axes(shape.begin(), shape.end());
        axes.push_back(std::ssize(type.fields()));
        return writeNpy(values, type.element(), axes);
    }
    if (type == Type::bfloat())
        return writeNpy(singlesOfBfloats(values), Type::real(32), shape);
    const unsigned bytes = bytesFor(type.width());
    const bool complex = values.size() > wordsIn(shape);
    const char kind = complex                      ? 'c'
                      : type.is(Type::Kind::Float) ? 'f'
                      : type.width() == 1          ? 'b'
                      : type.isShownUnsigned()     ? 'u'
                                                   : 'i';
    std::string header = fmt::format(
        "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", bytes == 1 ? '|' : '<',
        kind, complex ? 2 * bytes : bytes, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    constexpr size_t beforeHeader = 10;
    header.append(63 - (beforeHeader + header.size()) % 64, ' ') += '\n'; // the data is aligned

    std::string file(npyMagic);
    storeWord(file, 1, 2); // version 1.0
    storeWord(file, header.size(), 2);
    file += header;
    if (values.bytes() == bytes && type.width() == 8 * bytes) {
        file.append(values.data(), values.size() * bytes);
        return file;
    }
    file.reserve(file.size() + values.size() * bytes);
    for (size_t i = 0; i < values.size(); ++i)
        storeWord(file, kind == 'i' ? signedValue(values[i], type.width()) : values[i], bytes);
    return file;
}

} // namespace sluice::values
