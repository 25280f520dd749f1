#pragma once

// The custom forms and the checks that the dialects have in common.

#include "dialects/op_site.h"
#include "units/arithmetic.h"

namespace sluice::dialects {

/// `{attributes} :`, which comes before the types of nearly every op.
void parseAttributesAndColon(ir::Parser& parser, ir::Operation& op);
/// Gives every operand from `first` on the same type.
void setOperandTypes(ir::Operation& op, const Type& type, size_t first = 0);
/// `[N]`, as the text of an attribute's value.
ir::Span parseBracketedNumber(ir::Parser& parser);

/// `%a, %b {...} : T`, with one result of that type.
void parseUniform(ir::Parser& parser, ir::Operation& op);
/// `%a, %b {...} : T, U`, with a result for each operand.
void parseSideBySide(ir::Parser& parser, ir::Operation& op);
/// `%a {...} : T`, with no result.
void parseSink(ir::Parser& parser, ir::Operation& op);
/// `{...} : T`, where the type may be left out.
void parseSource(ir::Parser& parser, ir::Operation& op);
/// `[N] %a {...} : T`
void parseFork(ir::Parser& parser, ir::Operation& op);
/// `%s [%a, %b] {...} : S,`, after which the dialects differ.
void parseMuxHead(ir::Parser& parser, ir::Operation& op);
/// `@callee(%a, %b) {...} : (...) -> (...)`
void parseInstance(ir::Parser& parser, ir::Operation& op);
/// `{...} %a, %b : T, U`, or nothing.
void parseReturn(ir::Parser& parser, ir::Operation& op);
/// What follows the name of an arithmetic op.
void parseArithmetic(ir::Parser& parser, ir::Operation& op, units::Signature signature);

// Each of these checks an op of its kind, and adds it as a unit with the given equations.
Unit& buildUnary(OpSite& site, Behaviour behaviour);
/// `slots` is the attribute that says how many it has.
Unit& buildBuffer(OpSite& site, Behaviour behaviour, const ir::AttributeValue& slots, Room room);
void buildFork(OpSite& site, Behaviour behaviour);
void buildMerge(OpSite& site, Behaviour behaviour);
void buildControlMerge(OpSite& site, Behaviour behaviour);
void buildMux(OpSite& site, Behaviour behaviour);
void buildConditionalBranch(OpSite& site, Behaviour behaviour);

// These units are the same everywhere.
void buildWire(OpSite& site);
void buildSource(OpSite& site);
void buildSink(OpSite& site);
void buildConstant(OpSite& site);

void checkTypes(const OpSite& site, units::Signature signature);
/// The position of the op's predicate among these.
unsigned readPredicate(const OpSite& site, std::span<const std::string_view> names);
/// Checks the types and the predicate of an arithmetic op.
units::Operation checkArithmetic(const OpSite& site, const units::ArithmeticOp& op);

/// The latency that `--latency` gives the op.
std::optional<uint64_t> latencyOption(const OpSite& site, const units::ArithmeticOp& op);

} // namespace sluice::dialects
