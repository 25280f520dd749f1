#include "engine/code/block.h"

#include <utility>

#include <fmt/format.h>

namespace sluice::engine::code {
namespace {

#define SLUICE_ROW(name, arity, value) #name,
constexpr const char* kindNames[] = {SLUICE_OPERATORS(SLUICE_ROW) "Constant",
                                     "Load",
                                     "Pick",
                                     "Read",
                                     "Call",
                                     "Field",
                                     "Guard",
                                     "Lookup",
                                     "Store",
                                     "Put",
                                     "Write",
                                     "Count",
                                     "Report",
                                     "Step"};
#undef SLUICE_ROW

std::string describe(Target target) {
    return fmt::format("{} {}", target.leaves() ? "leave" : "block", target.number());
}

std::string describeNumber(const Instruction& i) {
    switch (i.kind) {
    case Kind::Count: return "";
    case Kind::Pick:
    case Kind::Put: return fmt::format(" [{}, {}]", i.lower(), i.upper());
    case Kind::Guard: return " else " + describe(i.target());
    case Kind::Lookup: return fmt::format(" [{}] else {}", i.upper(), describe(i.target()));
    case Kind::Report: return fmt::format(" [{}] in cycle {}", i.lower(), i.upper());
    default: return i.isOperator() ? "" : fmt::format(" [{}]", i.number);
    }
}

} // namespace

Value Block::add(Kind kind, unsigned width, std::span<const Value> operands, uint64_t number) {
    Instruction i{kind, static_cast<uint8_t>(width), 0, {}, number};
    if (i.hasList()) {
        i.operands = {static_cast<Value>(lists.size()), static_cast<Value>(operands.size()), 0};
        lists.insert(lists.end(), operands.begin(), operands.end());
    } else {
        for (const Value operand : operands)
            i.operands[i.count++] = operand;
    }
    code.push_back(i);
    return static_cast<Value>(code.size() - 1);
}

Value Block::copy(const Block& from, const Instruction& i, std::span<const Value> became) {
    Instruction& own = code.emplace_back(i);
    if (i.hasList()) {
        own.operands[0] = static_cast<Value>(lists.size());
        for (const Value operand : from.operands(i))
            lists.push_back(became[operand]);
    }
    for (Value& operand : std::span(own.operands).first(own.count))
        operand = became[operand];
    return static_cast<Value>(code.size() - 1);
}

std::string toText(const Block& block) {
    std::string text;
    for (Value value = 0; value < block.code.size(); ++value) {
        const Instruction& i = block.code[value];
        if (!i.isEffect() && i.kind != Kind::Guard)
            text += fmt::format("v{} = ", value);
        text += kindNames[static_cast<size_t>(i.kind)];
        if (i.isOperator() || i.kind == Kind::Field)
            text += fmt::format(".{}", i.width);
        const char* separator = " ";
        for (const Value operand : block.operands(i))
            text += fmt::format("{}v{}", std::exchange(separator, ", "), operand);
        text += describeNumber(i) + '\n';
    }
    return text + fmt::format("after {}: {}\n", block.cycles, describe(block.next));
}

} // namespace sluice::engine::code
