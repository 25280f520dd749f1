// Dynamatic's load-store queue.
//
// A block announces its accesses as a group, in program order. Addresses and data then arrive in
// any order. Stores go to memory in order. A load goes as soon as no older store can conflict with
// it, or copies the data of the store that does.
//
// No output depends on an input of the same cycle. So a step takes the cycle's transfers, and then
// sets the outputs that they change.
//
// The hardware has two rings with head and tail pointers. Here every access has a serial number,
// so no depth needs to be a power of two. The hardware also compares every load's address with
// every store's, in every cycle. Here a load looks once for the youngest older store that has its
// address or none yet, and looks again only when that store gets something.

#include "units/lsq_device.h"

#include <utility>

#include "support/limits.h"
#include "units/serial_set.h"

namespace sluice::units::dynamatic {
namespace {

using At = QueueLayout;

/// The words of the sets in each variant of the device. The last holds the deepest queue.
constexpr uint32_t fewWords = 1;
constexpr uint32_t someWords = 8;
constexpr uint32_t mostWords = std::bit_ceil(limits::queueEntries / 64 + 1);

template <size_t words>
class QueueDevice final : public logic::Device {
public:
    explicit QueueDevice(const QueueShape& shape)
        : at_(shape), storePortsAt_(at_.portWord(Access::Store, 0, At::AddressReady)),
          coreAt_(at_.portWord(Access::Store, at_.storePorts, At::AddressReady)),
          loadWrap_(std::bit_ceil(shape.loadDepth) - 1),
          storeWrap_(std::bit_ceil(shape.storeDepth) - 1),
          storesAt_(coreAt_ + (sizeof(Core) + sizeof(Load) * (loadWrap_ + 1)) / 8) {
        uint32_t loadPort = 0;
        uint32_t storePort = 0;
        for (const std::vector<Access>& accesses : shape.groups) {
            Group group{loadPort, storePort, 0, {}};
            for (const Access access : accesses) {
                if (access == Access::Load)
                    group.storesBefore.push_back(group.stores);
                else
                    ++group.stores;
            }
            loadPort += group.storesBefore.size();
            storePort += group.stores;
            groups_.push_back(std::move(group));
        }
    }

    size_t sharedWords() const { return coreAt_; }
    size_t size() const { return storesAt_ + sizeof(Store) / 8 * (storeWrap_ + 1); }

    [[gnu::flatten]] void step(uint64_t* block) const override {
        const View v = viewOf(block);
        Set examined{}; // the loads whose situation has changed
        takeAnswers(v);
        takeFromPorts(v, examined);
        retireStore(v);
        forEachEvent(v, At::Group, [&](uint32_t group) { allocate(v, groups_[group]); });
        for (examined = examined & v.core.waiting; examined.any();)
            examine(v, examined.takeFirst(v.core.firstLoad));
        offerRead(v);
        offerWrite(v);
        block[At::Busy] = v.core.wrote | v.core.bypassed.any() | (v.core.awaited != v.core.picked);
    }

    std::vector<QueueEntry> entries(uint64_t* block) const {
        const View v = viewOf(block);
        const Core& q = v.core;
        std::vector<QueueEntry> all;
        uint64_t store = q.firstStore;
        const auto addStoresUpTo = [&](uint64_t end) {
            for (; store < end; ++store)
                all.push_back({Access::Store, static_cast<uint32_t>(v.store(store).port),
                               !q.unaddressedStores.has(store), !q.unfilledStores.has(store)});
        };
        for (Set loads = q.held; loads.any();) {
            const uint64_t serial = loads.takeFirst(q.firstLoad);
            const Load& load = v.load(serial);
            addStoresUpTo(load.storesBefore);
            all.push_back({Access::Load, static_cast<uint32_t>(load.port), load.addressed != 0,
                           !q.unanswered.has(serial)});
        }
        addStoresUpTo(q.firstStore + block[At::Stores]);
        return all;
    }

private:
    using Set = SerialSet<words>;
    /// Stores are found by the low bits of their addresses.
    static constexpr size_t buckets = 32;

    // The device's words. All these types consist of nothing but 64-bit words.
    struct Port {
        uint64_t pins[At::PortWords];
        Set withoutAddress;
        Set withDataDue; ///< loads that have not left, or stores that lack their data
    };
    struct Load {
        uint64_t address, data, addressed, port;
        uint64_t storesBefore; ///< the serial number of the first younger store
    };
    struct Store {
        uint64_t address, data, port;
        Set blocked; ///< the loads that wait for it to get something
    };
    struct Core {
        Set held, unanswered; ///< loads that have not left, and those of them without data
        Set waiting;          ///< with an address, but neither read nor bypassed
        Set clear;            ///< those of them that no store can conflict with
        Set bypassed;         ///< in this cycle
        Set unaddressedStores, unfilledStores;
        uint64_t firstLoad, firstStore; ///< the oldest serial numbers
        uint64_t picked;                ///< the load that is offered to memory
        uint64_t awaited;               ///< the load that a reply is for
        uint64_t wrote;                 ///< the oldest store went to memory in the cycle before
        Set storesIn[buckets];
    };
    struct View {
        uint64_t* io;
        Port* loadPorts;
        Port* storePorts;
        Core& core;
        Store* stores;
        uint64_t loadWrap, storeWrap;

