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
    return {runOf(0, unit.inputs.size()), runOf(0, unit.outputs.size())};
}

std::vector<AccessPort> Insight::allAccesses() const {
    std::vector<AccessPort> all = accesses;
    all.insert(all.end(), opaqueAccesses.begin(), opaqueAccesses.end());
    return all;
}

std::vector<size_t> runOf(size_t first, size_t count) {
    std::vector<size_t> pins(count);
    std::iota(pins.begin(), pins.end(), first);
    return pins;
}

void Wiring::isPatient(Passage passage) const {
    if (!notesLineages())
        return;
    if (!passage.lane)
        passage.lane = {runOf(0, ins_.size()), runOf(0, outs_.size())};
    insight().passages.emplace_back(unit_, std::move(passage));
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

void Wiring::explainSelection(std::span<const Bit> named, std::span<const Bit> shown) const {
    std::vector<Word> bits(named.begin(), named.end());
    bits.insert(bits.end(), shown.begin(), shown.end());
    explain(bits, [bits, valid = in(0).valid, count = named.size()](const Question& q) -> Answer {
        if (!q.value(valid))
            return {{0}, "has no select"};
        const auto inputIn = [&](std::span<const Word> some) -> size_t {
            return std::ranges::find_if(some, q.value) - some.begin();
        };
        const size_t selected = inputIn(std::span(bits).first(count));
        const size_t seen = inputIn(std::span(bits).last(count));
        if (selected == count)
            return {{count + 1}, "has a select that names none of its inputs"};
        return {{seen + 1},
                fmt::format("has selected input {}{}", selected,
                            seen == selected
                                ? ""
                                : fmt::format(", but its hardware looks at input {}", seen))};
    });
}

void Wiring::access(size_t input, bool writes, Bit happens, Word offset, Word word, int rank,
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
                                            unit.traits().ordersAccesses,
                                            word});
}

void Wiring::guesses(Bit right, Bit wrong, Bit dropped) const {
    hardware_.insight().guessers.push_back({unit_, right, wrong, dropped});
}

void Wiring::gauge(std::string_view label, Word value, Word now, uint64_t capacity) const {
    hardware_.insight().gauges.push_back({unit_, label, value, now, capacity});
}

bool Wiring::notesLineages() const {
    return !hardware_.insight().lineages.empty();
}

void Wiring::derives(size_t output, Lineage lineage) const {
    if (notesLineages())
        insight().lineages[hardware_.circuit().units[unit_].outputs[output]] = std::move(lineage);
}

void Wiring::copies(size_t input, size_t output) const {
    if (notesLineages())
        derives(output, {Lineage::Rule::Copied, {input}});
}

void Wiring::passes(size_t input, size_t output) const {
    if (notesLineages())
        derives(output, {Lineage::Rule::Copied, {input}, out(output).transfer});
}

void Wiring::computes() const {
    for (size_t i = 0; notesLineages() && i < outs().size(); ++i)
        derives(i, {Lineage::Rule::Computed, runOf(0, ins().size())});
}

void Wiring::chooses(size_t output, Bit fires, size_t steering, std::span<const Bit> chosen) const {
    if (!notesLineages())
        return;
    Lineage lineage{Lineage::Rule::Computed, runOf(0, steering), fires};
    for (size_t i = 0; i < chosen.size(); ++i)
        lineage.choices.emplace_back(steering + i, chosen[i]);
    derives(output, std::move(lineage));
}

void Wiring::holds(std::vector<Word> counts) const {
    hardware_.insight().holdings[unit_] = std::move(counts);
}

bool Wiring::notesContents() const {
    return hardware_.notesContents();
}

void Wiring::addContents(size_t output, std::function<std::vector<HeldToken>(const Storage&)> get,
                         size_t firstLimb) const {
    insight().contents.push_back(
        {circuit().units[unit_].outputs[output], std::move(get), firstLimb});
}

Insight& Wiring::insight() const {
    return hardware_.insight();
}

} // namespace sluice::units
