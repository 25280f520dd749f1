#include "analysis/occupancy.h"

namespace sluice::analysis {

using namespace logic;

void OccupancyMeter::attach(units::Hardware& hardware) {
    Builder& logic = hardware.logic();
    for (const UnitId id : hardware.circuit().units.ids()) {
        const Unit& unit = hardware.circuit().units[id];
        if (unit.kind != UnitKind::Buffer || unit.added)
            continue;
        const uint64_t most = 2 * std::max<uint64_t>(unit.slots, 1);
        const uint64_t initial = unit.initialTokens;
        const Bit in = hardware.link(unit.inputs[0]).transfer;
        const Bit out = hardware.link(unit.outputs[0]).transfer;
        // A small buffer's level follows from the control state, so counting it costs no time.
        const bool small = most <= 16;
        const Register level = logic.newRegister(small ? Role::Control : Role::Data,
                                                 bitsToIndex(most + 1), {&initial, 1});
        const Word next = level + select(in, level.like(1), level.like(-1));
        level.load(in ^ out, next);
        Meter meter{id, level, {}, {}};
        if (small) {
            for (uint64_t tokens = 1; tokens <= most; ++tokens)
                meter.tallies.push_back(logic.count(in & (!out) & decide(equal(next, tokens))));
        } else {
            const Register peak = logic.newRegister(Role::Data, level.width);
            peak.load(in & !out, select(apply(Op::LtU, peak, next), next, peak));
            hardware.keep(meter.most = peak);
        }
        hardware.keep(level);
        meters_.push_back(std::move(meter));
    }
}

void OccupancyMeter::finish(Simulation& simulation) {
    highest = atTheEnd = IdVector<UnitId, uint64_t>(simulation.circuit().units.size());
    const std::vector<Tally>& tallies = simulation.engine().settleTallies();
    for (const Meter& meter : meters_) {
        uint64_t most = meter.tallies.empty() ? simulation.value(meter.most) : meter.tallies.size();
        while (!meter.tallies.empty() && most > 0 && tallies[meter.tallies[most - 1]].count == 0)
            --most;
        highest[meter.unit] =
            std::max<uint64_t>(most, simulation.circuit().units[meter.unit].initialTokens);
        atTheEnd[meter.unit] = simulation.value(meter.level);
    }
}

} // namespace sluice::analysis
