#include "analysis/verify/recording.h"

#include <algorithm>

namespace sluice::verify {

void Recording::attach(units::Hardware& hardware) {
    ports = hardware.insight().accesses;
    accesses.resize(ports.size());
    for (size_t i = 0; i < ports.size(); ++i)
        hardware.report(ports[i].happens, {resize(ports[i].offset, 64)},
                        [this, i](units::Record&, uint64_t step, LimbSpan offset) {
                            if (++total_ <= most_)
                                accesses[i].push_back({offset[0], {step, ports[i].rank}});
                        });
    transfers = IdVector<ChannelId, std::vector<uint64_t>>(hardware.circuit().channels.size());
    for (const ChannelId id : channels_)
        hardware.report(hardware.link(id).transfer, {},
                        [this, id](units::Record&, uint64_t step, LimbSpan) {
                            if (++total_ <= most_)
                                transfers[id].push_back(step);
                        });
}

void Recording::record(const Experiment& experiment, uint64_t cycles) {
    constexpr uint64_t cyclesAtOnce = 65536;
    Run run(experiment, {.watchers = {this}});
    while (!isCutShort() && run.cycles() < cycles &&
           !run.run(std::min(cycles, run.cycles() + cyclesAtOnce)))
        continue;
}

std::map<Recording::Word, std::vector<Recording::Occurrence>> Recording::byWord() const {
    std::map<Word, std::vector<Occurrence>> words;
    for (size_t port = 0; port < ports.size(); ++port)
        for (size_t n = 0; !ports[port].ordered && n < accesses[port].size(); ++n)
            words[{ports[port].memory, accesses[port][n].offset}].push_back({port, n});
    for (auto& [word, all] : words)
        std::ranges::sort(all, {}, [&](Occurrence at) { return (*this)[at].time; });
    return words;
}

std::vector<Turn> turnsOf(const Recording& recording, std::span<const ChannelId> channels) {
    std::vector<Turn> turns;
    for (const ChannelId channel : channels) {
        const std::vector<uint64_t>& steps = recording.transfers[channel];
        for (uint64_t token = 0; token < steps.size(); ++token)
            turns.push_back({steps[token], channel, token});
    }
    std::ranges::stable_sort(turns, {}, &Turn::step);
    return turns;
}

} // namespace sluice::verify
