#include "logic/regions.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "logic/compile.h"

namespace sluice::logic {
namespace {

constexpr uint32_t none = UINT32_MAX;
/// Each region costs a jump in every cycle, and a copy of the netlist while it is made.
constexpr size_t mostRegions = 64;

class Splitter {
public:
    explicit Splitter(const Netlist& whole)
        : whole_(whole), cuts_(whole.cuts), loaded_(whole.registers.size()) {
        for (const Effect& effect : whole.effects)
            if (effect.action == Action::Load)
                loaded_[effect.target] = true;
    }

    std::vector<Netlist> split() {
        // A buffer with one region on both sides divides nothing, and stays in that region.
        while (true) {
            partition();
            const size_t before = cuts_.size();
            std::erase_if(cuts_, [&](const Cut& cut) { return !divides(cut); });
            if (cuts_.size() == before)
                break;
        }
        if (cuts_.empty())
            return {};

        Netlist shared = whole_;
        for (ArraySpec& array : shared.arrays)
            array.initial = {};
        const std::vector<std::vector<Effect>> parts = gatherEffects(shared);
        if (parts.size() > mostRegions)
            return {};
        std::vector<Netlist> regions;
        for (size_t i = 0; i < parts.size(); ++i) {
            const size_t firstCut = parts.size() - cuts_.size();
            auto region = build(shared, parts[i], i < firstCut ? none : i - firstCut);
            if (!region)
                return {};
            regions.push_back(std::move(*region));
        }
        return regions;
    }

private:
    /// The elements that are joined into regions are the nodes, registers, arrays and effects.
    uint32_t ofRegister(uint32_t reg) const { return whole_.nodes.size() + reg; }
    uint32_t ofArray(uint32_t array) const { return ofRegister(whole_.registers.size()) + array; }
    uint32_t ofEffect(uint32_t effect) const { return ofArray(whole_.arrays.size()) + effect; }

    uint32_t setOf(uint32_t element) {
        while (parents_[element] != element)
            element = parents_[element] = parents_[parents_[element]];
        return element;
    }
    void unite(uint32_t a, uint32_t b) { parents_[setOf(b)] = setOf(a); }

    uint32_t cutOf(const Effect& effect) const {
        return effect.action == Action::Load    ? cutOfRegister_[effect.target]
               : effect.action == Action::Write ? cutOfArray_[effect.target]
                                                : none;
    }

    /// A node is free if any region can compute it: from the registers of cut buffers alone.
    void findFreeNodes() {
        cutOfRegister_.assign(whole_.registers.size(), none);
        cutOfArray_.assign(whole_.arrays.size(), none);
        for (uint32_t i = 0; i < cuts_.size(); ++i) {
            std::fill_n(cutOfRegister_.begin() + cuts_[i].firstRegister, cuts_[i].registers, i);
            std::fill_n(cutOfArray_.begin() + cuts_[i].firstArray, cuts_[i].arrays, i);
        }
        free_.clear();
        for (const Node& node : whole_.nodes) {
            const bool operandsFree =
                std::ranges::all_of(whole_.operands(node), [&](Signal s) { return free_[s]; });
            free_.push_back(node.op == Op::Register ? cutOfRegister_[node.fields[0]] != none ||
                                                          (node.control && !loaded_[node.fields[0]])
                            : node.op == Op::Read
                                ? operandsFree && cutOfArray_[node.fields[1]] != none
                                : operandsFree);
        }
    }

    void partition() {
        findFreeNodes();
        parents_.resize(ofEffect(whole_.effects.size()));
        std::iota(parents_.begin(), parents_.end(), 0);
        std::vector<bool> needed(whole_.nodes.size());
        const auto use = [&](uint32_t user, Signal signal) {
            if (!free_[signal]) {
                needed[signal] = true;
                unite(user, signal);
            }
        };
        for (const Cut& cut : cuts_)
            for (const auto& [port, when] : cut.inputs) {
                use(port, port);
                use(port, when);
            }
        for (uint32_t i = 0; i < whole_.effects.size(); ++i) {
            const Effect& effect = whole_.effects[i];
            if (cutOf(effect) != none)
                continue;
            use(ofEffect(i), effect.enable);
            for (const Signal operand : whole_.operands(effect))
                use(ofEffect(i), operand);
            joinTarget(ofEffect(i), effect);
        }
        for (Signal signal = whole_.nodes.size(); signal-- > 0;) {
            const Node& node = whole_.nodes[signal];
            if (!needed[signal])
                continue;
            for (const Signal operand : whole_.operands(node))
                use(signal, operand);
            if (node.op == Op::Register)
                unite(signal, ofRegister(node.fields[0]));
            if (node.op == Op::Read && cutOfArray_[node.fields[1]] == none)
                unite(signal, ofArray(node.fields[1]));
        }
    }

    void joinTarget(uint32_t element, const Effect& effect) {
        if (effect.action == Action::Load)
            unite(element, ofRegister(effect.target));
        if (effect.action == Action::Write)
            unite(element, ofArray(effect.target));
        if (effect.action == Action::Step) {
            const DeviceSpec& device = whole_.devices[effect.target];
            for (uint32_t output = 0; output < device.outputs; ++output)
                unite(element, ofRegister(device.firstRegister + output));
        }
    }

    /// A cut's first input is its producer's valid, and its second its consumer's ready.
    bool divides(const Cut& cut) { return setOf(cut.inputs[0].port) != setOf(cut.inputs[1].port); }

