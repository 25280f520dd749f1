#include "units/circt.h"

#include "units/aggregates.h"
#include "units/basic.h"
#include "units/buffers.h"
#include "units/elementwise.h"
#include "units/insight.h"

namespace sluice::units::circt {
namespace {

/// Offers `data` when all inputs are valid, and takes them with the transfer.
void joinInto(const Wiring& unit, Links ins, const Link& out, Word data = {}) {
    out.offer(unit.all(ins, &Link::valid), data);
    for (const Link& in : ins)
        in.accept(out.transfer);
}

struct Forked {
    Bit allDone;
    std::vector<Flag> sent;
};

/// Offers one token once to each output, each with its own data.
Forked forkInto(const Wiring& unit, Bit valid, Links outs, const std::vector<Word>& data) {
    Forked forked{unit.logic().wire(), {}};
    forked.sent.reserve(outs.size());
    Bit doneSoFar = unit.bit(true);
    for (size_t i = 0; i < outs.size(); ++i) {
        const Flag sent = forked.sent.emplace_back(unit.logic().flag());
        outs[i].offer(valid & !sent, data[i]);
        const Bit done = sent | outs[i].transfer;
        sent.next(done & !forked.allDone);
        doneSoFar = i ? doneSoFar & done : done;
    }
    unit.logic().drive(forked.allDone, doneSoFar);
    return forked;
}

/// Ends a unit by giving the token of `in` to all its outputs.
void forkToAll(const Wiring& unit, const Link& in, const std::vector<Word>& data) {
    const Forked forked = forkInto(unit, in.valid, unit.outs(), data);
    in.accept(forked.allDone);
    unit.isPatient();
    unit.rule([&] { return Rule{.sent = forked.sent}; });
}

/// Loads and stores have no fork state, so an output that is free repeats while another stalls.
void offerTogether(const Wiring& unit, Links ins, Links outs, const std::vector<Word>& data) {
    const Bit valid = unit.all(ins, &Link::valid);
    const Bit taken = valid & unit.all(outs, &Link::ready);
    for (size_t i = 0; i < outs.size(); ++i)
        outs[i].offer(valid, data[i]);
    for (const Link& in : ins)
        in.accept(taken);
    if (outs.size() > 1)
        unit.warn(unit.any(each(outs, &Link::transfer)) & !taken,
                  "repeats a token on one output while another is stalled, as the hardware does");
    unit.rule([&] {
        return Rule{.ins = {ins.begin(), ins.end()},
                    .outs = {outs.begin(), outs.end()},
                    .takenTogether = true};
    });
}

/// The valid and the data of the input whose bit holds.
std::pair<Bit, Word> offerOf(const Wiring& unit, Links ins, const std::vector<Bit>& named) {
    std::vector<Bit> offers;
    offers.reserve(ins.size());
    for (size_t i = 0; i < ins.size(); ++i)
        offers.push_back(ins[i].valid & named[i]);
    return {unit.any(offers), pick(named, each(ins, &Link::data))};
}

/// The data that a merge puts out.
Word dataOfWinner(const Wiring& unit, std::span<const Bit> wins, Lowered lowered) {
    std::vector<Word> data = each(unit.ins(), &Link::data);
    if (lowered == Lowered::ToHw && data[0].width > 0) {
        unit.warnOfHardware(unit.out().transfer & wins[0] & !decide(equal(data[0], 0)),
                            "passes on data from input 0, for which CIRCT's hardware puts out 0");
        if (unit.hasHardwareFaults())
            data[0] = data[0].like(0);
    }
    return pick(wins, data);
}

/// The value of an op, which for `divsi` and `divui` the hardware takes from the other of the two.
Word valueOf(const ArithmeticOp& op, const Operands& x, Lowered lowered) {
    const Word value = op.compute(x);
    if (lowered != Lowered::ToHw || (op.name != "divsi" && op.name != "divui"))
        return value;
    const Word built = findArithmeticOp(op.name == "divsi" ? "divui" : "divsi")->compute(x);
    x.unit.warnOfHardware(
        x.fires & decide(signOf(x.a | x.b)) & !decide(equal(value, built)),
        fmt::format(
            "has an operand with its top bit set, and CIRCT's hardware builds it as {} divider",
            op.name == "divsi" ? "an unsigned" : "a signed"));
    return x.unit.hasHardwareFaults() ? built : value;
}

/// The address channels of one port of a memory, as one.
Link joinAddresses(const Wiring& unit, Links indices) {
    if (indices.size() == 1)
        return indices[0];
    const Link joined = unit.link(0);
    joinInto(unit, indices, joined);
    return joined;
}

void loadPort(const Wiring& unit, size_t firstInput, size_t dataOutput, size_t doneOutput) {
    const Link& data = unit.out(dataOutput);
    const Link& done = unit.out(doneOutput);
    const Links indices = unit.ins().subspan(firstInput, unit.arrayShape().size());
    const Link request = joinAddresses(unit, indices);
    const Address address = locate(unit, each(indices, &Link::data));
    checkRange(unit, firstInput, request.valid, address, "reads");
    unit.lane({runOf(firstInput, indices.size()), {dataOutput, doneOutput}});
    unit.isPatient({.lane = Lane{runOf(firstInput, indices.size()), {dataOutput, doneOutput}}});
    const Word word = unit.array()[address.offset];
    unit.access(firstInput, false, data.transfer, address.offset, word, INT32_MIN);
    unit.derives(dataOutput, {Lineage::Rule::Read, runOf(firstInput, indices.size())});
    unit.derives(doneOutput, {Lineage::Rule::Computed, runOf(firstInput, indices.size())});
    const Forked forked = forkInto(unit, request.valid, std::array{data, done}, {word, {}});
    request.accept(forked.allDone);
    unit.rule([&] {
        return Rule{.ins = {indices.begin(), indices.end()},
                    .outs = {data, done},
                    .sent = forked.sent,
                    .access = Rule::Access{unit.array()}};
    });
}

void storePort(const Wiring& unit, size_t firstInput, size_t doneOutput) {
    const Link& done = unit.out(doneOutput);
    const Link& data = unit.in(firstInput);
    const Links indices = unit.ins().subspan(firstInput + 1, unit.arrayShape().size());
    const Link request = joinAddresses(unit, indices);
    const Address address = locate(unit, each(indices, &Link::data));
    const Bit writes = request.valid & data.valid;
    checkRange(unit, firstInput, writes, address, "writes");
    unit.array().write(writes & address.inside, address.offset, data.data);

    const Flag busy = unit.logic().flag();
    const Bit ready = (!busy) | done.ready;
    busy.next((!ready) | writes);
    done.offer(busy);
    request.accept(ready);
    data.accept(ready);
    unit.lane({runOf(firstInput, indices.size() + 1), {doneOutput}});
    unit.isPatient({.lane = Lane{runOf(firstInput, indices.size() + 1), {doneOutput}},
                    .room = 1,
                    .latency = 1,
                    .inStep = Passage::InStep::Inputs});
    unit.derives(doneOutput,
                 {Lineage::Rule::Computed, runOf(firstInput, indices.size() + 1), writes & ready});
    unit.access(firstInput, true, writes & ready, address.offset, data.data,
                -static_cast<int>(doneOutput), firstInput);
    unit.rule([&] {
        const Links ins = unit.ins().subspan(firstInput, indices.size() + 1);
        const auto get = [busy](const Storage& storage) {
            return std::vector<HeldToken>(storage[busy]);
        };
        const auto set = [busy](const Storage& storage, std::span<const HeldToken> tokens) {
            storage[busy] = tokens.size();
        };
        return Rule{.kind = Rule::Kind::Buffer,
                    .ins = {ins.begin(), ins.end()},
                    .outs = {done},
                    .room = BufferRoom{.readyLatency = 0, .get = get, .set = set},
                    .access = Rule::Access{unit.array(), true, address.offset, data.data}};
    });
}

} // namespace

Behaviour join() {
    return {UnitRole::Operator, [](Wiring& unit) {
                joinInto(unit, unit.ins(), unit.out());
                unit.computes();
                unit.joins();
                unit.isPatient();
            }};
}

Behaviour fork() {
    const auto equations = [](Wiring& unit) {
        forkToAll(unit, unit.in(), std::vector(unit.outs().size(), unit.in().data));
        for (size_t i = 0; i < unit.outs().size(); ++i)
            unit.copies(0, i);
    };
    return {UnitRole::Fork, equations, {.splits = true}};
}

Behaviour lazyFork() {
    const auto equations = [](Wiring& unit) {
        const Bit ready = unit.all(unit.outs(), &Link::ready);
        for (const Link& out : unit.outs())
            out.offer(unit.in().valid & ready, unit.in().data);
        unit.in().accept(ready);
        unit.isPatient();
        for (size_t i = 0; i < unit.outs().size(); ++i)
            unit.copies(0, i);
    };
    return {UnitRole::Fork, equations, {.lazy = true, .wavers = true}};
}

Behaviour sync() {
    const auto equations = [](Wiring& unit) {
        const Link joined = unit.link(0);
        joinInto(unit, unit.ins(), joined);
        forkToAll(unit, joined, each(unit.ins(), &Link::data));
        for (size_t i = 0; i < unit.ins().size(); ++i)
            unit.copies(i, i);
    };
    return {UnitRole::Operator, equations, {.splits = true}};
}

Behaviour joined(std::function<Word(const Wiring&)> value) {
    return {UnitRole::Operator, [value = std::move(value)](Wiring& unit) {
                joinInto(unit, unit.ins(), unit.out(), value(unit));
                unit.computes();
                unit.joins();
                unit.isPatient();
            }};
}

Behaviour pack() {
    return fromElements(false);
}

Behaviour unpack() {
    const auto equations = [](Wiring& unit) {
        forkToAll(unit, unit.in(), fieldsOf(unit.in().data, unit.outs()));
        unit.computes();
    };
    return {UnitRole::Unpack, equations, {.splits = true}};
}

Behaviour conditionalBranch() {
    const auto equations = [](Wiring& unit) {
        const Link& condition = unit.in(0);
        const Link& in = unit.in(1);
        const Bit both = condition.valid & in.valid;
        unit.out(0).offer(both & decide(condition.data), in.data);
        unit.out(1).offer(both & !decide(condition.data), in.data);
        const Bit leaves = unit.out(0).transfer | unit.out(1).transfer;
        condition.accept(leaves);
        in.accept(leaves);
        for (size_t i = 0; i < 2; ++i)
            unit.chooses(i, unit.out(i).transfer, 2, {});
        unit.isPatient({Passage::Kind::Branch});
        unit.rule([] { return Rule{Rule::Kind::Branch}; });
    };
    return {UnitRole::Branch, equations};
}

Behaviour mux(Lowered lowered) {
    auto equations = [=](Wiring& unit) {
        const Link& selector = unit.in(0);
        const Links ins = unit.ins().subspan(1);
        const Word index = resize(selector.data, bitsToIndex(ins.size()));
        const std::vector<Bit> named = decode(index, ins.size());
        std::vector<Bit> shown = named; // the input that the output shows
        auto [valid, data] = offerOf(unit, ins, shown);

        const bool reverses = lowered == Lowered::ToHw && ins.size() > 2;
        if (reverses) {
            const std::vector<Bit> reversed(named.rbegin(), named.rend());
            const auto [builtValid, builtData] = offerOf(unit, ins, reversed);
            const Bit otherData =
                data.width ? valid & !decide(equal(data, builtData)) : unit.bit(false);
            unit.warnOfHardware(
                selector.valid & ((valid ^ builtValid) | otherData),
                "has more than two inputs, which CIRCT's hardware reads in reverse order");
            if (unit.hasHardwareFaults())
                std::tie(valid, data, shown) = std::tuple(builtValid, builtData, reversed);
        }

        unit.out().offer(selector.valid & valid, data);
        for (size_t i = 0; i < ins.size(); ++i)
            ins[i].accept(unit.out().transfer & named[i]);
        selector.accept(unit.out().transfer);
        unit.chooses(0, unit.out().transfer, 1, shown);
        unit.explainSelection(named, shown);
        if (!std::has_single_bit(ins.size()))
            unit.fault(selector.valid & !unit.any(named), {index},
                       [count = ins.size()](LimbSpan value) {
                           return fmt::format("selects input {}, but has only {}", value[0], count);
                       });
        if (reverses && unit.hasHardwareFaults())
            return;
        unit.isPatient({Passage::Kind::Mux});
        unit.rule([&] { return Rule{.kind = Rule::Kind::Mux, .afterWarning = reverses}; });
    };
    return {UnitRole::Mux, std::move(equations)};
}

Behaviour merge(Lowered lowered) {
    const auto equations = [=](Wiring& unit) {
        const std::vector<Bit> valid = each(unit.ins(), &Link::valid);
        const std::vector<Bit> wins = lowest(valid);
        unit.out().offer(unit.any(valid), dataOfWinner(unit, wins, lowered));
        for (size_t i = 0; i < wins.size(); ++i)
            unit.in(i).accept(unit.out().transfer & wins[i]);
        unit.chooses(0, unit.out().transfer, 0, wins);
        unit.isPatient({Passage::Kind::Merge});
        unit.rule([] { return Rule{Rule::Kind::Merge}; });
    };
    return {UnitRole::Merge, equations, {.wavers = true}};
}

Behaviour controlMerge(Lowered lowered) {
    auto equations = [=](Wiring& unit) {
        const size_t count = unit.ins().size();
        std::vector<Flag> held;
        held.reserve(count);
        for (size_t i = 0; i < count; ++i)
            held.push_back(unit.logic().flag());
        const Bit holds = unit.any(std::vector<Bit>(held.begin(), held.end()));
        std::vector<Bit> wins = lowest(each(unit.ins(), &Link::valid));
        for (size_t i = 0; i < count; ++i)
            wins[i] = select(holds, held[i], wins[i]);

        const auto [done, sent] =
            forkInto(unit, unit.any(wins), unit.outs(),
                     {dataOfWinner(unit, wins, lowered), numberOf(wins, unit.out(1).data.width)});
        for (size_t i = 0; i < count; ++i) {
            unit.in(i).accept(wins[i] & done);
            held[i].next(wins[i] & !done);
        }
        for (size_t i = 0; i < 2; ++i)
            unit.chooses(i, done, 0, wins);
        unit.isPatient({.kind = Passage::Kind::Merge, .latches = true});
        unit.rule([&, &sent = sent] {
            return Rule{.kind = Rule::Kind::Merge, .sent = sent, .held = held};
        });
    };
    return {UnitRole::Merge, std::move(equations)};
}

Behaviour oneToken() {
    return {UnitRole::Source, [](Wiring& unit) {
                const Flag taken = unit.logic().flag();
                taken.next(taken | unit.out().ready);
                unit.out().offer(!taken);
                unit.isPatient();
                unit.computes();
            }};
}

Behaviour load() {
    const auto equations = [](Wiring& unit) {
        const size_t rank = unit.outs().size() - 1;
        std::vector<Link> request(unit.ins().begin(), unit.ins().end());
        request.erase(request.begin() + static_cast<ptrdiff_t>(rank));
        offerTogether(unit, request, unit.outs().subspan(1), each(request, &Link::data));
        pipeline(unit.in(rank), unit.out(0), 0);
        unit.rule([&] { return Rule{.ins = {unit.in(rank)}, .outs = {unit.out(0)}}; });
        std::vector<size_t> requesting = runOf(0, rank);
        requesting.push_back(rank + 1);
        unit.lane({{rank}, {0}});
        unit.lane({requesting, runOf(1, rank)});
        unit.isPatient({.lane = Lane{{rank}, {0}}});
        unit.isPatient({.lane = Lane{requesting, runOf(1, rank)},
                        .inStep = rank > 1 ? Passage::InStep::Outputs : Passage::InStep::None});
        unit.derives(0, {Lineage::Rule::Loaded, {rank}});
        for (size_t i = 0; i < rank; ++i)
            unit.passes(i, i + 1);
    };
    return {UnitRole::Load, equations};
}

Behaviour store() {
    const auto equations = [](Wiring& unit) {
        const size_t rank = unit.outs().size() - 1;
        std::vector<Word> data = each(unit.ins().first(rank), &Link::data);
        data.insert(data.begin(), unit.in(rank).data);
        offerTogether(unit, unit.ins(), unit.outs(), data);
        unit.isPatient({.inStep = Passage::InStep::Outputs});
        for (size_t i = 0; i <= rank; ++i)
            unit.passes(i, (i + 1) % (rank + 1));
    };
    return {UnitRole::Store, equations, {.pairsOutputs = true}};
}

Behaviour memory(size_t loads, size_t stores) {
    auto equations = [=](Wiring& unit) {
        const size_t rank = unit.arrayShape().size();
        for (size_t i = 0; i < loads; ++i)
            loadPort(unit, stores * (rank + 1) + i * rank, i, loads + stores + i);
        // Of two stores to one word the lower port wins, so it writes last.
        for (size_t i = stores; i-- > 0;)
            storePort(unit, i * (rank + 1), loads + i);
    };
    // A stalled word follows the array.
    return {UnitRole::Memory, std::move(equations), {.wavers = stores > 0}};
}

Behaviour operation(const Operation& operation, uint64_t stated, Lowered lowered) {
    auto equations = [=](Wiring& unit) {
        const uint64_t latency = unit.setting(stated);
        const bool twoResults = unit.outs().size() == 2;
        const unsigned width = twoResults ? tupleWidth(unit.outs()) : unit.out().data.width;
        const Link out = twoResults ? unit.link(width) : unit.out();
        const Link joined = latency ? unit.link(width) : out;

        const Operands operands(unit, operation, joined.transfer);
        const Word value = evaluate(operation, operands, 0, [&](const Operands& x) {
            return valueOf(*operation.op, x, operation.isElementwise ? Lowered::ToFirrtl : lowered);
        });
        joinInto(unit, unit.ins(), joined,
                 twoResults ? tupleOf(unit, {value, evaluate(operation, operands, 1,
                                                             operation.op->second)})
                            : value);

        if (latency)
            unit.showsFields(pipeline(joined, out, latency));
        Forked forked{};
        if (twoResults) {
            forked = forkInto(unit, out.valid, unit.outs(), fieldsOf(out.data, unit.outs()));
            out.accept(forked.allDone);
        }
        unit.isPatient(Passage::ofPipeline(latency));
        if (!latency) // a pipeline stalls as a whole, which no maximum expresses
            unit.rule([&] { return Rule{.sent = forked.sent}; });
        if (roleOf(operation) == UnitRole::Select)
            unit.chooses(0, joined.transfer, 1,
                         std::array{decide(operands.a), !decide(operands.a)});
        else
            unit.computes();
    };
    return {roleOf(operation), std::move(equations), {.knob = Knob::Latency}};
}

} // namespace sluice::units::circt
