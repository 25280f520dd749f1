#include "simulation/simulation.h"

#include <algorithm>

#include "circuit/reach.h"

namespace sluice {

Simulation::Simulation(const Circuit& circuit, const Stimulus& stimulus, const RunOptions& options)
    : circuit_(circuit), stimulus_(stimulus),
      hardware_(circuit, stimulus.memories,
                options.withInsight ||
                    std::ranges::any_of(options.watchers, &Watcher::needsInsight)),
      testbench_(hardware_, stimulus), compiled_(compile(options)),
      engine_(compiled_.netlist, *this, options.tuning),
      detector_(hardware_, testbench_, compiled_), watchers_(options.watchers) {
    if (testbench_.finished())
        status_ = Status::Finished;
}

logic::Compiled Simulation::compile(const RunOptions& options) {
    if (options.countTransfers)
        for (const ChannelId channel : circuit_.channels.ids())
            transferTallies_.add(hardware_.logic().count(hardware_.link(channel).transfer));
    for (Watcher* watcher : options.watchers)
        watcher->attach(hardware_);
    return hardware_.compile();
}

void Simulation::report(uint32_t tag, uint64_t cycle, LimbSpan values) {
    hardware_.handle(tag, cycle, values);
}

std::optional<Status> Simulation::run(uint64_t until) {
    until = std::max(until, until + circuit_.leadIn);
    while (!status_ && steps() < until) {
        uint64_t next = std::min(until, detector_.nextLook());
        for (const Watcher* watcher : watchers_)
            next = std::min(next, watcher->nextLook());
        advance(next);
        for (Watcher* watcher : watchers_)
            if (watcher->nextLook() == steps())
                watcher->look(*this);
        if (!status_ && steps() == detector_.nextLook())
            if (auto hang = detector_.look(engine_.state())) {
                hang_ = std::move(*hang);
                status_ = Status::Deadlock;
            }
    }
    return status_;
}

void Simulation::advance(uint64_t until) {
    const auto& switches = hardware_.switches();
    auto next = switches.lower_bound(steps());
    for (; next != switches.end() && next->first == steps(); ++next)
        engine_.set(next->second.reg, next->second.value);
    if (!engine_.run(next == switches.end() ? until : std::min(until, next->first)))
        return;
    if (hardware_.firstFault())
        status_ = Status::Fault;
    else if (testbench_.finished())
        status_ = Status::Finished;
}

Status Simulation::stop(Status reason) {
    if (status_)
        return *status_;
    auto hang = reason == Status::Limit ? detector_.proveStuck(engine_.state()) : std::nullopt;
    if (hang)
        hang_ = std::move(*hang);
    status_ = hang ? Status::Deadlock : reason;
    return *status_;
}

uint64_t Simulation::stuckSince() {
    if (stuckSince_)
        return *stuckSince_;
    IdVector<ChannelId, Tally> counts = transfers();
    if (counts.empty()) { // runs repeat exactly, so only those that hang pay for counting
        Simulation again(circuit_, stimulus_, {.countTransfers = true});
        again.run(cycles());
        counts = again.transfers();
    }
    std::vector<UnitId> outputs;
    for (const Port& port : circuit_.results)
        outputs.push_back(port.unit);
    const auto needed = unitsThatFeed(circuit_, outputs);

    uint64_t since = 0;
    for (const ChannelId id : circuit_.channels.ids())
        if (hang_.dead[id] && counts[id].count > 0 && needed[circuit_.channels[id].from.unit])
            since = std::max(since, counts[id].last + 1 - circuit_.leadIn);
    return stuckSince_.emplace(since);
}

Limbs Simulation::contents(MemoryId memory) const {
    const logic::Array& array = hardware_.array(memory);
    const unsigned limbs = limbsFor(array.width);
    Limbs words(wordsIn(hardware_.shape(memory)) * limbs);
    for (size_t i = 0; i < words.size(); ++i)
        words[i] = engine_.state().arrays[array.index + i % limbs][i / limbs];
    return words;
}

IdVector<ChannelId, Tally> Simulation::transfers() {
    const std::vector<Tally>& tallies = engine_.settleTallies();
    IdVector<ChannelId, Tally> transfers;
    for (const uint32_t tally : transferTallies_)
        transfers.add(tallies[tally]);
    return transfers;
}

} // namespace sluice
