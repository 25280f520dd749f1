#include "units/dynamatic.h"

#include "units/insight.h"
#include "units/queue.h"

namespace sluice::units::dynamatic {
namespace {

/// The channel that leads to `out`: through a slot in VHDL, and directly in Verilog.
Link before(const Wiring& unit, const Link& out, Hdl hdl) {
    if (hdl == Hdl::Verilog)
        return out;
    const Link inner = out.another();
    unit.showsFields(fifo(inner, out, 1, slot));
    return inner;
}

uint64_t roomBefore(Hdl hdl) {
    return hdl == Hdl::Verilog ? 0 : 1;
}

/// A token for `out`, which is marked if it was or if `mark` holds.
Word alsoMarked(const Link& out, Word token, Word mark) {
    return out.hasMark() ? token | out.marked(out.data.like(0), mark) : token;
}

/// The channel that leads to the output of a `mux`. The hardware adds the select's mark behind the
/// slot, so a token that has waited there gets that of the next select.
Link withMarkOf(const Link& selector, const Link& out) {
    if (!out.hasMark())
        return out;
    const Link inner = out.another();
    out.offer(inner.valid, alsoMarked(out, inner.token, Word(selector.valid) & selector.mark()));
    inner.accept(out.ready);
    return inner;
}

/// The same channel, for a consumer that does not look at marks.
Link withoutMark(Link in) {
    in.token = in.data;
    return in;
}

/// The channel that leads to the data of a `load`. The hardware holds up to three tokens, but has a
/// register for only one mark.
Link withMarkOfLoad(const Wiring& unit, const Link& address, const Link& data) {
    const Flag held = unit.logic().flag();
    const logic::Register kept = unit.logic().newRegister(logic::Role::Data, 1);
    kept.load(address.transfer & ((!held) | data.transfer), address.mark());
    held.next(address.transfer | (held & !data.transfer));

    constexpr uint64_t mostInside = 4;
    const Queue own(unit.logic(), mostInside, 1);
    own.update(address.transfer, address.mark(), data.transfer);
    unit.warn(data.transfer & decide(own.oldest() ^ kept),
              "gives a word the speculation mark of another, as the hardware does when more than "
              "one load is on its way");

    const Link inner = unit.link(data.data.width);
    data.offer(inner.valid, data.marked(inner.data, kept));
    inner.accept(data.ready);
    return inner;
}

/// The lowest valid input wins. Gives which one that is.
std::vector<Bit> arbitrate(const Wiring& unit, Bit ready) {
    std::vector<Bit> wins = lowest(each(unit.ins(), &Link::valid));
    for (size_t i = 0; i < wins.size(); ++i)
        unit.in(i).accept(wins[i] & ready);
    return wins;
}

} // namespace

void forkInto(const Wiring& unit, const Link& in, Links outs, const std::vector<Word>& data) {
    Bit allDone = unit.bit(true);
    for (size_t i = 0; i < outs.size(); ++i) {
        const Flag sent = unit.logic().flag();
        outs[i].offer(in.valid & !sent, data[i]);
        const Bit done = sent | outs[i].ready;
        sent.next(in.valid & done & !in.ready);
        allDone = i ? allDone & done : done;
    }
    in.accept(allDone);
}

void joinInto(const Wiring& unit, Links ins, const Link& out, Word data) {
    out.offer(unit.all(ins, &Link::valid), data);
    const std::vector<Bit> others = allOthers(each(ins, &Link::valid));
    for (size_t i = 0; i < ins.size(); ++i)
        ins[i].accept(others[i] & out.ready);
}

Behaviour fork() {
    const auto equations = [](Wiring& unit) {
        forkInto(unit, unit.in(), unit.outs(), std::vector(unit.outs().size(), unit.in().token));
        unit.isPatient();
        for (size_t i = 0; i < unit.outs().size(); ++i)
            unit.copies(0, i);
    };
    return {UnitRole::Fork, equations, {.splits = true}};
}

Behaviour lazyFork() {
    const auto equations = [](Wiring& unit) {
        const std::vector<Bit> others = allOthers(each(unit.outs(), &Link::ready));
        for (size_t i = 0; i < others.size(); ++i) {
            unit.out(i).offer(unit.in().valid & others[i], unit.in().token);
            unit.copies(0, i);
        }
        unit.in().accept(unit.all(unit.outs(), &Link::ready));
        unit.isPatient();
    };
    return {UnitRole::Fork, equations, {.lazy = true, .wavers = true}};
}

Behaviour join() {
    const auto equations = [](Wiring& unit) {
        const Link& out = unit.out();
        joinInto(unit, unit.ins(), out,
                 out.marked(out.data.width ? unit.in().data : Word{}, anyMark(unit.ins())));
        unit.isPatient();
        unit.computes();
    };
    return {UnitRole::Operator, equations};
}

void branch(const Wiring& unit, Word toFirst, Word token) {
    const Link& condition = unit.in(0);
    const Link& in = unit.in(1);
    const Bit taken = decide(toFirst);
    unit.out(0).offer(condition.valid & in.valid & taken, token);
    unit.out(1).offer(condition.valid & in.valid & !taken, token);
    const Bit ready = logic::select(taken, unit.out(0).ready, unit.out(1).ready);
    condition.accept(in.valid & ready);
    in.accept(condition.valid & ready);
    for (size_t i = 0; i < 2; ++i)
        unit.chooses(i, unit.out(i).transfer, 2, {});
}

Behaviour conditionalBranch() {
    const auto equations = [](Wiring& unit) {
        branch(unit, unit.in(0).data, unit.out().marked(unit.in(1).data, anyMark(unit.ins())));
        unit.isPatient({Passage::Kind::Branch});
    };
    return {UnitRole::Branch, equations};
}

Behaviour select() {
    const auto equations = [](Wiring& unit) {
        const Link& condition = unit.in(0);
        const Link& out = unit.out();
        // It fires without the value that it does not choose, and owes that input a token.
        const std::array owes{unit.logic().flag(), unit.logic().flag()};
        const Bit first = decide(condition.data);
        const Bit chosen = logic::select(first, unit.in(1).valid, unit.in(2).valid);
        out.offer(condition.valid & !(owes[0] | owes[1]) & chosen,
                  alsoMarked(out, logic::select(condition.data, unit.in(1).token, unit.in(2).token),
                             condition.mark()));
        condition.accept((!condition.valid) | out.transfer);
        unit.chooses(0, out.transfer, 1, std::array{first, !first});
        unit.isPatient({Passage::Kind::Eager});
        unit.explain(
            {owes[0], owes[1], condition.data}, [owes, condition](const Question& q) -> Answer {
                for (size_t i = 0; i < 2; ++i)
                    if (q.value(owes[i]))
                        return {{i + 1},
                                "has fired without a value, which it must still take and drop"};
                if (!q.value(condition.valid))
                    return {{0}, "has no condition"};
                return {{q.value(condition.data) ? size_t{1} : size_t{2}}, "has made its choice"};
            });
        for (size_t i = 0; i < 2; ++i) {
            const Link& in = unit.in(i + 1);
            in.accept((!in.valid) | out.transfer | owes[i]);
            owes[i].next((!in.valid) & (out.transfer | owes[i]));
            unit.insight().delays[owes[i].index] = Delay::Owed;
        }
    };
    return {UnitRole::Select, equations};
}

Behaviour merge(Hdl hdl) {
    auto equations = [=](Wiring& unit) {
        const Link out = before(unit, unit.out(), hdl);
        const std::vector<Bit> wins = arbitrate(unit, out.ready);
        out.offer(unit.any(each(unit.ins(), &Link::valid)),
                  pick(wins, each(unit.ins(), &Link::token)));
        unit.chooses(0, out.transfer, 0, wins);
        unit.isPatient(
            {.kind = Passage::Kind::Merge, .room = roomBefore(hdl), .latches = hdl == Hdl::Vhdl});
    };
    return {UnitRole::Merge, std::move(equations), {.wavers = true}};
}

Behaviour controlMerge() {
    const auto equations = [](Wiring& unit) {
        const Link held = unit.link(tupleWidth(unit.outs()));
        const Link winner = before(unit, held, Hdl::Vhdl);
        const std::vector<Bit> wins = arbitrate(unit, winner.ready);
        winner.offer(unit.any(each(unit.ins(), &Link::valid)),
                     tupleOf(unit, {pick(wins, each(unit.ins(), &Link::token)),
                                    numberOf(wins, unit.out(1).token.width)}));
        forkInto(unit, held, unit.outs(), fieldsOf(held.data, unit.outs()));
        unit.isPatient({.kind = Passage::Kind::Merge, .room = 1, .latches = true});
        for (size_t i = 0; i < 2; ++i)
            unit.chooses(i, winner.transfer, 0, wins);
    };
    return {UnitRole::Merge, equations};
}

Behaviour mux(Hdl hdl) {
    auto equations = [=](Wiring& unit) {
        const Link& selector = unit.in(0);
        const Links ins = unit.ins().subspan(1);
        const Link out = before(unit, withMarkOf(selector, unit.out()), hdl);
        const std::vector<Bit> named = decode(selector.data, ins.size());
        std::vector<Bit> offers;
        for (size_t i = 0; i < ins.size(); ++i) {
            offers.push_back(ins[i].valid & named[i]);
            ins[i].accept((!ins[i].valid) | (out.transfer & named[i]));
        }
        out.offer(selector.valid & unit.any(offers), pick(named, each(ins, &Link::token)));
        selector.accept((!selector.valid) | out.transfer);
        unit.chooses(0, out.transfer, 1, named);
        unit.explainSelection(named, named);
        unit.isPatient({.kind = Passage::Kind::Mux, .room = roomBefore(hdl)});
    };
    return {UnitRole::Mux, std::move(equations)};
}

Behaviour init(bool ones) {
    const auto equations = [=](Wiring& unit) {
        const Limbs token = limbsOf(ones ? -1 : 0, unit.in().token.width);
        unit.shows(0, fifo(unit.in(), unit.out(), 1, slot, &token));
        unit.isPatient({.room = 1});
    };
    return buffer({.breaksReady = true}, equations);
}

Behaviour shiftRegister(uint64_t stages) {
    auto equations = [=](Wiring& unit) {
        unit.shows(0, pipeline(unit.in(), unit.out(), unit.setting(stages)));
        unit.isPatient(Passage::ofPipeline(unit.setting(stages)));
    };
    return buffer({.knob = Knob::Slots}, equations);
}

Behaviour counterBuffer(uint64_t stated) {
    auto equations = [=](Wiring& unit) {
        const uint64_t latency = unit.setting(stated);
        const Link held = unit.in().another();
        unit.shows(0, fifo(unit.in(), held, 1, breaksDataAndValid));
        const logic::Register wait =
            unit.logic().newRegister(logic::Role::Data, bitsToIndex(latency + 1));
        const Bit ripe = decide(equal(wait, 0));
        wait.load(unit.in().transfer | (held.valid & !ripe),
                  logic::select(unit.in().transfer, wait.like(static_cast<int64_t>(latency) - 1),
                                wait - wait.like(1)));
        unit.out().offer(held.valid & ripe, held.token);
        held.accept(unit.out().transfer);
        unit.isPatient({.room = 1, .latency = latency});
    };
    return buffer({.knob = Knob::Latency}, equations);
}

Behaviour olderBuffer(uint64_t slots, bool opaque) {
    const auto equations = [=](Wiring& unit) {
        const uint64_t depth = unit.setting(slots);
        const FifoKind transparent = depth == 1 ? slot : breaksNothing;
        const bool hasSlot = opaque && depth > 1;
        const Link in = hasSlot ? unit.in().another() : unit.in();
        unit.shows(0, fifo(in, unit.out(), depth, opaque ? breaksDataAndValid : transparent));
        if (hasSlot)
            unit.shows(0, fifo(unit.in(), in, 1, slot));
        unit.isPatient({.room = depth + (hasSlot ? 1 : 0), .latency = opaque ? 1U : 0U});
    };
    return buffer({.breaksReady = slots == 1, .knob = Knob::Slots}, equations);
}

Behaviour load() {
    const auto equations = [](Wiring& unit) {
        const Link& address = unit.in(0);
        const Link& data = unit.out(1);
        unit.shows(0, fifo(withoutMark(address), unit.out(0), 1, slot));
        unit.shows(1, fifo(unit.in(1), data.hasMark() ? withMarkOfLoad(unit, address, data) : data,
                           1, slot));
        for (size_t i = 0; i < 2; ++i) {
            unit.lane({{i}, {i}});
            unit.isPatient({.lane = Lane{{i}, {i}}, .room = 1});
        }
        unit.copies(0, 0);
        unit.derives(1, {Lineage::Rule::Loaded, {1}});
    };
    return {UnitRole::Load, equations};
}

Behaviour store() {
    return {UnitRole::Store, wires().equations, {.pairsOutputs = true}};
}

Behaviour wires() {
    const auto equations = [](Wiring& unit) {
        for (size_t i = 0; i < unit.ins().size(); ++i) {
            pipeline(unit.out(i).hasMark() ? unit.in(i) : withoutMark(unit.in(i)), unit.out(i), 0);
            unit.lane({{i}, {i}});
            unit.isPatient({.lane = Lane{{i}, {i}}});
            unit.copies(i, i);
        }
    };
    return {UnitRole::Wire, equations};
}

Behaviour readyRemover() {
    const auto equations = [](Wiring& unit) {
        unit.out().offer(unit.in().valid, unit.in().token);
        unit.in().accept(unit.bit(true));
        unit.warn(
            unit.out().valid & !unit.out().ready,
            "loses a token: rigidification took its consumer to be always ready, and it is not");
        unit.passes(0, 0);
    };
    return {UnitRole::Wire, equations};
}

Behaviour validMerger() {
    const auto equations = [](Wiring& unit) {
        for (size_t i = 0; i < 2; ++i) {
            unit.out(i).offer(unit.in(0).valid, unit.in(i).data);
            unit.in(i).accept(unit.out(i).ready);
            unit.passes(i, i);
        }
        unit.warn(unit.in(0).valid ^ unit.in(1).valid,
                  "invents or loses a token: rigidification took its inputs to be always valid "
                  "together, and they are not");
        unit.lane({{0}, {0}});
        unit.lane({{0, 1}, {1}});
    };
    return {UnitRole::Wire, equations};
}

Behaviour sharingWrapper(std::vector<uint64_t> credits, uint64_t latency) {
    auto equations = [credits = std::move(credits), latency](Wiring& unit) {
        const size_t users = credits.size();
        const size_t operands = unit.outs().size() - users;
        const Link& answer = unit.ins().back();
        std::vector<Occupancy> inFlight;
        std::vector<Bit> requests;
        for (size_t k = 0; k < users; ++k) {
            inFlight.emplace_back(unit.logic(), credits[k]);
            requests.push_back(unit.all(unit.ins().subspan(k * operands, operands), &Link::valid) &
                               !inFlight[k].full());
        }
        const std::vector<Bit> grants = lowest(requests);
        for (size_t m = 0; m < operands; ++m) {
            std::vector<Word> data;
            Lineage operand{Lineage::Rule::Computed, {}, unit.out(users + m).transfer};
            for (size_t k = 0; k < users; ++k) {
                operand.choices.emplace_back(k * operands + m, grants[k]);
                data.push_back(unit.in(k * operands + m).data);
                unit.in(k * operands + m).accept(grants[k]);
            }
            unit.out(users + m).offer(unit.any(requests), pick(grants, data));
            unit.derives(users + m, std::move(operand));
        }

        // Results come back in the order of the grants.
        const unsigned bits = std::max(1U, bitsToIndex(users));
        const Link granted = unit.link(bits);
        const Link order = unit.link(bits);
        granted.offer(unit.any(requests), numberOf(grants, bits));
        fifo(granted, order, latency, breaksDataAndValid);
        const std::vector<Bit> owner = decode(order.data, users);
        std::vector<Bit> hasRoom;
        for (size_t k = 0; k < users; ++k) {
            const Link result = unit.link(answer.data.width);
            result.offer(answer.valid & order.valid & owner[k], answer.data);
            unit.shows(k, fifo(result, unit.out(k), credits[k], breaksNothing));
            hasRoom.push_back(owner[k] & result.ready);
            inFlight[k].update(grants[k], unit.out(k).transfer);
        }
        for (size_t k = 0; k < users; ++k) {
            const std::vector<size_t> own = runOf(k * operands, operands);
            unit.lane({own, {k}});
            unit.derives(
                k,
                {.rule = Lineage::Rule::Computed, .inputs = own, .computedVia = users * operands});
        }
        answer.accept(order.valid & unit.any(hasRoom));
        order.accept(answer.valid & unit.any(hasRoom));
    };
    return {UnitRole::Sharer, std::move(equations)};
}

} // namespace sluice::units::dynamatic
