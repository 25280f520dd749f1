#include "units/buffers.h"

#include "units/queue.h"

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

void holdsFlags(const Wiring& unit, std::vector<Word> flags) {
    if (flags[0].width == 1)
        unit.holds(std::move(flags));
}

/// One stage with its own two data registers, which is the cheapest way to hold a short buffer.
ElasticFlags elasticStage(const Link& in, const Link& out, bool filled, LimbSpan initial) {
    logic::Builder& logic = *in.valid.builder;
    const ElasticFlags full = elasticControl(in, out, 1, filled);
    const Register main = logic.newRegister(Role::Data, in.token.width, initial);
    const Register spill = logic.newRegister(Role::Data, in.token.width);
    if (in.token.width == 0)
        return full;
    main.load(in.transfer, in.token);
    spill.load(decide(full.main & ~full.spill) & !out.ready, out.token);
    logic.drive(out.token, select(full.spill, spill, main));
    return full;
}

} // namespace

Word fifo(const Link& in, const Link& out, uint64_t depth, FifoKind kind, const Limbs* firstToken) {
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
    return held.count();
}

std::vector<Word> elasticStages(const Link& in, const Link& out, uint64_t stages,
                                const Limbs* initial) {
    logic::Builder& logic = *in.valid.builder;
    const unsigned width = in.token.width;
    const LimbSpan tokens = initial ? *initial : LimbSpan{};
    const bool inRing = stages > 2;
    std::vector<Word> flags;
    Link from = in;
    for (uint64_t left = stages; left > 0;) {
        const unsigned now = stages > mostSingleStages ? std::min<uint64_t>(left, 64) : 1;
        left -= now;
        const Link to = left ? Link::make(logic, inRing ? 0 : width) : out;
        const auto [main, spill] =
            inRing ? elasticControl(from, to, now, initial != nullptr)
                   : elasticStage(from, to, initial != nullptr,
                                  initial ? tokens.subspan(left * limbsFor(width)) : tokens);
        flags.insert(flags.end(), {main, spill});
        from = to;
    }
    if (inRing) {
        const Queue values(logic, 2 * stages, width, tokens);
        values.update(in.transfer, in.token, out.transfer);
        logic.drive(out.token, values.oldest());
    }
    return flags;
}

void pipeline(const Link& in, const Link& out, uint64_t stages) {
    if (stages == 0) {
        out.offer(in.valid, in.token);
        in.accept(out.ready);
        return;
    }
    logic::Builder& logic = *in.valid.builder;
    const Bit advances = (!out.valid) | out.ready;
    Bit valid = in.valid;
    for (uint64_t left = stages; left > 0; left -= std::min<uint64_t>(left, 64)) {
        const Register flags = logic.newRegister(Role::Control, std::min<uint64_t>(left, 64));
        flags.load(advances, shiftIn(flags, valid));
        valid = decide(signOf(flags));
    }
    const Queue values(logic, stages, in.token.width);
    values.update(in.transfer, in.token, out.transfer);
    out.offer(valid, values.oldest());
    in.accept(advances);
}

Behaviour fifo(uint64_t depth, FifoKind kind) {
    return buffer({.breaksReady = !kind.passesReady, .knob = Knob::Slots}, [=](Wiring& unit) {
        unit.holds({fifo(unit.in(), unit.out(), unit.setting(depth), kind)});
    });
}

Behaviour elasticStages(uint64_t stages, std::optional<Limbs> initial) {
    if (!initial)
        return buffer({.knob = Knob::Slots}, [=](Wiring& unit) {
            holdsFlags(unit, elasticStages(unit.in(), unit.out(), unit.setting(stages)));
        });
    return buffer({}, [stages, tokens = std::move(*initial)](Wiring& unit) {
        holdsFlags(unit, elasticStages(unit.in(), unit.out(), stages, &tokens));
    });
}

Unit idealRoom(uint64_t depth) {
    return {"buffer", fifo(depth, transparentFifo)};
}

Unit delay(uint64_t stages) {
    return {"buffer", elasticStages(stages)};
}

} // namespace sluice::units
