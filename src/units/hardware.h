#pragma once

#include <map>
#include <optional>

#include "logic/compile.h"
#include "units/insight.h"

namespace sluice::units {

/// What an array holds at the start.
struct Contents {
    std::vector<int64_t> shape; ///< the type's, with a dynamic size filled in
    Limbs values;               ///< words that are left out are 0
    bool given = false;         ///< by the user, and not by the file
};

/// Takes what a probe reports, in the order of cycles. The run may be further on by then.
using Handler = std::function<void(uint64_t cycle, LimbSpan values)>;

struct Switch {
    uint32_t reg;
    bool value;
};

/// A circuit on its way to a netlist, and the table that turns the netlist's probes back into units
/// and channels. Its user drives the circuit's ports and adds probes, and then compiles it.
class Hardware {
public:
    Hardware(const Circuit& circuit, const IdVector<MemoryId, Contents>& contents,
             bool withInsight);

    const Circuit& circuit() const { return circuit_; }
    logic::Builder& logic() { return logic_; }
    /// Null unless it was asked for.
    Insight* insight() const { return insight_.get(); }
    const Link& link(ChannelId channel) const { return links_[channel]; }
    const logic::Array& array(MemoryId memory) const { return arrays_[memory]; }
    std::span<const int64_t> shape(MemoryId memory) const { return shapes_[memory]; }

    void report(Bit when, const std::vector<Word>& values, Handler handler);
    void fault(UnitId unit, Bit when, const std::vector<Word>& values, Describe describe);
    /// `message` must outlive the run.
    void warn(UnitId unit, Bit when, std::string_view message);
    /// A bit that holds from cycle `first` to before `end`. It is switched from outside the
    /// netlist, so the other cycles pay nothing for it. Only probes may depend on it.
    Bit during(uint64_t first, uint64_t end);
    /// Makes a word readable in the netlist. Valid, ready and transfer signals always are.
    void keep(Word word);

    /// Refuses a ring with no buffer, and settles loops through `ready`.
    logic::Compiled compile();

    void handle(uint32_t tag, uint64_t cycle, LimbSpan values) const {
        handlers_[tag](cycle, values);
    }
    /// What `during` needs done, by rising cycle.
    const std::multimap<uint64_t, Switch>& switches() const { return switches_; }
    std::vector<Diagnostic> warnings() const;
    const Diagnostic* firstFault() const {
        return faults_.empty() ? nullptr : &faults_.begin()->second;
    }

private:
    void resolveLoops();
    void stopAt(Bit when, const std::vector<Word>& values,
                std::function<Diagnostic(LimbSpan)> explain);
    std::string inCycle(uint64_t cycle) const;

    const Circuit& circuit_;
    logic::Builder logic_;
    std::unique_ptr<Insight> insight_;
    IdVector<ChannelId, Link> links_;
    IdVector<MemoryId, logic::Array> arrays_;
    IdVector<MemoryId, std::vector<int64_t>> shapes_;
    std::vector<logic::Signal> kept_;
    std::vector<Handler> handlers_;
    std::multimap<uint64_t, Switch> switches_;
    /// By cycle and then by tag, since engines report within a cycle in any order.
    using Messages = std::multimap<std::pair<uint64_t, size_t>, Diagnostic>;
    Messages warnings_;
    Messages faults_;
};

} // namespace sluice::units
