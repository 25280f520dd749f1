#include "units/aggregates.h"

#include "units/circt.h"

namespace sluice::units::circt {
namespace {

/// A part that a path may lead to.
struct Candidate {
    size_t firstLimb;
    Word isChosen;
};

std::vector<Candidate> candidatesOf(const Wiring& unit, Type type, const Path& path, size_t input) {
    std::vector<Candidate> candidates{{0, unit.bit(true)}};
    Word isInside = unit.bit(true);
    const size_t firstInput = input;
    for (const std::optional<uint64_t>& step : path) {
        const Word index = step ? Word() : unit.in(input++).data;
        std::vector<Candidate> next;
        for (auto [limb, isChosen] : candidates)
            for (size_t i = 0; i < type.fields().size(); limb += type.fields()[i++].limbs())
                if (!step || *step == i)
                    next.push_back({limb, step ? isChosen : isChosen & equal(index, i)});
        if (!step)
            isInside = isInside & below(index, type.fields().size());
        candidates = std::move(next);
        type = Type(type.fields()[step.value_or(0)]);
    }
    if (input > firstInput)
        unit.warn(unit.out().transfer & !decide(isInside),
                  "gets a position outside its operand, which is undefined; sluice reads 0 there, "
                  "and writes nothing");
    return candidates;
}

void spread(Word value, const Type& from, const Type& to, std::vector<Word>& into) {
    if (from == to) {
        into.push_back(value);
        return;
    }
    const bool hasAxis = from.dimensions().size() == to.dimensions().size();
    const Type& inner = hasAxis ? from.element() : from;
    for (size_t i = 0; i < to.fields().size(); ++i)
        spread(partOf(value, hasAxis ? i % from.fields().size() * inner.limbs() : 0, inner), inner,
               to.element(), into);
}

} // namespace

Behaviour extract(Path path) {
    return joined([path = std::move(path)](const Wiring& unit) {
        Word value = unit.out().data.like(0);
        for (const auto& [limb, isChosen] : candidatesOf(unit, unit.inputType(0), path, 1))
            value = select(isChosen, partOf(unit.in(0).data, limb, unit.outputType(0)), value);
        return value;
    });
}

Behaviour insert(Path path, size_t whole, size_t part, size_t positions) {
    return joined([=, path = std::move(path)](const Wiring& unit) {
        const Word old = unit.in(whole).data;
        const Word given = unit.in(part).data;
        std::vector<Word> limbs(old.limbs());
        for (unsigned i = 0; i < limbs.size(); ++i)
            limbs[i] = old.limb(i);
        for (const auto& [first, isChosen] :
             candidatesOf(unit, unit.outputType(0), path, positions))
            for (unsigned i = 0; i < given.limbs(); ++i)
                limbs[first + i] = select(isChosen, resize(given.limb(i), 64), limbs[first + i]);
        return tupleOf(unit, limbs);
    });
}

Behaviour broadcast() {
    return joined([](const Wiring& unit) {
        std::vector<Word> parts;
        spread(unit.in().data, unit.inputType(0), unit.outputType(0), parts);
        return tupleOf(unit, parts);
    });
}

Behaviour fromElements(bool backwards) {
    return joined([=](const Wiring& unit) {
        std::vector<Word> elements = each(unit.ins(), &Link::data);
        if (backwards)
            std::ranges::reverse(elements);
        return tupleOf(unit, elements);
    });
}

} // namespace sluice::units::circt
