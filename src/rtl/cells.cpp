#include "rtl/cells.h"

#include <algorithm>

#include "rtl/workshop.h"

namespace sluice::rtl {

namespace {

using logic::Op;
using logic::Word;

bool isAmong(std::string_view type, std::initializer_list<std::string_view> types) {
    return std::ranges::count(types, type) > 0;
}

class CellReader {
public:
    CellReader(const Cell& cell, const WordOn& wordOn)
        : cell_(cell), type_(cell.type), wordOn_(wordOn) {}

    Word slice(size_t first, unsigned width) const {
        if (type_ == "$mux" || type_ == "$pmux")
            return selection(first, width);
        const Word a = extended("A", first, width);
        if (type_ == "$not" || type_ == "$pos" || type_ == "$buf")
            return type_ == "$not" ? ~a : a;
        const Word b = extended("B", first, width);
        return type_ == "$and"   ? a & b
               : type_ == "$or"  ? a | b
               : type_ == "$xor" ? a ^ b
                                 : ~(a ^ b);
    }

    Word whole(unsigned width) const {
        if (type_.starts_with("$reduce_") || type_.starts_with("$logic_"))
            return resize(reduction(), width);
        if (isAmong(type_, {"$eq", "$ne", "$eqx", "$nex", "$lt", "$le", "$gt", "$ge"}))
            return resize(comparison(), width);
        if (isAmong(type_, {"$shl", "$sshl", "$shr", "$sshr", "$shift", "$shiftx"}))
            return resize(shifted(width), width);
        if (type_ == "$neg")
            return extended("A", 0, width).like(0) - extended("A", 0, width);
        if (isAmong(type_, {"$add", "$sub", "$mul"}))
            return apply(type_ == "$add"   ? Op::Add
                         : type_ == "$sub" ? Op::Sub
                                           : Op::Mul,
                         extended("A", 0, width), extended("B", 0, width));
        if (type_ != "$div" && type_ != "$mod")
            refuseCell(cell_, fmt::format("a cell {}, which sluice does not model", type_));

        const unsigned wide = std::max({width, widthOf("A"), widthOf("B")});
        const Op op = type_ == "$div" ? (isSigned("A") ? Op::DivS : Op::DivU)
                                      : (isSigned("A") ? Op::RemS : Op::RemU);
        return resize(apply(op, extended("A", 0, wide), extended("B", 0, wide)), width);
    }

private:
    unsigned widthOf(std::string_view port) const {
        return std::max<unsigned>(cell_[port].size(), 1);
    }

    bool isSigned(const std::string& port) const {
        return cell_.parameters.contains(port + "_SIGNED") && cell_.number(port + "_SIGNED") != 0;
    }

    /// An operand goes on with its sign, or with zeros.
    Word extended(const std::string& port, size_t first, unsigned width,
                  bool mayHaveSign = true) const {
        const Bits& own = cell_[port];
        Bits bits(width, mayHaveSign && isSigned(port) && !own.empty() ? own.back() : 0);
        for (size_t i = first; i < std::min(own.size(), first + width); ++i)
            bits[i - first] = own[i];
        return wordOn_(bits);
    }

    Word selection(size_t first, unsigned width) const {
        Word value = wordOn_(sliceOf(cell_["A"], first, width));
        for (size_t i = 0; i < cell_["S"].size(); ++i)
            value =
                select(wordOn_(sliceOf(cell_["S"], i, 1)),
                       wordOn_(sliceOf(cell_["B"], i * cell_["A"].size() + first, width)), value);
        return value;
    }

    /// Bits that come from different cells are mostly control, so they are combined one by one.
    Word reduced(const Bits& bits, Op op) const {
        constexpr size_t mostOneByOne = 8;
        const bool oneWord = std::ranges::adjacent_find(bits, [](uint32_t a, uint32_t b) {
                                 return b != a + 1;
                             }) == bits.end();
        if (op != Op::Xor && oneWord && bits.size() > mostOneByOne) {
            const Word word = wordOn_(bits);
            return op == Op::And ? equal(word, word.like(-1)) : ~equal(word, 0);
        }
        Word value = wordOn_(Bits{op == Op::And ? 1U : 0U});
        for (const uint32_t& bit : bits)
            value = apply(op, value, wordOn_({&bit, 1}));
        return value;
    }

    Word reduction() const {
        const Word a = reduced(cell_["A"], type_ == "$reduce_and"           ? Op::And
                                           : type_.starts_with("$reduce_x") ? Op::Xor
                                                                            : Op::Or);
        if (type_ == "$logic_and" || type_ == "$logic_or")
            return apply(type_ == "$logic_and" ? Op::And : Op::Or, a, reduced(cell_["B"], Op::Or));
        return type_ == "$logic_not" || type_ == "$reduce_xnor" ? ~a : a;
    }

    Word comparison() const {
        const unsigned width = std::max(widthOf("A"), widthOf("B"));
        const Word a = extended("A", 0, width);
        const Word b = extended("B", 0, width);
        if (type_.starts_with("$eq") || type_.starts_with("$ne"))
            return apply(type_.starts_with("$eq") ? Op::Eq : Op::Ne, a, b);
        const bool strict = type_.ends_with('t');
        const Op op = isSigned("A") ? (strict ? Op::LtS : Op::LeS) : (strict ? Op::LtU : Op::LeU);
        return type_.starts_with("$l") ? apply(op, a, b) : apply(op, b, a);
    }

    Word shifted(unsigned width) const {
        const unsigned own = std::max(width, widthOf("A"));
        const unsigned wide = std::max(own, widthOf("B") + 1);
        const bool bothWays = type_.starts_with("$shift");
        const Word distance = extended("B", 0, wide, bothWays);
        if (type_ == "$sshr" && isSigned("A"))
            return apply(Op::ShrS, extended("A", 0, wide), distance);

        const Word a = resize(extended("A", 0, own, type_ != "$shiftx"), wide);
        if (type_.ends_with("shl"))
            return apply(Op::Shl, a, distance);
        const Word right = apply(Op::ShrU, a, distance);
        return bothWays && isSigned("B")
                   ? select(signOf(distance), apply(Op::Shl, a, distance.like(0) - distance), right)
                   : right;
    }

    const Cell& cell_;
    std::string_view type_;
    const WordOn& wordOn_;
};

} // namespace

bool isSliceable(const Cell& cell) {
    return isAmong(cell.type,
                   {"$and", "$or", "$xor", "$xnor", "$not", "$pos", "$buf", "$mux", "$pmux"});
}

Word computeCell(const Cell& cell, size_t first, unsigned width, const WordOn& wordOn) {
    const CellReader reader(cell, wordOn);
    return isSliceable(cell) ? reader.slice(first, width) : reader.whole(width);
}

void refuseCell(const Cell& cell, std::string_view what) {
    throw ToolFailure{
        fmt::format("{}{}it has {}", cell.place, cell.place.empty() ? "" : ": ", what)};
}

std::span<const uint32_t> sliceOf(const Bits& bits, size_t first, size_t count) {
    if (first > bits.size() || count > bits.size() - first)
        throw ToolFailure{"a port of a cell has too few bits"};
    return std::span(bits).subspan(first, count);
}

} // namespace sluice::rtl