    /// The effects of each region, the cuts' last. It adds the mailboxes to `shared`.
    std::vector<std::vector<Effect>> gatherEffects(Netlist& shared) {
        std::map<uint32_t, std::vector<Effect>> bySet;
        std::vector<std::vector<Effect>> ofCuts(cuts_.size());
        for (uint32_t i = 0; i < whole_.effects.size(); ++i) {
            const uint32_t cut = cutOf(whole_.effects[i]);
            (cut == none ? bySet[setOf(ofEffect(i))] : ofCuts[cut]).push_back(whole_.effects[i]);
        }
        for (const Cut& cut : cuts_)
            for (const auto& [port, when] : cut.inputs) {
                const auto mailbox = mailboxes_[port] =
                    static_cast<uint32_t>(shared.registers.size());
                shared.registers.push_back({Role::Data, 64, 0});
                bySet[setOf(port)].push_back(
                    {Action::Load, when, mailbox, static_cast<uint32_t>(shared.lists.size()), 1});
                shared.lists.push_back(port);
            }

        // Parts without control registers have one state between them, so they share a region.
        std::vector<std::vector<Effect>> parts(1);
        for (auto& [set, effects] : bySet) {
            if (std::ranges::any_of(effects,
                                    [&](const Effect& e) { return shared.loadsControl(e); }))
                parts.push_back(std::move(effects));
            else
                parts[0].insert(parts[0].end(), effects.begin(), effects.end());
        }
        if (parts[0].empty())
            parts.erase(parts.begin());
        parts.insert(parts.end(), ofCuts.begin(), ofCuts.end());
        return parts;
    }

    /// Has a buffer take its inputs from the mailboxes, and keep its registers where others read
    /// them.
    void isolate(Netlist& draft, const Cut& cut) const {
        for (uint32_t reg = cut.firstRegister; reg < cut.firstRegister + cut.registers; ++reg)
            draft.registers[reg].published = true;
        for (const auto& [port, when] : cut.inputs) {
            const auto mailbox = static_cast<Signal>(draft.nodes.size());
            draft.nodes.push_back({Op::Register, 64, false, {mailboxes_.at(port), 0, 0}});
            draft.nodes[port] = {
                port == cut.inputs[0].port || port == cut.inputs[1].port ? Op::Decide : Op::Wire,
                1,
                false,
                {mailbox, 0, 0}};
        }
    }

    /// Makes the buffers' control registers data, and decides the bits that come from them. False
    /// if more than a bit is needed, which no buffer that cuts valid and ready asks for.
    bool readBuffersAsData(Netlist& draft) const {
        bool possible = true;
        const auto decided = [&](Signal signal) {
            const Node& node = whole_.nodes[signal];
            if (!free_[signal] || !node.control || node.op == Op::Constant)
                return signal;
            const bool masked = node.op == Op::And && node.fields[1] == oneSignal;
            const bool topBit = node.op == Op::ShrU &&
                                whole_.nodes[node.fields[1]] == Node::constant(node.width - 1);
            possible &= node.width == 1 || isComparison(node.op) || masked || topBit;
            draft.nodes.push_back({Op::Decide, 1, false, {signal, 0, 0}});
            return static_cast<Signal>(draft.nodes.size() - 1);
        };
        std::vector<bool> needed(whole_.nodes.size());
        for (Effect& effect : draft.effects) {
            needed[effect.enable] = true;
            effect.enable = decided(effect.enable);
            for (Signal& operand : std::span(draft.lists).subspan(effect.first, effect.count)) {
                needed[operand] = true;
                operand = draft.loadsControl(effect) ? decided(operand) : operand;
            }
        }
        for (Signal signal = whole_.nodes.size(); signal-- > 0;) {
            Node node = whole_.nodes[signal];
            if (!needed[signal])
                continue;
            for (const Signal operand : whole_.operands(node))
                needed[operand] = true;
            if (node.op == Op::Register && cutOfRegister_[node.fields[0]] != none)
                node.control = false;
            if (node.control && !free_[signal] && isOperator(node.op))
                for (unsigned i = 0; i < arityOf(node.op); ++i)
                    node.fields[i] = decided(node.fields[i]);
            draft.nodes[signal] = node;
        }
        return possible;
    }

    std::optional<Netlist> build(const Netlist& shared, const std::vector<Effect>& effects,
                                 uint32_t cut) const {
        Netlist draft = shared;
        draft.cuts.clear();
        draft.effects = effects;
        std::vector<bool> own(draft.registers.size());
        for (const Effect& effect : effects)
            if (effect.action == Action::Load)
                own[effect.target] = true;
        for (uint32_t reg = 0; reg < loaded_.size(); ++reg)
            if (!own[reg] && loaded_[reg])
                draft.registers[reg].role = Role::Data;
        if (cut != none)
            isolate(draft, cuts_[cut]);
        else if (!readBuffersAsData(draft))
            return {};
        auto compiled = compile(draft, {}, Loads::All);
        return compiled ? std::optional(std::move(compiled->netlist)) : std::nullopt;
    }

    const Netlist& whole_;
    std::vector<Cut> cuts_;
    std::vector<bool> loaded_;
    std::vector<uint32_t> cutOfRegister_;
    std::vector<uint32_t> cutOfArray_;
    std::vector<bool> free_;
    std::vector<uint32_t> parents_;
    std::map<Signal, uint32_t> mailboxes_;
};

} // namespace

std::vector<Netlist> splitIntoRegions(const Netlist& whole) {
    return whole.cuts.empty() ? std::vector<Netlist>() : Splitter(whole).split();
}

} // namespace sluice::logic
