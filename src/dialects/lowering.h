#pragma once

#include <unordered_set>

#include "dialects/dialect.h"
#include "dialects/functions.h"

namespace sluice::dialects {

/// Checks one function and makes its token graph. A value with several uses gets a fork, and an
/// unused one a sink. Instances stay single units.
Circuit lowerFunction(const Functions& functions, const Function& function, const Dialect& dialect,
                      const BuildOptions& options);

/// The state of `lowerFunction`. Ops see it through an `OpSite`.
struct Lowering {
    /// An SSA value. It becomes a channel, unless it is an array.
    struct Value {
        Type type;
        Location location;
        std::string name;
        const ir::Operation* definer = nullptr; ///< null for an argument
        ChannelId channel = {};
        MemoryId memory = {};
        std::vector<Pin> uses = {};
    };
    struct Group {
        uint32_t first;
        uint32_t count;
    };

    const Functions& functions;
    const Function& function;
    const Dialect& dialect;
    const BuildOptions& options;
    Circuit circuit = {};
    std::vector<Value> values = {};
    std::unordered_map<std::string_view, Group> groups = {};
    std::unordered_set<std::string_view> noted = {};
    std::unordered_set<std::string> memoryNames = {};
    bool returned = false;

    Value& valueOf(const ir::Operand& operand);
    ChannelId channelOf(Value& value);
};

} // namespace sluice::dialects
