// Dynamatic's load-store queue.
//
// A block announces its accesses as a group, in program order. Addresses and data then arrive in
// any order. Stores go to memory in order. A load goes as soon as no older store can conflict with
// it, or copies the data of the store that does.
//
// No output depends on an input of the same cycle. So a step takes the cycle's transfers, and then
// sets the outputs that they change.
//
// The hardware has two rings with head and tail pointers. Here the loads and the stores each have
// *positions* that count up, so that a set of them is a mask whose lowest bit is the oldest, and no
// depth needs to be a power of two. When all are in the upper half of a mask, they are moved down.
//
// The hardware also compares every load's address with every store's, in every cycle. Here a load
// looks once for the youngest older store that has its address or none yet, and looks again only
// when that store gets something.

#include "units/lsq_device.h"

#include <utility>

#include "support/limits.h"
#include "units/wide_mask.h"

namespace sluice::units::dynamatic {
namespace {

using At = QueueLayout;

/// The words of a mask in each variant of the device. The last holds the deepest queue.
constexpr std::array<uint32_t, 4> maskSizes{1, 2, 16, limits::queueEntries / 32};

/// With `onePair`, there is one group of one load and one store, so no loop over ports is left.
template <class Mask, bool onePair = false>
class QueueDevice final : public logic::Device {
public:
    explicit QueueDevice(const QueueShape& shape)
        : at_(shape), storePortsAt_(at_.portWord(Access::Store, 0, At::Address)),
          coreAt_(at_.portWord(Access::Store, at_.storePorts, At::Address)),
          ring_(narrow ? half : std::bit_ceil(std::max(shape.loadDepth, shape.storeDepth))) {
        Group next;
        for (const std::vector<Access>& accesses : shape.groups) {
            Group& group = groups_.emplace_back(next);
            for (const Access access : accesses) {
                const bool isLoad = access == Access::Load;
                (isLoad ? group.storesBefore : group.loadsBefore)
                    .push_back((isLoad ? group.loadsBefore : group.storesBefore).size());
                ++(isLoad ? next.firstLoadPort : next.firstStorePort);
            }
        }
    }

    size_t sharedWords() const { return coreAt_; }
    size_t size() const { return coreAt_ + (sizeof(Core) + ring_ * sizeof(Pair)) / 8; }

    [[gnu::flatten]] void step(uint64_t* block) const override {
        const View v = viewOf(block);
        Core& q = v.core;
        takeAnswers(v);
        forEachEvent(v, At::LoadData, [&](uint32_t port) { letLoadLeave(v, v.loadPorts[port]); });
        // A store stays for the cycle after its write. No load waits for it by then.
        block[At::FirstStore] += std::exchange(q.wrote, std::exchange(block[At::WriteTaken], 0));

        Mask changed = takeStoreInputs(v); // the loads whose situation has changed
        forEachEvent(v, At::LoadAddress, [&](uint32_t number) {
            Port& port = v.loadPorts[number];
            const auto [position, bit] = takeOldest(port.withoutAddress);
            v.load(position).address = port.address;
            q.addressedLoads |= bit;
            changed |= bit;
        });
        while (changed)
            examine(v, takeOldest(changed));
        offerRead(v);
        offerWrite(v);
        block[At::Busy] = q.wrote | static_cast<bool>(q.bypassed) | (q.awaited ^ q.picked);
        // Two groups at once are a fault, which ends the run.
        const Group* group = nullptr;
        forEachEvent(v, At::Group, [&](uint32_t number) { group = &groups_[number]; });
        if (group)
            allocate(v, *group);
    }

    std::vector<QueueEntry> entries(uint64_t* block) const {
        const View v = viewOf(block);
        const Core& q = v.core;
        std::vector<QueueEntry> all;
        Mask stores = v.storesFromFirst() & masks::below<Mask>(block[At::EndOfStores]);
        const auto addStores = [&](const Mask& among) {
            while (stores & among) {
                const auto [position, bit] = takeOldest(stores);
                all.push_back({Access::Store, static_cast<uint32_t>(v.store(position).port),
                               bool(q.addressedStores & bit), bool(q.filledStores & bit)});
            }
        };
        for (Mask loads = ~q.left & masks::below<Mask>(block[At::EndOfLoads]); loads;) {
            const auto [position, bit] = takeOldest(loads);
            addStores(v.load(position).olderStores);
            all.push_back({Access::Load, static_cast<uint32_t>(v.load(position).port),
                           bool(q.addressedLoads & bit), bool(q.answered & bit)});
        }
        addStores(~Mask{});
        return all;
    }

private:
    static constexpr bool narrow = std::is_integral_v<Mask>;
    static constexpr uint64_t half = 4 * sizeof(Mask);
    /// Stores are found by the low bits of their addresses.
    static constexpr size_t buckets = 32;

