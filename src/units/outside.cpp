#include "units/outside.h"

#include <algorithm>
#include <utility>

#include "sluice/random.h"
#include "units/bandwidth.h"
#include "units/basic.h"
#include "units/dynamatic.h"
#include "units/insight.h"
#include "units/journal.h"

namespace sluice::units {
namespace {

/// Passes each token on when its time has come, and has room for one in every cycle until then.
Fifo answerLater(const Wiring& unit, const Link& in, const Link& out, const AnswerTime& time,
                 Word latency) {
    logic::Builder& logic = unit.logic();
    // The clock stands still while nothing is due, so that a circuit which hangs comes to rest.
    const logic::Register clock = logic.newRegister(logic::Role::Data, 64);
    const logic::Register horizon = logic.newRegister(logic::Role::Data, 64);

    const Bit ticks = time.most > 1 ? !decide(equal(clock, horizon)) : unit.bit(false);
    const Word now = select(ticks, clock + clock.like(1), clock);
    const Word due = now + (latency - now.like(1));
    clock.load(ticks, now);
    horizon.load(in.transfer, select(apply(logic::Op::LtU, horizon, due), due, horizon));

    const Link stamped = unit.link(64 + 64 * in.data.limbs());
    const Link oldest = unit.link(stamped.data.width);
    stamped.offer(in.valid, tupleOf(unit, {due, in.data}));
    in.accept(stamped.ready);
    const Fifo waiting = fifo(stamped, oldest, time.most + 1, dynamatic::breaksEverything);
    const Word word{&logic, oldest.data.limb(0).signal, out.data.width};
    const Bit ripe = !decide(apply(logic::Op::LtU, clock, oldest.data.limb(0)));
    const logic::Register inside = logic.newRegister(logic::Role::Data, 32);
    inside.load(in.transfer ^ out.transfer,
                inside + select(in.transfer, inside.like(1), inside.like(-1)));
    unit.insight().timers.push_back({unit.id(), ripe, Delay::Latency, in.transfer, inside});
    out.offer(oldest.valid & ripe, out.data.width ? word.limbsFrom(1) : Word{});
    oldest.accept(out.transfer);
    return waiting;
}

/// The answer to a request, as it would come at once.
struct Served {
    Link answer;
    Word address;
};

Fifo answerInTime(const Wiring& unit, Throttle& throttle, const Served& served, const Link& out,
                  const AnswerTime& time, uint64_t seed) {
    logic::Builder& logic = unit.logic();
    Word latency = logic.constant(time.least, 64);
    if (time.most > time.least) {
        const logic::Register dice = logic.newRegister(logic::Role::Data, 64, {&seed, 1});
        dice.load(served.answer.transfer, dice + logic.constant(Random::stride, 64));
        latency = latency +
                  ((scrambled(dice) >> 32) * logic.constant(time.most - time.least + 1, 64) >> 32);
    }
    return answerLater(unit, throttle.admit(served.answer, served.address, latency), out, time,
                       latency);
}

Served serveLoad(const Wiring& unit, size_t input) {
    const Link& request = unit.in(input);
    const Address address = locate(unit, {request.data});
    checkRange(unit, input, request.valid, address, "reads");
    const Link answer = unit.link(unit.array().width);
    answer.offer(request.valid, unit.array()[address.offset]);
    request.accept(answer.ready);
    unit.access(input, false, answer.transfer, address.offset, answer.data, 0);
    return {answer, address.offset};
}

Served serveStore(const Wiring& unit, size_t input, size_t inputs) {
    const Links request = unit.ins().subspan(input, inputs);
    const unsigned width = unit.array().width;
    // In a tuple, the address is what stands before the data.
    const unsigned addressLimbs = request[0].data.limbs() - (inputs == 1 ? limbsFor(width) : 0);
    const Word index = resize(request[0].data, 64 * addressLimbs);
    const Word data =
        inputs == 1 ? Word{index.builder, request[0].data.signal, width}.limbsFrom(addressLimbs)
                    : request[1].data;
    const Address address = locate(unit, {index});
    const Link answer = unit.link(0);
    dynamatic::joinInto(unit, request, answer);
    checkRange(unit, input, answer.valid, address, "writes");
    unit.array().write(answer.transfer & address.inside, address.offset, data);
    unit.access(input, true, answer.transfer, address.offset, data, 1, input + inputs - 1);
    return {answer, address.offset};
}

/// Its words are a flag that asks for a call, the results, the arguments, a count of the calls, and
/// the address of the run's journal. With that count no state comes back, as it must not: the
/// function may have a state of its own.
class CallDevice final : public logic::Device {
public:
    CallDevice(Caller caller, size_t results, size_t arguments)
        : caller_(std::move(caller)), results_(results), arguments_(arguments) {}

    void step(uint64_t* words) const override {
        if (!std::exchange(words[0], 0))
            return;
        uint64_t* const own = words + 1 + results_ + arguments_;
        Journal& journal = *std::bit_cast<Journal*>(own[1]);
        std::ranges::copy(journal.answer(caller_, own[0]++, {words + 1 + results_, arguments_}),
                          words + 1);
    }

private:
    Caller caller_;
    size_t results_, arguments_;
};

/// The first stage of a call, which is the results of its device.
struct Answered {
    Flag full;
    logic::Register results;
    std::optional<logic::Register> hasTokens;

