// Dynamatic's load-store queue.
//
// A block announces its accesses as a group, in program order. Addresses and data then arrive in
// any order. Stores go to memory in order. A load goes as soon as no older store can conflict with
// it, or copies the data of the store that does.
//
// No output depends on an input of the same cycle. So a step takes the cycle's transfers, and then
// works out all outputs for the next.
//
// The hardware has two rings with head and tail pointers. Here every access has a serial number,
// and bit 0 of each mask is the oldest entry. "The first from the head on" is then a count of
// trailing zeros, and no depth needs to be a power of two. The hardware also compares every load's
// address with every store's. Here a load only remembers the youngest store that might conflict
// with it, which can only move to older ones.

#include "units/lsq_device.h"

#include <algorithm>

#include "support/limits.h"

namespace sluice::units::dynamatic {
namespace {

/// One bit for each entry of a queue. With one word, all of this is single instructions.
template <size_t words>
struct Mask {
    uint64_t word[words];

    template <class Combine>
    Mask with(const Mask& other, Combine combine) const {
        Mask result{};
        for (size_t i = 0; i < words; ++i)
            result.word[i] = combine(word[i], other.word[i]);
        return result;
    }
    Mask operator&(const Mask& other) const { return with(other, std::bit_and()); }
    Mask operator|(const Mask& other) const { return with(other, std::bit_or()); }
    Mask operator-(const Mask& other) const {
        return with(other, [](uint64_t a, uint64_t b) { return a & ~b; });
    }

    bool any() const { return std::ranges::any_of(word, std::identity()); }
    bool has(uint64_t bit) const { return word[bit / 64 % words] >> (bit % 64) & 1; }
    void set(uint64_t bit) { word[bit / 64 % words] |= uint64_t{1} << (bit % 64); }
    void clear(uint64_t bit) { word[bit / 64 % words] &= ~(uint64_t{1} << (bit % 64)); }

    /// The lowest bit. There must be one.
    uint64_t first() const {
        size_t i = 0;
        while (i + 1 < words && word[i] == 0)
            ++i;
        return 64 * i + std::countr_zero(word[i]);
    }
    uint64_t takeFirst() {
        const uint64_t bit = first();
        word[bit / 64 % words] &= word[bit / 64 % words] - 1;
        return bit;
    }
    /// Drops the lowest `count` bits, for a count below the size of the mask.
    void drop(uint64_t count) {
        const auto at = [&](size_t i) { return i < words ? word[i] : 0; };
        const size_t whole = count / 64 % words;
        for (size_t i = 0; i < words; ++i)
            word[i] = at(i + whole) >> (count % 64) | at(i + whole + 1) << 1 << (63 - count % 64);
    }
};

struct LoadEntry {
    uint64_t address;
    uint64_t data;
    uint64_t storesBefore; ///< the serial number of the first younger store
    uint64_t suspects;     ///< the stores from this serial number on do not conflict with it
};

struct StoreEntry {
    uint64_t address;
    uint64_t data;
};

/// A depth must be below the size of a mask.
template <size_t words>
class QueueDevice final : public logic::Device {
public:
    explicit QueueDevice(const QueueShape& shape)
        : at_(shape), loadDepth_(shape.loadDepth), storeDepth_(shape.storeDepth),
          loadWrap_(std::bit_ceil(loadDepth_) - 1), storeWrap_(std::bit_ceil(storeDepth_) - 1),
          loadPortsAt_(at_.inputsEnd + sizeof(Core) / 8),
          storePortsAt_(loadPortsAt_ + words * at_.loads),
          loadsAt_(storePortsAt_ + words * at_.stores), storesAt_(loadsAt_ + 4 * (loadWrap_ + 1)) {
        uint32_t loadPort = 0;
        uint32_t storePort = 0;
        for (const std::vector<Access>& accesses : shape.groups) {
            Group group{loadPort, storePort, 0, 0, {}};
            for (const Access access : accesses) {
                if (access == Access::Load)
                    group.storesBefore.push_back(group.stores);
                ++(access == Access::Load ? group.loads : group.stores);
            }
            loadPort += group.loads;
            storePort += group.stores;
            groups_.push_back(std::move(group));
        }
    }