    // The device's words. All these types consist of nothing but 64-bit words.
    struct Port {
        uint64_t address, data;
        Mask withoutAddress;
        /// The oldest load that is due, if it has its data. It lies between the two masks that a
        /// group sets, or else g++ would load those as one vector, and stall on their stores.
        Mask offered;
        Mask due; ///< loads that have not left, or stores that lack their data
    };
    struct Load {
        uint64_t address, data, port;
        Mask olderStores;
    };
    struct Store {
        uint64_t address, data, port;
        Mask olderLoads;
        Mask blocked; ///< the loads that wait for it to get something
    };
    struct Pair {
        Load load;
        Store store;
    };
    /// Only `clear` and `bypassed` ever lose a member, so a new entry is in none of these.
    struct Core {
        Mask addressedLoads, answered, left;
        Mask clear;    ///< loads that have not been read, and that no store can conflict with
        Mask bypassed; ///< in this cycle
        Mask addressedStores, filledStores;
        uint64_t picked;  ///< the load that is offered to memory
        uint64_t awaited; ///< the load that a reply is for
        uint64_t wrote;   ///< 1 if the oldest store went to memory in the cycle before
        Mask storesIn[buckets];
    };
    struct View {
        uint64_t* io;
        Port* loadPorts;
        Port* storePorts;
        Core& core;
        uint64_t wrap;

        Pair& pair(uint64_t position) const {
            return reinterpret_cast<Pair*>(&core + 1)[position & wrap];
        }
        Load& load(uint64_t position) const { return pair(position).load; }
        Store& store(uint64_t position) const { return pair(position).store; }
        Mask storesFromFirst() const { return ~masks::below<Mask>(io[At::FirstStore]); }
    };
    struct Group {
        uint32_t firstLoadPort = 0, firstStorePort = 0;
        std::vector<uint32_t> storesBefore = {}; ///< for each of its loads
        std::vector<uint32_t> loadsBefore = {};  ///< for each of its stores
    };
    struct Member {
        uint64_t position;
        Mask bit;
    };

    View viewOf(uint64_t* block) const {
        auto* ports = reinterpret_cast<Port*>(
            block + (narrow ? uint32_t{At::FixedWords} + At::Events : at_.firstPort));
        return {block, ports, onePair ? ports + 1 : reinterpret_cast<Port*>(block + storePortsAt_),
                *(onePair ? reinterpret_cast<Core*>(ports + 2)
                          : reinterpret_cast<Core*>(block + coreAt_)),
                (narrow ? half : ring_) - 1};
    }

    static Member takeOldest(Mask& mask) {
        const Member oldest{masks::first(mask), masks::lowest(mask)};
        masks::dropLowest(mask);
        return oldest;
    }

    template <class Take>
    void forEachEvent(const View& v, At::Event event, Take take) const {
        for (uint32_t first = 0; first < 64 * (narrow ? 1 : at_.eventWords); first += 64)
            for (uint64_t bits = std::exchange(v.io[at_.eventWord(event, first)], 0); bits;
                 bits &= onePair ? 0 : bits - 1)
                take(onePair ? 0 : first + masks::first(bits));
    }

    /// A port's loads leave in order.
    static void offerData(const View& v, Port& port) {
        if ((port.offered = masks::lowest(port.due) & v.core.answered))
            port.data = v.load(masks::first(port.due)).data;
    }

    static void answer(const View& v, const Member& load) {
        v.core.answered |= load.bit;
        offerData(v, v.loadPorts[onePair ? 0 : v.load(load.position).port]);
    }