    std::vector<HeldToken> get(const Storage& storage) const {
        return std::vector(storage[full] && (!hasTokens || storage[*hasTokens][0]),
                           HeldToken{0, {storage[results].begin(), storage[results].end()}});
    }
};

/// Makes one set of results of each call. Two words follow it: whether there is one, and whether
/// more are waiting. Those are given by the next calls, in place of new ones.
Caller::Body oneAtATime(std::function<std::vector<Limbs>(LimbSpan)> call, size_t limbs) {
    return [call = std::move(call), limbs, sets = std::vector<Limbs>(),
            next = size_t{0}](LimbSpan arguments) mutable {
        if (next >= sets.size())
            std::tie(sets, next) = std::pair(call(arguments), 0);
        Limbs answer = sets.empty() ? Limbs(limbs) : std::move(sets[next++]);
        answer.insert(answer.end(), {!sets.empty(), next < sets.size()});
        return answer;
    };
}

/// Whether at least `interval` cycles have passed since `fires` last held.
Bit hasRested(const Wiring& unit, Bit fires, uint64_t interval) {
    if (interval <= 1)
        return unit.bit(true);
    const logic::Register left = unit.logic().newRegister(logic::Role::Data, bitsToIndex(interval));
    const Bit rested = decide(equal(left, 0));
    left.load(fires | !rested,
              select(fires, left.like(static_cast<int64_t>(interval) - 1), left - left.like(1)));
    unit.insight().timers.push_back({unit.id(), rested, Delay::Busy, fires});
    return rested;
}

} // namespace

Behaviour portMemory(std::vector<bool> loadsWithDone, AnswerTime time) {
    auto equations = [hasDone = std::move(loadsWithDone), time](Wiring& unit) {
        Random seeds(time.seed, unit.arrayName());
        Throttle throttle(unit);
        size_t input = 0;
        size_t output = 0;
        for (; input < hasDone.size(); output += hasDone[input++] ? 2 : 1) {
            const Links outs = unit.outs().subspan(output, hasDone[input] ? 2 : 1);
            const Link answer = hasDone[input] ? outs[0].another() : outs[0];
            unit.shows(
                output,
                answerInTime(unit, throttle, serveLoad(unit, input), answer, time, seeds.next()),
                1);
            unit.lane({{input}, runOf(output, outs.size())});
            unit.isPatient({.lane = Lane{{input}, runOf(output, outs.size())},
                            .room = time.most + 1,
                            .latency = 1});
            unit.derives(output, {Lineage::Rule::Read, {input}});
            if (!hasDone[input])
                continue;
            dynamatic::forkInto(unit, answer, outs, {answer.data, {}});
            unit.derives(output + 1, {Lineage::Rule::Computed, {input}});
        }
        for (; output < unit.outs().size(); ++output) {
            const size_t inputs = unit.inputType(input).is(Type::Kind::Tuple) ? 1 : 2;
            unit.shows(output,
                       answerInTime(unit, throttle, serveStore(unit, input, inputs),
                                    unit.out(output), time, seeds.next()),
                       1);
            unit.lane({runOf(input, inputs), {output}});
            unit.isPatient({.lane = Lane{runOf(input, inputs), {output}},
                            .room = time.most + 1,
                            .latency = 1});
            unit.derives(output, {Lineage::Rule::Computed, runOf(input, inputs)});
            input += inputs;
        }
        throttle.finish();
    };
    return {UnitRole::Memory, std::move(equations)};
}

Behaviour callOut(std::shared_ptr<const Callback> callback, std::vector<Type> arguments,
                  std::vector<Type> results) {
    const auto makeBody = [callback, arguments = std::move(arguments),
                           results = std::move(results)] {
        auto call = std::bind_front(callback->make(), arguments, results);
        if (callback->yields)
            return oneAtATime(std::move(call), Type::tuple(results).limbs());
        return Caller::Body(
            [call = std::move(call)](LimbSpan limbs) { return std::move(call(limbs)[0]); });
    };
    auto equations = [makeBody, callback = std::move(callback)](Wiring& unit) {
        const bool yields = callback->yields;
        const Word operands = tupleOf(unit, each(unit.ins(), &Link::data));
        const unsigned width = tupleWidth(unit.outs());
        const uint32_t answer = width / 64 + (yields ? 2 : 0);
        const uint32_t shared = 1 + answer + operands.limbs();
        const logic::DeviceWords device =
            unit.logic().device({std::make_shared<CallDevice>(
                                     Caller{unit.name(), makeBody, callback->isPerRun || yields},
                                     answer, operands.limbs()),
                                 Limbs(shared + 2), shared});
        unit.insight().journalWords.push_back(device.at(shared + 1).index);
        const Link joined = unit.link(0);
        dynamatic::joinInto(unit, unit.ins(), joined);

        // The device's results are the first stage.
        const Link first = unit.link(width);
        const Link last = unit.link(width);
        const Flag full = unit.logic().flag();
        const Bit hasTokens = yields ? decide(device.at(answer - 1, 1)) : unit.bit(true);
        const Bit stays = full & hasTokens & !first.ready;
        const Bit hasMore = yields ? full & decide(device.at(answer, 1)) : unit.bit(false);
        const Bit steps = joined.transfer | (hasMore & !stays);
        full.next(steps | stays);
        joined.accept((!stays) & (!hasMore) & hasRested(unit, joined.transfer, callback->interval));
        first.offer(full & hasTokens, device.at(1, width));

        const logic::Register asked = device.at(0);
        const logic::Register given = device.at(1 + answer, operands.width);
        asked.load(steps, asked.like(1));
        given.load(joined.transfer, operands);
        device.step(steps, std::array<Word, 2>{asked, given});
        unit.showsFields(pipeline(first, last, callback->latency - 1));
        unit.showsFields(Answered{full, device.at(1, width),
                                  yields ? std::optional(device.at(answer - 1, 1)) : std::nullopt});
        dynamatic::forkInto(unit, last, unit.outs(), fieldsOf(last.data, unit.outs()));
        if (!yields)
            unit.computes();
    };
    return {UnitRole::Operator, std::move(equations)};
}

} // namespace sluice::units
