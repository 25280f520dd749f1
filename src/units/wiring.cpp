#include "units/wiring.h"

#include <utility>

#include "sluice/random.h"
#include "units/hardware.h"

namespace sluice::units {

Link Link::make(logic::Builder& logic, unsigned width, bool hasMark) {
    const Bit valid = logic.wire();
    const Bit ready = logic.wire();
    const Word token = logic.wire(width + (hasMark ? 1 : 0));
    return {valid, ready, hasMark ? resize(token, width) : token, valid & ready, token};
}

Word Link::marked(Word value, Word isMarked) const {
    if (!hasMark())
        return value;
    const Word top = resize(isMarked, token.width) << data.width;
    return data.width ? resize(value, token.width) | top : top;
}

void Link::offer(Bit isValid, Word value) const {
    value.builder = valid.builder;
    valid.builder->drive(valid, isValid);
    valid.builder->drive(token, value.limbs() < token.limbs() ? resize(value, token.width) : value);
}

Wiring::Wiring(Hardware& hardware, UnitId unit) : hardware_(hardware), unit_(unit) {
    for (const ChannelId channel : hardware.circuit().units[unit].inputs)
        ins_.push_back(hardware.linkInto(channel));
    for (const ChannelId channel : hardware.circuit().units[unit].outputs)
        outs_.push_back(hardware.link(channel));
}

logic::Builder& Wiring::logic() const {
    return hardware_.logic();
}

const Type& Wiring::inputType(size_t i) const {
    const Circuit& circuit = hardware_.circuit();
    return circuit.channels[circuit.units[unit_].inputs[i]].type;
}

const Type& Wiring::outputType(size_t i) const {
    const Circuit& circuit = hardware_.circuit();
    return circuit.channels[circuit.units[unit_].outputs[i]].type;
}

const Circuit& Wiring::circuit() const {
    return hardware_.circuit();
}

std::string Wiring::name() const {
    return circuit().nameOf(circuit().units[unit_]);
}

uint64_t Wiring::setting(uint64_t stated, size_t which) const {
    const auto& setting = hardware_.circuit().units[unit_].setting;
    return setting ? setting->at(which) : stated;
}

const logic::Array& Wiring::array() const {
    return hardware_.array(hardware_.circuit().units[unit_].memory);
}

std::string Wiring::arrayName() const {
    const Circuit& circuit = hardware_.circuit();
    return circuit.nameOf(circuit.memories[circuit.units[unit_].memory]);
}

std::span<const int64_t> Wiring::arrayShape() const {
    return hardware_.shape(hardware_.circuit().units[unit_].memory);
}

void Wiring::fault(Bit when, const std::vector<Word>& values, Describe describe) const {
    hardware_.fault(unit_, when, values, std::move(describe));
}

UnitId Wiring::accessAt(size_t input) const {
    const Circuit& circuit = hardware_.circuit();
    const UnitId access = accessBehind(circuit, circuit.units[unit_].inputs[input]);
    return access ? access : unit_;
}

void Wiring::accessFault(size_t input, Bit when, const std::vector<Word>& values,
                         Describe describe) const {
    hardware_.fault(accessAt(input), when, values, std::move(describe));
}

void Wiring::accessWarning(size_t input, Bit when, std::string_view message) const {
    hardware_.warn(accessAt(input), when, message);
}

void Wiring::warn(Bit when, std::string_view message) const {
    hardware_.warn(unit_, when, message);
}

bool Wiring::hasHardwareFaults() const {
    return hardware_.circuit().hardwareFaults;
}

void Wiring::warnOfHardware(Bit when, std::string_view fault) const {
    warn(when,
         fmt::format(
             "{}; {}", fault,
             hasHardwareFaults()
                 ? "this run does as the hardware does, and --hardware-faults=false as the op says"
                 : "this run does as the op says, and --hardware-faults as the hardware does"));
}

bool Wiring::statesRules() const {
    return hardware_.rules() != nullptr;
}

void Wiring::add(Rule rule) const {
    if (rule.ins.empty() && rule.outs.empty())
        std::tie(rule.ins, rule.outs) = std::tie(ins_, outs_);
    rule.alarms = std::exchange(hardware_.rules()->unclaimed, {});
    hardware_.rules()->all.push_back(std::move(rule));
}

void Wiring::joins() const {
    rule([] { return Rule(); });
}

Bit Wiring::all(Links links, Bit Link::*signal) const {
    Bit result = links.empty() ? bit(true) : links[0].*signal;
    for (size_t i = 1; i < links.size(); ++i)
        result = result & links[i].*signal;
    return result;
}

Bit Wiring::any(std::span<const Bit> bits) const {
    Bit result = bits.empty() ? bit(false) : bits[0];
    for (size_t i = 1; i < bits.size(); ++i)
        result = result | bits[i];
    return result;
}

Word anyMark(Links links) {
    Word any = links[0].mark();
    for (const Link& link : links.subspan(1))
        any = any | link.mark();
    return any;
}

std::vector<Bit> allOthers(std::span<const Bit> bits) {
    if (bits.empty())
        return {};
    Bit later = bits[0].builder->bit(true);
    std::vector<Bit> others(bits.size(), later);
    for (size_t i = 1; i < bits.size(); ++i)
        others[i] = others[i - 1] & bits[i - 1];

    for (size_t i = bits.size(); i-- > 1;) {
        later = later & bits[i];
        others[i - 1] = others[i - 1] & later;
    }
    return others;
}

std::vector<Bit> lowest(std::span<const Bit> requests) {
    std::vector<Bit> grants;
    Bit earlier;
    for (const Bit request : requests) {
        grants.push_back(grants.empty() ? request : request & !earlier);
        earlier = grants.size() == 1 ? request : earlier | request;
    }
    return grants;
}

Word scrambled(Word counter) {
    for (const auto [shift, factor] : Random::rounds)
        counter = (counter ^ counter >> shift) * counter.like(static_cast<int64_t>(factor));
    return counter;
}

std::vector<Word> fieldsOf(Word tuple, Links outs) {
    std::vector<Word> fields;
    for (const Link& out : outs) {
        fields.push_back({tuple.builder, tuple.signal, out.token.width});
        tuple = tuple.limbsFrom(out.token.limbs());
    }
    return fields;
}

Word tupleOf(const Wiring& unit, const std::vector<Word>& fields) {
    std::vector<Word> limbs;
    for (const Word field : fields)
        for (unsigned i = 0; i < field.limbs(); ++i)
            limbs.push_back(field.limb(i));
    return unit.logic().fromLimbs(64 * limbs.size(), [&](unsigned i) { return limbs[i]; });
}

unsigned tupleWidth(Links links) {
    unsigned limbs = 0;
    for (const Link& link : links)
        limbs += link.token.limbs();
    return 64 * limbs;
}

std::vector<Bit> decode(Word index, size_t count) {
    std::vector<Bit> named;
    named.reserve(count);
    for (size_t i = 0; i < count; ++i)
        named.push_back(index.width == 1 && i == 0 ? !decide(index) : decide(equal(index, i)));
    return named;
}

Word numberOf(std::span<const Bit> chosen, unsigned width) {
    std::vector<Word> numbers;
    numbers.reserve(chosen.size());
    for (size_t i = 0; i < chosen.size(); ++i)
        numbers.push_back(chosen[i].builder->constant(i, width));
    return pick(chosen, numbers);
}

Word pick(std::span<const Bit> chosen, std::span<const Word> options) {
    Word result = options.back();
    for (size_t i = options.size() - 1; i-- > 0;)
        result = select(chosen[i], options[i], result);
    return result;
}

} // namespace sluice::units
