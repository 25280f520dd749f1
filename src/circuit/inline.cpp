#include "circuit/inline.h"

#include <algorithm>
#include <unordered_map>

#include "support/limits.h"
#include "support/text.h"

namespace sluice {
namespace {

/// Counts the units that inlining would make, so that too many are refused before any is made.
class Census {
public:
    explicit Census(const FindCallee& findCallee) : findCallee_(findCallee) {}

    uint64_t unitsOf(const Circuit& function, Location use, unsigned depth) {
        if (const auto [entry, isNew] = sizes_.try_emplace(&function, underWay); !isNew) {
            if (entry->second == underWay)
                fail(use, "@{} instantiates itself, so its hardware would have no end",
                     function.name);
            return entry->second;
        }
        if (depth > limits::nesting)
            fail(use, "instances are nested deeper than the limit of {}", limits::nesting);
        uint64_t units = 0;
        for (const Unit& unit : function.units) {
            units += 1;
            if (unit.is(UnitRole::Instance))
                units += unitsOf(findCallee_(unit), unit.location, depth + 1);
            if (units > limits::units)
                fail(unit.location, "once inlined, @{} has more than the limit of {} units",
                     function.name, grouped(limits::units));
        }
        return sizes_[&function] = units;
    }

private:
    static constexpr uint64_t underWay = UINT64_MAX;
    const FindCallee& findCallee_;
    std::unordered_map<const Circuit*, uint64_t> sizes_;
};

/// Copies every body into one circuit, and notes which channels meet at the ports of instances.
/// Each chain of such channels then becomes its first.
class Inliner {
public:
    Inliner(const Circuit& top, const FindCallee& findCallee)
        : flat_(top), findCallee_(findCallee) {
        flat_.units = {};
        flat_.channels = {};
        flat_.memories = {};
        copy(top, {0}, nullptr);
    }

    Circuit finish(const Behaviour& wire) {
        IdVector<ChannelId, ChannelId> merged(channels_.size());
        const auto mergeChain = [&](ChannelId first) {
            const ChannelId kept = flat_.channels.add(channels_[first]);
            merged[first] = kept;
            for (ChannelId next = onward_[first.index]; next && !merged[next];
                 next = onward_[next.index]) {
                merged[next] = kept;
                flat_.channels[kept].fixed |= channels_[next].fixed;
                if (!channels_[next].added)
                    flat_.aliases.push_back({channels_[next].name, channels_[next].scope, kept});
            }
        };
        for (const Unit& unit : units_)
            for (const ChannelId output : unit.outputs)
                mergeChain(output);
        for (const auto& [output, location] : instanceOutputs_) {
            if (merged[output])
                continue;
            mergeChain(output);
            units_.push_back({"instance",
                              wire,
                              channels_[output].name,
                              location,
                              channels_[output].scope,
                              {output},
                              {output}});
        }
        for (Unit& unit : units_) {
            for (auto* pins : {&unit.inputs, &unit.outputs})
                for (ChannelId& channel : *pins)
                    channel = merged[channel];
            flat_.add(std::move(unit));
        }
        return std::move(flat_);
    }

private:
    /// `instance` is the unit that this copy replaces, with its channels already renumbered.
    void copy(const Circuit& function, ScopeId scope, const Unit* instance) {
        const auto firstChannel = static_cast<uint32_t>(channels_.size());

        for (const Channel& channel : function.channels)
            channels_[channels_.add(channel)].scope = scope;
        const IdVector<MemoryId, MemoryId> memories = copyMemories(function, scope, instance);
        onward_.resize(channels_.size());

        std::unordered_map<uint32_t, unsigned> copies;
        size_t argument = 0;
        size_t result = 0;
        for (Unit unit : function.units) {
            unit.scope = scope;
            for (auto* pins : {&unit.inputs, &unit.outputs})
                for (ChannelId& channel : *pins)
                    channel.index += firstChannel;
            if (unit.memory)
                unit.memory = memories[unit.memory];
            for (MemoryId& array : unit.calls.arrays)
                array = memories[array];

            if (unit.is(UnitRole::Instance))
                copyCallee(unit, copies[unit.calls.callee]++);
            else if (instance && unit.is(UnitRole::Argument))
                onward_[instance->inputs[argument++].index] = unit.outputs[0];
            else if (instance && unit.is(UnitRole::Result))
                onward_[unit.inputs[0].index] = instance->outputs[result++];
            else
                keep(std::move(unit), argument, result);
        }
    }

    /// What each memory of the function becomes: a new one, or the one that the instance was
    /// handed.
    IdVector<MemoryId, MemoryId> copyMemories(const Circuit& function, ScopeId scope,
                                              const Unit* instance) {
        IdVector<MemoryId, MemoryId> memories(function.memories.size());
        size_t handed = 0;
        for (const Port& port : function.arguments) {
            if (!instance || !port.memory)
                continue;
            if (handed == instance->calls.arrays.size())
                refuse(instance->location, "sluice does not model an array that is passed to an "
                                           "instance in a legacy file");
            Memory& memory =
                flat_.memories[memories[port.memory] = instance->calls.arrays[handed++]];
            memory.read |= function.memories[port.memory].read;
            memory.written |= function.memories[port.memory].written;
        }
        for (const MemoryId id : function.memories.ids())
            if (!memories[id])
                flat_.memories[memories[id] = flat_.memories.add(function.memories[id])].scope =
                    scope;
        return memories;
    }

    void copyCallee(const Unit& instance, unsigned number) {
        const Circuit& callee = findCallee_(instance);
        if (callee.results.size() != instance.outputs.size())
            refuse(instance.location,
                   "sluice does not model an instance of a function that waits for its memories");

        for (const ChannelId output : instance.outputs)
            instanceOutputs_.emplace_back(output, instance.location);
        copy(callee, flat_.scopes.add({fmt::format("{}.{}", callee.name, number), instance.scope}),
             &instance);
    }

    void keep(Unit unit, size_t& argument, size_t& result) {
        const UnitId id{static_cast<uint32_t>(units_.size())};
        if (unit.is(UnitRole::Argument)) {
            while (flat_.arguments[argument].memory)
                ++argument;
            flat_.arguments[argument++].unit = id;
        }
        if (unit.is(UnitRole::Result))
            flat_.results[result++].unit = id;
        units_.push_back(std::move(unit));
    }

    Circuit flat_;
    const FindCallee& findCallee_;
    std::vector<Unit> units_;
    IdVector<ChannelId, Channel> channels_;
    std::vector<ChannelId> onward_; ///< the channel on the other side of the port that ends each
    std::vector<std::pair<ChannelId, Location>> instanceOutputs_;
};

} // namespace

Circuit inlineInstances(const Circuit& top, const FindCallee& findCallee, const Behaviour& wire) {
    if (Census(findCallee).unitsOf(top, top.location, 0) == top.units.size() &&
        std::ranges::count(top.units, UnitRole::Instance, &Unit::role) == 0)
        return top;
    return Inliner(top, findCallee).finish(wire);
}

} // namespace sluice
