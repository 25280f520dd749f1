#include "report/vcd.h"

#include "analysis/occupancy.h"
#include "circuit/names.h"

#include <algorithm>
#include <unordered_set>

#include "support/text.h"

namespace sluice::report {
namespace {

constexpr size_t untraced = SIZE_MAX;

/// The short name of a variable. `$` and `#` are left out, since readers trip over them.
std::string codeOf(size_t number) {
    constexpr char first = '%';
    constexpr size_t digits = '~' - first + 1;
    std::string code;
    do {
        code += static_cast<char>(first + number % digits);
        number /= digits;
    } while (number > 0);
    return code;
}

unsigned packedWidth(const Type& type) {
    unsigned width = type.is(Type::Kind::Tuple) ? 0 : type.width();
    for (const Type& field : type.is(Type::Kind::Tuple) ? type.fields() : std::span<const Type>{})
        width += packedWidth(field);
    return width;
}

/// Constants are valid in every cycle, also where a circuit is idle. Reporting them each time would
/// make a cycle cost as much as the circuit is large.
bool hasOneValue(const Circuit& circuit, ChannelId channel) {
    constexpr int mostForks = 8; // they may form a ring
    for (int i = 0; i < mostForks && circuit.producer(channel).is(UnitRole::Fork); ++i)
        channel = circuit.producer(channel).inputs[0];
    return circuit.producer(channel).traits().constant;
}

} // namespace

VcdWriter::VcdWriter(const Circuit& circuit, OutputFile& file, const WaveformSettings& settings)
    : circuit_(circuit), file_(file),
      first_(settings.firstCycle ? settings.firstCycle + circuit.leadIn : 0),
      end_(settings.lastCycle + circuit.leadIn + 1), step_(first_) {
    declare(chooseChannels(circuit, settings.channels, "vcd-channels"),
            settings.occupancy || settings.around);
}

void VcdWriter::declare(const std::vector<ChannelAlias>& names, bool withOccupancy) {
    IdVector<ChannelId, size_t> traceOf(circuit_.channels.size(), untraced);
    size_t variables = 0;
    std::vector<std::vector<const ChannelAlias*>> inScope(circuit_.scopes.size());
    for (const ChannelAlias& alias : names) {
        inScope[alias.scope.index].push_back(&alias);
        if (traceOf[alias.channel] != untraced)
            continue;
        traceOf[alias.channel] = traces_.size();
        Trace& trace = traces_.emplace_back(Trace{alias.channel, {}});
        for (size_t i = 0; i < (circuit_.channels[alias.channel].type.hasMark() ? 4 : 3); ++i)
            trace.codes.at(i) = codeOf(variables++);
    }
    for (const UnitId id : circuit_.units.ids()) {
        const Unit& unit = circuit_.units[id];
        const auto isTraced = [&](ChannelId channel) { return traceOf[channel] != untraced; };
        if (unit.added || (std::ranges::none_of(unit.inputs, isTraced) &&
                           std::ranges::none_of(unit.outputs, isTraced)))
            continue;
        for (size_t i = 0; unit.rtl && i < unit.rtl->registers.size(); ++i)
            fills_.push_back({id, unit.rtl->registers[i].name, codeOf(variables++), i});
        if (!withOccupancy)
            continue;
        if (unit.is(UnitRole::Buffer))
            fills_.push_back({id, "token", codeOf(variables++)});
        for (const std::string_view of : {"load", "store"})
            if (unit.capacity.depths[0] > 0)
                fills_.push_back({id, of, codeOf(variables++)});
    }
    std::vector<std::vector<ScopeId>> children(circuit_.scopes.size());
    for (const ScopeId scope : circuit_.scopes.ids())
        if (const ScopeId parent = circuit_.scopes[scope].parent)
            children[parent.index].push_back(scope);

    text_ = fmt::format("$version sluice $end\n$timescale 1ns $end\n$scope module {} $end\n"
                        "$var wire 1 {} clock $end\n$var integer 64 {} cycle $end\n",
                        identifierOf(circuit_.name), VcdClock::clockCode, VcdClock::cycleCode);
    declareScope({0}, inScope, children, traceOf);
    text_ += "$enddefinitions $end\n";
}

void VcdWriter::declareScope(ScopeId scope,
                             const std::vector<std::vector<const ChannelAlias*>>& names,
                             const std::vector<std::vector<ScopeId>>& children,
                             const IdVector<ChannelId, size_t>& traceOf) {
    std::unordered_set<std::string> taken{"clock", "cycle"};
    for (const ChannelAlias* alias : names[scope.index]) {
        std::string name = identifierOf(alias->name);
        while (taken.contains(name) || taken.contains(name + "_valid") ||
               taken.contains(name + "_ready") || taken.contains(name + "_spec"))
            name += '_';
        taken.insert({name, name + "_valid", name + "_ready"});
        const auto& codes = traces_[traceOf[alias->channel]].codes;
        text_ +=
            fmt::format("$var wire {1} {4} {0} $end\n$var wire 1 {2} {0}_valid $end\n"
                        "$var wire 1 {3} {0}_ready $end\n",
                        name, std::max(1U, packedWidth(circuit_.channels[alias->channel].type)),
                        codes[0], codes[1], codes[2]);
        if (!codes[3].empty())
            text_ += fmt::format("$var wire 1 {} {} $end\n", codes[3],
                                 *taken.insert(name + "_spec").first);
    }
    for (const Fill& fill : fills_) {
        if (circuit_.units[fill.unit].scope != scope)
            continue;
        std::string name = identifierOf(
            fmt::format("{}_{}{}", circuit_.units[fill.unit].name, fill.of, fill.reg ? "" : "s"));
        while (!taken.insert(name).second)
            name += '_';
        text_ += fmt::format(
            "$var {} {} {} $end\n",
            fill.reg
                ? fmt::format("reg {}", circuit_.units[fill.unit].rtl->registers[*fill.reg].width)
                : "integer 32",
            fill.code, name);
    }
    for (const ScopeId child : children[scope.index]) {
        text_ += fmt::format("$scope module {} $end\n", identifierOf(circuit_.scopes[child].name));
        declareScope(child, names, children, traceOf);
    }
    text_ += "$upscope $end\n";
}

void VcdWriter::attachFills(units::Hardware& hardware, logic::Bit tracing) {
    for (Fill& fill : fills_) {
        const auto& gauges = hardware.insight().gauges;
        const auto gauge = std::ranges::find_if(gauges, [&](const units::Gauge& g) {
            return g.unit == fill.unit && g.label == fill.of;
        });
        const auto& registers = hardware.insight().registers;
        const auto first = std::ranges::lower_bound(registers, fill.unit, std::less(),
                                                    [](const auto& reg) { return reg.first; });
        const logic::Word level = fill.reg ? first[static_cast<ptrdiff_t>(*fill.reg)].second
                                  : gauge != gauges.end() ? gauge->now
                                                          : analysis::levelOf(hardware, fill.unit);
        hardware.report(
            tracing, {level}, [this, &fill](units::Record&, uint64_t step, LimbSpan value) {
                if (ended_ || fill.value == value[0])
                    return;
                advanceTo(step);
                fill.value = value[0];
                text_ += dumped_ ? fmt::format("b{:b} {}\n", fill.value, fill.code) : "";
            });
    }
}

void VcdWriter::attach(units::Hardware& hardware) {
    const logic::Bit tracing = hardware.during(first_, end_);
    attachFills(hardware, tracing);
    for (Trace& trace : traces_) {
        const units::Link& link = hardware.link(trace.channel);
        const logic::Flag wasValid = hardware.logic().flag();
        const logic::Flag wasReady = hardware.logic().flag();
        wasValid.next(tracing & link.valid);
        wasReady.next(tracing & link.ready);
        const logic::Bit mayChange =
            link.hasMark() || (link.data.width && !hasOneValue(circuit_, trace.channel))
                ? link.valid | wasValid
                : link.valid ^ wasValid;
        hardware.report(tracing & (mayChange | (link.ready ^ wasReady)),
                        {link.valid, link.ready, logic::Word(link.valid) & link.mark(),
                         select(link.valid, link.data, link.data.like(0))},
                        [this, &trace](units::Record&, uint64_t step, LimbSpan values) {
                            if (!ended_)
                                update(trace, step, values);
                        });
    }
}

void VcdWriter::update(Trace& trace, uint64_t step, LimbSpan values) {
    const bool valid = values[0] != 0;
    const bool ready = values[1] != 0;
    const bool marked = values[2] != 0;
    const LimbSpan data = values.subspan(3);
    const bool markChanges = marked != trace.marked;
    const bool validChanges = valid != trace.valid;
    const bool readyChanges = ready != trace.ready;
    const bool dataChanges = validChanges || (valid && !std::ranges::equal(data, trace.data));
    if (!readyChanges && !dataChanges && !markChanges)
        return;

    advanceTo(step);
    trace.valid = valid;
    trace.ready = ready;
    trace.marked = marked;
    trace.data.assign(data.begin(), data.end());
    if (!dumped_)
        return;
    if (validChanges)
        writeBit(valid, trace.codes[0]);
    if (readyChanges)
        writeBit(ready, trace.codes[1]);
    if (dataChanges)
        writeData(trace);
    if (markChanges)
        writeBit(marked, trace.codes[3]);
}

void VcdWriter::advanceTo(uint64_t step) {
    if (step_ < step && !dumped_) {
        clock_.emplace(step_, circuit_.cycleAt(step_));
        text_ += clock_->time() + "$dumpvars\n" + clock_->values();
        for (const Trace& trace : traces_) {
            writeBit(trace.valid, trace.codes[0]);
            writeBit(trace.ready, trace.codes[1]);
            writeData(trace);
            if (!trace.codes[3].empty())
                writeBit(trace.marked, trace.codes[3]);
        }
        for (const Fill& fill : fills_)
            text_ += fmt::format("b{:b} {}\n", fill.value, fill.code);
        text_ += "$end\n";
        dumped_ = true;
    }
    for (; step_ < step; ++step_) {
        text_ += clock_->tick(step_ + 1 < end_);
        if (text_.size() > 1 << 16) {
            file_.write(text_);
            text_.clear();
        }
    }
}

void VcdWriter::writeBit(bool value, const std::string& code) {
    text_ += value ? '1' : '0';
    text_.append(code) += '\n';
}

void VcdWriter::writeData(const Trace& trace) {
    text_ += 'b';
    if (trace.valid)
        writeBits(trace.data, circuit_.channels[trace.channel].type);
    if (text_.back() == 'b')
        text_ += trace.valid ? '0' : 'x';
    text_.append(" ").append(trace.codes[2]) += '\n';
}

/// A tuple has its first field in the highest bits, as CIRCT's structs do.
void VcdWriter::writeBits(LimbSpan value, const Type& type) {
    if (type.is(Type::Kind::Tuple)) {
        for (const Type& field : type.fields()) {
            writeBits(value.first(field.limbs()), field);
            value = value.subspan(field.limbs());
        }
        return;
    }
    const size_t end = text_.size() + type.width();
    text_.resize(end);
    char* const last = &text_[end - 1];
    for (unsigned bit = 0; bit < type.width(); ++bit)
        *(last - bit) = static_cast<char>('0' + (value[bit / 64] >> (bit % 64) & 1));
}

bool VcdWriter::end(Run& run) {
    // A deadlock's first cycle is the one to look at.
    const uint64_t steps =
        circuit_.leadIn + run.length() + (run.status() == Status::Deadlock ? 1 : 0);
    ended_ = true;
    if (steps > first_ || dumped_) {
        end_ = std::min(end_, std::max(steps, step_ + 1));
        advanceTo(end_);
    }
    file_.write(text_);
    return steps > first_ || first_ == 0;
}

} // namespace sluice::report
