// Buffers, branches and loops.

#include <fmt/ranges.h>

#include "builder/body.h"
#include "support/limits.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::build {
namespace {

void requireSlots(size_t slots) {
    if (slots > limits::bufferSlots)
        reject("a buffer of {} is over the limit of {}", counted(slots, "slot"),
               grouped(limits::bufferSlots));
}

Channel addBuffer(const Channel& value, const std::string& form) {
    Body& body = *value.body();
    const Type type = typeOf(value);
    return body.add(fmt::format("{} : {}", form, body.spell(type)), {value}, type);
}

Channel addDynamaticBuffer(const Channel& value, std::string_view kind, size_t slots) {
    return addBuffer(value, fmt::format("buffer $, bufferType = {}, numSlots = {}, dvLatency = {}",
                                        kind, slots, kind.ends_with("_DV") ? 1 : 0));
}

/// As `initValues` has it: the bits, in an integer of 64.
int64_t initialBits(const Number& number, const Type& type) {
    if (number.text == "0")
        return 0;
    if (type.limbs() != 1 || type.isComposite())
        reject("a delay line of {} can start only with 0", nameOf(type));
    Limbs bits;
    parseLiteral(literalOf(number, type, true), type, bits);
    return static_cast<int64_t>(bits[0]);
}

Nest makeNest(const Function& function, const std::vector<size_t>& extents, const Channel* tick) {
    if (extents.empty() || std::ranges::count(extents, 0) > 0)
        reject("a loop needs extents of at least 1");
    Nest nest{Channels(extents.size()), Channels(extents.size()), {}};
    for (size_t level = extents.size(); level-- > 0;) {
        const Channel next =
            function.feedback(function.source().body()->isDynamatic ? "ui32" : "index");
        const Channel held = next.delayed().named("count");
        const Channel index = nest.index[level] = tick ? held.paced(*tick) : held;
        const Channel atEnd = nest.atEnd[level] = index == extents[level] - 1;
        const Channel stepped = select(atEnd, 0, index + 1);
        const bool innermost = level + 1 == extents.size();
        next.connect(innermost ? stepped : select(nest.last, stepped, index));
        nest.last = innermost ? atEnd : nest.last & atEnd;
    }
    return nest;
}

} // namespace

Channel Channel::buffered(size_t stages, const Where& where) const {
    const From here(where);
    requireSlots(stages);
    if (stages > 0 && !body()->isDynamatic)
        return addBuffer(*this, fmt::format("buffer [{}] seq $", stages));
    Channel value = *this;
    for (size_t i = 0; i < stages; ++i)
        value = addDynamaticBuffer(addDynamaticBuffer(value, "ONE_SLOT_BREAK_DV", 1),
                                   "ONE_SLOT_BREAK_R", 1);
    return value;
}

Channel Channel::fifo(size_t depth, const Where& where) const {
    const From here(where);
    requireSlots(depth);
    return depth == 0            ? *this
           : body()->isDynamatic ? addDynamaticBuffer(*this, "FIFO_BREAK_NONE", depth)
                                 : addBuffer(*this, fmt::format("buffer [{}] fifo $", depth));
}

Channel Channel::delayed(size_t count, const Number& initial, const Where& where) const {
    const From here(where);
    requireSlots(count);
    const int64_t bits = initialBits(initial, typeOf(*this));
    if (count > 0 && !body()->isDynamatic)
        return addBuffer(*this, fmt::format("buffer [{}] seq $ {{initValues = {}}}", count,
                                            std::vector(count, bits)));
    if (bits != 0)
        body()->requireCirct("delay lines that start with other numbers than 0");
    Channel value = *this;
    for (size_t i = 0; i < count; ++i)
        value = addBuffer(value.buffered(), "init $");
    return value;
}

Channel Channel::repeated(size_t times, const Where& where) const {
    const From here(where);
    if (times == 1)
        return *this;
    const Channel more = (~function().counters({times}).last).named("more");
    const Channel again = function().feedback(type());
    Channel each = choose(more.delayed(), again, *this);
    again.connect(keep(more, each).buffered());
    return each;
}

Channel Channel::every(size_t count, const Where& where) const {
    const From here(where);
    return count == 1 ? *this : keep(function().counters({count}).last, *this);
}

Channel Channel::paced(const Channel& tick, const Where& where) const {
    const From here(where);
    body()->requireCirct("paced()");
    return body_->add("sync * : " + body_->typesOf(body_->idsOf({*this, tick})), {*this, tick},
                      {typeOf(*this), typeOf(tick)})[0];
}

std::pair<Channel, Channel> branch(const Channel& condition, const Channel& value,
                                   const Where& where) {
    const From here(where);
    requireType(condition, Type::integer(1), "the condition");
    Body& body = *value.body();
    const Type type = typeOf(value);
    const Channels sides = body.add(
        fmt::format("cond_br * : {}{}", body.isDynamatic ? "<i1>, " : "", body.spell(type)),
        {condition, value}, {type, type});
    return {sides[0], sides[1]};
}

Channel keep(const Channel& condition, const Channel& value, const Where& where) {
    const From here(where);
    const auto [kept, dropped] = branch(condition, value);
    dropped.named("dropped");
    return kept;
}

Channel merge(const Channels& channels, const Where& where) {
    const From here(where);
    if (channels.empty())
        reject("merge needs a channel");
    Body& body = *channels[0].body();
    const Type type = typeOf(channels[0]);
    for (const Channel& channel : channels)
        requireType(channel, type, "merge");
    return body.add("merge * : " + body.spell(type), channels, type);
}

Channel join(const Channels& channels, const Where& where) {
    const From here(where);
    if (channels.empty())
        reject("join needs a channel");
    Body& body = *channels[0].body();
    body.requireCirct("join()");
    return body.add("join * : " + body.typesOf(body.idsOf(channels)), channels, Type::none());
}

Nest Function::counters(const std::vector<size_t>& extents, const Where& where) const {
    const From here(where);
    return makeNest(*this, extents, nullptr);
}

Nest counters(const Channel& tick, const std::vector<size_t>& extents, const Where& where) {
    const From here(where);
    return makeNest(tick.function(), extents, &tick);
}

Nest loop(const Channel& start, const std::vector<size_t>& extents, const Where& where) {
    const From here(where);
    size_t trips = 1;
    for (const size_t extent : extents)
        if (__builtin_mul_overflow(trips, extent, &trips))
            reject("this loop has more than 2^64 trips");
    return counters(start.repeated(trips).named("trip"), extents);
}

} // namespace sluice::build