    size_t size() const { return storesAt_ + 2 * (storeWrap_ + 1); }

    void step(uint64_t* block) const override {
        const View view = viewOf(block);
        Core core = *view.core;
        takeTransfers(core, view);
        issue(core, view);
        driveOutputs(core, view);
        *view.core = core;
    }

    std::vector<QueueEntry> entries(uint64_t* block) const {
        const View v = viewOf(block);
        const Core& q = *v.core;
        const auto portOf = [](const Bits* ports, uint64_t bit) {
            uint32_t port = 0;
            while (!ports[port].has(bit))
                ++port;
            return port;
        };
        std::vector<QueueEntry> all;
        uint64_t stores = 0;
        const auto addStoresUpTo = [&](uint64_t serial) {
            for (; q.firstStore + stores < serial; ++stores)
                all.push_back({Access::Store, portOf(v.storePorts, stores),
                               q.storeAddressed.has(stores), q.storeFilled.has(stores)});
        };
        for (Bits loads = q.allocated; loads.any();) {
            const uint64_t bit = loads.takeFirst();
            addStoresUpTo(load(q, v, bit).storesBefore);
            all.push_back({Access::Load, portOf(v.loadPorts, bit), q.addressed.has(bit),
                           q.answered.has(bit)});
        }
        addStoresUpTo(q.firstStore + q.storeCount);
        return all;
    }

private:
    using Bits = Mask<words>;

    struct Core {
        Bits allocated, addressed, issued, answered, bypassed; ///< loads
        Bits storeAddressed, storeFilled;
        uint64_t firstLoad, loadSpan; ///< the oldest load's serial number; entries up to the tail
        uint64_t firstStore, storeCount;
        uint64_t picked;  ///< the load that is offered to memory
        uint64_t awaited; ///< the load that a reply is for
        uint64_t wrote;   ///< the oldest store went to memory in the cycle before
    };
    struct Group {
        uint32_t firstLoadPort = 0, firstStorePort = 0, loads = 0, stores = 0;
        std::vector<uint32_t> storesBefore; ///< for each of its loads
    };
    /// The device's words. All these types consist of nothing but 64-bit words.
    struct View {
        uint64_t* io;
        Core* core;
        Bits* loadPorts; ///< the entries of each port
        Bits* storePorts;
        LoadEntry* loads;
        StoreEntry* stores;
    };

    View viewOf(uint64_t* block) const {
        return {block,
                reinterpret_cast<Core*>(block + at_.inputsEnd),
                reinterpret_cast<Bits*>(block + loadPortsAt_),
                reinterpret_cast<Bits*>(block + storePortsAt_),
                reinterpret_cast<LoadEntry*>(block + loadsAt_),
                reinterpret_cast<StoreEntry*>(block + storesAt_)};
    }
    LoadEntry& load(const Core& q, const View& v, uint64_t bit) const {
        return v.loads[(q.firstLoad + bit) & loadWrap_];
    }
    StoreEntry& store(const Core& q, const View& v, uint64_t bit) const {
        return v.stores[(q.firstStore + bit) & storeWrap_];
    }

    [[gnu::always_inline]] void takeTransfers(Core& q, const View& v) const {
        const uint64_t memory = v.io[at_.events];
        q.issued = q.issued | q.bypassed;
        q.answered = q.answered | q.bypassed;
        if (const uint64_t bit = q.awaited - q.firstLoad;
            memory >> at_.replied & 1 && bit < q.loadSpan) {
            q.answered.set(bit);
            load(q, v, bit).data = v.io[at_.replyData];
        }
        if (memory >> at_.readTaken & 1)
            q.issued.set(q.picked - q.firstLoad);
        q.awaited = q.picked;

        const Group* arriving = nullptr;
        for (uint32_t word = 0; word < limbsFor(at_.eventBits); ++word) {
            const uint64_t ofPorts = word ? ~uint64_t{0} : ~maskOf(at_.loadAddressTaken);
            for (uint64_t bits = v.io[at_.events + word] & ofPorts; bits; bits &= bits - 1) {
                if (const uint32_t event = 64 * word + std::countr_zero(bits);
                    event < at_.groupTaken)
                    takeFromPort(q, v, event);
                else
                    arriving = &groups_[event - at_.groupTaken];
            }
        }
        retire(q, v);
        q.wrote = memory >> at_.writeTaken & 1;
        if (arriving)
            allocate(q, v, *arriving);
    }

