#include "logic/builder.h"

#include "support/words.h"

#include "logic/expressions.h"
#include "support/limits.h"
#include "support/source.h"
#include "support/text.h"

namespace sluice::logic {
namespace {

[[noreturn]] void tooLarge() {
    fail({}, "the circuit needs more than the limit of {} signals", grouped(limits::signals));
}

} // namespace

Word Word::like(int64_t value) const {
    if (width == 0)
        return *this;
    return width <= 64 ? builder->constant(value & maskOf(width), width)
                       : builder->constant(limbsOf(value, width), width);
}

void Register::load(Bit enable, Word value) const {
    for (unsigned i = 0; i < limbs(); ++i)
        builder->add(Action::Load, enable, index + i, std::array{value.limb(i)});
}

void Register::next(Word value) const {
    load(builder->bit(true), value);
}

void Flag::next(Bit value) const {
    builder->add(Action::Load, builder->bit(true), index, std::array{Word(value)});
}

Word Array::operator[](Word address) const {
    const Signal inside = resize(address, addressBits).signal;
    return builder->fromLimbs(width, [&](unsigned i) {
        return Word{builder, builder->add(Node::read(inside, index + i)), 64};
    });
}

void Array::write(Bit enable, Word address, Word value) const {
    const Word inside = resize(resize(address, addressBits), 64);
    for (unsigned i = 0; i < value.limbs(); ++i)
        builder->add(Action::Write, enable, index + i, std::array{inside, value.limb(i)});
}

void DeviceWords::step(Bit enable, std::span<const Word> inputs) const {
    first.builder->add(Action::Step, enable, device, inputs);
}

Builder::Builder() {
    draft_.nodes = {Node::constant(0), Node::constant(1)};
}

Signal Builder::add(const Node& node) {
    if (draft_.nodes.size() >= limits::signals)
        tooLarge();
    draft_.nodes.push_back(node);
    return signalAt(draft_.nodes.size() - 1);
}

void Builder::add(Action action, Bit enable, uint32_t target, std::span<const Word> operands) {
    const uint32_t first = addToList(operands);
    draft_.effects.push_back(
        {action, enable.signal, target, first, static_cast<uint32_t>(draft_.lists.size() - first)});
}

uint32_t Builder::addToList(std::span<const Word> words) {
    const auto first = static_cast<uint32_t>(draft_.lists.size());
    if (first >= limits::signals)
        tooLarge();
    for (const Word& word : words)
        for (unsigned i = 0; i < word.limbs(); ++i)
            draft_.lists.push_back(word.limb(i).signal);
    return first;
}

Word Builder::constant(uint64_t value, unsigned width) {
    if (width > 64)
        return constant(LimbSpan(&value, 1), width);
    return {this, value <= 1 ? signalAt(value) : add(Node::constant(value)), width};
}

Word Builder::constant(LimbSpan value, unsigned width) {
    return fromLimbs(width,
                     [&](unsigned i) { return constant(i < value.size() ? value[i] : 0, 64); });
}

Word Builder::wire(unsigned width) {
    const Word word{this, width ? signalAt(draft_.nodes.size()) : zeroSignal, width};
    for (unsigned i = 0; i < word.limbs(); ++i)
        add({Op::Wire, 64, false, {noSignal}});
    return word;
}

void Builder::drive(Word wire, Word value) {
    require(wire.limbs() == value.limbs(), "a wire is driven with another width");
    for (unsigned i = 0; i < wire.limbs(); ++i) {
        Node& node = draft_.nodes[wire.signal + i];
        require(node.op == Op::Wire && node.fields[0] == noSignal, "a wire is driven twice");
        node.fields[0] = value.limb(i).signal;
    }
}

Flag Builder::flag(bool initial) {
    const uint64_t value = initial ? 1 : 0;
    const Register bit = newRegister(Role::Control, 1, {&value, 1});
    return {{this, bit.signal}, bit.index};
}

Register Builder::newRegister(Role role, unsigned width, LimbSpan initial) {
    const Register word{{this, width ? signalAt(draft_.nodes.size()) : zeroSignal, width},
                        static_cast<RegisterId>(draft_.registers.size())};
    for (unsigned i = 0; i < word.limbs(); ++i) {
        const auto bits = static_cast<uint8_t>(word.limb(i).width);
        add(Node::ofRegister(word.index + i, bits, role == Role::Control));
        draft_.registers.push_back({role, bits, i < initial.size() ? initial[i] : 0});
    }
    return word;
}

Register Builder::driven(unsigned width) {
    const Register word = newRegister(Role::Data, width);
    draft_.registers.back().driven = true;
    return word;
}

Array Builder::array(size_t size, unsigned width, LimbSpan initial) {
    const Array array{this, static_cast<ArrayId>(draft_.arrays.size()), width, bitsToIndex(size)};
    const unsigned limbs = limbsFor(width);
    for (unsigned limb = 0; limb < limbs; ++limb) {
        draft_.arrays.push_back({size_t{1} << array.addressBits, {}});
        for (size_t i = limb; i < initial.size(); i += limbs)
            draft_.arrays.back().initial.push_back(initial[i]);
    }
    return array;
}

Array Builder::packedArray(size_t size, unsigned width) {
    const Array packed = array(size, width);
    if (width > 0)
        draft_.arrays.back().bytes = bytesFor(width);
    return packed;
}

DeviceWords Builder::device(DeviceSpec spec) {
    const Register words = newRegister(Role::Data, 64 * spec.initial.size(), spec.initial);
    spec.firstRegister = words.index;
    spec.folded = newRegister(Role::Control, 16).index;
    draft_.devices.push_back(std::move(spec));
    return {words, static_cast<uint32_t>(draft_.devices.size() - 1)};
}

Word Builder::call(const std::vector<Word>& operands, unsigned width, Function function) {
    const uint32_t first = addToList(operands);
    const auto count = static_cast<uint32_t>(draft_.lists.size() - first);
    const auto index = static_cast<uint32_t>(draft_.functions.size());
    draft_.functions.push_back(std::move(function));
    return {this, add(Node::call(index, first, count)), width};
}

Word Builder::callWide(const std::vector<Word>& operands, unsigned width,
                       const std::function<Limbs(LimbSpan)>& function) {
    // Each limb computes the whole result again. That keeps one value to a node, in every engine.
    return fromLimbs(width, [&](unsigned i) {
        return call(operands, 64, [=](LimbSpan values) { return function(values)[i]; });
    });
}

TallyId Builder::count(Bit when) {
    add(Action::Count, when, draft_.tallies, {});
    return static_cast<TallyId>(draft_.tallies++);
}

void Builder::report(Bit when, uint32_t tag, const std::vector<Word>& values) {
    add(Action::Report, when, tag, values);
}

} // namespace sluice::logic
