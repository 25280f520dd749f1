#include "circuit/names.h"
#include "report/report.h"

namespace sluice::report {

namespace {

found::Deadlock deadlockRecord(const Circuit& circuit, const analysis::Deadlock& deadlock,
                               uint64_t since) {
    found::Deadlock record{since};
    for (const analysis::Wait& wait : deadlock.waits)
        record.waits.push_back({recordOf(circuit, wait.unit), wait.forRoom,
                                circuit.nameOf(circuit.channels[wait.channel]),
                                recordOf(circuit, wait.on)});
    if (deadlock.cure)
        record.cure = {nameForRoom(circuit, deadlock.cure), deadlock.cureSlots};
    return record;
}

} // namespace

found::Unit recordOf(const Circuit& circuit, UnitId unit) {
    const Unit& own = circuit.units[unit];
    return {circuit.nameOf(own), std::string(own.op), own.location.line(), own.location.origin()};
}

found::Rtl rtlOf(const Circuit& circuit) {
    constexpr std::array reasons{"", "", "unknown", "differs", "asked"};
    found::Rtl rtl;
    for (const UnitId id : circuit.units.ids()) {
        const Unit& unit = circuit.units[id];
        if (unit.isImported())
            rtl.imported.push_back({recordOf(circuit, id),
                                    reasons.at(static_cast<size_t>(unit.rtl->kind)),
                                    unit.rtl->file});
        else if (unit.rtl && unit.rtl->kind == RtlFinding::Kind::Unchecked)
            rtl.unchecked.push_back(recordOf(circuit, id));
        else if (unit.rtl)
            ++rtl.same;
    }
    return rtl;
}

found::Run recordOf(const EndedRun& report) {
    const Circuit& circuit = report.circuit;
    found::Run run{circuit.name,           std::string(circuit.dialect),
                   circuit.source->name(), report.outcome.cycles,
                   circuit.slots(),        report.still};
    run.bits = circuit.bits();
    run.checked = report.verdict.checked;
    run.mismatches = report.verdict.mismatches;
    if (circuit.hasRtl)
        run.rtl = rtlOf(circuit);

    if (report.withTransfers) {
        auto& transfers = run.transfers.emplace();
        for (const ChannelAlias& alias : circuit.channelNames()) {
            const auto [count, first, last] =
                countFirstLast(circuit, report.outcome.transfers[alias.channel]);
            transfers.push_back({circuit.nameOf(alias), static_cast<uint64_t>(count), first, last});
        }
    }
    if (report.deadlock)
        run.deadlock = deadlockRecord(circuit, *report.deadlock, run.cycles);
    if (report.races) {
        auto& races = run.races.emplace();
        for (const analysis::Race& race : *report.races) {
            races.push_back({std::string(race.kind()),
                             race.memory ? circuit.nameOf(circuit.memories[race.memory]) : "",
                             race.address, recordOf(circuit, race.first),
                             recordOf(circuit, race.second), race.cycles, race.delay});
            for (const ChannelId input : race.inputs)
                races.back().channels.push_back(circuit.nameOf(circuit.channels[input]));
        }
    }
    return run;
}

} // namespace sluice::report
