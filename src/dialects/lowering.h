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
        uint32_t result = 0;                    ///< which of the definer's it is
        ChannelId channel = {};
        MemoryId memory = {};
        std::vector<Pin> uses = {};
        std::vector<Use> usesInText = {};
        bool served = false; ///< an op has it as its array
        bool fixed = false;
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
    std::unordered_set<std::string> noted = {};
    std::unordered_set<std::string> memoryNames = {};
    bool returned = false;

    Value& valueOf(const ir::Operand& operand);
    ChannelId channelOf(Value& value);
    /// Makes the value an array, if it is not one yet.
    MemoryId arrayOf(Value& value);
    MemoryId addMemory(std::string name, const Type& type, Location location);
};

} // namespace sluice::dialects
