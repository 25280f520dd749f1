#include "logic/compile.h"

#include <algorithm>

#include "logic/simplifier.h"
#include "support/source.h"

namespace sluice::logic {
namespace {

class Compiler {
public:
    explicit Compiler(Netlist& draft)
        : draft_(draft), simplifier_(result_.netlist, draft.nodes.size()),
          loadOf_(draft.registers.size(), none), needed_(draft.effects.size()),
          read_(draft.registers.size()) {
        result_.signals.assign(draft.nodes.size(), noSignal);
    }

    std::optional<Compiled> run(std::span<const Signal> kept, Core core) {
        const size_t effects = draft_.effects.size();
        for (uint32_t i = 0; i < effects; ++i)
            if (draft_.effects[i].action == Action::Load)
                loadOf_[draft_.effects[i].target] = i;
        core = {std::min(core.effects, effects), std::min(core.kept, kept.size())};
        if (!translateRoots(0, core.effects, kept.first(core.kept)))
            return {};
        result_.inCore = read_;
        for (const DeviceSpec& spec : draft_.devices)
            std::fill_n(result_.inCore.begin() + spec.firstRegister, spec.initial.size(), true);
        if (!translateRoots(core.effects, effects, kept.subspan(core.kept)))
            return {};

        Netlist& netlist = result_.netlist;
        netlist.registers = std::move(draft_.registers);
        netlist.arrays = std::move(draft_.arrays);
        netlist.functions = std::move(draft_.functions);
        netlist.devices = std::move(draft_.devices);
        netlist.tallies = draft_.tallies;
        for (uint32_t i = 0; i < draft_.effects.size(); ++i)
            if (needed_[i])
                addEffect(draft_.effects[i]);
        return std::move(result_);
    }

private:
    static constexpr uint32_t none = UINT32_MAX;
    static constexpr Signal underWay{noSignal - 1};

    void need(uint32_t effect) {
        needed_[effect] = true;
        pending_.push_back(effect);
    }

    /// Translates a range of the effects and some signals, with the loads that they depend on.
    bool translateRoots(size_t first, size_t end, std::span<const Signal> kept) {
        for (size_t i = first; i < end; ++i)
            if (draft_.effects[i].action != Action::Load)
                need(i);
        bool acyclic = translateAll(kept);
        while (acyclic && !pending_.empty()) {
            const Effect& effect = draft_.effects[pending_.back()];
            pending_.pop_back();
            acyclic = translate(effect.enable) && translateAll(draft_.operands(effect));
        }
        return acyclic;
    }

    bool translateAll(std::span<const Signal> signals) {
        return std::ranges::all_of(signals, [&](Signal signal) { return translate(signal); });
    }

    /// Depth first, on a stack of its own: a path can be as long as the circuit.
    bool translate(Signal root) {
        std::vector<Signal>& became = result_.signals;
        if (became[root] == noSignal)
            stack_.push_back(root);
        while (!stack_.empty()) {
            const Signal signal = stack_.back();
            became[signal] = underWay;
            const Node& node = draft_.nodes[signal];
            require(node.op != Op::Wire || node.fields[0] != noSignal, "a wire is not driven");
            const auto operands = draft_.operands(node);
            const auto missing =
                std::ranges::find_if(operands, [&](Signal s) { return became[s] >= underWay; });
            if (missing == operands.end()) {
                became[signal] = rewrite(node);
                stack_.pop_back();
            } else if (became[*missing] == underWay) {
                return false;
            } else {
                stack_.push_back(*missing);
            }
        }
        return true;
    }

    Signal rewrite(Node node) {
        if (node.op == Op::Register)
            read_[node.fields[0]] = true;
        if (node.op == Op::Register && loadOf_[node.fields[0]] != none)
            need(loadOf_[node.fields[0]]);
        if (node.op == Op::Call)
            node = Node::call(node.fields[0], copyList(draft_.operands(node)), node.fields[2]);
        for (unsigned i = 0; i < arityOf(node.op); ++i)
            node.fields[i] = result_.signals[node.fields[i]];
        return simplifier_.add(node);
    }

    uint32_t copyList(std::span<const Signal> signals) {
        std::vector<Signal>& lists = result_.netlist.lists;
        for (const Signal signal : signals)
            lists.push_back(result_.signals[signal]);
        return static_cast<uint32_t>(lists.size() - signals.size());
    }

    void addEffect(Effect effect) {
        Netlist& netlist = result_.netlist;
        effect.enable = result_.signals[effect.enable];
        effect.first = copyList(draft_.operands(effect));
        if (netlist.loadsControl(effect)) {
            // Enabling a control register only when it changes makes an idle unit cost nothing.
            const uint8_t width = netlist.registers[effect.target].width;
            const Signal now = simplifier_.add(Node::ofRegister(effect.target, width, true));
            Signal& next = netlist.lists[effect.first];
            if (effect.enable != oneSignal)
                next = simplifier_.add({Op::Select, 1, true, {effect.enable, next, now}});
            effect.enable =
                simplifier_.add({width == 1 ? Op::Xor : Op::Ne, width, true, {now, next}});
        }
        require(netlist.nodes[effect.enable].control, "data reaches control without a decision");
        if (effect.enable != zeroSignal)
            netlist.effects.push_back(effect);
    }

    Netlist& draft_;
    Compiled result_;
    Simplifier simplifier_;
    std::vector<uint32_t> loadOf_;
    std::vector<bool> needed_;
    std::vector<bool> read_; ///< of each register
    std::vector<uint32_t> pending_;
    std::vector<Signal> stack_;
};

} // namespace

std::optional<Compiled> compile(Netlist& draft, std::span<const Signal> kept, Core core) {
    return Compiler(draft).run(kept, core);
}

} // namespace sluice::logic
