#include "simulation/testbench.h"

#include <set>

#include <fmt/ranges.h>

#include <algorithm>

#include "sluice/random.h"

namespace sluice {
namespace {

using logic::Bit;
using logic::Builder;
using logic::Flag;
using logic::Role;
using units::Hardware;
using units::Link;
using units::Record;

/// The tokens in an input's ring. A slice has no more cycles than that, and to start one costs as
/// much as some tens of the fastest cycles.
constexpr size_t ringTokens = 4096;
/// With many or wide inputs the rings are shorter, so that together they have about this many
/// words.
constexpr size_t wordsInAllRings = size_t{1} << 18;
constexpr size_t shortestRing = 16;

Pace makePace(Builder& logic, size_t patternSize) {
    const Flag followsPattern = logic.flag();
    const logic::Array pattern = logic.array(patternSize, 1);
    const logic::Register position = logic.newRegister(Role::Data, pattern.addressBits);
    const logic::Register last = logic.driven(pattern.addressBits);
    position.load(followsPattern,
                  select(equal(position, last), position.like(0), position + position.like(1)));

    const Flag throwsDice = logic.flag();
    const logic::Register dice = logic.newRegister(Role::Data, 64);
    const logic::Register odds = logic.driven(64);
    dice.load(throwsDice, dice + logic.constant(Random::stride, 64));

    const Bit allows =
        ((!followsPattern) | decide(pattern[position])) &
        ((!throwsDice) | decide(apply(logic::Op::LtU, units::scrambled(dice), odds)));
    return {followsPattern, pattern, position, last, throwsDice, dice, odds, allows};
}

void noteBusy(Record& record, uint64_t step, LimbSpan /*values*/) {
    record.portsBusyUntil = std::max(record.portsBusyUntil, step + 1);
}

Inlet makeInlet(Hardware& hardware, UnitId unit, const Pace& pace, Bit started, Bit draining) {
    const Link& link = hardware.link(hardware.circuit().units[unit].outputs[0]);
    Builder& logic = hardware.logic();
    const size_t share =
        wordsInAllRings / hardware.circuit().arguments.size() / std::max(1U, link.data.limbs());
    const size_t capacity = std::clamp(std::bit_floor(share), shortestRing, ringTokens);
    const Inlet inlet{pace,
                      logic.array(capacity, link.data.width),
                      logic.driven(64),
                      logic.newRegister(Role::Data, 64),
                      logic.driven(64),
                      logic.flag(),
                      logic.flag(),
                      logic.flag(),
                      logic.flag()};

    const Bit counts = link.transfer & !inlet.endless;
    const logic::Word next = inlet.taken + inlet.taken.like(1);
    const Bit last = counts & decide(equal(next, inlet.total));
    inlet.taken.load(counts, next);
    inlet.done.next(inlet.done | (last & !inlet.open));
    hardware.report(draining & last, {}, noteBusy);
    logic.pause(draining & last & !inlet.open);

    hardware.insight().timers.push_back({unit, pace.allows, units::Delay::Outside, link.transfer});
    inlet.waiting.next(link.valid & !link.ready);
    const Bit left = select(inlet.open, !decide(equal(inlet.taken, inlet.total)), !inlet.done);
    link.offer((inlet.endless | (started & left)) & (inlet.waiting | pace.allows),
               inlet.ring[inlet.taken & inlet.mask]);
    return inlet;
}

Outlet makeOutlet(Hardware& hardware, size_t result, const Pace& pace) {
    Builder& logic = hardware.logic();
    const Port& port = hardware.circuit().results[result];
    const Link& link = hardware.link(hardware.circuit().channelOf(port));
    Outlet outlet{pace,
                  logic.newRegister(Role::Data, 64),
                  logic.driven(64),
                  logic.flag(),
                  logic.flag(),
                  logic.flag(),
                  logic.driven(1),
                  logic.driven(1)};

    hardware.insight().timers.push_back(
        {port.unit, pace.allows, units::Delay::Outside, link.valid});
    const Bit delivers = (!outlet.done) & link.transfer;
    const logic::Word next = outlet.delivered + outlet.delivered.like(1);
    const Bit last = delivers & (!outlet.endless) & decide(equal(next, outlet.total));
    outlet.delivered.load(delivers & !outlet.endless, next);
    outlet.done.next(outlet.done | last);
    logic.pause(last | (delivers & outlet.reactive & decide(outlet.alarm)));

    hardware.report(delivers, {link.data}, [result](Record& record, uint64_t step, LimbSpan token) {
        record.deliveries[result].add(1, token);
        noteBusy(record, step, {});
    });
    if (port.carriesData()) {
        outlet.surplusTag = hardware.tags();
        outlet.warned =
            hardware.warn(port.unit, outlet.done & link.transfer,
                          "gets more tokens than it waits for, and drops them; see --tokens");
    }
    return outlet;
}

/// Where outputs are joined, one that is complete holds up no other while the run lasts, and a
/// stream of data with no end is on its own.
void acceptOutputs(Hardware& hardware, std::span<const Outlet> outlets, Bit finished) {
    const Circuit& circuit = hardware.circuit();
    std::vector<Bit> open;
    std::vector<Bit> alone;
    std::vector<Bit> offered;
    for (size_t i = 0; i < outlets.size(); ++i) {
        const Outlet& outlet = outlets[i];
        const Link& link = hardware.link(circuit.channelOf(circuit.results[i]));
        open.push_back(outlet.pace.allows & !(outlet.reactive & decide(outlet.held)));
        alone.push_back(outlet.endless & hardware.logic().bit(circuit.results[i].carriesData()));
        offered.push_back((outlet.done & !finished) | alone[i] | (link.valid & open[i]));
    }
    const std::vector<Bit> others = units::allOthers(offered);
    for (size_t i = 0; i < outlets.size(); ++i)
        hardware.link(circuit.channelOf(circuit.results[i]))
            .accept(circuit.joinsOutputs ? (alone[i] | others[i]) & open[i] : open[i]);
}

/// As a tree, so that one channel's change reaches few gates.
Bit anyTransfer(Hardware& hardware, uint32_t first, uint32_t count) {
    if (count <= 1)
        return count ? hardware.link({first}).transfer : hardware.logic().bit(false);
    const Bit lower = anyTransfer(hardware, first, count / 2);
    return lower | anyTransfer(hardware, first + count / 2, count - count / 2);
}

MotionTimer makeTimer(Hardware& hardware) {
    Builder& logic = hardware.logic();
    const MotionTimer timer{logic.flag(), logic.newRegister(Role::Data, 64),
                            logic.newRegister(Role::Data, 64)};
    const logic::Word next = timer.step + timer.step.like(1);
    timer.step.load(timer.running, next);
    timer.busyUntil.load(
        timer.running & anyTransfer(hardware, 0, hardware.circuit().channels.size()), next);
    hardware.keep(timer.busyUntil);
    return timer;
}

/// The store that a port writes for. A queue has one port for all of its stores.
std::string storesAt(const Circuit& circuit, UnitId op) {
    if (circuit.units[op].is(UnitRole::Store))
        return "it";
    std::set<std::string> names;
    const auto addStoresOf = [&](const Unit& memory) {
        for (const ChannelId input : memory.inputs)
            if (const UnitId access = accessBehind(circuit, input);
                access && circuit.units[access].is(UnitRole::Store))
                names.insert(circuit.nameOf(circuit.units[access]));
    };
    const Unit& unit = circuit.units[op];
    if (unit.traits().ordersAccesses)
        addStoresOf(unit);
    for (const ChannelId input : unit.inputs)
        if (circuit.producer(input).traits().ordersAccesses)
            addStoresOf(circuit.producer(input));
    return names.empty() ? "a store" : fmt::to_string(fmt::join(names, " or "));
}

} // namespace

void Pace::skip(const units::Storage& storage, uint64_t cycles) const {
    if (storage[followsPattern])
        storage[position][0] = (storage[position][0] + cycles) % (storage[lastPosition][0] + 1);
    if (storage[throwsDice])
        storage[dice][0] += cycles * Random::stride;
}

Testbench::Testbench(Hardware& hardware, std::span<const size_t> patternSizes, size_t roomForPauses,
                     std::span<const ChannelId> gates)
    : draining(hardware.logic().flag()), finished(hardware.logic().flag()) {
    const Circuit& circuit = hardware.circuit();
    Builder& logic = hardware.logic();
    const Flag started = logic.flag(circuit.leadIn == 0);
    started.next(logic.bit(true));
    if (roomForPauses > 0)
        pauses.emplace(logic, patternSizes.size() + gates.size(), roomForPauses);
    for (size_t i = 0; pauses && i < gates.size(); ++i)
        closeGate(hardware, gates[i], !pauses->holds(patternSizes.size() + i));
    const auto paceOf = [&](size_t port) {
        Pace pace = makePace(logic, patternSizes[port]);
        pace.allows = pauses ? (!pauses->holds(port)) & pace.allows : pace.allows;
        return pace;
    };
    for (size_t i = 0; i < circuit.arguments.size(); ++i) {
        const Port& port = circuit.arguments[i];
        inlets.push_back(port.unit ? makeInlet(hardware, port.unit, paceOf(i), started, draining)
                                   : Inlet{});
    }
    for (size_t i = 0; i < circuit.results.size(); ++i)
        outlets.push_back(makeOutlet(hardware, i, paceOf(inlets.size() + i)));
    acceptOutputs(hardware, outlets, finished);

    hardware.beginProbes();
    timer = makeTimer(hardware);
    lateStores_.first = hardware.tags();
    for (const units::AccessPort& access : hardware.insight().accesses)
        if (access.writes)
            hardware.warn(access.op, finished & access.happens,
                          fmt::format("writes after the run has finished: {} was still on its way, "
                                      "so {} is not final",
                                      storesAt(circuit, access.op),
                                      circuit.nameOf(circuit.memories[access.memory])));
    lateStores_.second = hardware.tags();
}

} // namespace sluice
