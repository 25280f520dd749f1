#include "units/insight.h"

#include <algorithm>
#include <numeric>

#include "units/hardware.h"

namespace sluice::units {

Lane Insight::laneOf(const Circuit& circuit, Pin pin, bool isOutput) const {
    for (const Lane& lane : lanes[pin.unit])
        if (std::ranges::count(isOutput ? lane.outputs : lane.inputs, pin.number) > 0)
            return lane;
    const Unit& unit = circuit.units[pin.unit];
    Lane whole{std::vector<size_t>(unit.inputs.size()), std::vector<size_t>(unit.outputs.size())};
    std::iota(whole.inputs.begin(), whole.inputs.end(), 0);
    std::iota(whole.outputs.begin(), whole.outputs.end(), 0);
    return whole;
}

void Wiring::lane(Lane lane) const {
    hardware_.insight().lanes[unit_].push_back(std::move(lane));
}

void Wiring::explain(const std::vector<Word>& reads,
                     std::function<Answer(const Question&)> answer) const {
    for (const Word word : reads)
        hardware_.keep(word);
    hardware_.insight().explainers[unit_] = std::move(answer);
}

void Wiring::explainSelection(bool reversed) const {
    const Link selector = in(0);
    const Word index = resize(selector.data, std::min(64U, selector.data.width));
    explain({index}, [=, count = ins().size() - 1](const Question& q) -> Answer {
        if (!q.value(selector.valid))
            return {{0}, "has no select"};
        const size_t named = q.value(index) & (std::bit_ceil(count) - 1);
        if (reversed && named < count)
            return {{count - named},
                    fmt::format("has selected input {}, but its hardware looks at input {}", named,
                                count - 1 - named)};
        return {{named + 1}, fmt::format("has selected input {}", named)};
    });
}

void Wiring::access(size_t input, bool writes, Bit happens, Word offset, int rank,
                    size_t dataInput) const {
    const Unit& unit = hardware_.circuit().units[unit_];
    hardware_.insight().accesses.push_back({accessAt(input),
                                            unit.memory,
                                            writes,
                                            happens,
                                            offset,
                                            rank,
                                            dataInput,
                                            {unit_, static_cast<uint32_t>(input)},
                                            unit.traits().ordersAccesses});
}

void Wiring::guesses(Bit right, Bit wrong, Bit dropped) const {
    hardware_.insight().guessers.push_back({unit_, right, wrong, dropped});
}

void Wiring::gauge(std::string_view label, Word value, Word now, uint64_t capacity) const {
    hardware_.insight().gauges.push_back({unit_, label, value, now, capacity});
}

void Wiring::repeats(size_t input, size_t output) const {
    hardware_.insight().repeats[{unit_, output}] = input;
}

void Wiring::holds(std::vector<Word> counts) const {
    hardware_.insight().holdings[unit_] = std::move(counts);
}

Insight& Wiring::insight() const {
    return hardware_.insight();
}

} // namespace sluice::units
