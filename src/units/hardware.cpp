#include "units/hardware.h"

#include <unordered_map>
#include <unordered_set>

#include "logic/loops.h"
#include "support/limits.h"
#include "support/text.h"
#include "units/wavering.h"

namespace sluice::units {
namespace {

/// A diagnostic at the first op of a combinational loop, with a note on each op along it.
Diagnostic describeRing(const Circuit& circuit, const IdVector<ChannelId, Link>& links,
                        const std::vector<logic::Signal>& ring) {
    std::unordered_map<logic::Signal, size_t> positions;
    for (size_t i = 0; i < ring.size(); ++i)
        positions[ring[i]] = i;
    std::vector<std::optional<Diagnostic>> steps(ring.size());
    for (const ChannelId id : circuit.channels.ids()) {
        const auto note = [&](logic::Signal signal, const Unit& driver, std::string_view what) {
            if (const auto at = positions.find(signal); at != positions.end() && !driver.added)
                steps[at->second] = noteAt(driver.location, "'{}' passes on the {} of {}",
                                           driver.op, what, circuit.nameOf(circuit.channels[id]));
        };
        note(links[id].valid.signal, circuit.producer(id), "valid");
        note(links[id].ready.signal, circuit.consumer(id), "ready");
    }

    constexpr size_t mostNotes = 40;
    Diagnostic diagnostic = errorAt(circuit.location, "");
    size_t count = 0;
    for (auto& step : steps)
        if (step && ++count <= mostNotes)
            diagnostic.notes.push_back(std::move(*step));
    if (count > 0)
        diagnostic.place = diagnostic.notes.front().place;
    if (count > mostNotes)
        diagnostic.notes.push_back(noteAt({}, "and {} more", counted(count - mostNotes, "op")));
    return diagnostic;
}

/// The signals through which a combinational loop may pass, and is then settled. Besides ready,
/// these are the offers of speculation's units: buffer placement takes them to break a ring.
std::vector<logic::Signal> toleratedInLoops(const Circuit& circuit,
                                            const IdVector<ChannelId, Link>& links) {
    const bool placed = circuit.slots() > 0;
    std::vector<logic::Signal> signals;
    for (const ChannelId id : circuit.channels.ids()) {
        signals.push_back(links[id].ready.signal);
        if (!placed || !speculates(circuit.producer(id).role()))
            continue;
        signals.push_back(links[id].valid.signal);
        for (unsigned i = 0; i < links[id].token.limbs(); ++i)
            signals.push_back(links[id].token.limb(i).signal);
    }
    return signals;
}

/// Says what is true of a ring of valid signals: it has no buffer, or none of the right kind.
std::string whyRingLoops(const Circuit& circuit, const IdVector<ChannelId, Link>& links,
                         const std::vector<logic::Signal>& ring) {
    const std::unordered_set<logic::Signal> signals(ring.begin(), ring.end());
    std::vector<std::string> buffers;
    for (const ChannelId id : circuit.channels.ids())
        if (const Unit& unit = circuit.producer(id);
            unit.is(UnitRole::Buffer) && !unit.added && signals.contains(links[id].valid.signal))
            buffers.push_back(fmt::format("{} breaks {}", circuit.nameOf(unit),
                                          unit.traits().breaksReady ? "only ready" : "nothing"));
    return buffers.empty() ? "this ring has no buffer, so it is a combinational loop"
                           : "this ring is a combinational loop, since " + listed(buffers);
}

} // namespace

Hardware::Hardware(const Circuit& circuit, Shapes shapes, Notes notes,
                   std::span<const ChannelId> cut)
    : circuit_(circuit),
      insight_(circuit.units.size(), notes.lineages ? circuit.channels.size() : 0),
      notesContents_(notes.contents), shapes_(std::move(shapes)) {
    if (notes.rules)
        rules_.emplace();
    logic_.draft().nodes.reserve(std::min<size_t>(32 * circuit.channels.size(), limits::signals));
    for (const Channel& channel : circuit.channels) {
        const Link& link =
            links_[links_.add(Link::make(logic_, channel.type.width(), channel.type.hasMark()))];
        kept_.insert(kept_.end(), {link.valid.signal, link.ready.signal, link.transfer.signal});
    }
    for (const ChannelId id : cut) {
        const Link& link = farLinks_[id] = links_[id].another();
        kept_.insert(kept_.end(), {link.valid.signal, link.ready.signal, link.transfer.signal});
    }
    for (const MemoryId id : circuit.memories.ids())
        arrays_.add(
            logic_.packedArray(wordsIn(shapes_[id]), circuit.memories[id].type.element().width()));
    for (const UnitId id : circuit.units.ids()) {
        try {
            if (const auto& equations = circuit.units[id].behaviour.equations) {
                Wiring wiring(*this, id);
                equations(wiring);
            }
        } catch (const Error& error) { // the netlist knows its limits, but not the file
            if (error.diagnostic().place)
                throw;
            fail(circuit.units[id].location, "{}", error.what());
        }
        insight_.endOfRegisters.add(logic_.draft().registers.size());
        if (rules_)
            rules_->unclaimed.clear(); // of a unit without a rule
    }
    watchWaveringOffers(*this);
}

void Hardware::report(Bit when, const std::vector<Word>& values, Handler handler) {
    logic_.report(when, static_cast<uint32_t>(handlers_.size()), values);
    handlers_.push_back(std::move(handler));
}

std::string Hardware::inCycle(uint64_t cycle) const {
    return fmt::format(", in cycle {}", circuit_.cycleAt(cycle));
}

void Hardware::stopAt(Bit when, const std::vector<Word>& values,
                      std::function<Diagnostic(LimbSpan)> explain) {
    report(
        when, values,
        [this, tag = handlers_.size(), explain = std::move(explain)](Record& record, uint64_t cycle,
                                                                     LimbSpan limbs) {
            record.faults.insert({{cycle, tag}, explain(limbs)})->second.message += inCycle(cycle);
        });
    logic_.pause(when);
}

void Hardware::fault(UnitId unit, Bit when, const std::vector<Word>& values, Describe describe) {
    if (rules_)
        rules_->unclaimed.push_back({when});
    insight_.faults[tags()] = unit;
    stopAt(when, values, [this, unit, describe = std::move(describe)](LimbSpan limbs) {
        const Unit& at = circuit_.units[unit];
        return errorAt(at.location, "'{}' ({}) {}", at.op, circuit_.nameOf(at), describe(limbs));
    });
}

Flag Hardware::warn(UnitId unit, Bit when, std::string_view message) {
    // Once it has warned, the condition is never asked for again, and costs nothing.
    const Flag warned = logic_.flag();
    const Bit first = (!warned) & when;
    warned.next(warned | first);
    if (rules_)
        rules_->unclaimed.push_back({when, warned});
    report(first, {},
           [this, unit, message = std::string(message),
            tag = handlers_.size()](Record& record, uint64_t cycle, LimbSpan) {
               const Unit& at = circuit_.units[unit];
               record.warnings.emplace(std::pair(cycle, tag),
                                       warningAt(at.location, "'{}' ({}){}, {}", at.op,
                                                 circuit_.nameOf(at), inCycle(cycle), message));
           });
    return warned;
}

Bit Hardware::during(uint64_t first, uint64_t end) {
    const Flag flag = logic_.flag(first == 0);
    if (first > 0)
        switches_.insert({first, {flag.index, true}});
    switches_.insert({end, {flag.index, false}});
    return flag;
}

void Hardware::keep(Word word) {
    for (unsigned i = 0; i < word.limbs(); ++i)
        kept_.push_back(word.limb(i).signal);
}

logic::Compiled Hardware::compile(bool keepsEquations) {
    if (keepsEquations)
        equations_ = logic_.draft();
    auto compiled = logic::compile(logic_.draft(), kept_, core_);
    if (!compiled) {
        resolveLoops();
        if (keepsEquations)
            equations_ = logic_.draft();
        compiled = logic::compile(logic_.draft(), kept_, core_);
    }
    if (!compiled)
        throw std::logic_error("a combinational loop is left");
    logic_.draft() = {};
    return std::move(*compiled);
}

void Hardware::resolveLoops() {
    const logic::Netlist& draft = logic_.draft();
    if (const auto rings = findLoops(draft, toleratedInLoops(circuit_, links_)); !rings.empty()) {
        const std::vector<logic::Signal> ring = shortestRing(draft, rings.front());
        Diagnostic error = describeRing(circuit_, links_, ring);
        error.message = whyRingLoops(circuit_, links_, ring);
        error.notes.push_back(noteAt({}, "{}", circuit_.bufferAdvice));
        throw Error(Status::Error, std::move(error));
    }

    std::unordered_set<logic::Signal> readies;
    for (const Link& link : links_)
        readies.insert(link.ready.signal);
    for (const logic::Loop& loop : findLoops(draft)) {
        Diagnostic ring = describeRing(circuit_, links_, shortestRing(draft, loop));
        const bool throughReady = std::ranges::any_of(
            loop, [&](logic::Signal signal) { return readies.contains(signal); });
        warnings_.push_back(Diagnostic{
            Severity::Warning,
            fmt::format(
                "a combinational loop of {} passes through {} here; it is settled in each cycle",
                counted(ring.notes.size(), "signal"), throughReady ? "ready" : "speculation"),
            ring.place});
        ring.message = "nothing determines the signals of this combinational loop";
        stopAt(!settle(logic_, loop), {}, [ring](LimbSpan) { return ring; });
    }
}

} // namespace sluice::units
