#pragma once

#include "engine/code/block.h"
#include "engine/state.h"
#include "units/hardware.h"

namespace sluice::token_order {

namespace code = engine::code;
using LinkId = uint32_t; ///< the index of a channel
constexpr uint32_t none = UINT32_MAX;

/// Some values as a function of the tokens that a unit takes. It is cut out of the equations.
struct Formula {
    /// A load is a limb of a token: the link is the upper half of its number, and the limb the
    /// lower.
    code::Block steps = {};
    std::vector<code::Value> results = {};
    std::vector<LinkId> needs = {};
    LinkId copies = none; ///< if the results are just this link's token
    bool readsArray = false;
};

/// Cuts formulas out of a draft netlist.
class FormulaCutter {
public:
    explicit FormulaCutter(units::Hardware& hardware);

    LinkId linkOf(const units::Link& link) const { return wires_[link.valid.signal].link; }
    /// The value of some words in a cycle in which the `taken` inputs and the `given` outputs all
    /// transfer, no other channel is valid, and the unit's flags are clear.
    Formula cut(std::span<const logic::Word> words, std::span<const LinkId> taken,
                std::span<const LinkId> given);

private:
    struct Wire {
        LinkId link = none;
        uint32_t limb = none; ///< none for valid and ready
    };
    enum class Part : uint8_t { None, Taken, Given };

    code::Value valueOf(logic::Signal root, Formula& formula);
    code::Value leaf(logic::Signal signal, Formula& formula) const;

    const logic::Netlist& draft_;
    std::vector<Wire> wires_; ///< of each signal
    std::vector<Part> parts_; ///< of each link
    std::vector<code::Value> values_;
    std::vector<logic::Signal> defined_;
    std::vector<logic::Signal> stack_;
};

/// The value of a step that is no load.
uint64_t evaluateStep(const code::Block& steps, const code::Instruction& step, LimbSpan values,
                      const logic::Netlist& netlist, const engine::State& state);

} // namespace sluice::token_order
