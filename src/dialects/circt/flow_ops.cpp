#include "dialects/circt/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"
#include "support/text.h"
#include "units/basic.h"
#include "units/buffers.h"
#include "units/circt.h"

namespace sluice::dialects::circt {
namespace {

namespace unit = units::circt;
using ir::Operation;
using ir::Parser;
using ir::TokenKind;

void parseJoin(Parser& parser, Operation& op) {
    parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    const std::vector<Type> types = parser.parseTypes();
    if (types.size() == 1) // until 2022
        setOperandTypes(op, types[0]);
    else
        assignTypes(op, types);
    op.resultTypes = {Type::none()};
}

void parseControlMerge(Parser& parser, Operation& op) {
    parseUniform(parser, op);
    op.resultTypes.push_back(parser.accept(",") ? parser.parseType() : Type::index());
}

void parseMux(Parser& parser, Operation& op) {
    parseMuxHead(parser, op);
    op.resultTypes = {parser.parseType()};
    setOperandTypes(op, op.resultTypes[0], 1);
}

void parseConditionalBranch(Parser& parser, Operation& op) {
    parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    const Type type = parser.parseType();
    assignTypes(op, {Type::integer(1), type});
    op.resultTypes = {type, type};
}

void parseConstant(Parser& parser, Operation& op) {
    if (!parser.at(TokenKind::Value)) {
        findArithmetic("std.constant")->parse(parser, op);
        return;
    }
    parser.parseOperand(op);
    parseAttributesAndColon(parser, op);
    op.operands[0].type = Type::none();
    op.resultTypes = {parser.parseType()};
}

void parseBuffer(Parser& parser, Operation& op) {
    op.attributes.push_back({"slots", parseBracketedNumber(parser)});
    const Location afterSlots = parser.location();
    if (parser.at(TokenKind::Word))
        op.attributes.push_back({"bufferType", parser.expectSpan(TokenKind::Word, "seq or fifo")});
    parseUniform(parser, op);
    if (!ir::find(op.attributes, "bufferType") && !ir::find(op.attributes, "sequential"))
        fail(afterSlots, "expected the kind of buffer, seq or fifo");
}

Type parseTupleType(Parser& parser, Operation& op) {
    parser.parseOperands(op);
    parseAttributesAndColon(parser, op);
    const Location where = parser.location();
    Type type = parser.parseType();
    if (!type.is(Type::Kind::Tuple))
        fail(where, "expected a tuple type, but found {}", type.spelling());
    return type;
}

void parsePack(Parser& parser, Operation& op) {
    const Type tuple = parseTupleType(parser, op);
    assignTypes(op, {tuple.fields().begin(), tuple.fields().end()});
    op.resultTypes = {tuple};
}

void parseUnpack(Parser& parser, Operation& op) {
    const Type tuple = parseTupleType(parser, op);
    assignTypes(op, {tuple});
    op.resultTypes.assign(tuple.fields().begin(), tuple.fields().end());
}

void buildJoin(OpSite& site) {
    site.expectAtLeast(1, 1);
    site.expectCounts(site.inputs(), 1);
    site.expectOut(0, Type::none());
    site.build(unit::join());
}

void buildSync(OpSite& site) {
    site.expectAtLeast(1, 1);
    site.expectCounts(site.inputs(), site.inputs());
    for (size_t i = 0; i < site.inputs(); ++i)
        site.expectOut(i, site.in(i));
    site.build(unit::sync());
}

void buildNever(OpSite& site) {
    site.expectCounts(0, 1);
    site.build(units::never());
}

void buildPack(OpSite& site) {
    site.expectAtLeast(0, 1);
    if (!site.out().is(Type::Kind::Tuple))
        site.reject("gives a tuple, not {}", site.out().spelling());
    site.expectCounts(site.out().fields().size(), 1);
    for (size_t i = 0; i < site.inputs(); ++i)
        site.expectIn(i, site.out().fields()[i]);
    site.build(unit::pack());
}

void buildUnpack(OpSite& site) {
    site.expectCounts(1, site.outputs());
    if (!site.in().is(Type::Kind::Tuple))
        site.reject("needs a tuple, not {}", site.in().spelling());
    site.expectCounts(1, site.in().fields().size());
    for (size_t i = 0; i < site.outputs(); ++i)
        site.expectOut(i, site.in().fields()[i]);
    site.build(unit::unpack());
}

/// The tokens of `initValues`, in the order in which they come out.
Limbs initialTokens(const OpSite& site, const ir::AttributeValue& attribute, uint64_t slots) {
    const auto values = attribute.list();
    if (values.size() != slots)
        site.reject("has {}, and so needs {} in 'initValues', not {}", counted(slots, "stage"),
                    counted(slots, "value"), values.size());

    Limbs tokens;
    for (size_t i = slots; i-- > 0;) {
        const ir::Constant given = values[i].constant(Type::integer(64));
        if (!given.type.isIntegral() || given.type.limbs() != 1)
            fail(values[i].location(), "an initial value is an integer of at most 64 bits");
        if (site.out().isComposite() && given.value[0] != 0)
            refuse(values[i].location(), "sluice does not model an initial value but 0 for {}",
                   site.out().spelling());
        // The hardware extends those 64 bits with zeros.
        const Limbs low = limbsOf(signedValue(given.value[0], given.type.width()),
                                  std::min(64U, site.out().width()));
        tokens.insert(tokens.end(), low.begin(), low.end());
        tokens.resize((slots - i) * site.out().limbs());
    }
    return tokens;
}

void buildStages(OpSite& site) {
    site.expectCounts(1, 1);
    const ir::AttributeValue size = site.need({"slots", "size"});
    const uint64_t slots = size.count(1, limits::bufferSlots, "a buffer's size");
    bool sequential = true;
    bool transparent = false;
    if (const auto old = site.attribute("sequential")) {
        site.spellsBuffers(BufferSpelling::Circt2022);
        sequential = old->boolean();
        transparent = !sequential;
    } else {
        const ir::AttributeValue kind = site.need({"bufferType"});
        const std::string word = !kind.isNumber() ? kind.keyword()
                                 : kind.integer() ? "fifo"
                                                  : "seq";
        if (word != "seq" && word != "fifo")
            fail(kind.location(), "a buffer is seq or fifo, not '{}'", word);
        sequential = word == "seq";
        transparent = !sequential && site.options().transparentFifos.value_or(false);
        if (!sequential && !site.options().transparentFifos)
            site.note("fifo buffers are timed like seq ones, as CIRCT's hardware builds them; "
                      "--fifo transparent gives them the meaning of the dialect's manual");
    }

    std::optional<Limbs> tokens;
    if (const auto initial = site.attribute("initValues")) {
        if (!sequential)
            site.reject("may have 'initValues' only if it is a seq buffer");
        tokens = initialTokens(site, *initial, slots);
    }
    const Room room = tokens ? Room::Fixed : transparent ? Room::Removable : Room::Resizable;
    buildBuffer(site,
                transparent ? units::fifo(slots, units::transparentFifo)
                            : units::elasticStages(slots, tokens),
                size, room)
        .initialTokens = tokens ? slots : 0;
}

void buildBranch(OpSite& site) {
    buildConditionalBranch(site, unit::conditionalBranch());
}

constexpr OpDefinition flowTable[] = {
    {"buffer", parseBuffer, buildStages},
    {"fork", parseFork, [](OpSite& site) { buildFork(site, unit::fork()); }},
    {"lazy_fork", parseFork, [](OpSite& site) { buildFork(site, unit::lazyFork()); }},
    {"cond_br", parseConditionalBranch, buildBranch},
    {"conditional_branch", parseConditionalBranch, buildBranch},
    {"mux", parseMux, [](OpSite& site) { buildMux(site, unit::mux(loweringOf(site))); }},
    {"constant", parseConstant, buildConstant},
    {"sink", parseSink, buildSink},
    {"source", parseSource, buildSource},
    {"never", parseSource, buildNever},
    {"br", parseUniform, buildWire},
    {"branch", parseUniform, buildWire},
    {"merge", parseUniform, [](OpSite& site) { buildMerge(site, unit::merge(loweringOf(site))); }},
    {"control_merge", parseControlMerge,
     [](OpSite& site) { buildControlMerge(site, unit::controlMerge(loweringOf(site))); }},
    {"join", parseJoin, buildJoin},
    {"sync", parseSideBySide, buildSync},
    {"pack", parsePack, buildPack},
    {"unpack", parseUnpack, buildUnpack},
    {"instance", parseInstance, [](OpSite& site) { site.buildInstance(); }},
    {"return", parseReturn, [](OpSite& site) { site.buildReturn(); }},
};

} // namespace

std::span<const OpDefinition> flowOps() {
    return flowTable;
}

} // namespace sluice::dialects::circt
