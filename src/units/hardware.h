#pragma once

#include <map>
#include <optional>

#include "logic/compile.h"
#include "units/insight.h"
#include "units/record.h"
#include "units/rules.h"

namespace sluice::units {

/// The dimensions of each memory: its type's, with a dynamic size filled in.
using Shapes = IdVector<MemoryId, std::vector<int64_t>>;

/// Takes what a probe reports, in the order of cycles. The run may be further on by then.
using Handler = std::function<void(Record& record, uint64_t cycle, LimbSpan values)>;

struct Switch {
    logic::RegisterId reg;
    bool value;
};

/// What the units state beside their equations takes time to note down, and few runs need it.
struct Notes {
    bool lineages = false;
    bool rules = false;
    bool contents = false;
};

/// A circuit on its way to a netlist, and the table that turns the netlist's probes back into units
/// and channels. Its user drives the circuit's ports and adds probes, and then compiles it.
class Hardware {
public:
    /// The channels in `cut` have a second link for their consumer, and the user joins the two.
    Hardware(const Circuit& circuit, Shapes shapes, Notes notes = {},
             std::span<const ChannelId> cut = {});

    const Circuit& circuit() const { return circuit_; }
    logic::Builder& logic() { return logic_; }
    Insight& insight() { return insight_; }
    const Insight& insight() const { return insight_; }
    bool notesContents() const { return notesContents_; }
    /// Null unless they are noted.
    Rules* rules() { return rules_ ? &*rules_ : nullptr; }
    const Link& link(ChannelId channel) const { return links_[channel]; }
    const Link& linkInto(ChannelId channel) const {
        const auto far = farLinks_.find(channel);
        return far == farLinks_.end() ? links_[channel] : far->second;
    }
    const logic::Array& array(MemoryId memory) const { return arrays_[memory]; }
    std::span<const int64_t> shape(MemoryId memory) const { return shapes_[memory]; }

    void report(Bit when, const std::vector<Word>& values, Handler handler);
    void fault(UnitId unit, Bit when, const std::vector<Word>& values, Describe describe);
    /// Gives the flag that it has warned.
    Flag warn(UnitId unit, Bit when, std::string_view message);
    /// A bit that holds from cycle `first` to before `end`. It is switched from outside the
    /// netlist, so the other cycles pay nothing for it. Only probes may depend on it.
    Bit during(uint64_t first, uint64_t end);
    /// Makes a word readable in the netlist. Valid, ready and transfer signals always are.
    void keep(Word word);

    /// Says that all that is added from now on only looks on.
    void beginProbes() { core_ = {logic_.draft().effects.size(), kept_.size()}; }
    /// Refuses a ring with no buffer, and settles loops through `ready`.
    logic::Compiled compile(bool keepsEquations = false);
    /// The draft, in which each channel still has wires of its own, if that was kept.
    const logic::Netlist& equations() const { return equations_; }

    /// How many reports there are so far. Each has its number as its tag.
    size_t tags() const { return handlers_.size(); }
    void handle(Record& record, uint32_t tag, uint64_t cycle, LimbSpan values) const {
        handlers_[tag](record, cycle, values);
    }
    /// What `during` needs done, by rising cycle.
    const std::multimap<uint64_t, Switch>& switches() const { return switches_; }
    /// Those that hold for every run.
    const std::vector<Diagnostic>& warnings() const { return warnings_; }

private:
    void resolveLoops();
    void stopAt(Bit when, const std::vector<Word>& values,
                std::function<Diagnostic(LimbSpan)> explain);
    std::string inCycle(uint64_t cycle) const;

    const Circuit& circuit_;
    logic::Builder logic_;
    Insight insight_;
    bool notesContents_;
    std::optional<Rules> rules_;
    IdVector<ChannelId, Link> links_;
    std::map<ChannelId, Link> farLinks_;
    IdVector<MemoryId, logic::Array> arrays_;
    Shapes shapes_;
    std::vector<logic::Signal> kept_;
    std::vector<Handler> handlers_;
    std::multimap<uint64_t, Switch> switches_;
    logic::Core core_;
    logic::Netlist equations_;
    std::vector<Diagnostic> warnings_;
};

} // namespace sluice::units
