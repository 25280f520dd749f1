#include "units/testbench.h"

#include <algorithm>

namespace sluice::units {
namespace {

using logic::Register;
using logic::Role;

/// Counts the cycles in which `step` holds, up to `total`.
struct Counter {
    Register count;
    Flag done;
    Bit last; ///< the step that reaches the total

    Counter(logic::Builder& logic, Bit step, uint64_t total)
        : count(logic.newRegister(Role::Data, bitsToIndex(total))), done(logic.flag(total == 0)),
          last((!done) & step & decide(equal(count, total - 1))) {
        if (count.width > 0)
            count.load(step & !done, count + count.like(1));
        done.next(done | last);
    }
};

} // namespace

Testbench::Testbench(Hardware& hardware, const Stimulus& stimulus)
    : hardware_(hardware), deliveries_(stimulus.results.size()) {
    const Circuit& circuit = hardware.circuit();
    const Flag started = hardware.logic().flag(circuit.leadIn == 0);
    started.next(hardware.logic().bit(true));
    started_ = started;
    for (size_t i = 0; i < circuit.arguments.size(); ++i)
        if (const UnitId unit = circuit.arguments[i].unit)
            feed(hardware.link(circuit.units[unit].outputs[0]), stimulus.arguments[i]);

    std::vector<Bit> open;
    std::vector<Bit> offered; // a complete output holds up no other
    for (size_t i = 0; i < circuit.results.size(); ++i) {
        open.push_back(follow(stimulus.results[i].pattern));
        offered.push_back(drain(i, stimulus.results[i]) | (linkOf(i).valid & open[i]));
    }
    const std::vector<Bit> others = allOthers(offered);
    for (size_t i = 0; i < open.size(); ++i)
        linkOf(i).accept(circuit.joinsOutputs ? others[i] & open[i] : open[i]);
}

const Link& Testbench::linkOf(size_t result) const {
    const Circuit& circuit = hardware_.circuit();
    return hardware_.link(circuit.units[circuit.results[result].unit].inputs[0]);
}

Bit Testbench::follow(const std::vector<bool>& pattern) {
    logic::Builder& logic = hardware_.logic();
    if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern))
        return logic.bit(pattern[0]);
    const logic::Array bits = logic.array(pattern.size(), 1, Limbs(pattern.begin(), pattern.end()));
    const uint64_t first = (pattern.size() - hardware_.circuit().leadIn) % pattern.size();
    const Register position = logic.newRegister(Role::Data, bits.addressBits, {&first, 1});
    position.next(
        select(equal(position, pattern.size() - 1), position.like(0), position + position.like(1)));
    return decide(bits[position]);
}

void Testbench::feed(const Link& link, const PortPlan& plan) {
    logic::Builder& logic = hardware_.logic();
    const Counter taken(logic, link.transfer, plan.tokens);
    const Flag waiting = logic.flag();
    waiting.next(link.valid & !link.ready);
    const Word data = plan.values.size() > link.data.limbs()
                          ? logic.array(plan.tokens, link.data.width, plan.values)[taken.count]
                          : logic.constant(plan.values, link.data.width);
    const Bit hasToken =
        plan.tokens == PortPlan::endless ? logic.bit(true) : started_ & !taken.done;
    link.offer(hasToken & (waiting | follow(plan.pattern)), data);
}

/// Gives whether the output is complete.
Bit Testbench::drain(size_t result, const PortPlan& plan) {
    const Circuit& circuit = hardware_.circuit();
    const UnitId unit = circuit.results[result].unit;
    const Link& link = linkOf(result);
    wanted_.push_back(plan.tokens);
    incomplete_ += plan.tokens > 0 ? 1 : 0;
    const Counter delivered(hardware_.logic(), link.transfer, plan.tokens);
    hardware_.report((!delivered.done) & link.transfer, {link.data},
                     [this, result](uint64_t, LimbSpan value) {
                         Delivery& delivery = deliveries_[result];
                         delivery.values.insert(delivery.values.end(), value.begin(), value.end());
                         incomplete_ -= ++delivery.tokens == wanted_[result] ? 1 : 0;
                     });
    hardware_.logic().pause(delivered.last);
    if (circuit.results[result].carriesData())
        hardware_.warn(unit, delivered.done & link.transfer,
                       "gets more tokens than it waits for, and drops them; see --tokens");
    return delivered.done;
}

} // namespace sluice::units
