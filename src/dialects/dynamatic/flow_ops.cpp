#include "dialects/dynamatic/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"

namespace sluice::dialects::dynamatic {
namespace {

namespace unit = units::dynamatic;
using ir::Operation;
using ir::Parser;

std::vector<Type> parseBracketedTypes(Parser& parser) {
    std::vector<Type> types;
    parser.bracketedList("[", "]", [&] { types.push_back(parser.parseType()); });
    return types;
}

/// `[<i32>, <i32>] to <i32>`, or until 2025 `<i32>`, for the operands from `first` on.
void parseMergedTypes(Parser& parser, Operation& op, size_t first) {
    if (parser.at("[")) {
        assignTypes(op, parseBracketedTypes(parser), first);
        parser.expect("to");
        op.resultTypes = {parser.parseType()};
    } else {
        markOlder(parser, op);
        op.resultTypes = {parser.parseType()};
        setOperandTypes(op, op.resultTypes[0], first);
    }
}

/// Also `select`, which is spelled like an older `mux`.
void parseMux(Parser& parser, Operation& op) {
    parseMuxHead(parser, op);
    parseMergedTypes(parser, op, 1);
}

void parseSelect(Parser& parser, Operation& op) {
    if (op.name == "arith.select")
        parseArithmetic(parser, op, units::Signature::Select);
    else
        parseMux(parser, op);
}

void parseControlMerge(Parser& parser, Operation& op) {
    if (parser.at("["))
        parser.parseOperands(op, "[", "]");
    else
        parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    parseMergedTypes(parser, op, 0);
    parser.expect(",");
    op.resultTypes.push_back(parser.parseType());
}

/// `%a, %b {...} : T, U`, where older files give only the last type.
std::vector<Type> parseOneOrTwoTypes(Parser& parser, Operation& op) {
    parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    std::vector<Type> types = parser.parseTypes();
    if (types.size() == 1)
        types.insert(types.begin(), Type::unknown());
    return types;
}

void parseConditionalBranch(Parser& parser, Operation& op) {
    const std::vector<Type> types = parseOneOrTwoTypes(parser, op);
    assignTypes(op, types);
    op.resultTypes = {types[1], types[1]};
}

void parseConstant(Parser& parser, Operation& op) {
    const std::vector<Type> types = parseOneOrTwoTypes(parser, op);
    assignTypes(op, {types.begin(), types.end() - 1});
    op.resultTypes = {types.back()};
}

void parseOlderReturn(Parser& parser, Operation& op) {
    parseReturn(parser, op);
    for (const ir::Operand& operand : op.operands)
        op.resultTypes.push_back(operand.type);
}

void parseSharingWrapper(Parser& parser, Operation& op) {
    parser.parseOperands(op, "[", "]");
    parser.expect(",");
    parser.parseOperands(op, "[", "]");
    parser.parseAttributes(op.attributes);
    parser.parseSignature(op);
}

void noteOlderSlots(const OpSite& site) {
    if (site.attribute(olderForm))
        site.note("mux and merge hold a token, and the testbench is today's");
}

void buildJoin(OpSite& site) {
    site.expectAtLeast(1, 1);
    site.expectCounts(site.inputs(), 1);
    if (!site.out().is(Type::Kind::None))
        site.expectIn(0, site.out());
    site.build(unit::join());
}

void buildBlocker(OpSite& site) {
    needVhdl(site, "'blocker'");
    buildJoin(site);
}

void buildDynamaticMux(OpSite& site) {
    noteOlderSlots(site);
    buildMux(site, unit::mux(hdlOf(site)));
}

void buildDynamaticControlMerge(OpSite& site) {
    noteOlderSlots(site);
    buildControlMerge(site, unit::controlMerge());
    if (site.out().width() > 0)
        needVhdl(site, "a 'control_merge' with data");
}

void buildSelect(OpSite& site) {
    checkArithmetic(site, *units::findArithmeticOp("select"));
    site.build(unit::select());
}

void buildInit(OpSite& site) {
    needVhdl(site, "'init'");
    const auto token = hardwareParameter(site, "INIT_TOKEN");
    buildUnary(site, unit::init(token && token->boolean())).initialTokens = 1;
}

void buildOlderReturn(OpSite& site) {
    site.expectCounts(site.inputs(), site.inputs());
    for (size_t i = 0; i < site.inputs(); ++i)
        site.expectOut(i, site.in(i));
    site.note("a return is a wire, and end also waits for the memories");
    site.build(unit::wires());
}

void buildEnd(OpSite& site) {
    site.buildReturn(site.followsOp({"return", "d_return"}) ? OpSite::Surplus::Awaited
                                                            : OpSite::Surplus::Error);
}

void buildSharingWrapper(OpSite& site) {
    needVhdl(site, "'sharing_wrapper'");
    const size_t users =
        site.need({"numSharedOperations"}).count(1, limits::ports, "the number of operations");
    const size_t operands =
        site.need({"numSharedOperands"}).count(1, limits::ports, "the number of operands");
    site.expectCounts(users * operands + 1, users + operands);
    std::vector<uint64_t> credits;
    for (const ir::AttributeValue& credit : site.need({"credits"}).list())
        credits.push_back(credit.count(1, limits::bufferSlots, "a credit"));
    if (credits.size() != users)
        site.reject("needs one credit for each of its {} operations", users);
    for (size_t i = 0; i + 1 < site.inputs(); ++i)
        site.expectIn(i, site.out(users + i % operands));
    for (size_t k = 0; k < users; ++k)
        site.expectOut(k, site.in(site.inputs() - 1));
    const uint64_t latency = site.need({"latency"}).count(1, limits::bufferSlots, "the latency");
    site.build(unit::sharingWrapper(std::move(credits), latency));
    // The wrapper ignores the shared op's ready, and counts on its latency.
    for (size_t m = 0; m < operands; ++m)
        site.fixOutput(users + m);
    site.fixInput(site.inputs() - 1);
}

void buildValidMerger(OpSite& site) {
    site.expectCounts(2, 2);
    site.expectOut(0, site.in(0));
    site.expectOut(1, site.in(1));
    site.build(unit::validMerger());
}

constexpr OpDefinition flowTable[] = {
    {"fork", parseFork, [](OpSite& site) { buildFork(site, unit::fork()); }},
    {"lazy_fork", parseFork, [](OpSite& site) { buildFork(site, unit::lazyFork()); }},
    {"constant", parseConstant, buildConstant},
    {"cond_br", parseConditionalBranch,
     [](OpSite& site) { buildConditionalBranch(site, unit::conditionalBranch()); }},
    {"source", parseSource, buildSource},
    {"sink", parseSink, buildSink},
    {"mux", parseMux, buildDynamaticMux},
    {"merge", parseUniform, [](OpSite& site) { buildMerge(site, unit::merge(hdlOf(site))); }},
    {"control_merge", parseControlMerge, buildDynamaticControlMerge},
    {"br", parseUniform, buildWire},
    {"join", parseUniform, buildJoin},
    {"blocker", parseUniform, buildBlocker},
    {"select", parseSelect, buildSelect},
    {"arith.select", parseSelect, buildSelect},
    {"init", parseUniform, buildInit},
    {"ready_remover", parseUniform, [](OpSite& site) { buildUnary(site, unit::readyRemover()); }},
    {"valid_merger", parseSideBySide, buildValidMerger},
    {"sharing_wrapper", parseSharingWrapper, buildSharingWrapper},
    {"instance", parseInstance, [](OpSite& site) { site.buildInstance(); }},
    {"return", parseOlderReturn, buildOlderReturn},
    {"d_return", parseOlderReturn, buildOlderReturn},
    {"end", parseReturn, buildEnd},
};

} // namespace

std::span<const OpDefinition> flowOps() {
    return flowTable;
}

} // namespace sluice::dialects::dynamatic
