#include "report/state_report.h"

#include <fmt/ranges.h>

#include "circuit/names.h"
#include "report/report.h"
#include "report/values.h"
#include "support/text.h"

namespace sluice::report {

namespace {

std::string describeChannels(const found::State& state, bool whole) {
    size_t width = 0;
    for (const found::State::Channel& channel : state.channels)
        width = std::max(width, whole || channel.value ? channel.name.size() : 0);
    std::string text;
    size_t leftOut = 0;
    for (const auto& [name, flow, value] : state.channels) {
        if (whole || value)
            text += fmt::format(
                "  {}\n", trim(fmt::format("{:<{}}  {:<8}  {}", name, width, flow,
                                           value && value->type() != "none" ? value->text() : "")));
        else
            ++leftOut;
    }
    return text +
           (leftOut ? fmt::format("  {} without a token\n", counted(leftOut, "channel")) : "");
}

std::string calledAt(const found::Unit& unit) {
    return fmt::format("{} {} (line {})", unit.op, unit.name, unit.line);
}

} // namespace

found::State::Queue recordOf(const Circuit& circuit, const analysis::QueueState& queue) {
    const auto entriesOf = [&](const std::vector<analysis::QueueState::Entry>& entries) {
        std::vector<found::State::Entry> all;
        all.reserve(entries.size());
        for (const auto& [op, address, value, waits] : entries)
            all.push_back(
                {recordOf(circuit, op), address,
                 value ? std::optional(makeValues(queue.word, 1, Limbs{*value})) : std::nullopt,
                 waits});
        return all;
    };
    return {recordOf(circuit, queue.unit), entriesOf(queue.loads), entriesOf(queue.stores)};
}

found::State stateOf(Run& run, std::span<const ChannelAlias> channels) {
    const Circuit& circuit = run.circuit();
    found::State state{circuit.cycleAt(run.steps())};
    for (const ChannelAlias& alias : channels) {
        const analysis::Flow flow = analysis::flowIn(run, alias.channel);
        auto& shown = state.channels.emplace_back(
            found::State::Channel{circuit.nameOf(alias), std::string(nameOf(flow)), {}});
        if (hasToken(flow))
            shown.value = makeValues(circuit.channels[alias.channel].type, 1,
                                     analysis::valueIn(run, alias.channel));
    }

    const IdVector<UnitId, bool> touched = unitsAt(circuit, channels);
    for (const auto& [id, tokens] : analysis::heldIn(run)) {
        const Channel& channel = circuit.channels[id];
        Limbs limbs;
        for (const Limbs& token : tokens)
            limbs.insert(limbs.end(), token.begin(), token.end());
        if (!tokens.empty() && touched[channel.from.unit])
            state.holds.push_back({recordOf(circuit, channel.from.unit), circuit.nameOf(channel),
                                   makeValues(channel.type, tokens.size(), limbs)});
    }
    for (const analysis::QueueState& queue : analysis::queuesIn(run))
        if (touched[queue.unit])
            state.queues.push_back(recordOf(circuit, queue));
    for (const auto& [unit, name, value] : analysis::registersIn(run))
        if (touched[unit])
            state.registers.push_back({recordOf(circuit, unit), std::string(name), value});
    return state;
}

std::vector<std::string> linesOf(const found::State::Queue& queue) {
    std::vector<std::string> lines;
    for (const auto& [kind, entries] :
         {std::pair("load", &queue.loads), std::pair("store", &queue.stores)})
        for (size_t i = 0; const auto& [unit, address, value, waits] : *entries)
            lines.push_back(fmt::format("{} {}, of {}: [{}] = {}, {}", kind, i++, unit.name,
                                        address ? fmt::to_string(*address) : "?",
                                        value ? value->text() : "?",
                                        waits.empty() ? "is written" : "waits for " + waits));
    return lines;
}

std::string summarise(const found::State& state, bool whole) {
    std::string text = describeChannels(state, whole);
    for (const auto& [unit, channel, tokens] : state.holds) {
        const std::string start = fmt::format("  {} holds ", calledAt(unit));
        text += start +
                (tokens.type() == "none"
                     ? counted(tokens.size(), "token")
                     : std::string(trim(preview(*tokens.data().words, tokens.size(),
                                                tokens.data().type, start.size())))) +
                '\n';
    }
    for (const found::State::Queue& queue : state.queues) {
        text +=
            fmt::format("  {} has {} and {}\n", calledAt(queue.unit),
                        counted(queue.loads.size(), "load"), counted(queue.stores.size(), "store"));
        for (const std::string& line : linesOf(queue))
            text += fmt::format("    {}\n", line);
    }
    for (std::string last; const auto& [unit, name, value] : state.registers) {
        if (std::exchange(last, unit.name) != unit.name)
            text += fmt::format("  {} has the registers\n", calledAt(unit));
        text += fmt::format("    {} = {}\n", name, value);
    }
    return text;
}

} // namespace sluice::report