    [[gnu::always_inline]] void takeFromPort(Core& q, const View& v, uint32_t event) const {
        if (event < at_.loadDataTaken) {
            const uint32_t port = event - at_.loadAddressTaken;
            const uint64_t bit = (v.loadPorts[port] - q.addressed).first();
            q.addressed.set(bit);
            load(q, v, bit).address = v.io[at_.loadAddress + port];
        } else if (event < at_.storeAddressTaken) {
            q.allocated.clear(v.loadPorts[event - at_.loadDataTaken].takeFirst());
        } else if (event < at_.storeDataTaken) {
            const uint32_t port = event - at_.storeAddressTaken;
            const uint64_t bit = (v.storePorts[port] - q.storeAddressed).first();
            q.storeAddressed.set(bit);
            store(q, v, bit).address = v.io[at_.storeAddress + port];
        } else {
            const uint32_t port = event - at_.storeDataTaken;
            const uint64_t bit = (v.storePorts[port] - q.storeFilled).first();
            q.storeFilled.set(bit);
            store(q, v, bit).data = v.io[at_.storeData + port];
        }
    }

    /// A load's room comes back only when all older loads have gone too.
    [[gnu::always_inline]] void retire(Core& q, const View& v) const {
        if (const uint64_t gone = q.allocated.any() ? q.allocated.first() : q.loadSpan) {
            q.allocated.drop(gone);
            q.addressed.drop(gone);
            q.issued.drop(gone);
            q.answered.drop(gone);
            for (Bits& entries : std::span(v.loadPorts, at_.loads))
                entries.drop(gone);
            q.firstLoad += gone;
            q.loadSpan -= gone;
        }
        if (q.wrote) {
            q.storeAddressed.drop(1);
            q.storeFilled.drop(1);
            for (Bits& entries : std::span(v.storePorts, at_.stores))
                entries.drop(1);
            ++q.firstStore;
            --q.storeCount;
        }
    }

    [[gnu::always_inline]] void allocate(Core& q, const View& v, const Group& group) const {
        for (uint32_t k = 0; k < group.loads; ++k, ++q.loadSpan) {
            q.allocated.set(q.loadSpan);
            v.loadPorts[group.firstLoadPort + k].set(q.loadSpan);
            LoadEntry& entry = load(q, v, q.loadSpan);
            entry.suspects = entry.storesBefore =
                q.firstStore + q.storeCount + group.storesBefore[k];
        }
        for (uint32_t k = 0; k < group.stores; ++k)
            v.storePorts[group.firstStorePort + k].set(q.storeCount++);
        v.io[at_.mostLoads] = std::max(v.io[at_.mostLoads], q.loadSpan);
        v.io[at_.mostStores] = std::max(v.io[at_.mostStores], q.storeCount);
    }

    [[gnu::always_inline]] void issue(Core& q, const View& v) const {
        bool reads = false;
        q.bypassed = {};
        for (Bits waiting = q.addressed - q.issued; waiting.any();) {
            const uint64_t bit = waiting.takeFirst();
            LoadEntry& entry = load(q, v, bit);
            auto youngest = static_cast<int64_t>(entry.suspects - q.firstStore) - 1;
            while (youngest >= 0 && q.storeAddressed.has(youngest) &&
                   store(q, v, youngest).address != entry.address)
                --youngest;
            entry.suspects = q.firstStore + youngest + 1;
            if (youngest < 0 && !reads) {
                reads = true;
                q.picked = q.firstLoad + bit;
                v.io[at_.readAddress] = entry.address;
            } else if (youngest >= 0 && (q.storeAddressed & q.storeFilled).has(youngest)) {
                q.bypassed.set(bit);
                entry.data = store(q, v, youngest).data;
            }
        }
        v.io[at_.readValid] = reads;

        const StoreEntry& next = store(q, v, q.wrote);
        bool writes = (q.storeAddressed & q.storeFilled).has(q.wrote);
        for (Bits unanswered = q.allocated - q.answered; writes && unanswered.any();) {
            const uint64_t bit = unanswered.takeFirst();
            const LoadEntry& entry = load(q, v, bit);
            if (entry.storesBefore > q.firstStore + q.wrote)
                break; // this load and all after it are younger than the store
            writes = q.addressed.has(bit) && entry.address != next.address;
        }
        v.io[at_.writeValid] = writes;
        v.io[at_.writeAddress] = next.address;
        v.io[at_.writeData] = next.data;
    }

