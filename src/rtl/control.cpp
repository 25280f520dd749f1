#include "rtl/control.h"

#include <algorithm>
#include <set>
#include <utility>

namespace sluice::rtl {

namespace {

using logic::Netlist;
using logic::Node;
using logic::Op;
using logic::Signal;

/// For each node, whether its value is always 0 or 1.
std::vector<bool> findSingleBits(const Netlist& netlist) {
    Limbs possible;
    std::vector<bool> single;
    for (const Node& node : netlist.nodes) {
        const auto [a, b, c] = node.fields;
        possible.push_back(node.op == Op::Constant   ? node.value()
                           : node.op == Op::Register ? maskOf(node.width)
                           : node.op == Op::Decide   ? 1
                           : isOperator(node.op)
                               ? possibleBits(node.op, node.width, possible[a], possible[b],
                                              possible[c], netlist.nodes[b].op == Op::Constant)
                               : UINT64_MAX);
        single.push_back(possible.back() <= 1);
    }
    return single;
}

/// The operands that its value is made of. A select's condition only chooses.
std::span<const Signal> ingredientsOf(const Netlist& netlist, const Node& node) {
    return netlist.operands(node).subspan(node.op == Op::Select ? 1 : 0);
}

/// Whether a register feeds itself through an adder, as a pointer or a counter does.
bool counts(const Netlist& netlist, Signal reg, Signal next) {
    std::set<std::pair<Signal, bool>> seen;
    for (std::vector<std::pair<Signal, bool>> open{{next, false}}; !open.empty();) {
        const auto [signal, added] = open.back();
        open.pop_back();
        if (signal == reg && added)
            return true;
        const Node& node = netlist.nodes[signal];
        if (signal > reg && !isComparison(node.op) &&
            seen.emplace(signal, added).second) // earlier nodes cannot use it
            for (const Signal operand : ingredientsOf(netlist, node))
                open.emplace_back(operand, added || node.op == Op::Add || node.op == Op::Sub);
    }
    return false;
}

void markData(const Gates& gates, Division& division) {
    const Netlist& netlist = gates.netlist;
    std::vector<bool> bringsData(netlist.registers.size());
    for (size_t i = 0; i < gates.connections.size(); ++i)
        for (const logic::RegisterId input : gates.inputs[i])
            bringsData[input] = !gates.connections[i].isControl();
    for (const Signal signal : netlist.signals())
        if (const Node& node = netlist.nodes[signal]; node.op == Op::Register) {
            const Signal next = division.next[node.fields[0]];
            division.data[signal] = next == logic::noSignal
                                        ? bringsData[node.fields[0]]
                                        : node.width > 1 && counts(netlist, signal, next);
        }

    const std::vector<bool> single = findSingleBits(netlist);
    const auto isData = [&](Signal signal) -> bool { return division.data[signal]; };
    const auto becomesData = [&](const Node& node) {
        if (node.op == Op::Register)
            return division.next[node.fields[0]] != logic::noSignal &&
                   isData(division.next[node.fields[0]]);
        if (!isOperator(node.op))
            return node.op == Op::Read || node.op == Op::Call;
        // A gate of one bit is data only if all that it gets is.
        const auto operands = ingredientsOf(netlist, node);
        const bool gate =
            std::ranges::all_of(operands, [&](Signal s) -> bool { return single[s]; });
        const auto isFixedOrData = [&](Signal s) {
            return isData(s) || netlist.nodes[s].op == Op::Constant;
        };
        return std::ranges::any_of(operands, isData) &&
               (!gate || std::ranges::all_of(operands, isFixedOrData));
    };
    for (bool grown = true; std::exchange(grown, false);)
        for (const Signal signal : netlist.signals())
            if (!isData(signal) && becomesData(netlist.nodes[signal]))
                division.data[signal] = grown = true;
}

void markSteering(const Gates& gates, Division& division) {
    const Netlist& netlist = gates.netlist;
    std::vector<Signal> open;
    for (size_t i = 0; i < gates.connections.size(); ++i)
        if (gates.connections[i].isControl())
            open.insert(open.end(), gates.outputs[i].begin(), gates.outputs[i].end());
    for (const logic::Effect& effect : netlist.effects)
        open.push_back(effect.enable);

    while (!open.empty()) {
        const Signal signal = open.back();
        open.pop_back();
        if (signal == logic::noSignal || division.data[signal] || division.steers[signal])
            continue;
        division.steers[signal] = true;
        const Node& node = netlist.nodes[signal];
        std::ranges::copy(netlist.operands(node), std::back_inserter(open));
        if (node.op == Op::Register)
            open.push_back(division.next[node.fields[0]]);
    }
}

} // namespace

Division divide(const Gates& gates) {
    const Netlist& netlist = gates.netlist;
    Division division{std::vector<bool>(netlist.nodes.size()),
                      std::vector<bool>(netlist.nodes.size()),
                      std::vector(netlist.registers.size(), logic::noSignal)};
    for (const logic::Effect& effect : netlist.effects)
        if (effect.action == logic::Action::Load)
            division.next[effect.target] = netlist.operands(effect)[0];
    markData(gates, division);
    markSteering(gates, division);
    return division;
}

} // namespace sluice::rtl
