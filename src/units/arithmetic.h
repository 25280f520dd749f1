#pragma once

#include <map>

#include "units/wiring.h"

namespace sluice::units {

/// The types that an op takes and gives. `T` is one type throughout.
enum class Signature : uint8_t {
    IntUnary,
    IntBinary,
    IntVariadic, ///< `(T, ...) -> T`
    IntCompare,  ///< `(T, T) -> i1`, with a predicate
    AddExtended, ///< `(T, T) -> (T, i1)`
    MulExtended, ///< `(T, T) -> (T, T)`
    RealUnary,
    RealBinary,
    RealTernary,
    RealCompare,
    RealTest,   ///< `(T) -> i1`
    RealPair,   ///< `(T) -> (T, T)`
    RealAndInt, ///< `(T, an integer) -> T`

    Select, ///< `(i1, T, T) -> T`
    // The conversions, whose custom form ends in `: FROM to TO`.
    IntExtend,
    IntTruncate,
    IndexCast,
    RealExtend,
    RealTruncate,
    IntToReal,
    RealToInt,
    Bitcast,
};

struct Operands;

/// A row of the table of `arith` and `math` ops.
struct ArithmeticOp {
    std::string_view name; ///< without its dialect
    Signature signature;
    Word (*compute)(const Operands&);
    /// Warns where the op's definition leaves the value open.
    void (*undefined)(const Operands&) = nullptr;
    /// The second result, if there is one.
    Word (*second)(const Operands&) = nullptr;
};

std::span<const ArithmeticOp> integerOps();
std::span<const ArithmeticOp> realOps();
/// Their names have the dialect, and `findArithmeticOp` does not know them.
std::span<const ArithmeticOp> combOps();
const ArithmeticOp* findArithmeticOp(std::string_view name);

/// The predicates of `cmpi` or `cmpf`, in the order of the numbers that the generic form uses.
std::span<const std::string_view> predicatesOf(Signature signature);

struct Operation {
    const ArithmeticOp* op = nullptr;
    unsigned predicate = 0;                              ///< or the lowest bit of an extract
    std::shared_ptr<const std::vector<bool>> table = {}; ///< of a truth table
    bool isElementwise = false;                          ///< all operands and results are vectors
};

UnitRole roleOf(const Operation& operation);

/// What a row of the table computes from.
struct Operands {
    Operands(const Wiring& wiring, const Operation& operation, Bit firing);

    /// Warns once, in the first cycle in which the op fires while `condition` holds.
    void warnIf(Word condition, std::string_view message) const;
    void set(size_t operand, Word value);
    /// A pure function of the operands' limbs, whose value has at most 64 bits, as the result.
    Word call(logic::Function function) const {
        return resize(unit.logic().call(all, std::min(width, 64U), std::move(function)), width);
    }

    const Wiring& unit;
    std::vector<Word> all;
    Word a, b, c;   ///< the first three of those
    Type from, to;  ///< of the first operand, and of the first result
    unsigned width; ///< of that result
    unsigned predicate;
    std::shared_ptr<const std::vector<bool>> table;
    Bit fires;
    /// Where the warnings wait until all elements of a vector have had their say.
    std::map<std::string, Word>* gathered = nullptr;
};

} // namespace sluice::units
