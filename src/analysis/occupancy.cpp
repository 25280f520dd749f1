#include "analysis/occupancy.h"

namespace sluice::analysis {

using namespace logic;

Register levelOf(units::Hardware& hardware, const Unit& buffer) {
    const uint64_t most = 2 * std::max<uint64_t>(buffer.slots, 1);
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
    for (const UnitId id : hardware.circuit().units.ids()) {
        const Unit& unit = hardware.circuit().units[id];
        if (unit.kind != UnitKind::Buffer || unit.added)
            continue;
        const uint64_t initial = unit.initialTokens;
        const Register level = levelOf(hardware, unit);
        const Register peak = hardware.logic().newRegister(Role::Data, level.width, {&initial, 1});
        const Word next = level + level.like(1);
        peak.load(hardware.link(unit.inputs[0]).transfer & !hardware.link(unit.outputs[0]).transfer,
                  select(apply(Op::LtU, peak, next), next, peak));
        hardware.keep(level);
        hardware.keep(peak);
        meters_.push_back({id, level, peak});
    }
}

void OccupancyMeter::finish(Run& run) {
    highest = atTheEnd = IdVector<UnitId, uint64_t>(run.circuit().units.size());
    for (const Meter& meter : meters_) {
        highest[meter.unit] = run.value(meter.peak);
        atTheEnd[meter.unit] = run.value(meter.level);
    }
}

} // namespace sluice::analysis
