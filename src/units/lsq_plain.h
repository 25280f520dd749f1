#pragma once

// Dynamatic's load-store queue, written to be read. The device in lsq_device.cpp does the same on
// bit masks, and tests hold it equal to this in every cycle. Replay records this one.
//
// A block announces its accesses as a group, in program order. Addresses and data then arrive in
// any order. Stores go to memory in order. A load goes as soon as no older store can conflict with
// it, or copies the data of the store that does.
//
// No output depends on an input of the same cycle. So a step takes the cycle's transfers, and then
// sets the outputs that they change.

#include <compare>

#include "units/lsq_layout.h"

namespace sluice::units::dynamatic {

struct PlainQueue {
    using Data = logic::Tracer::Data;
    /// Stands for a load that has left the queue.
    static constexpr uint64_t gone = UINT64_MAX;

    struct Load {
        uint32_t port = 0;
        uint32_t suspects =
            0; ///< so many of the oldest stores come before it, and may have its address
        bool hasAddress = false;
        bool searches = false; ///< among those
        bool matches = false;  ///< the youngest of them, which has no data yet
        bool mayRead = false;
        bool hasCopied = false; ///< a store's data, in this cycle
        bool hasData = false;
        bool hasLeft = false; ///< its room comes back when all older loads have left too
        Data address = 0;
        Data data = 0;

        auto operator<=>(const Load&) const = default;
    };
    struct Store {
        uint32_t port = 0;
        uint32_t olderLoads = 0;
        bool hasAddress = false;
        bool hasData = false;
        Data address = 0;
        Data data = 0;

        auto operator<=>(const Store&) const = default;
    };

    // The oldest is first.
    std::vector<Load> loads;
    std::vector<Store> stores;
    uint64_t picked = 0;  ///< the load that was last offered to memory
    uint64_t awaited = 0; ///< the one before that step, which a reply is for
    bool wrote =
        false; ///< the oldest store went to memory in the cycle before, and stays for this one
    bool offersWrite = false;

    auto operator<=>(const PlainQueue&) const = default;

    void step(const QueueShape& shape, const QueueLayout& at, logic::Tracer& words);
    /// Nothing for a word that is data, or no output.
    std::optional<uint64_t> output(const QueueLayout& at, uint32_t word) const;

    /// Calls `visit` with each address and value that can still matter, and with a number for its
    /// place. The others become 0.
    template <class Visit>
    void forEachDatum(Visit visit) {
        const auto keep = [&](bool matters, Data& data, size_t place) {
            matters ? visit(data, place) : void(data = 0);
        };
        for (size_t i = 0; i < loads.size(); ++i) {
            Load& load = loads[i];
            keep(load.hasAddress && !load.hasLeft, load.address, 4 * i);
            keep((load.hasCopied || load.hasData) && !load.hasLeft, load.data, 4 * i + 1);
        }
        for (size_t i = 0; i < stores.size(); ++i) {
            keep(stores[i].hasAddress, stores[i].address, 4 * i + 2);
            keep(stores[i].hasData, stores[i].data, 4 * i + 3);
        }
    }
};

} // namespace sluice::units::dynamatic
