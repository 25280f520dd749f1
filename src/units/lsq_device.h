#pragma once

#include "logic/netlist.h"

namespace sluice::units::dynamatic {

enum class Access : uint8_t { Load, Store };

/// The shape of a load-store queue.
struct QueueShape {
    /// The accesses of each group, in program order. Each is a port of its own, and load ports and
    /// store ports are numbered from 0 across all groups.
    std::vector<std::vector<Access>> groups;
    uint64_t loadDepth = 16;
    uint64_t storeDepth = 16;

    size_t ports(Access kind) const;
};

/// Where each signal of a queue lies among its device's words, or among its event bits.
struct QueueLayout {
    explicit QueueLayout(const QueueShape& shape);

    uint32_t groups, loads, stores;

    // Event bits: what is transferred in this cycle. Those with a port are the first of a run.
    static constexpr uint32_t readTaken = 0;
    static constexpr uint32_t writeTaken = 1;
    static constexpr uint32_t replied = 2;
    static constexpr uint32_t loadAddressTaken = 3;
    uint32_t loadDataTaken, storeAddressTaken, storeDataTaken, groupTaken, eventBits;

    // Output words.
    static constexpr uint32_t busy = 0; ///< it must be stepped even without an event
    static constexpr uint32_t empty = 1;
    static constexpr uint32_t readValid = 2;
    static constexpr uint32_t readAddress = 3;
    static constexpr uint32_t writeValid = 4;
    static constexpr uint32_t writeAddress = 5;
    static constexpr uint32_t writeData = 6;
    static constexpr uint32_t mostLoads = 7; ///< the most entries that it has had
    static constexpr uint32_t mostStores = 8;
    static constexpr uint32_t groupReady = 9;
    uint32_t loadAddressReady, loadDataValid, loadData, storeAddressReady, storeDataReady, outputs;

    // Input words, behind the outputs.
    uint32_t replyData, loadAddress, storeAddress, storeData, events, inputsEnd;
};

/// An entry of a queue, as far as it says why the queue is stuck.
struct QueueEntry {
    Access access;
    uint32_t port;
    bool hasAddress;
    bool hasData;
};

/// The entries in a device's words, in program order.
std::vector<QueueEntry> entriesOf(const QueueShape& shape, Limbs words);

/// The queue as a device, with its words at reset.
logic::DeviceSpec makeQueueDevice(const QueueShape& shape);

} // namespace sluice::units::dynamatic
