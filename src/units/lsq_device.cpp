// The queue of lsq_plain.h, on bit masks.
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

#include "units/wide_mask.h"

namespace sluice::units::dynamatic {
namespace {

using At = QueueLayout;

/// With `onePair`, there is one group of one load and one store, so no loop over ports is left.
template <class Mask, bool onePair = false>
class MaskQueue final : public QueueDevice {
public:
    explicit MaskQueue(const QueueShape& of)
        : QueueDevice(of), storePortsAt_(at.portWord(Access::Store, 0, At::Address)),
          coreAt_(at.portWord(Access::Store, at.storePorts, At::Address)),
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

    size_t ownWords() const override { return coreAt_ + (sizeof(Core) + ring_ * sizeof(Pair)) / 8; }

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

    PlainQueue read(const uint64_t* block) const override {
        const View v = viewOf(const_cast<uint64_t*>(block));
        const Core& q = v.core;
        const uint64_t firstLoad = block[At::FirstLoad];
        const uint64_t firstStore = block[At::FirstStore];
        const auto among = [&](uint64_t load) {
            return static_cast<int64_t>(load - firstLoad) < 0 ? PlainQueue::gone : load - firstLoad;
        };
        const auto countFrom = [](uint64_t first, const Mask& below) {
            return static_cast<uint32_t>(std::max(first, masks::first(~below)) - first);
        };
        PlainQueue queue{
            {}, {}, among(q.picked), among(q.awaited), q.wrote != 0, block[At::WriteValid] != 0};
        for (uint64_t position = firstLoad; position < block[At::EndOfLoads]; ++position) {
            const auto isIn = [&](const Mask& mask) {
                return static_cast<bool>(mask & masks::only<Mask>(position));
            };
            const Load& load = v.load(position);
            queue.loads.push_back(
                {.port = static_cast<uint32_t>(load.port),
                 .suspects = isIn(q.addressedLoads) ? 0 : countFrom(firstStore, load.olderStores),
                 .hasAddress = isIn(q.addressedLoads),
                 .mayRead = isIn(q.clear),
                 .hasCopied = isIn(q.bypassed),
                 .hasData = isIn(q.answered),
                 .hasLeft = isIn(q.left),
                 .address = load.address,
                 .data = load.data});
        }
        for (uint64_t position = firstStore; position < block[At::EndOfStores]; ++position) {
            const Mask bit = masks::only<Mask>(position);
            const Store& store = v.store(position);
            queue.stores.push_back(
                {static_cast<uint32_t>(store.port), countFrom(firstLoad, store.olderLoads),
                 static_cast<bool>(q.addressedStores & bit),
                 static_cast<bool>(q.filledStores & bit), store.address, store.data});
            for (Mask blocked = store.blocked; blocked;) {
                PlainQueue::Load& load = queue.loads[takeOldest(blocked).position - firstLoad];
                load.suspects = queue.stores.size();
                load.searches = true;
                load.matches = queue.stores.back().hasAddress;
            }
        }
        queue.forEachDatum([](PlainQueue::Data /*data*/, size_t /*place*/) {});
        return queue;
    }

    void write(const PlainQueue& queue, uint64_t* block) const override {
        const View v = viewOf(block);
        Core& q = v.core;
        std::fill(block + coreAt_, block + ownWords(), 0);
        for (Port& port : std::span(v.loadPorts, at.loadPorts + at.storePorts))
            port.withoutAddress = port.offered = port.due = {};
        for (uint32_t word = 0; word < At::FixedWords; ++word)
            block[word] = queue.output(at, word).value_or(block[word]);
        std::tie(q.picked, q.awaited, q.wrote) =
            std::tuple(queue.picked, queue.awaited, queue.wrote);
        const auto add = [](Mask& mask, size_t position, bool holds) {
            mask |= holds ? masks::only<Mask>(position) : Mask{};
        };
        for (size_t i = 0; i < queue.stores.size(); ++i) {
            const PlainQueue::Store& store = queue.stores[i];
            v.store(i) = {
                store.address, store.data, store.port, masks::below<Mask>(store.olderLoads), {}};
            add(q.addressedStores, i, store.hasAddress);
            add(q.storesIn[store.address % buckets], i, store.hasAddress);
            add(q.filledStores, i, store.hasData);
            add(v.storePorts[store.port].withoutAddress, i, !store.hasAddress);
            add(v.storePorts[store.port].due, i, !store.hasData);
        }
        for (size_t i = 0; i < queue.loads.size(); ++i) {
            const PlainQueue::Load& load = queue.loads[i];
            Port& port = v.loadPorts[load.port];
            v.load(i) = {load.address, load.data, load.port, masks::below<Mask>(load.suspects)};
            add(q.addressedLoads, i, load.hasAddress);
            add(q.clear, i, load.mayRead);
            add(q.bypassed, i, load.hasCopied);
            add(q.answered, i, load.hasData);
            add(q.left, i, load.hasLeft);
            add(v.store(load.suspects - 1).blocked, i, load.searches);
            add(port.withoutAddress, i, !load.hasAddress);
            add(port.offered, i, !port.due && !load.hasLeft && load.hasData);
            add(port.due, i, !load.hasLeft);
        }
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
            block + (narrow ? uint32_t{At::FixedWords} + At::Events : at.firstPort));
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
        for (uint32_t first = 0; first < 64 * (narrow ? 1 : at.eventWords); first += 64)
            for (uint64_t bits = std::exchange(v.io[at.eventWord(event, first)], 0); bits;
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
            for (Port& port : std::span(v.loadPorts, at.loadPorts))
                move(port.withoutAddress, port.due, port.offered);
            for (uint64_t i = 0; i <= v.wrap; ++i)
                move(v.store(i).olderLoads, v.store(i).blocked);
            for (uint64_t* position :
                 {&block[At::FirstLoad], &block[At::EndOfLoads], &q.picked, &q.awaited})
                *position -= half;
        }
        if (block[At::FirstStore] >= half) {
            move(q.addressedStores, q.filledStores);
            std::ranges::for_each(q.storesIn, move);
            for (Port& port : std::span(v.storePorts, at.storePorts))
                move(port.withoutAddress, port.due);
            for (uint64_t i = 0; i <= v.wrap; ++i)
                move(v.load(i).olderStores);
            block[At::FirstStore] -= half;
            block[At::EndOfStores] -= half;
        }
    }

    size_t storePortsAt_, coreAt_;
    uint64_t ring_; ///< a power of two up to `half`, so that moving down moves no entry
    std::vector<Group> groups_;
};

} // namespace

std::shared_ptr<const QueueDevice> makeQueueDevice(const QueueShape& shape) {
    constexpr auto sizes = At::maskSizes;
    const QueueLayout at(shape);
    if (at.maskWords == 1 && shape.groups.size() == 1 && at.loadPorts == 1 && at.storePorts == 1)
        return std::make_shared<MaskQueue<uint64_t, true>>(shape);
    switch (at.maskWords) {
    case sizes[0]: return std::make_shared<MaskQueue<uint64_t>>(shape);
    case sizes[1]: return std::make_shared<MaskQueue<masks::Wide<sizes[1]>>>(shape);
    case sizes[2]: return std::make_shared<MaskQueue<masks::Wide<sizes[2]>>>(shape);
    default: return std::make_shared<MaskQueue<masks::Wide<sizes[3]>>>(shape);
    }
}

} // namespace sluice::units::dynamatic
