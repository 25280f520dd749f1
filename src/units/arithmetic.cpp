#include "units/arithmetic.h"

#include <algorithm>

namespace sluice::units {

Operands::Operands(const Wiring& wiring, const Operation& operation, Bit firing)
    : unit(wiring), a(unit.in(0).data), b(unit.ins().size() > 1 ? unit.in(1).data : Word{}),
      c(unit.ins().size() > 2 ? unit.in(2).data : Word{}), width(unit.out().data.width),
      predicate(operation.predicate), table(operation.table), fires(firing) {}

UnitRole roleOf(const Operation& operation) {
    const Signature signature = operation.op->signature;
    const bool resizes = signature >= Signature::IntExtend && signature <= Signature::IndexCast &&
                         !operation.op->name.starts_with("comb.");
    return signature == Signature::Select ? UnitRole::Select
           : resizes                      ? UnitRole::Resize
                                          : UnitRole::Operator;
}

const ArithmeticOp* findArithmeticOp(std::string_view name) {
    for (const auto table : {integerOps(), realOps()})
        if (const auto row = std::ranges::find(table, name, &ArithmeticOp::name);
            row != table.end())
            return &*row;
    return nullptr;
}

std::span<const std::string_view> predicatesOf(Signature signature) {
    static constexpr std::string_view integer[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                                   "sge", "ult", "ule", "ugt", "uge"};
    static constexpr std::string_view real[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                "one",   "ord", "ueq", "ugt", "uge", "ult",
                                                "ule",   "une", "uno", "true"};
    if (signature == Signature::IntCompare)
        return integer;
    return signature == Signature::RealCompare ? real : std::span<const std::string_view>{};
}

} // namespace sluice::units
