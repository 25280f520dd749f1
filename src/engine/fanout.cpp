#include "engine/fanout.h"

#include <numeric>

namespace sluice::engine {
namespace {

using namespace logic;

template <class Visit>
void forEachEdge(const Netlist& netlist, Fanout::Reach reach, Visit visit) {
    const auto nodes = static_cast<uint32_t>(netlist.nodes.size());
    uint32_t reader = 0;
    for (const Node& node : netlist.nodes) {
        if (reach != Fanout::Reach::Control || (node.control && node.op != Op::Decide)) {
            for (const Signal operand : netlist.operands(node))
                visit(operand, reader);
            if (node.op == Op::Read)
                visit(nodes + node.fields[1], reader);
        }
        ++reader;
    }
    for (const Effect& effect : netlist.effects) {
        visit(effect.enable, reader);
        if (reach == Fanout::Reach::Everything)
            for (const Signal operand : netlist.operands(effect))
                visit(operand, reader);
        ++reader;
    }
}

} // namespace

Fanout::Fanout(const Netlist& netlist, Reach reach)
    : nodes_(static_cast<uint32_t>(netlist.nodes.size())),
      starts_(nodes_ + netlist.arrays.size() + 1),
      registerSignals_(netlist.registers.size(), noSignal) {
    forEachEdge(netlist, reach, [&](uint32_t signal, uint32_t) { ++starts_[signal]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    readers_.resize(starts_.back());
    forEachEdge(netlist, reach,
                [&](uint32_t signal, uint32_t reader) { readers_[--starts_[signal]] = reader; });

    for (const Signal signal : netlist.signals())
        if (netlist.nodes[signal].op == Op::Register)
            registerSignals_[netlist.nodes[signal].fields[0]] = signal;
}

} // namespace sluice::engine
