// Changes to a loaded circuit. Options and trials make them in the same way, so a change that a
// trial has found does the same when it is given as an option.
#pragma once

#include <variant>

#include "circuit/rewriter.h"

namespace sluice::units {

/// Other slots, latency or depths for a unit that has such a knob. Only a queue has two numbers.
struct TurnKnob {
    UnitId unit;
    std::array<uint32_t, 2> value;
};

struct SetBandwidth {
    UnitId unit;
    Bandwidth bandwidth;
};

struct AddBuffer {
    enum class Kind : uint8_t {
        Ideal,  ///< room without latency
        Delay,  ///< a cycle for each slot
        OfFile, ///< what the file's dialect offers as room
    };
    ChannelId channel;
    uint64_t slots;
    Kind kind = Kind::Ideal;
};

/// Room without latency on every channel where it is of use.
struct AddRoomEverywhere {
    uint64_t slots;
};

/// The file with so many slots at each of its sites. It is read again, so that what is judged is
/// what the user gets.
struct Rewrite {
    const Rewriter* rewriter;
    std::vector<uint64_t> slots;
    bool ideal;
};

/// Other equations for a unit.
struct Replace {
    UnitId unit;
    Behaviour behaviour;
};

/// Two inputs of a unit change places.
struct SwapInputs {
    UnitId unit;
    uint32_t one, other;
};

/// An input gets a copy of each token of another channel, and its own tokens are dropped.
struct Reconnect {
    Pin input;
    ChannelId source;
};

/// Token N of a channel gets value N, and those after them the last.
struct Substitute {
    ChannelId channel;
    std::shared_ptr<const Limbs> values;
};

using Edit = std::variant<TurnKnob, SetBandwidth, AddBuffer, AddRoomEverywhere, Rewrite, Replace,
                          SwapInputs, Reconnect, Substitute>;
using Edits = std::vector<Edit>;

/// Units and channels keep their ids, but for `Rewrite`.
void applyEdit(Circuit& circuit, const Edit& edit);
Circuit edited(const Circuit& circuit, const Edits& edits);

} // namespace sluice::units
