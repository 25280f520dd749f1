#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/lexer.h"
#include "support/type.h"

namespace sluice::ir {

/// A value's text stays unread until a dialect asks for it, so unknown attributes need no grammar.
struct Attribute {
    std::string_view name;
    Span value; ///< empty if the attribute has none
};

using Attributes = std::vector<Attribute>;

const Attribute* find(const Attributes& attributes, std::string_view name);

/// A use of `%name` or `%name#number`.
struct Operand {
    std::string_view name;
    unsigned number = 0;
    Span span;
    Type type = Type::unknown(); ///< what the op says that it is
};

/// `%name` or `%name:count`, before an op's `=`.
struct ResultGroup {
    std::string_view name;
    unsigned count = 1;
    Location location;
};

struct Argument {
    std::string_view name; ///< empty in a function without a body
    Type type;
    Location location;
};

struct Operation;

/// Handshake IR has no control flow, so a region is one block.
struct Region {
    std::vector<Argument> arguments;
    std::vector<Operation> operations;
};

/// An op, in the terms of the generic form. A dialect parses its custom forms into the same.
struct Operation {
    std::string_view name;
    Location location; ///< of the name
    Span span;         ///< the whole text, results included
    bool generic = false;
    bool hasProperties = false; ///< `<{...}>`, which MLIR has had since 2023
    bool skipped = false; ///< a custom form that no dialect knows: only its results are read, and
                          ///< in a lenient module its operands and attributes
    std::shared_ptr<const Error> unreadable; ///< why the form of a known op was skipped
    std::vector<ResultGroup> results;
    std::vector<Type> resultTypes;
    std::vector<Operand> operands;
    Attributes attributes;
    std::vector<Region> regions;
};

/// What `!name = ...` and `#name = ...` lines define.
struct Aliases {
    std::unordered_map<std::string_view, Type> types;
    std::unordered_map<std::string_view, Span> attributes;
};

} // namespace sluice::ir
