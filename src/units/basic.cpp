#include "units/basic.h"

#include <fmt/ranges.h>

#include "units/buffers.h"

namespace sluice::units {

namespace {

Behaviour steady(bool valid) {
    return {UnitRole::Source, [=](Wiring& unit) {
                unit.out().offer(unit.bit(valid), unit.out().data.like(0));
                unit.computes();
                unit.isPatient();
                unit.rule([&] { return Rule{valid ? Rule::Kind::Join : Rule::Kind::Never}; });
            }};
}

} // namespace

Behaviour wire() {
    return {UnitRole::Wire, [](Wiring& unit) {
                pipeline(unit.in(), unit.out(), 0);
                unit.copies(0, 0);
                unit.joins();
                unit.isPatient();
            }};
}

Behaviour source() {
    return steady(true);
}

Behaviour never() {
    return steady(false);
}

Behaviour sink() {
    return {UnitRole::Sink, [](Wiring& unit) {
                unit.in().accept(unit.bit(true));
                unit.joins();
                unit.isPatient();
            }};
}

Behaviour assertion(std::string message) {
    auto equations = [message = std::move(message)](Wiring& unit) {
        const Bit checks = unit.all(unit.ins(), &Link::valid);
        const std::vector<Bit> others = allOthers(each(unit.ins(), &Link::valid));
        for (size_t i = 0; i < others.size(); ++i)
            unit.in(i).accept(others[i]);
        const Word enabled = others.size() > 1 ? unit.in(1).data : unit.bit(true);
        unit.fault(checks & decide(enabled & ~unit.in().data), {},
                   [message](LimbSpan) { return message.empty() ? "fails" : "fails: " + message; });
        unit.isPatient();
    };
    return {UnitRole::Operator, std::move(equations), {.asserts = true}};
}

Behaviour constant(Limbs value, bool triggered) {
    auto equations = [value = std::move(value)](Wiring& unit) {
        const Link& out = unit.out();
        const Word word = unit.logic().constant(value, out.data.width);
        out.offer(unit.all(unit.ins(), &Link::valid),
                  unit.ins().empty() ? word : out.marked(word, unit.in().mark()));
        for (const Link& trigger : unit.ins())
            trigger.accept(unit.out().ready);
        unit.computes();
        unit.joins();
        unit.isPatient();
    };
    return {triggered ? UnitRole::Operator : UnitRole::Source,
            std::move(equations),
            {.constant = true}};
}

Address locate(const Wiring& unit, std::vector<Word> indices) {
    Word offset = unit.logic().constant(0, 64);
    Word inside = unit.bit(true);
    for (size_t i = 0; i < indices.size(); ++i) {
        const int64_t size = unit.arrayShape()[i];
        offset = offset * offset.like(size) + resize(indices[i], 64);
        inside = inside & below(indices[i], size);
    }
    return {offset, decide(inside), std::move(indices)};
}

void checkRange(const Wiring& unit, size_t input, Bit accesses, const Address& address,
                std::string_view verb) {
    std::vector<Word> shown;
    shown.reserve(address.indices.size());
    for (const Word index : address.indices)
        shown.push_back(resize(index, 64));
    unit.accessFault(input, accesses & !address.inside, shown,
                     [verb, name = unit.arrayName(), shape = unit.arrayShape()](LimbSpan indices) {
                         const std::vector<int64_t> at(indices.begin(), indices.end());
                         return fmt::format("{} {}[{}], which is outside its {} words", verb, name,
                                            fmt::join(at, "]["), fmt::join(shape, "x"));
                     });
}

} // namespace sluice::units