    static void takeAnswers(const View& v) {
        Core& q = v.core;
        while (q.bypassed)
            answer(v, takeOldest(q.bypassed));
        if (std::exchange(v.io[At::Replied], 0) &&
            static_cast<int64_t>(q.awaited - v.io[At::FirstLoad]) >= 0) {
            v.load(q.awaited).data = v.io[At::ReplyData];
            answer(v, {q.awaited, masks::only<Mask>(q.awaited)});
        }
        if (std::exchange(v.io[At::ReadTaken], 0))
            masks::dropLowest(q.clear);
        q.awaited = q.picked;
    }

    /// A load's room comes back only when all older loads have gone too.
    static void letLoadLeave(const View& v, Port& port) {
        v.core.left |= port.offered;
        v.core.clear &= ~port.offered;
        v.io[At::FirstLoad] = masks::first(~v.core.left);
        masks::dropLowest(port.due);
        offerData(v, port);
    }

    /// Gives the loads that were waiting for them.
    Mask takeStoreInputs(const View& v) const {
        Core& q = v.core;
        Mask freed{};
        forEachEvent(v, At::StoreAddress, [&](uint32_t number) {
            Port& port = v.storePorts[number];
            const auto [position, bit] = takeOldest(port.withoutAddress);
            const uint64_t address = v.store(position).address = port.address;
            q.addressedStores |= bit;
            q.storesIn[address % buckets] |= bit;
            freed |= std::exchange(v.store(position).blocked, {});
        });
        forEachEvent(v, At::StoreData, [&](uint32_t number) {
            Port& port = v.storePorts[number];
            const auto [position, bit] = takeOldest(port.due);
            v.store(position).data = port.data;
            q.filledStores |= bit;
            freed |= std::exchange(v.store(position).blocked, {});
        });
        return freed;
    }

    static void examine(const View& v, const Member& member) {
        Core& q = v.core;
        Load& load = v.load(member.position);
        for (Mask suspects = (~q.addressedStores | q.storesIn[load.address % buckets]) &
                             load.olderStores & v.storesFromFirst();
             suspects;) {
            const uint64_t youngest = masks::last(suspects);
            const Mask bit = masks::only<Mask>(youngest);
            Store& store = v.store(youngest);
            if (q.addressedStores & bit && store.address != load.address) {
                suspects &= ~bit;
            } else if (q.addressedStores & q.filledStores & bit) {
                load.data = store.data;
                q.bypassed |= member.bit;
                return;
            } else {
                store.blocked |= member.bit;
                return;
            }
        }
        q.clear |= member.bit;
    }

    static void offerRead(const View& v) {
        Core& q = v.core;
        if ((v.io[At::ReadValid] = static_cast<bool>(q.clear)))
            v.io[At::ReadAddress] = v.load(q.picked = masks::first(q.clear)).address;
    }

    static void offerWrite(const View& v) {
        const Core& q = v.core;
        const uint64_t position = v.io[At::FirstStore] + q.wrote;
        v.io[At::WriteValid] = 0;
        if (!(q.addressedStores & q.filledStores & masks::only<Mask>(position)))
            return;
        const Store& store = v.store(position);
        for (Mask unanswered = store.olderLoads & ~q.answered; unanswered;)
            if (const Member load = takeOldest(unanswered);
                !(q.addressedLoads & load.bit) || v.load(load.position).address == store.address)
                return;
        v.io[At::WriteValid] = 1;
        v.io[At::WriteAddress] = store.address;
        v.io[At::WriteData] = store.data;
    }

    void allocate(const View& v, const Group& group) const {
        if ((v.io[At::FirstLoad] | v.io[At::FirstStore]) >= half)
            moveDown(v.io);
        const uint64_t loads = v.io[At::EndOfLoads];
        const uint64_t stores = v.io[At::EndOfStores];
        const auto open = [](Port& port, uint64_t position) {
            port.withoutAddress |= masks::only<Mask>(position);
            port.due |= masks::only<Mask>(position);
        };
        const size_t newLoads = onePair ? 1 : group.storesBefore.size();
        const size_t newStores = onePair ? 1 : group.loadsBefore.size();
        for (size_t i = 0, port = onePair ? 0 : group.firstLoadPort; i < newLoads; ++i, ++port) {
            open(v.loadPorts[port], loads + i);
            v.load(loads + i).port = port;
            v.load(loads + i).olderStores = masks::below<Mask>(stores + group.storesBefore[i]);
        }
        for (size_t i = 0, port = onePair ? 0 : group.firstStorePort; i < newStores; ++i, ++port) {
            open(v.storePorts[port], stores + i);
            v.store(stores + i).port = port;
            v.store(stores + i).olderLoads = masks::below<Mask>(loads + group.loadsBefore[i]);
        }
        v.io[At::EndOfLoads] = loads + newLoads;
        v.io[At::EndOfStores] = stores + newStores;
    }

