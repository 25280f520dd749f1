#include "report/vcd.h"

#include "analysis/occupancy.h"
#include "circuit/names.h"

#include <algorithm>
#include <cstring>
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

/// Gives the end of the digits, and writes up to seven more.
char* writeDigits(char* at, LimbSpan value, unsigned width) {
    static constexpr auto digitsOf = [] {
        std::array<std::array<char, 8>, 256> table{};
        for (unsigned byte = 0; byte < table.size(); ++byte)
            for (unsigned bit = 0; bit < 8; ++bit)
                table[byte][7 - bit] = static_cast<char>('0' + (byte >> bit & 1));
        return table;
    }();
    for (unsigned limb = limbsFor(width); limb-- > 0;) {
        const unsigned count = std::min(64U, width - 64 * limb);
        uint64_t bits = value[limb] << (64 - count);
        for (unsigned i = 0; i < count; i += 8, bits <<= 8)
            std::memcpy(at + i, digitsOf[bits >> 56].data(), 8);
        at += count;
    }
    return at;
}

/// A tuple has its first field in the highest bits, as CIRCT's structs do.
char* writeDigits(char* at, LimbSpan value, const Type& type) {
    if (!type.is(Type::Kind::Tuple))
        return writeDigits(at, value, type.width());
    for (const Type& field : type.fields()) {
        at = writeDigits(at, value.first(field.limbs()), field);
        value = value.subspan(field.limbs());
    }
    return at;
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
        const Type& type = circuit_.channels[alias.channel].type;
        trace.width = packedWidth(type);
        trace.tuple = type.is(Type::Kind::Tuple) ? &type : nullptr;
        for (size_t i = 0; i < (type.hasMark() ? 4 : 3); ++i) {
            const std::string end = (trace.codes.at(i) = codeOf(variables++)) + '\n';
            trace.ends.at(i).size =
                end.copy(trace.ends.at(i).text.data(), trace.ends.at(i).text.size());
        }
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

    append(fmt::format("$version sluice $end\n$timescale 1ns $end\n$scope module {} $end\n"
                       "$var wire 1 {} clock $end\n$var integer 64 {} cycle $end\n",
                       identifierOf(circuit_.name), VcdClock::clockCode, VcdClock::cycleCode));
    declareScope({0}, inScope, children, traceOf);
    append("$enddefinitions $end\n");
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
        append(fmt::format("$var wire {1} {4} {0} $end\n$var wire 1 {2} {0}_valid $end\n"
                           "$var wire 1 {3} {0}_ready $end\n",
                           name, std::max(1U, packedWidth(circuit_.channels[alias->channel].type)),
                           codes[0], codes[1], codes[2]));
        if (!codes[3].empty())
            append(fmt::format("$var wire 1 {} {} $end\n", codes[3],
                               *taken.insert(name + "_spec").first));
    }
    for (const Fill& fill : fills_) {
        if (circuit_.units[fill.unit].scope != scope)
            continue;
        std::string name = identifierOf(
            fmt::format("{}_{}{}", circuit_.units[fill.unit].name, fill.of, fill.reg ? "" : "s"));
        while (!taken.insert(name).second)
            name += '_';
        append(fmt::format(
            "$var {} {} {} $end\n",
            fill.reg
                ? fmt::format("reg {}", circuit_.units[fill.unit].rtl->registers[*fill.reg].width)
                : "integer 32",
            fill.code, name));
    }
    for (const ScopeId child : children[scope.index]) {
        append(fmt::format("$scope module {} $end\n", identifierOf(circuit_.scopes[child].name)));
        declareScope(child, names, children, traceOf);
    }
    append("$upscope $end\n");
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
        hardware.report(tracing, {level},
                        [this, &fill](units::Record&, uint64_t step, LimbSpan value) {
                            if (ended_ || fill.value == value[0])
                                return;
                            advanceTo(step);
                            fill.value = value[0];
                            append(dumped_ ? fmt::format("b{:b} {}\n", fill.value, fill.code) : "");
                        });
    }
}

void VcdWriter::attach(units::Hardware& hardware) {
    const logic::Bit tracing = hardware.during(first_, end_);
    attachFills(hardware, tracing);
    for (Trace& trace : traces_) {
        const units::Link& link = hardware.link(trace.channel);
        trace.data.resize(link.data.limbs());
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
    bool dataChanges = validChanges;
    for (size_t limb = 0; limb < data.size(); ++limb) // it is 0 while it is not valid
        dataChanges |= data[limb] != trace.data[limb];
    if (!readyChanges && !dataChanges && !markChanges)
        return;

    if (step_ < step)
        advanceTo(step);
    for (size_t limb = 0; limb < data.size(); ++limb)
        trace.data[limb] = data[limb];
    trace.valid = valid;
    trace.ready = ready;
    trace.marked = marked;
    if (dumped_)
        write(trace, validChanges, readyChanges, dataChanges, markChanges);
}

void VcdWriter::advanceTo(uint64_t step) {
    if (step_ < step && !dumped_) {
        clock_.emplace(step_, circuit_.cycleAt(step_));
        append(clock_->time() + "$dumpvars\n" + clock_->values());
        for (const Trace& trace : traces_)
            write(trace, true, true, true, !trace.codes[3].empty());
        for (const Fill& fill : fills_)
            append(fmt::format("b{:b} {}\n", fill.value, fill.code));
        append("$end\n");
        dumped_ = true;
    }
    for (; step_ < step; ++step_) {
        append(clock_->tick(step_ + 1 < end_));
        if (text_.size() > 1 << 16) {
            file_.write({text_.data(), text_.size()});
            text_.clear();
        }
    }
}

void VcdWriter::write(const Trace& trace, bool valid, bool ready, bool data, bool mark) {
    constexpr size_t mostBesideDigits = 64;
    const size_t size = text_.size();
    text_.resize(size + trace.width + mostBesideDigits);
    char* at = text_.data() + size;
    const auto endLine = [&](size_t variable) {
        std::memcpy(at, &trace.ends[variable], sizeof(LineEnd));
        at += trace.ends[variable].size;
    };
    const auto writeBit = [&](bool wanted, bool value,
                              size_t variable) { // without a branch, since none could be foreseen
        char* const start = at;
        *at++ = static_cast<char>('0' + value);
        endLine(variable);
        at = wanted ? at : start;
    };
    writeBit(valid, trace.valid, 0);
    writeBit(ready, trace.ready, 1);
    if (data) {
        *at++ = 'b';
        if (trace.valid && trace.width > 0)
            at = trace.tuple ? writeDigits(at, trace.data, *trace.tuple)
                             : writeDigits(at, trace.data, trace.width);
        else
            *at++ = trace.valid ? '0' : 'x';
        *at++ = ' ';
        endLine(2);
    }
    writeBit(mark, trace.marked, 3);
    text_.resize(at - text_.data());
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
    file_.write({text_.data(), text_.size()});
    return steps > first_ || first_ == 0;
}

} // namespace sluice::report
