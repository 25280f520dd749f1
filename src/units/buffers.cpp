#include "units/buffers.h"

#include <algorithm>

namespace sluice::units {
namespace {

using logic::Register;
using logic::Role;

/// Up to this many stages have flags of their own, so that tables can be cut between any two.
constexpr uint64_t mostSingleStages = 8;

Word shiftIn(Word stages, Bit first) {
    return stages << 1 | resize(first, stages.width);
}

/// The flags of up to 64 elastic stages, with one bit for each stage, the input's lowest.
struct ElasticFlags {
    Register main;
    Register spill;
};

/// Drives the valid and ready signals of those stages, and leaves their data to the caller.
ElasticFlags elasticControl(const Link& in, const Link& out, unsigned stages, bool filled) {
    logic::Builder& logic = *in.valid.builder;
    const uint64_t initial = filled ? maskOf(stages) : 0;
    const Register main = logic.newRegister(Role::Control, stages, {&initial, 1});
    const Register spill = logic.newRegister(Role::Control, stages);

    const Word valid = main | spill;
    const Word stuck = main & spill;
    const Word ready = ~stuck;
    const Word taken = ready >> 1 | resize(out.ready, stages) << (stages - 1);
    main.next(stuck | shiftIn(valid, in.valid));
    spill.next(valid & ~taken);

    in.accept(decide(bitAt(ready, 0)));
    logic.drive(out.valid, decide(signOf(valid)));
    return {main, spill};
}

/// The registers of elastic stages.
struct Stages {
    struct Data {
        Register main;
        Register spill; ///< has the older token, if it has one
    };
    std::vector<ElasticFlags> flags = {};
    std::vector<Data> data =
        {}; ///< of each stage, which is the cheapest way to hold a short buffer
    std::optional<Queue> ring = {};

    std::vector<HeldToken> get(const Storage& storage) const {
        std::vector<HeldToken> tokens;
        uint64_t stage = 0;
        for (const auto& [main, spill] : flags)
            for (unsigned bit = 0; bit < main.width; ++bit, ++stage)
                for (const bool spilled : {false, true})
                    if (storage[spilled ? spill : main][0] >> bit & 1) {
                        const auto value =
                            ring ? LimbSpan()
                                 : storage[spilled ? data[stage].spill : data[stage].main];
                        tokens.push_back({stage, {value.begin(), value.end()}});
                    }
        std::ranges::reverse(tokens);
        if (ring)
            ring->get(storage, tokens);
        return tokens;
    }