        Load& load(uint64_t serial) const {
            return reinterpret_cast<Load*>(&core + 1)[serial & loadWrap];
        }
        Store& store(uint64_t serial) const { return stores[serial & storeWrap]; }
    };
    struct Group {
        uint32_t firstLoadPort = 0, firstStorePort = 0, stores = 0;
        std::vector<uint32_t> storesBefore; ///< for each of its loads
    };

    View viewOf(uint64_t* block) const {
        return {block,
                reinterpret_cast<Port*>(block + at_.firstPort),
                reinterpret_cast<Port*>(block + storePortsAt_),
                *reinterpret_cast<Core*>(block + coreAt_),
                reinterpret_cast<Store*>(block + storesAt_),
                loadWrap_,
                storeWrap_};
    }

    template <class Take>
    void forEachEvent(const View& v, At::Event event, Take take) const {
        for (uint32_t first = 0; first < 64 * (words == 1 ? 1 : at_.eventWords); first += 64)
            for (uint64_t bits = std::exchange(v.io[at_.eventWord(event, first)], 0); bits;
                 bits &= bits - 1)
                take(first + __builtin_ctzll(bits));
    }

    /// A port's loads leave in order.
    static void offerData(const View& v, Port& port) {
        port.pins[At::DataFlag] = 0;
        if (!port.withDataDue.any())
            return;
        const uint64_t oldest = port.withDataDue.first(v.core.firstLoad);
        port.pins[At::DataFlag] = !v.core.unanswered.has(oldest);
        port.pins[At::Data] = v.load(oldest).data;
    }

    static void answer(const View& v, uint64_t serial) {
        v.core.unanswered.erase(serial);
        offerData(v, v.loadPorts[v.load(serial).port]);
    }

    static void issue(Core& q, uint64_t serial) {
        q.waiting.erase(serial);
        q.clear.erase(serial);
    }

    static void takeAnswers(const View& v) {
        Core& q = v.core;
        while (q.bypassed.any())
            answer(v, q.bypassed.takeFirst(q.firstLoad));
        if (std::exchange(v.io[At::Replied], 0) && q.awaited - q.firstLoad < v.io[At::Loads]) {
            v.load(q.awaited).data = v.io[At::ReplyData];
            answer(v, q.awaited);
        }
        if (std::exchange(v.io[At::ReadTaken], 0))
            issue(q, q.picked);
        q.awaited = q.picked;
    }

    /// Gives the entry that an address is for.
    static uint64_t takeAddress(Port& port, uint64_t oldest) {
        const uint64_t serial = port.withoutAddress.takeFirst(oldest);
        port.pins[At::AddressReady] = port.withoutAddress.any();
        return serial;
    }

    void takeFromPorts(const View& v, Set& examined) const {
        Core& q = v.core;
        forEachEvent(v, At::LoadAddress, [&](uint32_t port) {
            const uint64_t serial = takeAddress(v.loadPorts[port], q.firstLoad);
            v.load(serial).address = v.loadPorts[port].pins[At::Address];
            v.load(serial).addressed = 1;
            q.waiting.insert(serial);
            examined.insert(serial);
        });
        forEachEvent(v, At::LoadData, [&](uint32_t port) {
            const uint64_t serial = v.loadPorts[port].withDataDue.takeFirst(q.firstLoad);
            q.held.erase(serial);
            issue(q, serial);
            offerData(v, v.loadPorts[port]);
            // A load's room comes back only when all older loads have gone too.
            const uint64_t end = q.firstLoad + v.io[At::Loads];
            q.firstLoad = q.held.any() ? q.held.first(q.firstLoad) : end;
            v.io[At::Loads] = end - q.firstLoad;
        });
        forEachEvent(v, At::StoreAddress, [&](uint32_t port) {
            const uint64_t serial = takeAddress(v.storePorts[port], q.firstStore);
            Store& store = v.store(serial);
            store.address = v.storePorts[port].pins[At::Address];
            q.unaddressedStores.erase(serial);
            q.storesIn[store.address % buckets].insert(serial);
            examined = examined | std::exchange(store.blocked, {});
        });
        forEachEvent(v, At::StoreData, [&](uint32_t number) {
            Port& port = v.storePorts[number];
            const uint64_t serial = port.withDataDue.takeFirst(q.firstStore);
            port.pins[At::DataFlag] = port.withDataDue.any();
            v.store(serial).data = port.pins[At::Data];
            q.unfilledStores.erase(serial);
            examined = examined | std::exchange(v.store(serial).blocked, {});
        });
    }

