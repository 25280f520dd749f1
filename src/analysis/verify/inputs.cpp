#include "analysis/verify/inputs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/verify/timings.h"
#include "simulation/run.h"
#include "support/reals.h"

namespace sluice::verify {
namespace {

constexpr uint64_t longestDrawnStream = 256;
constexpr uint64_t tamest = 100;

/// 0, 1, infinity, NaN, the largest number, the smallest normal and subnormal ones, and the epsilon
/// and its inverse.
uint64_t specialReal(Random& random, const Type& type) {
    const uint64_t one = nearestReal(1, type);
    const uint64_t infinity = nearestReal(INFINITY, type);
    const uint64_t doubling = uint64_t{1} << type.fractionBits();
    const uint64_t precision = doubling * type.fractionBits();
    const std::array<uint64_t, 9> all{
        0,        one, infinity,        nearestReal(NAN, type), infinity - 1,
        doubling, 1,   one - precision, one + precision};
    return all.at(random.below(all.size()));
}

/// The number whose product with an odd one is 1, in any width.
uint64_t inverseOf(uint64_t odd) {
    uint64_t inverse = odd;
    for (int round = 0; round < 5; ++round)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/// What an op with the constant `b` turns into `a`.
uint64_t undone(Random& random, uint64_t a, uint64_t b) {
    switch (random.below(7)) {
    case 0: return a - b;
    case 1: return a + b;
    case 2: return a ^ b;
    case 3: return a * b;
    case 4: return b ? (a >> std::countr_zero(b)) * inverseOf(b >> std::countr_zero(b)) : a;
    case 5: return a << b % 64;
    default: return a >> b % 64;
    }
}

} // namespace

Input::Input(std::string called, const Type& ofToken, size_t position, MemoryId array)
    : name(std::move(called)), type(ofToken), argument(position), memory(array) {
    for (const Type& scalar : type.scalars())
        for (unsigned low = 0; low < scalar.width(); low += 64)
            cells.push_back(scalar.isIntegral() ? Type::integer(std::min(64U, scalar.width() - low))
                                                : scalar);
}

Limbs Input::valuesIn(const Stimulus& stimulus) const {
    return memory ? stimulus.memories[memory].values->unpacked()
                  : stimulus.arguments[argument].limbs().unpacked();
}

void Input::set(Stimulus& stimulus, LimbSpan values) const {
    (memory ? stimulus.memories[memory].values : stimulus.arguments[argument].values) =
        std::make_shared<Words>(type.limbBytes(), values);
}

bool Input::allows(uint64_t value) const {
    const unsigned width = type.width();
    if (!range)
        return true;
    if (!type.is(Type::Kind::Float))
        return ((value - range->low) & maskOf(width)) <=
               ((range->high - range->low) & maskOf(width));
    const double real = realValue(value, type);
    return real >= realValue(range->low, type) && real <= realValue(range->high, type);
}

std::vector<Input> inputsOf(const Circuit& circuit, const Stimulus& stimulus) {
    std::vector<Input> inputs;
    for (size_t i = 0; i < circuit.arguments.size(); ++i)
        if (stimulus.arguments[i].limbs().size() > 0)
            inputs.emplace_back(circuit.arguments[i].name, circuit.arguments[i].type, i,
                                MemoryId());
    for (const MemoryId id : circuit.memories.ids())
        if (const Contents& contents = stimulus.memories[id];
            contents.given && contents.values->size() > 0)
            inputs.emplace_back(circuit.nameOf(circuit.memories[id]),
                                circuit.memories[id].type.element(), 0, id);
    return inputs;
}

bool isRowOfCalls(const Circuit& circuit, const Stimulus& stimulus) {
    uint64_t calls = 0;
    for (const auto* plans : {&stimulus.arguments, &stimulus.results})
        for (size_t i = 0; i < plans->size(); ++i) {
            const PortPlan& plan = (*plans)[i];
            if (plan.tokens == PortPlan::endless ||
                (plans == &stimulus.arguments && !circuit.arguments[i].unit))
                continue;
            if (plan.chosen || (calls > 0 && plan.tokens != calls))
                return false;
            calls = plan.tokens;
        }
    return stimulus.streams && calls > 0;
}

Stimulus withoutCalls(const Circuit& circuit, Stimulus stimulus, uint64_t first, uint64_t count) {
    for (size_t i = 0; i < circuit.arguments.size(); ++i) {
        const WordSpan values = stimulus.arguments[i].limbs();
        if (const size_t limbs = circuit.arguments[i].type.limbs(); values.size() > limbs) {
            const size_t rest = values.size() - (first + count) * limbs;
            auto kept = std::make_shared<Words>(values.bytes(), values.subspan(0, first * limbs));
            kept->resize(first * limbs + rest);
            kept->write(first * limbs, values.subspan((first + count) * limbs, rest));
            stimulus.arguments[i].values = std::move(kept);
        }
    }
    for (auto* plans : {&stimulus.arguments, &stimulus.results})
        for (PortPlan& plan : *plans)
            plan.tokens -= plan.tokens == PortPlan::endless ? 0 : count;
    return stimulus;
}

InputDraws::InputDraws(std::span<const Input> inputs, bool streams) : streams_(streams) {
    std::ranges::copy_if(inputs, std::back_inserter(inputs_), &Input::isVaried);
}

void InputDraws::addConstantsOf(const Experiment& experiment) {
    Run run(experiment, {.data = true});
    const Circuit& circuit = run.circuit();
    for (const ChannelId id : circuit.channels.ids()) {
        const logic::Word data = run.model().hardware().link(id).data;
        for (unsigned limb = 0; circuit.producer(id).traits().constant && limb < data.limbs();
             ++limb) {
            const uint64_t bits = run.value(data.limb(limb));
            const Type& type = circuit.channels[id].type.innermost();
            if (type.is(Type::Kind::Float))
                reals_.push_back(bitsOf(realValue(bits, type)));
            else
                constants_.insert(
                    constants_.end(),
                    {bits, static_cast<uint64_t>(signedValue(bits, std::min(64U, type.width())))});
        }
    }
    for (auto* all : {&constants_, &reals_}) {
        std::ranges::sort(*all);
        all->erase(std::unique(all->begin(), all->end()), all->end());
    }
}

/// Powers of two, with their neighbours, are the extremes and the sign boundaries of every width.
uint64_t InputDraws::drawInteger(Random& random) const {
    const auto constant = [&] { return constants_[random.below(constants_.size())]; };
    const uint64_t near = random.oneIn(2) ? 0 : random.between(-1, 1);
    const uint64_t sign = random.oneIn(2) ? 1 : UINT64_MAX;
    uint64_t value = 0;
    switch (random.below(8)) {
    case 0: return sign * random.below(4);
    case 1: return sign * (uint64_t{1} << random.below(64)) + near;
    case 2: return (uint64_t{1} << ((8U << random.below(4)) - 1)) * sign + near;
    case 3: return constant() + near;
    case 4:
    case 5:
        value = constant();
        for (uint64_t ops = ofAnySize(random, 3); ops > 0; --ops)
            value = undone(random, value, constant());
        return value + near;
    case 6: return sign * ofAnySize(random, UINT32_MAX);
    default: return random.next();
    }
}

uint64_t InputDraws::drawReal(Random& random, const Type& type) const {
    const uint64_t near = random.oneIn(2) ? 0 : random.between(-1, 1);
    const uint64_t sign = random.below(2) << (type.width() - 1);
    switch (random.below(5)) {
    case 0:
    case 1: return sign ^ (specialReal(random, type) + near);
    case 2: return sign ^ (nearestReal(toDouble(reals_[random.below(reals_.size())]), type) + near);
    case 3:
        return nearestReal(static_cast<double>(static_cast<int64_t>(drawInteger(random))) /
                               (random.oneIn(2) ? 1 : 2),
                           type);
    default: return random.next();
    }
}

/// A wild one if `tameBelow` is 0.
uint64_t InputDraws::draw(Random& random, const Input& input, size_t limb,
                          uint64_t tameBelow) const {
    const Type& cell = input.cellAt(limb);
    const unsigned width = cell.width();
    const bool isReal = cell.is(Type::Kind::Float);
    uint64_t value = 0;
    if (tameBelow > 0)
        value = isReal ? nearestReal(8 * random.fraction() - 4, cell) : random.below(tameBelow);
    else if (!isReal && random.oneIn(8))
        value = (uint64_t{1} << (width - 1)) + random.between(-1, 1);
    else
        value = isReal ? drawReal(random, cell) : drawInteger(random);
    value &= maskOf(width);
    if (!input.range || input.allows(value))
        return value;

    const auto [low, high] = *input.range;
    if (random.oneIn(4))
        return random.oneIn(2) ? low : high;
    if (!isReal)
        return (low + random.below(((high - low) & maskOf(width)) + 1)) & maskOf(width);
    value = nearestReal(std::lerp(realValue(low, cell), realValue(high, cell), random.fraction()),
                        cell);
    return input.allows(value) ? value : low;
}

void InputDraws::drawAll(Random& random, Stimulus& stimulus, bool tame) const {
    const uint64_t calls = streams_ ? ofAnySize(random, longestDrawnStream) : 0;
    stimulus.streams |= streams_;
    for (auto* plans : {&stimulus.arguments, &stimulus.results})
        for (PortPlan& plan : *plans)
            plan.tokens = streams_ && plan.tokens != PortPlan::endless ? calls : plan.tokens;

    for (const Input& input : inputs_) {
        const uint64_t tameBelow = 1 + ofAnySize(random, tamest);
        const uint64_t wildOneIn = tame || random.oneIn(3) ? 0 : random.oneIn(2) ? 1 : 8;
        Limbs values = input.valuesIn(stimulus);
        if (streams_ && !input.memory)
            values.resize(calls * input.cells.size());
        for (size_t limb = 0; limb < values.size(); ++limb)
            values[limb] =
                draw(random, input, limb, wildOneIn && random.oneIn(wildOneIn) ? 0 : tameBelow);
        input.set(stimulus, values);
    }
}

void InputDraws::mutate(Random& random, Stimulus& stimulus) const {
    for (uint64_t count = ofAnySize(random, 4); count > 0; --count) {
        const Input& input = inputs_[random.below(inputs_.size())];
        Limbs values = input.valuesIn(stimulus);
        const size_t limb = random.below(values.size());
        values[limb] = draw(random, input, limb, random.oneIn(4) ? tamest : 0);
        if (random.oneIn(4)) { // two words that are equal, or nearly
            const Limbs others = inputs_[random.below(inputs_.size())].valuesIn(stimulus);
            const uint64_t twin = (others[random.below(others.size())] + random.between(-1, 1)) &
                                  maskOf(input.cellAt(limb).width());
            values[limb] = input.allows(twin) ? twin : values[limb];
        }
        input.set(stimulus, values);
    }
}

} // namespace sluice::verify
