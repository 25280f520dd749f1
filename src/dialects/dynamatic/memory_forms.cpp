#include "dialects/dynamatic/memory_forms.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "dialects/forms.h"

namespace sluice::dialects::dynamatic {
namespace {

using ir::Operation;
using ir::Parser;
using ir::TokenKind;

/// `[%a : memref<...>]`, or `[MC]`, for which it gives false.
bool parseArray(Parser& parser, Operation& op) {
    parser.expect("[");
    const bool own = !parser.accept("MC");
    if (own) {
        parser.parseOperand(op);
        parser.expect(":");
        op.operands[0].type = parser.parseType();
    }
    parser.expect("]");
    return own;
}

/// `[load(%a), store(%a, %d)]`. Gives the number of loads.
size_t parseAccesses(Parser& parser, Operation& op) {
    size_t loads = 0;
    parser.bracketedList("[", "]", [&] {
        if (parser.accept("load"))
            ++loads;
        else
            parser.expect("store");
        parser.parseOperands(op, "(", ")");
    });
    return loads;
}

/// `start(...) groups(...) lsq(...) mc(...) end(...) {...} : address, data`, of which all but
/// `groups` may be absent. Each group is `bb1 %count: [...]` or `%control: [...]`.
void parseKeywordForm(Parser& parser, Operation& op, bool ownArray) {
    size_t loads = 0;
    const auto clause = [&](std::string_view keyword) {
        const bool present = parser.accept(keyword);
        if (present)
            parser.parseOperands(op, "(", ")");
        return present;
    };
    clause("start");
    parser.expect("groups");
    parser.bracketedList("(", ")", [&] {
        if (parser.at(TokenKind::Word))
            parser.take();
        if (parser.at(TokenKind::Value))
            parser.parseOperand(op);
        parser.expect(":");
        loads += parseAccesses(parser, op);
    });
    loads += clause("lsq") ? 1 : 0;
    clause(ownArray ? "end" : "mc");
    parseAttributesAndColon(parser, op);
    const Type address = parser.parseType();
    parser.expect(",");
    const Type data = parser.parseTypes().front();
    op.resultTypes.assign(loads, data);
    if (ownArray)
        op.resultTypes.push_back(Type::none());
    else
        op.resultTypes.insert(op.resultTypes.end(), {address, address, data});
}

/// `(%a, %b) {...} : (...) -> (...)`, whose type covers all those operands and all results.
void parseListForm(Parser& parser, Operation& op) {
    const size_t first = op.operands.size();
    parser.parseOperands(op, "(", ")");
    parser.parseAttributes(op.attributes);
    parser.parseSignature(op, first);
}

} // namespace

void parseAccess(Parser& parser, Operation& op) {
    parser.parseOperands(op, "[", "]");
    parser.parseOperand(op);
    const bool hasDone = parser.at(TokenKind::Value); // as on some branches; it is refused later
    if (hasDone)
        parser.parseOperand(op);
    parseAttributesAndColon(parser, op);
    const std::vector<Type> types = parser.parseTypes();
    const ptrdiff_t count = hasDone ? 3 : 2;
    if (std::ssize(types) != count && std::ssize(types) != 2 * count)
        fail(op.location, "'{}' needs the types of its address and data, in and out", op.name);
    assignTypes(op, {types.begin(), types.begin() + count});
    op.resultTypes.assign(types.end() - count, types.end());
}

void orderTypesOfStores(ir::Region& body) {
    const auto isAmbiguous = [](const Operation& op) {
        return op.name.ends_with("_store") && !op.generic && op.operands.size() == 2 &&
               op.operands[0].type != op.operands[1].type;
    };
    if (std::ranges::none_of(body.operations, isAmbiguous))
        return;

    std::unordered_map<std::string_view, std::span<const Type>> types;
    for (const ir::Argument& argument : body.arguments)
        types[argument.name] = {&argument.type, 1};
    for (const Operation& op : body.operations)
        for (size_t first = 0; const ir::ResultGroup& group : op.results)
            types[group.name] =
                std::span(op.resultTypes)
                    .subspan(std::exchange(first, first + group.count), group.count);

    for (Operation& op : body.operations) {
        if (!isAmbiguous(op))
            continue;
        const ir::Operand& address = op.operands[0];
        const std::span<const Type> defined = types[address.name];
        if (address.number < defined.size() && defined[address.number] == op.operands[1].type) {
            std::swap(op.operands[0].type, op.operands[1].type);
            std::swap(op.resultTypes[0], op.resultTypes[1]);
        }
    }
}

void parseController(Parser& parser, Operation& op) {
    parseArray(parser, op);
    if (parser.at(TokenKind::Word)) {
        parseKeywordForm(parser, op, true);
    } else if (parser.at("(")) { // until 2024-08
        parseListForm(parser, op);
    } else {
        parser.parseOperand(op);
        const size_t first = op.operands.size();
        parser.parseOperands(op, "(", ")");
        Operation rest;
        parser.parseOperand(rest);
        parser.parseAttributes(op.attributes);
        parser.parseSignature(op, first);
        op.operands.push_back(rest.operands[0]);
        op.resultTypes.push_back(Type::none());
    }
}

void parseQueue(Parser& parser, Operation& op) {
    const bool ownArray = parseArray(parser, op);
    if (parser.at(TokenKind::Word))
        parseKeywordForm(parser, op, ownArray);
    else
        parseListForm(parser, op);
}

} // namespace sluice::dialects::dynamatic
