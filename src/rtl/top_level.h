// The top level that Dynamatic writes. Each op is an instance there, with its name as the label,
// and each channel a few signals.
#pragma once

#include <unordered_map>

#include "circuit/circuit.h"
#include "rtl/part.h"

namespace sluice::rtl {

/// The top level is not that of this circuit.
struct Stale {
    std::string why;
};

class TopLevel {
public:
    explicit TopLevel(const HdlFile& file);

    const HdlFile& file() const { return file_; }
    const Instance* instanceOf(std::string_view unit) const;
    std::vector<Type> resultTypes(std::string_view unit) const;
    /// The name that the signals of a channel start with.
    std::string signalOf(const Circuit& function, ChannelId channel) const;
    /// The instances that only look on, and have no op.
    const std::vector<Instance>& monitors() const { return monitors_; }

    /// Throws `Stale` if it has an instance that the function has no op for.
    void requireNoOtherInstance(const Circuit& function) const;

    /// The instance of a unit, with a port for each signal. Throws `Stale` if those are not its
    /// channels, and `ToolFailure` for signals that sluice has no place for.
    std::pair<Part::Cut, Connections> cutOut(const Circuit& function, const Unit& unit) const;

private:
    const Net* netNamed(const std::string& name) const;
    void findResults();

    std::map<std::string, Connection> signalsOf(const Circuit& function, const Unit& unit) const;

    HdlFile file_;
    std::vector<Net> nets_;
    std::unordered_map<std::string, size_t> positions_;
    std::map<std::string, Instance> instances_;
    std::vector<Instance> monitors_;
    std::unordered_map<std::string, std::vector<std::string>> results_; ///< by label
};

} // namespace sluice::rtl
