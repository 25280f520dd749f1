#include "analysis/occupancy.h"

namespace sluice::analysis {

using namespace logic;

Word levelOf(units::Hardware& hardware, UnitId id) {
    const Unit& buffer = hardware.circuit().units[id];
    const uint64_t most = 2 * std::max<uint64_t>(buffer.capacity.slots, 1);
    if (const std::vector<Word>& counts = hardware.insight().holdings[id]; !counts.empty()) {
        Word sum = resize(counts[0], std::max(counts[0].width, bitsToIndex(counts.size() + 1)));
        for (const Word count : std::span(counts).subspan(1))
            sum = sum + resize(count, sum.width);
        return sum;
    }
    const uint64_t initial = buffer.initialTokens;
    const Bit in = hardware.link(buffer.inputs[0]).transfer;
    // As control, the levels would multiply the states that the engine keeps.
    const Register level =
        hardware.logic().newRegister(Role::Data, bitsToIndex(most + 1), {&initial, 1});
    level.load(in ^ hardware.link(buffer.outputs[0]).transfer,
               level + select(in, level.like(1), level.like(-1)));
    return level;
}

void OccupancyMeter::attach(units::Hardware& hardware) {
    Word next; // the number of the cycle that follows
    if (makesHistograms_) {
        const Register now = hardware.logic().newRegister(Role::Data, 64);
        now.next(next = now + now.like(1));
    }
    for (const UnitId id : hardware.circuit().units.ids()) {
        const Unit& unit = hardware.circuit().units[id];
        if (unit.role() != UnitRole::Buffer || unit.added)
            continue;
        const Word level = levelOf(hardware, id);
        hardware.keep(level);
        Meter& meter = meters_.emplace_back(Meter{id, level, level});
        // To count what control shows anyway costs the fast tiers nothing.
        if (hardware.logic().draft().nodes[level.signal].control) {
            for (uint64_t tokens = 1;
                 tokens <=
                 std::min<uint64_t>(maskOf(level.width), 2 * std::max(unit.capacity.slots, 1U));
                 ++tokens)
                meter.tallies.push_back(hardware.logic().count(decide(equal(level, tokens))));
            continue;
        }
        const Register peak = hardware.logic().newRegister(Role::Data, level.width);
        meter.peak = select(apply(Op::LtU, peak, level), level, peak);
        peak.load(hardware.link(unit.outputs[0]).transfer, meter.peak);
        hardware.keep(meter.peak);
        if (!makesHistograms_)
            continue;
        const Bit changes =
            hardware.link(unit.inputs[0]).transfer ^ hardware.link(unit.outputs[0]).transfer;
        const Register changed = hardware.logic().newRegister(Role::Data, 64);
        changed.load(changes, next);
        hardware.keep(meter.changed = changed);
        meter.earlier.emplace(hardware, 2 * std::max(unit.capacity.slots, 1U) + 1)
            .add(changes, level, next - changed);
    }
}

void OccupancyMeter::finish(Run& run) {
    highest = atTheEnd = IdVector<UnitId, uint64_t>(run.circuit().units.size());
    histograms = IdVector<UnitId, std::vector<uint64_t>>(run.circuit().units.size());
    const std::vector<Tally>& tallies = run.engine().settleTallies();
    const uint64_t steps = run.engine().state().cycle;
    for (const Meter& meter : meters_) {
        highest[meter.unit] = run.value(meter.peak);
        atTheEnd[meter.unit] = run.value(meter.level);
        for (uint64_t tokens = 1; const TallyId tally : meter.tallies) {
            highest[meter.unit] =
                std::max(highest[meter.unit], tallies[tally].count > 0 ? tokens : 0);
            ++tokens;
        }
        if (!makesHistograms_)
            continue;
        std::vector<uint64_t>& cycles = histograms[meter.unit] =
            meter.earlier ? meter.earlier->read(run) : std::vector{steps};
        for (const TallyId tally : meter.tallies) {
            cycles.push_back(tallies[tally].count);
            cycles[0] -= cycles.back();
        }
        cycles.resize(highest[meter.unit] + 1);
        if (meter.earlier)
            cycles.at(atTheEnd[meter.unit]) += steps - run.value(meter.changed);
    }
}

} // namespace sluice::analysis
