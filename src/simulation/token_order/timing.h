#pragma once

#include "simulation/token_order/flow.h"

namespace sluice::token_order {

/// The times of an edge of a flow, without its data.
///
/// A base below the number of the flow's times is that slot at the edge's start. Those above are
/// the nodes.
struct Timing {
    struct Node {
        enum class Kind : uint8_t {
            Max,
            Either, ///< `a` if the condition holds, and else `b`
            Later,  ///< no earlier than `a`, which `b` also is
            Unknown,
        };
        Kind kind = Kind::Unknown;
        Term a = {}, b = {};
        code::Value condition = code::noValue;
        code::Value value = code::noValue; ///< in the block
    };

    Timing(const Flow& flow, const code::Block& block);

    std::vector<Node> nodes;
    std::vector<std::pair<uint32_t, Term>> stores;
};

} // namespace sluice::token_order