    [[gnu::noinline]] void moveDown(uint64_t* block) const {
        const View v = viewOf(block);
        Core& q = v.core;
        const auto move = [](auto&... each) { (masks::dropHalf(each), ...); };
        if (block[At::FirstLoad] >= half) {
            move(q.addressedLoads, q.answered, q.left, q.clear, q.bypassed);
            for (Port& port : std::span(v.loadPorts, at_.loadPorts))
                move(port.withoutAddress, port.due, port.offered);
            for (uint64_t i = 0; i <= v.wrap; ++i)
                move(v.store(i).olderLoads, v.store(i).blocked);
            for (uint64_t* at :
                 {&block[At::FirstLoad], &block[At::EndOfLoads], &q.picked, &q.awaited})
                *at -= half;
        }
        if (block[At::FirstStore] >= half) {
            move(q.addressedStores, q.filledStores);
            std::ranges::for_each(q.storesIn, move);
            for (Port& port : std::span(v.storePorts, at_.storePorts))
                move(port.withoutAddress, port.due);
            for (uint64_t i = 0; i <= v.wrap; ++i)
                move(v.load(i).olderStores);
            block[At::FirstStore] -= half;
            block[At::EndOfStores] -= half;
        }
    }

    QueueLayout at_;
    size_t storePortsAt_, coreAt_;
    uint64_t ring_; ///< a power of two up to `half`, so that moving down moves no entry
    std::vector<Group> groups_;
};

template <class Use>
auto withDevice(const QueueShape& shape, Use use) {
    const QueueLayout at(shape);
    if (at.maskWords == 1 && shape.groups.size() == 1 && at.loadPorts == 1 && at.storePorts == 1)
        return use(std::make_shared<QueueDevice<uint64_t, true>>(shape));
    switch (at.maskWords) {
    case maskSizes[0]: return use(std::make_shared<QueueDevice<uint64_t>>(shape));
    case maskSizes[1]: return use(std::make_shared<QueueDevice<masks::Wide<maskSizes[1]>>>(shape));
    case maskSizes[2]: return use(std::make_shared<QueueDevice<masks::Wide<maskSizes[2]>>>(shape));
    default: return use(std::make_shared<QueueDevice<masks::Wide<maskSizes[3]>>>(shape));
    }
}

} // namespace

size_t QueueShape::ports(Access kind) const {
    size_t count = 0;
    for (const std::vector<Access>& group : groups)
        count += std::ranges::count(group, kind);
    return count;
}

void QueueShape::setDepths(uint64_t loads, uint64_t stores) {
    loadDepth = loads;
    storeDepth = stores;
    for (const std::vector<Access>& group : groups) {
        loadDepth = std::max<uint64_t>(loadDepth, std::ranges::count(group, Access::Load) + 1);
        storeDepth = std::max<uint64_t>(storeDepth, std::ranges::count(group, Access::Store) + 1);
    }
}

QueueLayout::QueueLayout(const QueueShape& shape)
    : loadPorts(shape.ports(Access::Load)), storePorts(shape.ports(Access::Store)),
      eventWords(limbsFor(std::max({loadPorts, storePorts, uint32_t(shape.groups.size()), 1U}))) {
    const uint64_t depth = std::max(shape.loadDepth, shape.storeDepth);
    maskWords = *std::ranges::find_if(maskSizes, [&](uint32_t words) {
        return depth <= 32 * words && (words > 1 || eventWords == 1);
    });
    firstPort = FixedWords + Events * eventWords;
    portStride = AddressReady + (PortWords - AddressReady) * maskWords;
}

std::vector<QueueEntry> entriesOf(const QueueShape& shape, Limbs words) {
    return withDevice(shape, [&](const auto& device) { return device->entries(words.data()); });
}

logic::DeviceSpec makeQueueDevice(const QueueShape& shape) {
    return withDevice(shape, [](const auto& device) {
        return logic::DeviceSpec{device, Limbs(device->size()),
                                 static_cast<uint32_t>(device->sharedWords())};
    });
}

} // namespace sluice::units::dynamatic
