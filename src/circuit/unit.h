#pragma once

#include <array>
#include <optional>
#include <string>

#include "circuit/behaviour.h"
#include "circuit/rtl_units.h"
#include "support/id.h"
#include "support/source.h"

namespace sluice {

using UnitId = Id<struct Unit>;
using ChannelId = Id<struct Channel>;
using MemoryId = Id<struct Memory>;
using ScopeId = Id<struct Scope>;

/// What sizing may do to a buffer of the file.
enum class Room : uint8_t {
    Fixed,
    Resizable, ///< it breaks a path, so one slot must stay
    Removable,
};

/// How many requests a memory behind ports can work on, over all its ports.
struct Bandwidth {
    uint32_t outstanding = 0; ///< that it has not answered yet; 0 for any number
    uint32_t banks = 0;       ///< 0 if no two requests are in each other's way
    uint32_t interval = 1;    ///< the least cycles between two requests to one bank

    bool isLimited() const { return outstanding > 0 || banks > 0; }
    bool operator==(const Bandwidth&) const = default;
};

/// How much a buffer or a queue can hold, and how far that may be changed.
struct Capacity {
    uint32_t slots = 0; ///< of a buffer, as its op counts them
    Room room = Room::Fixed;
    /// Of a queue, for loads and for stores: those that it has, and the least that its groups need.
    std::array<uint32_t, 2> depths = {}, leastDepths = {};
    Bandwidth bandwidth = {};
};

/// What the file says of a unit's op, for those who compare or rewrite files.
struct OpText {
    std::string_view detail = {}; ///< a constant's value or a comparison's predicate
    uint32_t slotsAt = 0;         ///< the offset of the number of slots
    uint32_t end = 0;
    int block = -1; ///< Dynamatic's basic block
};

/// What an instance stands for, until it is inlined.
struct Instantiation {
    uint32_t callee = 0;               ///< by its position in the file
    std::vector<MemoryId> arrays = {}; ///< that it is handed, in the order of the arguments
};

/// A node of the token graph.
struct Unit {
    std::string_view op;
    Behaviour behaviour = {};
    std::string name = {};
    Location location = {};
    ScopeId scope = {0};
    std::vector<ChannelId> inputs = {};
    std::vector<ChannelId> outputs = {};
    MemoryId memory = {}; ///< the array that a memory unit serves
    uint32_t initialTokens = 0;
    bool added = false; ///< by sluice; it has the name and place of the unit before it
    /// What its knob has been turned to. Only a queue has two numbers.
    std::optional<std::array<uint32_t, 2>> setting = {};

    Capacity capacity = {};
    OpText text = {};
    Instantiation calls = {};
    std::shared_ptr<const RtlRequest> request = {}; ///< if there is RTL for it
    std::shared_ptr<const RtlFinding> rtl = {};

    UnitRole role() const { return behaviour.role; }
    bool is(UnitRole wanted) const { return behaviour.role == wanted; }
    const Traits& traits() const { return behaviour.traits; }
    bool isImported() const { return rtl && rtl->isImported(); }
    bool isAddedBuffer() const { return added && is(UnitRole::Buffer); }
};

} // namespace sluice
