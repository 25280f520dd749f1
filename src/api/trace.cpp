#include "analysis/tokens/tap.h"
#include "api/command.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice {
namespace {

/// A report keeps no more tokens than this. Text that is written as it comes has no limit.
constexpr size_t mostTokensKept = 1'000'000;
constexpr size_t bytesAtOnce = 1 << 16;

std::string asCell(std::string text) {
    if (text.find_first_of(",\"\r\n") == std::string::npos)
        return text;
    for (size_t at = text.find('"'); at != std::string::npos; at = text.find('"', at + 2))
        text.insert(at, 1, '"');
    return '"' + text + '"';
}

} // namespace

Report Job::trace(const Trace& wanted, const Monitor& monitor) const {
    api::Command command(*design_.data_, *data_, monitor);
    command.found.ofRun = Report::Data::Shown::FirstLine;
    const Circuit& circuit = command.experiment().circuit();
    std::vector<ChannelId> channels;
    std::vector<std::string> names;
    size_t width = std::string_view("channel").size();
    for (const ChannelAlias& alias : chooseChannels(circuit, wanted.channels, "channels")) {
        channels.push_back(alias.channel);
        width = std::max(width, names.emplace_back(circuit.nameOf(alias)).size());
    }

    std::string text;
    const auto addRow = [&](auto cycle, const std::string& channel, auto number,
                            const std::string& value) {
        text +=
            wanted.csv
                ? fmt::format("{},{},{},{}\n", cycle, asCell(channel), number, asCell(value))
                : fmt::format("{:>10}  {:<{}} {:>10}  {}\n", cycle, channel, width, number, value);
    };
    addRow("cycle", "channel", "token", "value");
    std::vector<report::Json> tokens;
    const uint64_t first =
        wanted.firstCycle ? std::min(wanted.firstCycle, UINT64_MAX - 3) + circuit.leadIn : 0;
    const uint64_t end = std::min(wanted.lastCycle, UINT64_MAX - 2) + circuit.leadIn + 1;
    if (wanted.firstCycle > wanted.lastCycle)
        fail({}, "--cycles needs a first cycle that is not after the last");
    analysis::TokenTap tap(channels, first, end, [&](const analysis::TokenTap::Tapped& token) {
        const Type& type = circuit.channels[channels[token.channel]].type;
        const int64_t cycle = circuit.cycleAt(token.step);
        addRow(cycle, names[token.channel], token.number,
               type.is(Type::Kind::None) ? "" : formatLiteral(token.value, type));
        if (wanted.write && text.size() > bytesAtOnce)
            wanted.write(std::exchange(text, ""));
        if (wanted.write)
            return;
        if (tokens.size() == mostTokensKept)
            fail({},
                 "there are more than {} to keep; narrow them with --channels or --cycles, or take "
                 "the table or CSV, which have no limit",
                 counted(mostTokensKept, "token"));
        tokens.push_back({{"channel", names[token.channel]},
                          {"token", token.number},
                          {"cycle", cycle},
                          {"value", report::toJson(token.value, type)}});
    });
    return command.carryOut([&] {
        command.simulate({&tap});
        if (wanted.write)
            wanted.write(std::exchange(text, ""));
        command.found.text = std::move(text);
        command.found.more = {{"tokens", tokens}};
        command.found.ofRun = Report::Data::Shown::Nothing;
        if (!command.found.differences.empty())
            command.say(
                errorAt({}, "the run is not as expected: {}", trim(command.found.differences)));
    });
}

} // namespace sluice
