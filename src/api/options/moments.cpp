#include "api/options/moments.h"

#include "analysis/tokens/tap.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::api {
namespace {

constexpr uint64_t usualSpan = 100;

uint64_t cycleOf(const Experiment& experiment, const std::string& event, uint64_t maxCycles) {
    const Circuit& circuit = experiment.circuit();
    if (event == "fault" || event == "deadlock" || event == "end") {
        Run run(experiment);
        const Status status = run.runToEnd(maxCycles);
        if (event != "end" && event != nameOf(status))
            fail({}, "--vcd-around: this run has no {}; its status is '{}'", event, nameOf(status));
        return run.length() - (status == Status::Deadlock || run.length() == 0 ? 0 : 1);
    }

    std::pair<ChannelId, uint64_t> token;
    std::optional<Limbs> value;
    if (const size_t equals = event.find('='); equals != std::string::npos) {
        token.first = channelOrResult(circuit, trim(std::string_view(event).substr(0, equals)));
        try {
            parseLiteral(trim(std::string_view(event).substr(equals + 1)),
                         circuit.channels[token.first].type, value.emplace());
        } catch (const BadLiteral& bad) {
            fail({}, "--vcd-around: {}", bad.what());
        }
    } else if (const auto numbered = readToken(circuit, event, "vcd-around")) {
        token = *numbered;
    } else {
        fail({}, "--vcd-around needs CHANNEL@N, CHANNEL=VALUE, fault, deadlock or end, not '{}'",
             clip(event));
    }
    const auto step =
        analysis::stepOfToken(experiment, token.first, token.second, value, maxCycles);
    if (!step)
        fail({}, "--vcd-around: {} never comes in this run", clip(event));
    return std::max<int64_t>(0, circuit.cycleAt(*step));
}

} // namespace

ChannelId channelOrResult(const Circuit& circuit, std::string_view name) {
    const ChannelIndex index(circuit);
    const auto named = std::ranges::find(circuit.results, name, &Port::name);
    if (named != circuit.results.end())
        return circuit.channelOf(*named);
    for (const std::string& spelling : {std::string(name), fmt::format("{}#0", name)})
        if (const ChannelId channel = index.find(spelling))
            return channel;
    for (const auto* ports : {&circuit.results, &circuit.arguments})
        if (const auto port = findPort(*ports, name); port && (*ports)[*port].unit)
            return circuit.channelOf((*ports)[*port]);
    std::vector<std::string> names = portNames(circuit.results);
    names.insert(names.end(), index.names().begin(), index.names().end());
    fail({}, "@{} has no result or channel '{}'; {}", circuit.name, clip(name),
         suggest(name, names));
}

std::optional<std::pair<ChannelId, uint64_t>>
readToken(const Circuit& circuit, std::string_view text, std::string_view option) {
    const size_t at = text.rfind('@');
    if (at == text.npos)
        return {};
    const auto number = toNumber<uint64_t>(trim(text.substr(at + 1)));
    if (!number)
        fail({}, "--{} needs a token's number after the @, not '{}'", option,
             clip(text.substr(at + 1)));
    return std::pair(channelOrResult(circuit, trim(text.substr(0, at))), *number);
}

report::WaveformSettings placeWindow(const Experiment& experiment,
                                     report::WaveformSettings settings, uint64_t maxCycles) {
    const report::WaveformSettings whole;
    if (settings.span && !settings.around)
        fail({}, "--vcd-span needs --vcd-around");
    if (!settings.around)
        return settings;
    if (settings.firstCycle != whole.firstCycle || settings.lastCycle != whole.lastCycle)
        fail({}, "--vcd-around and --vcd-cycles both choose the cycles; give one of them");
    const uint64_t cycle = cycleOf(experiment, *settings.around, maxCycles);
    const uint64_t span = settings.span.value_or(usualSpan);
    settings.firstCycle = cycle - std::min(cycle, span);
    settings.lastCycle = cycle + std::min(span, whole.lastCycle - cycle);
    return settings;
}

} // namespace sluice::api