    [[gnu::always_inline]] void driveOutputs(const Core& q, const View& v) const {
        uint64_t* const io = v.io;
        io[at_.busy] = q.wrote | q.bypassed.any() | (q.awaited != q.picked);
        io[at_.empty] = (q.loadSpan | q.storeCount) == 0;
        uint64_t* ready = io + at_.groupReady;
        for (const Group& group : groups_)
            *ready++ = (q.loadSpan + group.loads <= loadDepth_) &
                       (q.storeCount + group.stores <= storeDepth_);
        for (uint32_t port = 0; port < at_.loads; ++port) {
            const Bits entries = v.loadPorts[port];
            const uint64_t oldest = entries.any() ? entries.first() : 0;
            io[at_.loadAddressReady + port] = (entries - q.addressed).any();
            io[at_.loadDataValid + port] = (entries & q.answered).has(oldest);
            io[at_.loadData + port] = load(q, v, oldest).data;
        }
        for (uint32_t port = 0; port < at_.stores; ++port) {
            io[at_.storeAddressReady + port] = (v.storePorts[port] - q.storeAddressed).any();
            io[at_.storeDataReady + port] = (v.storePorts[port] - q.storeFilled).any();
        }
    }

    QueueLayout at_;
    uint64_t loadDepth_, storeDepth_, loadWrap_, storeWrap_;
    size_t loadPortsAt_, storePortsAt_, loadsAt_, storesAt_;
    std::vector<Group> groups_;
};

/// Hands `use` a device with the narrowest masks that will do.
template <class Use>
auto withDevice(const QueueShape& shape, Use use) {
    const uint64_t depth = std::max(shape.loadDepth, shape.storeDepth);
    return depth < 64    ? use(std::make_shared<QueueDevice<1>>(shape))
           : depth < 320 ? use(std::make_shared<QueueDevice<5>>(shape))
                         : use(std::make_shared<QueueDevice<limits::queueEntries / 64 + 1>>(shape));
}

} // namespace

size_t QueueShape::ports(Access kind) const {
    size_t count = 0;
    for (const std::vector<Access>& group : groups)
        count += std::ranges::count(group, kind);
    return count;
}

QueueLayout::QueueLayout(const QueueShape& shape)
    : groups(shape.groups.size()), loads(shape.ports(Access::Load)),
      stores(shape.ports(Access::Store)), loadDataTaken(loadAddressTaken + loads),
      storeAddressTaken(loadDataTaken + loads), storeDataTaken(storeAddressTaken + stores),
      groupTaken(storeDataTaken + stores), eventBits(groupTaken + groups),
      loadAddressReady(groupReady + groups), loadDataValid(loadAddressReady + loads),
      loadData(loadDataValid + loads), storeAddressReady(loadData + loads),
      storeDataReady(storeAddressReady + stores), outputs(storeDataReady + stores),
      replyData(outputs), loadAddress(replyData + 1), storeAddress(loadAddress + loads),
      storeData(storeAddress + stores), events(storeData + stores),
      inputsEnd(events + limbsFor(eventBits)) {}

std::vector<QueueEntry> entriesOf(const QueueShape& shape, Limbs words) {
    return withDevice(shape, [&](const auto& device) { return device->entries(words.data()); });
}

logic::DeviceSpec makeQueueDevice(const QueueShape& shape) {
    return withDevice(shape, [layout = QueueLayout(shape)](const auto& device) {
        Limbs initial(device->size());
        device->step(initial.data()); // with no events, this only sets the outputs
        return logic::DeviceSpec{device, std::move(initial), layout.outputs,
                                 layout.inputsEnd - layout.outputs};
    });
}

} // namespace sluice::units::dynamatic
