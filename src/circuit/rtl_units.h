// What a circuit knows of the user's RTL. src/rtl does the work.
#pragma once

#include <string>
#include <vector>

#include "support/source.h"
#include "support/type.h"

namespace sluice {

struct Circuit;

/// How an op finds its RTL.
struct RtlRequest {
    std::string unit;   ///< the label of its instance in a top level
    std::string module; ///< or else the op without its dialect, or the external function
    Location location;
    /// `hw.parameters`: numbers, `true`, `false`, and plain strings in quotes. Any other value is
    /// empty.
    std::vector<std::pair<std::string, std::string>> parameters = {};
    std::vector<std::string> operandNames = {}, resultNames = {};
    bool required = false; ///< sluice has no equations of its own for the op
};

/// What has come of that.
struct RtlFinding {
    /// From `Unknown` on, these are the reasons why a unit follows its RTL.
    enum class Kind : uint8_t { Same, Unchecked, Unknown, Differs, Asked };

    struct Register {
        std::string name;
        unsigned width;
    };

    Kind kind;
    std::string file = {};
    std::string detail = {};
    std::vector<Register> registers = {};

    bool isImported() const { return kind >= Kind::Unknown; }
};

/// One of Dynamatic's `ii_monitor` instances, which watches the selects of a loop's muxes.
struct LoopMonitor {
    std::string label;
    uint64_t depth, maxDepth;
    std::vector<uint64_t> entries = {};  ///< the selects that come into the loop from outside
    std::vector<uint32_t> channels = {}; ///< their numbers
};

/// The RTL that is at hand. Any number of threads may load circuits with it.
class RtlUnits {
public:
    virtual ~RtlUnits() = default;

    /// Whether it has a body for an op of that function.
    virtual bool covers(const std::string& function, const RtlRequest& request) = 0;
    /// Integers of the right widths, and control.
    virtual std::vector<Type> resultTypes(const std::string& function,
                                          const RtlRequest& request) = 0;
    /// Checks or imports each unit that has a request. If the function was bound before, as when it
    /// is loaded again with other buffers, its units get what they got then.
    virtual void bind(Circuit& function) = 0;
    virtual std::vector<LoopMonitor> monitorsOf(const Circuit& function) = 0;
};

} // namespace sluice
