#include "units/bandwidth.h"

#include "units/insight.h"

namespace sluice::units {

using logic::Op;
using logic::Role;

Throttle::Throttle(const Wiring& unit)
    : unit_(unit), limits_(unit.circuit().units[unit.id()].capacity.bandwidth) {
    if (!limits_.isLimited())
        return;
    logic::Builder& logic = unit.logic();
    clock_ = logic.newRegister(Role::Data, 64);
    latest_ = horizon_ = logic.newRegister(Role::Data, 64);
    anyGranted_ = logic.wire();
    grantedSoFar_ = unit.bit(false);
    if (limits_.outstanding > 0) {
        answerTimes_ = logic.array(std::bit_ceil(limits_.outstanding), 64);
        requests_ = logic.newRegister(Role::Data, 64);
        inThisCycle_ = requests_.like(0);
    }
    if (limits_.banks > 0) {
        bankTimes_ = logic.array(limits_.banks, 64);
        banksTaken_ = logic.constant(0, limits_.banks);
    }
}

void Throttle::busyUntil(Bit granted, Word time) {
    latest_ = select(granted & apply(Op::LtU, latest_, time), time, latest_);
}

/// A request waits for the answer to the one that came `outstanding` requests before it.
Bit Throttle::hasFreeEntry(Bit granted, Word latency) {
    if (limits_.outstanding == 0)
        return unit_.bit(true);
    const Word number = requests_ + inThisCycle_;
    const Word limit = number.like(limits_.outstanding);
    const Bit isAnswered = decide(apply(Op::LeU, answerTimes_[number - limit], clock_));
    unit_.insight().timers.push_back({unit_.id(), isAnswered, Delay::Full, anyGranted_, limit});
    const Bit isFree = decide(below(inThisCycle_, limits_.outstanding)) & isAnswered;
    answerTimes_.write(granted, number, clock_ + latency);
    busyUntil(granted, clock_ + latency);
    inThisCycle_ = inThisCycle_ + resize(granted, 64);
    return isFree;
}

Bit Throttle::hasFreeBank(Bit granted, Word address) {
    if (limits_.banks == 0)
        return unit_.bit(true);
    const Word bank = std::has_single_bit(limits_.banks)
                          ? address & address.like(limits_.banks - 1)
                          : apply(Op::RemU, address, address.like(limits_.banks));
    const Word own = apply(Op::Shl, banksTaken_.like(1), resize(bank, limits_.banks));
    const Bit isAlone = (!grantedSoFar_) | decide(equal(banksTaken_ & own, 0));
    banksTaken_ = select(granted, banksTaken_ | own, banksTaken_);
    if (limits_.interval == 1)
        return isAlone;
    const Bit hasRecovered = decide(apply(Op::LeU, bankTimes_[bank], clock_));
    unit_.insight().timers.push_back({unit_.id(), hasRecovered, Delay::Busy, anyGranted_});
    const Word freeAgain = clock_ + clock_.like(limits_.interval);
    bankTimes_.write(granted, bank, freeAgain);
    busyUntil(granted, freeAgain);
    return isAlone & hasRecovered;
}

Link Throttle::admit(const Link& request, Word address, Word latency) {
    if (!limits_.isLimited())
        return request;
    const Link admitted = request.another();
    const Bit hasEntry = hasFreeEntry(admitted.transfer, latency);
    const Bit mayGo = request.valid & hasEntry & hasFreeBank(admitted.transfer, address);
    admitted.offer(mayGo, request.data);
    request.accept(admitted.transfer);
    grantedSoFar_ = grantedSoFar_ | admitted.transfer;
    return admitted;
}

void Throttle::finish() const {
    if (!limits_.isLimited())
        return;
    unit_.logic().drive(anyGranted_, grantedSoFar_);
    horizon_.load(anyGranted_, latest_);
    clock_.next(clock_ + resize(apply(Op::LtU, clock_, latest_), 64));
    if (limits_.outstanding > 0)
        requests_.load(anyGranted_, requests_ + inThisCycle_);
}

} // namespace sluice::units
