#pragma once

#include "logic/netlist.h"
#include "support/limits.h"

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
    /// Raises each to one more than the largest group needs, as the flow does.
    void setDepths(uint64_t loads, uint64_t stores);
};

/// Where each signal of a queue lies among its device's words.
struct QueueLayout {
    enum Word : uint32_t {
        // Outputs. A flag holds if its word is not 0.
        Busy, ///< it must be stepped even without an event
        FirstLoad,
        EndOfLoads, ///< the entries from the first to the end are not free for a group
        FirstStore,
        EndOfStores,
        ReadValid,
        ReadAddress,
        WriteValid,
        WriteAddress,
        WriteData,
        // Inputs. An event is set to 1 when it happens, and the step clears it.
        ReadTaken,
        WriteTaken,
        Replied,
        ReplyData,
        FixedWords,
    };
    /// Events with a bit for each port or group.
    enum Event : uint32_t { LoadAddress, LoadData, StoreAddress, StoreData, Group, Events };
    /// A port has two words and then three flags, each of which is a mask of entries.
    enum PortWord : uint32_t { Address, Data, AddressReady, DataValid, DataReady, PortWords };

    /// The words of a mask in each variant of the device. The last holds the deepest queue.
    static constexpr std::array<uint32_t, 4> maskSizes{1, 2, 16, limits::queueEntries / 32};

    explicit QueueLayout(const QueueShape& shape);

    uint32_t eventWord(Event event, uint32_t port) const {
        return FixedWords + port / 64 * Events + event;
    }
    uint32_t portWord(Access kind, uint32_t port, PortWord word) const {
        return firstPort + ((kind == Access::Store ? loadPorts : 0) + port) * portStride +
               (word <= AddressReady ? word : AddressReady + (word - AddressReady) * maskWords);
    }

    uint32_t loadPorts, storePorts;
    uint32_t eventWords; ///< of each event
    uint32_t maskWords;  ///< for two bits for each entry
    uint32_t firstPort, portStride;
};

} // namespace sluice::units::dynamatic
