#include "dialects/rebuffer.h"

#include "ir/parser.h"

#include <algorithm>
#include <set>

#include "circuit/edit.h"
#include "dialects/load.h"
#include "dialects/port_memories.h"
#include "ir/cursor.h"
#include "support/text.h"

namespace sluice::dialects {
namespace {

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool hasChannelTypes(const Source& source) {
    for (const ir::Span part : ir::splitParts(source))
        for (ir::Cursor cursor(part);
             has(part.text(), "!handshake.") && !cursor.at(ir::TokenKind::End);)
            if (cursor.take().text.starts_with("!handshake."))
                return true;
    return false;
}

/// The blanks before `at`, with the line break, if it starts a line. Otherwise one blank.
std::string_view breakBefore(std::string_view text, size_t at) {
    const size_t begin = text.find_last_not_of(" \t", at - 1);
    if (begin == std::string_view::npos || text[begin] != '\n')
        return " ";
    const size_t from = begin > 0 && text[begin - 1] == '\r' ? begin - 1 : begin;
    return text.substr(from, at - from);
}

/// A buffer can be taken out of the text if it cuts nothing, and has one use that is in the text.
bool canGo(const Circuit& circuit, const Unit& buffer) {
    return buffer.capacity.room == Room::Removable &&
           circuit.channels[buffer.outputs[0]].use.length > 0 &&
           circuit.channels[buffer.inputs[0]].use.length > 0 && buffer.scope == ScopeId{0} &&
           circuit.producer(buffer.inputs[0]).scope == ScopeId{0} &&
           !circuit.consumer(buffer.outputs[0]).added;
}

} // namespace

Rebufferer::Rebufferer(const Circuit& circuit, BuildOptions options, PortMemories memories,
                       bool withQueues)
    : circuit_(circuit), text_(circuit.source->text()), options_(std::move(options)),
      memories_(std::move(memories)), bracketsTypes_(hasChannelTypes(*circuit.source)) {
    options_.dialect = circuit.dialect;
    while (has(text_, prefix_))
        prefix_ += '_';

    std::set<size_t> seen; // a callee's text stands for all its instances
    for (const ChannelId id : circuit.channels.ids()) {
        const Channel& channel = circuit.channels[id];
        const Unit& producer = circuit.producer(id);
        if (producer.capacity.room != Room::Fixed &&
            existing_.try_emplace(producer.location.offset, sites_.size()).second)
            sites_.push_back({id, producer.capacity.slots, canGo(circuit, producer) ? 0U : 1U});
        if (channel.use.length > 0 && roomOn(circuit, id) == RoomOn::Freely &&
            producer.role() != UnitRole::Source && !(producer.isAddedBuffer()) &&
            producer.capacity.room != Room::Removable &&
            circuit.consumer(id).capacity.room != Room::Removable &&
            seen.insert(channel.use.offset).second)
            sites_.push_back({id});
    }
    for (const UnitId id : circuit.units.ids())
        if (const Unit& unit = circuit.units[id];
            withQueues && unit.capacity.leastDepths != Capacity().leastDepths &&
            unit.location.source == circuit.source.get() &&
            seen.insert(unit.location.offset).second)
            for (size_t i = 0; i < 2; ++i)
                sites_.push_back(
                    {{}, unit.capacity.depths.at(i), unit.capacity.leastDepths.at(i), id});
    for (Site& site : sites_)
        site.width = site.queue ? circuit.bitsOfEntry(circuit.units[site.queue])
                                : circuit.channels[site.channel].type.wires();
}

Circuit Rebufferer::loadAs(std::string name, std::string text) const {
    Circuit circuit =
        loadCircuit(std::make_shared<Source>(std::move(name), std::move(text)), options_);
    attachPortMemories(circuit, memories_);
    return circuit;
}

std::optional<size_t> Rebufferer::siteOf(const Unit& buffer) const {
    const size_t at = buffer.name.find(prefix_);
    return at == std::string::npos
               ? std::nullopt
               : toNumber<size_t>(std::string_view(buffer.name).substr(at + prefix_.size()));
}

void Rebufferer::addBuffer(size_t site, uint64_t slots, Style style,
                           std::vector<Edit>& edits) const {
    const Channel& channel = circuit_.channels[sites_[site].channel];
    const auto [offset, length, opBegin, generic, position] = channel.use;
    const std::string name = fmt::format("{}{}", prefix_, site);
    const std::string_view operand = text_.substr(offset, length);
    std::string type = channel.type.written();
    std::string custom;
    std::string attributes;
    if (style == Style::Dynamatic || style == Style::OlderDynamatic) {
        const int own = circuit_.units[channel.from.unit].text.block;
        const int block = own >= 0 ? own : circuit_.units[channel.to.unit].text.block;
        attributes = (block >= 0 ? fmt::format("handshake.bb = {} : ui32, ", block) : "") +
                     fmt::format("handshake.name = \"{}\"", name);
        if (!type.starts_with('<') && bracketsTypes_)
            type = type == "none" ? "<>" : "<" + type + ">";
        const bool control = type.starts_with("<>") || type.starts_with("<[");
        if (style == Style::OlderDynamatic)
            attributes += fmt::format(
                ", hw.parameters = {{BUFFER_TYPE = \"FIFO_BREAK_NONE\", NUM_SLOTS = {} : ui32, "
                "TIMING = #handshake<timing {{D: 0, V: 0, R: 0}}>}}",
                slots);
        custom = style == Style::Dynamatic
                     ? fmt::format(
                           "{}, bufferType = FIFO_BREAK_NONE, numSlots = {}, dvLatency = 0 {{{}}}",
                           operand, slots, attributes)
                     : fmt::format("{} {{{}}}", operand, attributes);
        if (style == Style::Dynamatic)
            attributes =
                fmt::format("bufferType = 2 : i64, dvLatency = 0 : i64, {}, numSlots = {} : i64",
                            attributes, slots);
        if (generic && type.starts_with('<'))
            type.insert(0, control ? "!handshake.control" : "!handshake.channel");
    } else if (style == Style::Legacy || style == Style::Circt2022) {
        custom = fmt::format("[{}] {} {{sequential = false}}", slots, operand);
        attributes = style == Style::Legacy
                         ? fmt::format("control = {}, sequential = false, slots = {} : i32",
                                       channel.type.is(Type::Kind::None), slots)
                         : fmt::format("sequential = false, size = {} : i32", slots);
    } else {
        const char* const kind = style == Style::CirctFifos ? "fifo" : "seq";
        custom = fmt::format("[{}] {} {}", slots, kind, operand);
        attributes = fmt::format("bufferType = #handshake<buffer_type_enum {}>, slots = {} : i32",
                                 kind, slots);
    }
    const std::string op = generic || style == Style::Legacy
                               ? fmt::format("\"handshake.buffer\"({0}) {{{1}}} : ({2}) -> {2}",
                                             operand, attributes, type)
                               : fmt::format("buffer {} : {}", custom, type);
    edits.push_back(
        {opBegin, opBegin, fmt::format("%{} = {}{}", name, op, breakBefore(text_, opBegin))});
    edits.push_back({offset, offset + length, "%" + name});
}

void Rebufferer::changeBuffer(const Unit& buffer, uint64_t slots, std::vector<Edit>& edits) const {
    if (slots > 0) {
        const size_t at = buffer.text.slotsAt;
        edits.push_back({at, text_.find_first_not_of("0123456789", at), fmt::to_string(slots)});
        return;
    }
    const size_t begin = circuit_.channels[buffer.inputs[0]].use.opBegin;
    edits.push_back(
        {begin - breakBefore(text_, begin).size() + (breakBefore(text_, begin) == " " ? 1 : 0),
         buffer.text.end, ""});
}

void Rebufferer::changeQueue(const Unit& queue, std::span<const uint64_t> depths,
                             std::vector<Edit>& edits) const {
    const std::string attribute =
        fmt::format("handshake.lsqDepth = #handshake<lsqDepth[{}, {}]>", depths[0], depths[1]);
    const ir::Span op{queue.location.source, queue.location.offset, queue.text.end};
    const ir::Module noAliases;
    std::optional<size_t> dictionary;
    for (ir::Parser text(op, noAliases); !text.at(ir::TokenKind::End);) {
        const ir::Token token = text.take();
        dictionary = token.text == "{" && !dictionary ? token.end() : dictionary;
        if (token.text == "handshake.lsqDepth" && text.accept("=")) {
            edits.push_back({token.offset, text.skipValue().end, attribute});
            return;
        }
    }
    if (!dictionary)
        fail(queue.location, "--queues: this queue has no attributes to write its depths among");
    edits.push_back(
        {*dictionary, *dictionary, attribute + (text_[*dictionary] == '}' ? "" : ", ")});
}

/// What a use must say once the buffers that lead up to it, and have no slots left, are gone.
std::string Rebufferer::operandAt(const Channel& channel, std::span<const uint64_t> slots) const {
    const Channel* at = &channel;
    while (true) {
        const Unit& producer = circuit_.units[at->from.unit];
        if (producer.capacity.room != Room::Removable ||
            slots[existing_.at(producer.location.offset)] > 0)
            return std::string(text_.substr(at->use.offset, at->use.length));
        at = &circuit_.channels[producer.inputs[0]];
    }
}

std::string Rebufferer::text(std::span<const uint64_t> slots, bool ideal) const {
    std::vector<Edit> edits;
    const auto removed = [&](const Unit& unit) {
        return unit.capacity.room == Room::Removable &&
               slots[existing_.at(unit.location.offset)] == 0;
    };
    for (size_t i = 0; i < sites_.size(); ++i) {
        const Site& site = sites_[i];
        if (site.queue) {
            if (slots[i] != site.written || slots[i + 1] != sites_[i + 1].written)
                changeQueue(circuit_.units[site.queue], slots.subspan(i, 2), edits);
            ++i;
            continue;
        }
        if (slots[i] == site.written)
            continue;
        if (site.written == 0) {
            addBuffer(i, slots[i],
                      ideal && addsLatency() ? Style::Circt2022 : circuit_.bufferSpelling, edits);
            continue;
        }
        changeBuffer(circuit_.producer(site.channel), slots[i], edits);
        const Channel& out = circuit_.channels[site.channel];
        if (slots[i] == 0 && !removed(circuit_.consumer(site.channel)))
            edits.push_back(
                {out.use.offset, out.use.offset + out.use.length, operandAt(out, slots)});
    }
    std::ranges::stable_sort(edits, {},
                             [](const Edit& edit) { return std::pair(edit.begin, edit.end); });
    std::string text;
    size_t done = 0;
    for (const auto& [begin, end, replacement] : edits) {
        text.append(text_.substr(done, begin - done)).append(replacement);
        done = end;
    }
    return text.append(text_.substr(done));
}

} // namespace sluice::dialects
