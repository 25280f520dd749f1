#include "units/lsq_waits.h"

#include <algorithm>

#include "units/insight.h"

namespace sluice::units::dynamatic {
namespace {

/// An entry of a queue, as far as it says why the queue is stuck.
struct QueueEntry {
    Access access;
    uint32_t port;
    bool hasAddress;
    bool hasData;
};

/// In program order.
std::vector<QueueEntry> entriesOf(const PlainQueue& queue) {
    std::vector<QueueEntry> entries;
    auto store = queue.stores.begin();
    for (size_t i = 0; i <= queue.loads.size(); ++i) {
        for (; store != queue.stores.end() && store->olderLoads <= i; ++store)
            entries.push_back({Access::Store, store->port, store->hasAddress, store->hasData});
        if (i < queue.loads.size() && !queue.loads[i].hasLeft)
            entries.push_back({Access::Load, queue.loads[i].port, queue.loads[i].hasAddress,
                               queue.loads[i].hasData});
    }
    return entries;
}

/// The oldest entry that lacks something is what all later ones may be waiting for.
Answer answerFor(const std::vector<QueueEntry>& entries, const QueuePins& pins, const Question& q) {
    const auto groupOf = [&](size_t input) {
        return *(std::ranges::upper_bound(pins.groups, input) - 1);
    };
    const auto isOn = [&](const QueueEntry& entry, Access access, size_t port) {
        return entry.access == access && entry.port == port;
    };
    if (q.aboutOutput && q.pin < pins.loads.size() &&
        std::ranges::none_of(entries,
                             [&](const QueueEntry& e) { return isOn(e, Access::Load, q.pin); }))
        return {{groupOf(pins.loads[q.pin])}, "has no entry for that load"};
    const bool isPort = !q.aboutOutput && q.pin > pins.groups.front() && groupOf(q.pin) != q.pin &&
                        q.pin + (pins.framed ? 1 : 0) < pins.inputs;
    if (isPort)
        return {{groupOf(q.pin)}, "has no entry that is open for that access"};

    for (const QueueEntry& entry : entries) {
        const bool load = entry.access == Access::Load;
        const size_t address = load ? pins.loads[entry.port] : pins.stores[entry.port];
        if (!entry.hasAddress || (!load && !entry.hasData))
            return {{entry.hasAddress ? address + 1 : address},
                    fmt::format("is blocked by an entry of {} port {}, which has no {}",
                                load ? "load" : "store", entry.port,
                                entry.hasAddress ? "data" : "address")};
        if (load && entry.hasData && !(q.aboutOutput && q.pin < pins.loads.size()))
            return {
                .state = fmt::format(
                    "is blocked by an entry of load port {}, whose data is not taken", entry.port),
                .output = entry.port};
    }
    if (pins.framed)
        return {{pins.inputs - 1}, "is empty, but has not been told that the kernel ends"};
    return {pins.groups, "is empty"};
}

} // namespace

DeviceEvents queueEvents(const QueueLayout& at, std::span<const std::vector<Bit>> transfers,
                         Bit readTaken, Bit writeTaken, Bit replied) {
    using At = QueueLayout;
    // An access that a step of the other kind of access sets free was held back to keep the order.
    const auto of = [firstStore = at.portWord(Access::Store, 0, At::Address),
                     firstLoad = at.firstPort](std::optional<Access> kind) {
        return [=](uint32_t output) {
            if (output == At::FirstLoad || output == At::FirstStore)
                return Delay::Full;
            const bool loads =
                output == At::ReadValid || (output >= firstLoad && output < firstStore);
            const bool ordered = (loads && kind == Access::Store) ||
                                 (output == At::WriteValid && kind == Access::Load);
            return ordered ? Delay::Order : Delay::Latency;
        };
    };
    DeviceEvents causes{};
    const auto add = [&](At::Event event, bool immediate, std::optional<Access> kind) {
        for (uint32_t port = 0; port < transfers[event].size(); ++port)
            causes.events.push_back({at.eventWord(event, port), uint64_t{1} << port % 64,
                                     transfers[event][port], immediate, of(kind)});
    };
    add(At::LoadAddress, false, Access::Load);
    add(At::StoreAddress, false, Access::Store);
    add(At::StoreData, false, Access::Store);
    add(At::LoadData, true, Access::Load);
    causes.events.push_back({At::Replied, 1, replied, false, of(Access::Load)});
    causes.events.push_back({At::ReadTaken, 1, readTaken, false, of(Access::Load)});
    causes.events.push_back({At::WriteTaken, 1, writeTaken, false, of(Access::Store)});
    add(At::Group, true, {}); // last, since it may also renumber the entries
    return causes;
}

void explainQueue(const Wiring& unit, const QueueOrder& queue, const QueuePins& pins) {
    unit.explain({}, [read = queue.read, pins](const Question& q) {
        Answer answer = answerFor(entriesOf(read(q.registers)), pins, q);
        answer.despiteStalls = !answer.inputs.empty();
        return answer;
    });
}

} // namespace sluice::units::dynamatic
