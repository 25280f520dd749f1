#pragma once

#include "ir/cursor.h"
#include "ir/operation.h"

namespace sluice::ir {

class Parser;

/// What a dialect adds to MLIR's own grammar.
class Syntax {
public:
    virtual ~Syntax() = default;
    /// Parses what follows the name of an op in its custom form. False if the op is unknown.
    virtual bool parseOperation(Parser& parser, Operation& op) const = 0;
    /// Parses a type of the dialect's own, if one comes next.
    virtual std::optional<Type> parseType(Parser& /*parser*/) const { return {}; }
};

/// One input, parsed.
struct Module {
    const Syntax* syntax = nullptr;
    Aliases aliases;
    std::vector<Operation> operations;
    bool lenient =
        false; ///< ops may get their meaning from elsewhere, so one in a changed form is kept
};

Module parseModule(Span part, const Syntax& syntax, bool lenient = false);

struct FunctionType {
    std::vector<Type> inputs;
    std::vector<Type> results;
};

/// MLIR's grammar. It knows no op by name: custom forms come from a `Syntax`, which builds them
/// from the pieces here.
class Parser : public Cursor {
public:
    Parser(Span span, const Module& module) : Cursor(span), module_(module) {}

    Type parseType();
    std::vector<Type> parseTypes();
    FunctionType parseFunctionType();
    /// `4x6x` in a shaped type.
    std::vector<int64_t> parseShape();

    void parseOperand(Operation& op);
    /// `%a, %b, ...`, if an operand comes next.
    void parseOperands(Operation& op);
    void parseOperands(Operation& op, std::string_view open, std::string_view close);
    /// `: (inputs) -> results`, for the operands from `first` on.
    void parseSignature(Operation& op, size_t first = 0);

    /// `{name = value, ...}`, if that comes next.
    void parseAttributes(Attributes& into);
    /// Passes over an attribute's value, up to a comma or a closing bracket.
    Span skipValue();
    /// Passes over `loc(...)`, if that comes next.
    void skipLocation();

    Argument parseArgument();
    /// `{ ops }`. A custom form passes the arguments that it has already read.
    Region parseRegion(std::vector<Argument> arguments = {});
    Operation parseOperation();

private:
    Type parseNamedType();
    Type parseMemRef(size_t begin);
    Type parseTuple();
    Type parseVector(Location where);
    Type foreignType(size_t begin);
    void parseResults(Operation& op);
    void parseGenericForm(Operation& op);
    void parseCustomForm(Operation& op, size_t named);
    void skipUnknownForm(Operation& op);
    void gatherOperands(Operation& op, Span form) const;

    const Module& module_;
};

/// Refuses a type that is too wide, or nested too deeply.
Type withinLimits(Type type, Location where);
/// A vector of one dimension, within those limits.
Type arrayType(int64_t size, const Type& element, Location where);

/// Gives the operands from `first` on their types. The counts must agree.
void assignTypes(Operation& op, const std::vector<Type>& types, size_t first = 0);

} // namespace sluice::ir