    void set(const Storage& storage, std::span<const HeldToken> tokens) const {
        for (const auto& [main, spill] : flags)
            storage[main][0] = storage[spill][0] = 0;
        for (size_t i = 0; i < tokens.size(); ++i) {
            const auto& [stage, value] = tokens[i];
            const bool spilled = i + 1 < tokens.size() && tokens[i + 1].stage == stage;
            const unsigned together = flags[0].main.width;
            const auto& [main, spill] = flags[stage / together];
            storage[spilled ? spill : main][0] |= uint64_t{1} << stage % together;
            if (!ring)
                std::ranges::copy(value,
                                  storage[spilled ? data[stage].spill : data[stage].main].begin());
        }
        if (ring)
            ring->set(storage, tokens);
    }
};

Stages::Data elasticData(const Link& in, const Link& out, const ElasticFlags& full,
                         LimbSpan initial) {
    logic::Builder& logic = *in.valid.builder;
    const Register main = logic.newRegister(Role::Data, in.token.width, initial);
    const Register spill = logic.newRegister(Role::Data, in.token.width);
    if (in.token.width > 0) {
        main.load(in.transfer, in.token);
        spill.load(decide(full.main & ~full.spill) & !out.ready, out.token);
        logic.drive(out.token, select(full.spill, spill, main));
    }
    return {main, spill};
}

void elasticStages(const Wiring& unit, uint64_t count, const Limbs* initial) {
    const Link& in = unit.in();
    const Link& out = unit.out();
    const unsigned width = in.token.width;
    const LimbSpan tokens = initial ? *initial : LimbSpan{};
    const bool inRing = count > 2;
    Stages stages;
    std::vector<Word> flags;
    Link from = in;
    for (uint64_t left = count; left > 0;) {
        const unsigned now = count > mostSingleStages ? std::min<uint64_t>(left, 64) : 1;
        left -= now;
        const Link to = left ? unit.link(inRing ? 0 : width) : out;
        const ElasticFlags& full =
            stages.flags.emplace_back(elasticControl(from, to, now, initial != nullptr));
        if (!inRing)
            stages.data.push_back(elasticData(
                from, to, full, initial ? tokens.subspan(left * limbsFor(width)) : tokens));
        flags.insert(flags.end(), {full.main, full.spill});
        from = to;
    }
    if (inRing) {
        stages.ring.emplace(unit.logic(), 2 * count, width, tokens)
            .update(in.transfer, in.token, out.transfer);
        unit.logic().drive(out.token, stages.ring->oldest());
    }
    unit.shows(0, stages);
    unit.isPatient({.room = 2 * count, .latency = count});
    if (flags[0].width == 1)
        unit.holds(std::move(flags));
    unit.rule([&] {
        return Rule{.kind = Rule::Kind::Buffer,
                    .room = BufferRoom{.capacity = 2 * count,
                                       .stages = count,
                                       .latency = count,
                                       .readyLatency = count,
                                       .get = std::bind_front(&Stages::get, stages),
                                       .set = std::bind_front(&Stages::set, stages)}};
    });
}

BufferRoom roomOfFifo(const Fifo& fifo, uint64_t depth, FifoKind kind) {
    return {.capacity = depth,
            .latency = kind.transparent ? 0U : 1U,
            .readyLatency = kind.passesReady ? 0U : 1U,
            .get = std::bind_front(&Fifo::get, fifo),
            .set = [fifo](const Storage& storage, std::span<const HeldToken> tokens) {
                fifo.held.set(storage, tokens.size());
                fifo.values.set(storage, tokens);
            }};
}

} // namespace

std::vector<HeldToken> Fifo::get(const Storage& storage) const {
    std::vector<HeldToken> tokens(held.get(storage));
    values.get(storage, tokens);
    return tokens;
}

std::vector<HeldToken> Pipeline::get(const Storage& storage) const {
    std::vector<HeldToken> tokens;
    for (const Register& some : flags)
        tokens.resize(tokens.size() + std::popcount(storage[some][0]));
    if (values)
        values->get(storage, tokens);
    return tokens;
}

Fifo fifo(const Link& in, const Link& out, uint64_t depth, FifoKind kind, const Limbs* firstToken) {
    logic::Builder& logic = *in.valid.builder;
    const Occupancy held(logic, depth, firstToken ? 1 : 0);
    const Queue values(logic, depth, in.token.width, firstToken ? *firstToken : LimbSpan{});
    const Bit holds = !held.empty();

    in.accept(kind.passesReady ? (!held.full()) | out.ready : !held.full());
    Bit push = in.transfer;
    if (kind.transparent) {
        out.offer(holds | in.valid, select(holds, values.oldest(), in.token));
        push = push & (holds | !out.ready);
    } else {
        out.offer(holds, values.oldest());
    }
    const Bit pop = holds & out.ready;
    held.update(push, pop);
    values.update(push, in.token, pop);
    return {held, values};
}

Pipeline pipeline(const Link& in, const Link& out, uint64_t stages) {
    if (stages == 0) {
        out.offer(in.valid, in.token);
        in.accept(out.ready);
        return {};
    }
    logic::Builder& logic = *in.valid.builder;
    const Bit advances = (!out.valid) | out.ready;
    Pipeline parts;
    Bit valid = in.valid;
    for (uint64_t left = stages; left > 0; left -= std::min<uint64_t>(left, 64)) {
        const Register flags = parts.flags.emplace_back(
            logic.newRegister(Role::Control, std::min<uint64_t>(left, 64)));
        flags.load(advances, shiftIn(flags, valid));
        valid = decide(signOf(flags));
    }
    const Queue& values = parts.values.emplace(logic, stages, in.token.width);
    values.update(in.transfer, in.token, out.transfer);
    out.offer(valid, values.oldest());
    in.accept(advances);
    return parts;
}

Behaviour fifo(uint64_t depth, FifoKind kind) {
    return buffer({.breaksReady = !kind.passesReady, .knob = Knob::Slots}, [=](Wiring& unit) {
        const Fifo parts = fifo(unit.in(), unit.out(), unit.setting(depth), kind);
        unit.holds({parts.held.count()});
        unit.shows(0, parts);
        unit.isPatient({.room = unit.setting(depth), .latency = kind.transparent ? 0U : 1U});
        unit.rule([&] {
            return Rule{.kind = Rule::Kind::Buffer,
                        .room = roomOfFifo(parts, unit.setting(depth), kind)};
        });
    });
}

Behaviour elasticStages(uint64_t stages, std::optional<Limbs> initial) {
    if (!initial)
        return buffer({.knob = Knob::Slots},
                      [=](Wiring& unit) { elasticStages(unit, unit.setting(stages), nullptr); });
    return buffer({}, [stages, tokens = std::move(*initial)](Wiring& unit) {
        elasticStages(unit, stages, &tokens);
    });
}

Unit idealRoom(uint64_t depth) {
    return {"buffer", fifo(depth, transparentFifo)};
}

Unit delay(uint64_t stages) {
    return {"buffer", elasticStages(stages)};
}

} // namespace sluice::units