    /// A store stays for the cycle after its write. No load waits for it by then.
    static void retireStore(const View& v) {
        Core& q = v.core;
        if (std::exchange(q.wrote, std::exchange(v.io[At::WriteTaken], 0))) {
            q.storesIn[v.store(q.firstStore).address % buckets].erase(q.firstStore);
            ++q.firstStore;
            --v.io[At::Stores];
        }
    }

    static void open(Port& port, uint64_t serial) {
        port.withoutAddress.insert(serial);
        port.withDataDue.insert(serial);
        port.pins[At::AddressReady] = 1;
    }

    static void allocate(const View& v, const Group& group) {
        Core& q = v.core;
        uint64_t load = q.firstLoad + v.io[At::Loads];
        uint64_t store = q.firstStore + v.io[At::Stores];
        uint32_t port = group.firstLoadPort;
        for (const uint32_t before : group.storesBefore) {
            q.held.insert(load);
            q.unanswered.insert(load);
            open(v.loadPorts[port], load);
            v.load(load).addressed = 0;
            v.load(load).port = port++;
            v.load(load++).storesBefore = store + before;
        }
        for (port = group.firstStorePort; port < group.firstStorePort + group.stores; ++port) {
            q.unaddressedStores.insert(store);
            q.unfilledStores.insert(store);
            open(v.storePorts[port], store);
            v.storePorts[port].pins[At::DataFlag] = 1;
            v.store(store++).port = port;
        }
        v.io[At::MostLoads] = std::max(v.io[At::MostLoads], v.io[At::Loads] = load - q.firstLoad);
        v.io[At::MostStores] =
            std::max(v.io[At::MostStores], v.io[At::Stores] = store - q.firstStore);
    }

    static void examine(const View& v, uint64_t serial) {
        Core& q = v.core;
        Load& load = v.load(serial);
        const Set suspects = q.unaddressedStores | q.storesIn[load.address % buckets];
        const auto oldest = static_cast<int64_t>(q.firstStore);
        for (auto end = static_cast<int64_t>(load.storesBefore);
             (end = suspects.endBelow(end, oldest)) > oldest;) {
            Store& store = v.store(--end);
            const bool addressed = !q.unaddressedStores.has(end);
            if (addressed && store.address != load.address)
                continue;
            if (addressed && !q.unfilledStores.has(end)) {
                load.data = store.data;
                q.bypassed.insert(serial);
                issue(q, serial);
            } else {
                store.blocked.insert(serial);
            }
            return;
        }
        q.clear.insert(serial);
    }

    static void offerRead(const View& v) {
        Core& q = v.core;
        v.io[At::ReadValid] = q.clear.any();
        if (q.clear.any()) {
            q.picked = q.clear.first(q.firstLoad);
            v.io[At::ReadAddress] = v.load(q.picked).address;
        }
    }

    static void offerWrite(const View& v) {
        const Core& q = v.core;
        const uint64_t serial = q.firstStore + q.wrote;
        const Store& store = v.store(serial);
        bool writes =
            q.wrote < v.io[At::Stores] && !(q.unaddressedStores | q.unfilledStores).has(serial);
        for (Set unanswered = q.unanswered; writes && unanswered.any();) {
            const Load& load = v.load(unanswered.takeFirst(q.firstLoad));
            if (load.storesBefore > serial)
                break; // this load and all after it are younger than the store
            writes = load.addressed && load.address != store.address;
        }
        v.io[At::WriteValid] = writes;
        v.io[At::WriteAddress] = store.address;
        v.io[At::WriteData] = store.data;
    }

    QueueLayout at_;
    size_t storePortsAt_, coreAt_;
    uint64_t loadWrap_, storeWrap_;
    size_t storesAt_;
    std::vector<Group> groups_;
};

template <class Use>
auto withDevice(const QueueShape& shape, Use use) {
    const uint32_t words = QueueLayout(shape).maskWords;
    return words == fewWords    ? use(std::make_shared<QueueDevice<fewWords>>(shape))
           : words == someWords ? use(std::make_shared<QueueDevice<someWords>>(shape))
                                : use(std::make_shared<QueueDevice<mostWords>>(shape));
}

} // namespace

size_t QueueShape::ports(Access kind) const {
    size_t count = 0;
    for (const std::vector<Access>& group : groups)
        count += std::ranges::count(group, kind);
    return count;
}

QueueLayout::QueueLayout(const QueueShape& shape)
    : loadPorts(shape.ports(Access::Load)), storePorts(shape.ports(Access::Store)),
      eventWords(limbsFor(std::max({loadPorts, storePorts, uint32_t(shape.groups.size()), 1U}))) {
    const uint64_t depth = std::max(shape.loadDepth, shape.storeDepth);
    maskWords = depth <= 64 * fewWords && eventWords == 1 ? fewWords
                : depth <= 64 * someWords                 ? someWords
                                                          : mostWords;
    firstPort = FixedWords + Events * eventWords;
    portStride = PortWords + 2 * maskWords;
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
