#include "units/arithmetic.h"

#include <algorithm>

namespace sluice::units {

Operands::Operands(const Wiring& wiring, const Operation& operation, Bit firing)
    : unit(wiring), all(each(unit.ins(), &Link::data)), a(unit.in(0).data),
      b(unit.ins().size() > 1 ? unit.in(1).data : Word{}),
      c(unit.ins().size() > 2 ? unit.in(2).data : Word{}), from(unit.inputType(0)),
      to(unit.outputType(0)), width(unit.out().data.width), predicate(operation.predicate),
      table(operation.table), fires(firing) {}

void Operands::warnIf(Word condition, std::string_view message) const {
    if (!gathered)
        unit.warn(fires & decide(condition), message);
    else if (const auto [entry, isNew] = gathered->try_emplace(std::string(message), condition);
             !isNew)
        entry->second = entry->second | condition;
}

void Operands::set(size_t operand, Word value) {
    all[operand] = *std::array{&a, &b, &c}.at(operand) = value;
}

UnitRole roleOf(const Operation& operation) {
    if (operation.isElementwise)
        return UnitRole::Operator;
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
