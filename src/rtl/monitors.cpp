#include "rtl/monitors.h"

#include "support/text.h"

namespace sluice::rtl {

namespace {

/// The generator writes a monitor's parameters into its statements.
std::vector<uint64_t> numbersAfter(const HdlFile& file, std::string_view mark) {
    const std::string_view text = file.source->text();
    std::vector<uint64_t> numbers;
    for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at)) {
        at += mark.size();
        if (const auto number =
                toNumber<uint64_t>(text.substr(at, text.find_first_not_of("0123456789", at) - at)))
            numbers.push_back(*number);
    }
    if (numbers.empty())
        refuse({}, "{} is not a monitor as Dynamatic writes them: it has no number after '{}'",
               file.source->name(), mark);
    return numbers;
}

uint32_t channelWithValid(const TopLevel& top, const Circuit& function, const std::string& signal) {
    for (const Unit& unit : function.units)
        if (top.instanceOf(unit.name) &&
            signal.starts_with(canonical(unit.name, top.file().language) + '_'))
            for (const ChannelId channel : unit.outputs)
                if (top.signalOf(function, channel) + "_valid" == signal)
                    return channel.index;
    throw Stale{fmt::format("a monitor watches {}, which is no channel", signal)};
}

} // namespace

std::vector<LoopMonitor> monitorsIn(const TopLevel& top, const Library& folder,
                                    const Circuit& function) {
    std::vector<LoopMonitor> monitors;
    for (const Instance& instance : top.monitors()) {
        const HdlFile* file = folder.find(instance.module, top.file().language);
        if (!file)
            throw Stale{fmt::format("none of its files has {}", instance.module)};
        LoopMonitor monitor{instance.label, numbersAfter(*file, R"(""depth"": )")[0],
                            numbersAfter(*file, R"(""max_depth"": )")[0],
                            numbersAfter(*file, "unsigned(sel0) = ")};
        for (const auto& [formal, actuals] : instance.ports)
            if (formal.ends_with("_valid") && actuals.size() == 1)
                monitor.channels.push_back(channelWithValid(top, function, actuals[0]));
        monitors.push_back(std::move(monitor));
    }
    return monitors;
}

} // namespace sluice::rtl
