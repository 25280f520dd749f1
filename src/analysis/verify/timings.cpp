#include "analysis/verify/timings.h"

#include <algorithm>

#include "circuit/edit.h"
#include "circuit/names.h"

namespace sluice::verify {
namespace {

constexpr uint64_t shortestLongPause = 1024;
constexpr uint64_t longestPeriod = 64;
constexpr uint64_t mostBursts = 16;
/// A rhythm and a noise have no more than so many pauses, on each of at most two places.
constexpr size_t longestSeries = Pause::usualCount / 2;

/// Long ones cost most of the time, so only a third may be long.
uint64_t lengthOfBurst(Random& random, uint64_t longest) {
    return ofAnySize(random, random.oneIn(3) ? longest : longestPeriod);
}

void addRhythm(Random& random, uint32_t place, uint64_t cycles, std::vector<Pause>& pauses) {
    const uint64_t period = 1 + ofAnySize(random, longestPeriod);
    const uint64_t shut = random.oneIn(2) ? period - 1 : ofAnySize(random, period - 1);
    const uint64_t toCoverAll = cycles / (period - shut) + 2;
    const bool coversAll = toCoverAll <= longestSeries && random.oneIn(3);
    const uint64_t count =
        coversAll ? toCoverAll : ofAnySize(random, std::min<uint64_t>(longestSeries, toCoverAll));
    const uint64_t start = random.below(coversAll || random.oneIn(4) ? period : cycles);
    for (uint64_t i = 0; i < count; ++i)
        pauses.push_back({place, start + i * period, start + i * period + shut});
}

void addNoise(Random& random, uint32_t place, uint64_t cycles, std::vector<Pause>& pauses) {
    const uint64_t gap = ofAnySize(random, 32);
    const uint64_t length = ofAnySize(random, 32);
    uint64_t at = random.below(cycles > gap * longestSeries / 2 ? cycles : gap);
    for (uint64_t count = 1 + random.below(std::min<uint64_t>(longestSeries, 2 * cycles / gap + 1));
         count > 0; --count) {
        pauses.push_back({place, at, at + 1 + random.below(length)});
        at = pauses.back().end + 1 + random.below(gap);
    }
}

} // namespace

uint64_t ofAnySize(Random& random, uint64_t most) {
    const uint64_t least = uint64_t{1} << random.below(std::bit_width(most));
    return least + random.below(std::min(least, most - least + 1));
}

std::vector<ChannelId> delayableChannels(const Circuit& circuit) {
    std::map<std::string, std::vector<ChannelId>> byName;
    for (const ChannelId id : circuit.channels.ids())
        if (!circuit.consumer(id).isAddedBuffer())
            byName[nameForRoom(circuit, id)].push_back(id);
    std::vector<ChannelId> channels;
    for (const auto& [name, all] : byName)
        if (all.size() == 1 && !isPort(circuit, name) &&
            roomOn(circuit, all[0]) == RoomOn::Freely &&
            !circuit.consumer(all[0]).is(UnitRole::Result))
            channels.push_back(all[0]);
    std::sort(channels.begin(), channels.end());
    return channels;
}

Timings::Timings(const Circuit& circuit, const Stimulus& stimulus, bool ofPorts,
                 std::span<const ChannelId> gates, std::vector<Aim> aims)
    : aims_(std::move(aims)),
      longest_(std::max(shortestLongPause,
                        8 * (circuit.slots() + circuit.entries() + circuit.units.size()))) {
    for (uint32_t port = 0; ofPorts && port < stimulus.ports(); ++port)
        if (port >= circuit.arguments.size() || circuit.arguments[port].unit)
            ports_.push_back(port);
    for (size_t i = 0; i < stimulus.gates.size(); ++i)
        if (std::binary_search(gates.begin(), gates.end(), stimulus.gates[i]))
            gates_.push_back(gateOf_[stimulus.gates[i]] = stimulus.ports() + i);
}

uint32_t Timings::anyPlace(Random& random) const {
    const auto& places = ports_.empty() || (!gates_.empty() && !random.oneIn(4)) ? gates_ : ports_;
    return places[random.below(places.size())];
}

/// It starts when the token is near, and holds up the token itself, or else some port.
Pause Timings::aimed(Random& random) const {
    const auto [channel, cycle] = aims_[random.below(aims_.size())];
    const auto gate = gateOf_.find(channel);
    const uint64_t first = cycle + 1 - ofAnySize(random, cycle + 1);
    return {gate == gateOf_.end() || random.oneIn(4) ? anyPlace(random) : gate->second, first,
            first + lengthOfBurst(random, longest_)};
}

std::vector<Pause> Timings::draw(Random& random, uint64_t cycles) const {
    std::vector<Pause> pauses;
    ++cycles;
    const uint64_t sort = random.below(16);
    if (sort < 4) {
        for (uint64_t places = 1 + random.below(2); places > 0; --places)
            (sort < 2 ? addRhythm : addNoise)(random, anyPlace(random), cycles, pauses);
        return pauses;
    }
    for (uint64_t count = sort < 10 ? 1 : ofAnySize(random, mostBursts); count > 0; --count) {
        if (!aims_.empty() && random.oneIn(2)) {
            pauses.push_back(aimed(random));
            continue;
        }
        // A burst starts anywhere, or near the start, or near the end of the one before.
        uint64_t first = random.oneIn(4) ? ofAnySize(random, cycles) - 1 : random.below(cycles);
        if (!pauses.empty() && random.oneIn(2))
            first = pauses.back().end + ofAnySize(random, 32) - 1;
        pauses.push_back(
            {anyPlace(random), first, first + lengthOfBurst(random, longest_ + 2 * cycles)});
    }
    return pauses;
}

} // namespace sluice::verify
