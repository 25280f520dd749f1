#include <algorithm>

#include "dialects/dynamatic/dialect.h"
#include "dialects/forms.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice::dialects::dynamatic {
namespace {

namespace unit = units::dynamatic;
using ir::TokenKind;

/// In the order of the numbers that the generic form uses.
constexpr std::string_view bufferTypes[] = {
    "ONE_SLOT_BREAK_DV",  "ONE_SLOT_BREAK_R",   "FIFO_BREAK_NONE", "FIFO_BREAK_DV",
    "ONE_SLOT_BREAK_DVR", "SHIFT_REG_BREAK_DV", "COUNTER_BUFFER"};

/// `%x, bufferType = T, numSlots = N, dvLatency = L`, or an older `%x`, `[N] %x` or `[N] seq %x`.
void parseBuffer(ir::Parser& parser, ir::Operation& op) {
    if (parser.at("["))
        op.attributes.push_back({"slots", parseBracketedNumber(parser)});
    if (parser.at("seq") || parser.at("fifo"))
        op.attributes.push_back({"bufferType", parser.expectSpan(TokenKind::Word, "seq or fifo")});
    parser.parseOperand(op);
    while (parser.accept(",")) {
        const std::string_view name =
            parser.expect(TokenKind::Word, "a parameter of the buffer").text;
        parser.expect("=");
        op.attributes.push_back(
            {name, parser.expectSpan(name == "bufferType" ? TokenKind::Word : TokenKind::Number,
                                     "its value")});
    }
    parseUniform(parser, op);
}

Behaviour ofType(const OpSite& site, const ir::AttributeValue& type, uint64_t slots, Room& room) {
    const size_t number = type.isNumber()
                              ? type.count(0, std::size(bufferTypes) - 1, "the buffer type")
                              : std::ranges::find(bufferTypes, type.keyword()) - bufferTypes;
    if (number == std::size(bufferTypes))
        refuse(type.location(), "sluice does not model the buffer type '{}'; {}", type.keyword(),
               suggest(type.keyword(), {std::begin(bufferTypes), std::end(bufferTypes)}));
    const std::string_view name = bufferTypes[number];
    room = name == "FIFO_BREAK_NONE" ? Room::Removable
           : name == "FIFO_BREAK_DV" ? Room::Resizable
                                     : Room::Fixed;
    if (slots != 1 && (name.starts_with("ONE_SLOT") || name == "COUNTER_BUFFER"))
        site.reject("of type {} has 1 slot, not {}", name, slots);
    if (name == "COUNTER_BUFFER")
        return unit::counterBuffer(
            site.need({"dvLatency"}).count(1, limits::bufferSlots, "dvLatency"));
    if (name == "SHIFT_REG_BREAK_DV")
        return unit::shiftRegister(slots);
    constexpr std::array kinds{unit::breaksDataAndValid, unit::slot, unit::breaksNothing,
                               unit::breaksDataAndValid, unit::breaksEverything};
    Behaviour behaviour = units::fifo(slots, kinds.at(number));
    if (name.starts_with("ONE_SLOT"))
        behaviour.traits.knob = Knob::None;
    return behaviour;
}

/// Whether a buffer from before buffer types cuts data and valid.
bool isOpaque(const OpSite& site) {
    const std::string_view op = withoutDialect(site.op().name);
    if (op != "buffer")
        return op == "oehb";
    if (const auto kind = site.attribute("bufferType"))
        return kind->keyword() == "seq";
    const auto timing = hardwareParameter(site, "TIMING");
    if (!timing)
        site.reject("needs 'bufferType' and 'numSlots'");
    std::string text(timing->text());
    std::erase(text, ' ');
    const auto cuts = [&](const char* signal) { return text.find(signal) != std::string::npos; };
    if (cuts("V:1") == cuts("R:1"))
        refuse(timing->location(), "sluice does not model a buffer with this timing");
    return cuts("V:1");
}

void buildAnyBuffer(OpSite& site) {
    const auto olderSlots = hardwareParameter(site, "NUM_SLOTS");
    const ir::AttributeValue size =
        olderSlots && !site.attribute("numSlots") ? *olderSlots : site.need({"numSlots", "slots"});
    const uint64_t slots = size.count(1, limits::bufferSlots, "a buffer's size");
    if (olderSlots)
        site.spellsBuffers(BufferSpelling::OlderDynamatic);
    Room room = Room::Fixed;
    Behaviour behaviour;
    if (const auto type = site.attribute("numSlots") ? site.need({"bufferType"})
                                                     : hardwareParameter(site, "BUFFER_TYPE")) {
        behaviour = ofType(site, *type, slots, room);
        if (!site.attribute("dvLatency"))
            site.note("buffers without dvLatency, from before May 2026, are today's of their type");
    } else {
        site.note(
            "opaque buffers are ONE_SLOT_BREAK_DV, or a slot and a FIFO_BREAK_DV, and transparent "
            "ones ONE_SLOT_BREAK_R or FIFO_BREAK_NONE");
        behaviour = unit::olderBuffer(slots, isOpaque(site));
    }
    buildBuffer(site, std::move(behaviour), size, room);
}

constexpr OpDefinition bufferTable[] = {
    {"buffer", parseBuffer, buildAnyBuffer},
    {"oehb", parseBuffer, buildAnyBuffer},
    {"tehb", parseBuffer, buildAnyBuffer},
};

} // namespace

std::span<const OpDefinition> bufferOps() {
    return bufferTable;
}

} // namespace sluice::dialects::dynamatic
