#include "analysis/profile/walker.h"

#include <algorithm>

namespace sluice::analysis {
namespace {

using logic::Node;
using logic::Op;
using logic::Signal;
using units::DeviceEvents;

constexpr uint64_t allBits = ~uint64_t{0};
/// An event shows at a device's outputs within this many steps.
constexpr size_t longestReaction = 3;

struct Culprit {
    const DeviceEvents::Event* event;
    size_t stepsBack;
};

/// An output of a device after these steps, had the first begun with these words.
uint64_t outputAfter(const logic::Device& device, const DeviceEvents& causes,
                     std::span<const SignalLog::Step> steps, Limbs words, uint32_t output) {
    device.step(words.data());
    for (size_t i = 1; i < steps.size(); ++i) {
        for (const uint32_t input : causes.inputs)
            words[input] = steps[i].words[input];
        // The last step may have taken in what there is no longer room for.
        for (const DeviceEvents::Event& event : causes.events)
            if (event.immediate && i + 1 == steps.size())
                words[event.word] &= ~event.mask;
        device.step(words.data());
    }
    return words[output];
}

/// The latest event without which an output would not have changed in this cycle.
std::optional<Culprit> findCulprit(const SignalLog& log, const logic::Device& device,
                                   const DeviceEvents& causes, uint32_t output) {
    const auto all = log.stepsOf(causes.device);
    for (size_t back = 1; back <= std::min(longestReaction, all.size()); ++back) {
        const auto steps = all.last(back);
        if (steps[0].step + back != log.step())
            break;
        Limbs words = steps[0].words;
        const uint64_t actual = outputAfter(device, causes, steps, words, output);
        // An event that is taken away stays away, since either of two may be enough.
        for (const DeviceEvents::Event& event : causes.events) {
            if ((words[event.word] & event.mask) == 0 || (back > 1 && event.immediate))
                continue;
            words[event.word] &= ~event.mask;
            if (outputAfter(device, causes, steps, words, output) != actual)
                return Culprit{&event, back};
        }
    }
    return {};
}

} // namespace

Causes::Causes(const Model& model)
    : hardware(model.hardware()), equations(hardware.equations()), meanings(equations.nodes.size()),
      registers(equations.registers.size()), writes(equations.arrays.size()) {
    for (const ChannelId id : model.circuit().channels.ids()) {
        const units::Link& link = hardware.link(id);
        meanings[link.valid.signal] = {Wire::Valid, id.index};
        meanings[link.ready.signal] = {Wire::Ready, id.index};
        meanings[link.transfer.signal] = {Wire::Transfer, id.index};
        for (unsigned i = 0; i < link.token.limbs(); ++i)
            meanings[link.token.limb(i).signal] = {Wire::Token, id.index};
    }
    for (uint32_t i = 0; const units::Timer& timer : hardware.insight().timers)
        meanings[timer.signal.signal] = {Wire::Timer, i++};
    for (const logic::Effect& effect : equations.effects) {
        if (effect.action == logic::Action::Load)
            registers[effect.target].load = &effect;
        if (effect.action == logic::Action::Write)
            writes[effect.target].push_back(&effect);
    }
    for (const logic::UpDownCounter& counter : equations.counters)
        registers[counter.reg].counter = &counter;
    for (const DeviceEvents& device : hardware.insight().devices) {
        const logic::DeviceSpec& spec = equations.devices[device.device];
        for (uint32_t word = 0; word < spec.shared; ++word)
            registers[spec.firstRegister + word].device = &device;
    }
}

void Walker::start(ChannelId channel) {
    path.enter({causes_.hardware.circuit().channels[channel].from.unit, channel});
    goTo(causes_.hardware.link(channel).transfer.signal, Delay::Turn);
    asleep_ = 0;
}

void Walker::goTo(Signal signal, Delay delay) {
    at_ = signal;
    mask_ = allBits;
    next_ = Next::Signal;
    delay_ = delay;
}

void Walker::moveTo(UnitId unit) {
    if (path.hop().unit != unit)
        path.enter({unit});
}

void Walker::follow(const SignalLog& log) {
    if (!resume(log))
        return;
    while ((log.changed(at_) & mask_) != 0) {
        const Causes::Meaning meaning = causes_.meanings[at_];
        if (meaning.wire == Causes::Wire::Timer) {
            awaitTimer(log, causes_.hardware.insight().timers[meaning.index]);
            return;
        }
        if (!(meaning.wire == Causes::Wire::None ? followNode(log) : followChannel(log, meaning)))
            return;
    }
    // It was the same in the cycle before, and what held then had to come first.
    if (causes_.meanings[at_].wire == Causes::Wire::Transfer && log.now(at_))
        delay_ = Delay::Turn;
}

/// Picks up what the later cycle has left. Gives whether there is a signal to follow.
bool Walker::resume(const SignalLog& log) {
    if (asleep_ > 0) {
        --asleep_;
        return false;
    }
    const auto throughEffect = [&](const logic::Effect& effect) {
        const bool enabled = log.changed(effect.enable) != 0;
        at_ = enabled ? effect.enable : causes_.equations.operands(effect).back();
        mask_ = enabled ? allBits : mask_;
    };
    const uint32_t target = causes_.equations.nodes[at_].fields[next_ == Next::Write ? 1 : 0];
    if (next_ == Next::Load)
        throughEffect(*causes_.registers[target].load);
    if (next_ == Next::Write)
        for (const logic::Effect* write : causes_.writes[target])
            if (log.now(write->enable) && log.now(causes_.equations.operands(*write)[0]) == number_)
                throughEffect(*write);
    if (next_ == Next::Count && (number_ -= log.now(at_)) > 0)
        return false;
    next_ = Next::Signal;
    return true;
}

void Walker::awaitTimer(const SignalLog& log, const units::Timer& timer) {
    moveTo(timer.unit);
    goTo(timer.since.signal, timer.delay);
    if (timer.count.builder && (number_ = log.now(timer.count.signal)) > 0)
        next_ = Next::Count;
}

/// Gives false when the cause lies in the cycle before, as the next three do.
bool Walker::followChannel(const SignalLog& log, Causes::Meaning meaning) {
    using Wire = Causes::Wire;
    const ChannelId id{meaning.index};
    const units::Link& link = causes_.hardware.link(id);
    const Channel& channel = causes_.hardware.circuit().channels[id];
    if (meaning.wire == Wire::Token && log.changed(link.valid.signal)) {
        goTo(link.valid.signal, delay_);
        return true;
    }

    // A new value, or the end of an offer, comes of the transfer before it.
    const bool rises = meaning.wire != Wire::Token && log.now(at_);
    if (!rises && log.before(link.transfer.signal)) {
        const bool arbitrates =
            meaning.wire != Wire::Token &&
            causes_.hardware.circuit().units[path.hop().unit].is(UnitRole::Memory);
        goTo(link.transfer.signal, arbitrates ? Delay::Busy : Delay::Turn);
        return false;
    }
    if (meaning.wire == Wire::Ready)
        path.enter({channel.to.unit, id, true});
    else if (meaning.wire != Wire::Transfer)
        path.enter({channel.from.unit, id});
    return followNode(log);
}

bool Walker::followNode(const SignalLog& log) {
    const Node& node = causes_.equations.nodes[at_];
    mask_ &= log.changed(at_);
    mask_ &= -mask_; // one bit is enough, and a word of flags has a cause for each
    delay_ = Delay::Latency;
    if (node.op == Op::Register) {
        followRegister(log, static_cast<logic::RegisterId>(node.fields[0]));
        return false;
    }
    if (followOperand(log, node))
        return true;
    if (node.op == Op::Read) {
        next_ = Next::Write;
        number_ = log.now(node.fields[0]);
    }
    return false;
}

bool Walker::followOperand(const SignalLog& log, const Node& node) {
    const auto [a, b, c] = node.fields;
    const auto take = [&](Signal operand, uint64_t mask) {
        if ((log.changed(operand) & mask) == 0)
            return false;
        at_ = operand;
        mask_ = mask;
        return true;
    };
    const auto any = [&](uint64_t mask) {
        return std::ranges::any_of(causes_.equations.operands(node),
                                   [&](Signal s) { return take(s, mask); });
    };
    switch (node.op) {
    case Op::Wire:
    case Op::And:
    case Op::Or:
    case Op::Xor: return any(mask_);
    case Op::Select: {
        // The condition is the cause only if the bit would not have changed without it.
        const Signal chosen = log.now(a) ? b : c;
        const bool decides = log.changed(a) && ((log.now(b) ^ log.now(c)) & mask_) != 0;
        return (decides && take(a, allBits)) || take(chosen, mask_) || take(a, allBits);
    }
    case Op::Shl: return take(b, allBits) || take(a, mask_ >> log.now(b) % 64);
    case Op::ShrU: return take(b, allBits) || take(a, mask_ << log.now(b) % 64);
    default: return any(allBits);
    }
}

void Walker::followRegister(const SignalLog& log, logic::RegisterId reg) {
    const auto& ends = causes_.hardware.insight().endOfRegisters;
    if (const auto owner = std::ranges::upper_bound(ends, reg); owner != ends.end())
        moveTo({static_cast<uint32_t>(owner - ends.begin())});

    const auto [load, counter, device] = causes_.registers[reg];
    if (counter) {
        goTo(log.now(at_) > log.before(at_) ? counter->rises : counter->falls, Delay::Latency);
    } else if (device) {
        const logic::DeviceSpec& spec = causes_.equations.devices[device->device];
        const uint32_t output = reg - spec.firstRegister;
        if (const auto culprit = findCulprit(log, *spec.device, *device, output)) {
            const Delay delay = culprit->event->delay(output);
            goTo(culprit->event->happens.signal,
                 delay == Delay::Full && !path.hop().forRoom ? Delay::Latency : delay);
            asleep_ = culprit->stepsBack - 1;
        }
    } else if (load) {
        next_ = Next::Load;
        const auto& delays = causes_.hardware.insight().delays;
        if (const auto special = delays.find(reg); special != delays.end())
            delay_ = special->second;
    }
}

} // namespace sluice::analysis
