#include "circuit/loops.h"

#include <map>
#include <set>

#include "circuit/graph.h"

namespace sluice {
namespace {

class LoopFinder {
public:
    explicit LoopFinder(const Circuit& circuit)
        : circuit_(circuit), component_(componentsOf(tokenGraph(
                                 circuit, Direction::Downstream,
                                 [&](ChannelId id) {
                                     return circuit.consumer(id).role() !=
                                            UnitRole::Memory; // or all its users would be one ring
                                 }))),
          arrived_(circuit.channels.size(), UINT32_MAX) {
        for (const UnitId id : circuit.units.ids())
            members_[component_[id.index]].push_back(id);
    }

    std::vector<Loop> find() {
        std::vector<Loop> loops;
        std::map<UnitId, size_t> steering; // the loop of each decision
        std::set<uint32_t> headed;         // components
        for (const UnitRole role : {UnitRole::Merge, UnitRole::Mux, UnitRole::Buffer})
            for (const UnitId id : circuit_.units.ids()) {
                const uint32_t component = component_[id.index];
                if (circuit_.units[id].role() != role || members_[component].size() == 1)
                    continue;
                if (role == UnitRole::Buffer) {
                    if (circuit_.units[id].initialTokens > 0 && headed.insert(component).second)
                        loops.push_back({id, {}});
                } else if (const auto loop = steering.find(decisionOf(id));
                           loop != steering.end()) {
                    headed.insert(component);
                    loops[loop->second].companions.push_back(id);
                } else if (auto edges = backEdges(id, members_[component]); !edges.empty()) {
                    steering[decisionOf(id)] = loops.size();
                    headed.insert(component);
                    loops.push_back({id, std::move(edges)});
                }
            }
        return loops;
    }

private:
    /// The unit that makes a mux's selects, or a merge itself.
    UnitId decisionOf(UnitId id) const {
        if (circuit_.units[id].is(UnitRole::Merge))
            return id;
        for (size_t steps = 0; steps < circuit_.units.size(); ++steps) {
            id = circuit_.channels[circuit_.units[id].inputs[0]].from.unit;
            if (circuit_.units[id].inputs.size() != 1 || circuit_.units[id].traits().constant)
                break;
        }
        return id;
    }

    bool canFire(UnitId id, UnitId header) const {
        const Unit& unit = circuit_.units[id];
        const auto has = [&](ChannelId channel) {
            return arrived_[channel] == header.index ||
                   component_[circuit_.channels[channel].from.unit.index] != component_[id.index];
        };
        if (unit.is(UnitRole::Merge) || unit.is(UnitRole::Sharer) || unit.is(UnitRole::Opaque) ||
            speculates(unit.role()))
            return std::ranges::any_of(unit.inputs, has);
        if (unit.is(UnitRole::Mux))
            return has(unit.inputs[0]) &&
                   std::any_of(unit.inputs.begin() + 1, unit.inputs.end(), has);
        return unit.initialTokens > 0 || std::ranges::all_of(unit.inputs, has);
    }

    /// Lets tokens spread through the component as far as they can without the header, and without
    /// the other muxes of its decision.
    std::vector<ChannelId> backEdges(UnitId header, const std::vector<UnitId>& members) {
        const UnitId decision = decisionOf(header);
        for (std::vector<UnitId> waiting = members; !waiting.empty();) {
            const UnitId id = waiting.back();
            waiting.pop_back();
            const Unit& unit = circuit_.units[id];
            if (id == header || unit.outputs.empty() || arrived_[unit.outputs[0]] == header.index ||
                !canFire(id, header) || (unit.is(UnitRole::Mux) && decisionOf(id) == decision))
                continue;
            for (const ChannelId output : unit.outputs) {
                arrived_[output] = header.index;
                if (const UnitId next = circuit_.channels[output].to.unit;
                    component_[next.index] == component_[id.index])
                    waiting.push_back(next);
            }
        }
        const Unit& unit = circuit_.units[header];
        std::vector<ChannelId> edges;
        for (size_t i = unit.is(UnitRole::Mux) ? 1 : 0; i < unit.inputs.size(); ++i)
            if (arrived_[unit.inputs[i]] != header.index &&
                component_[circuit_.channels[unit.inputs[i]].from.unit.index] ==
                    component_[header.index])
                edges.push_back(unit.inputs[i]);
        // A header is entered from somewhere. A unit with nothing but such inputs is in a body.
        return edges.size() + (unit.is(UnitRole::Mux) ? 1 : 0) < unit.inputs.size()
                   ? edges
                   : std::vector<ChannelId>();
    }

    const Circuit& circuit_;
    std::vector<uint32_t> component_;
    std::map<uint32_t, std::vector<UnitId>> members_;
    IdVector<ChannelId, uint32_t> arrived_; ///< the header without which a token gets there
};

} // namespace

std::vector<Loop> findProgramLoops(const Circuit& circuit) {
    return LoopFinder(circuit).find();
}

} // namespace sluice
