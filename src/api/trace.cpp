#include "analysis/tokens/tap.h"
#include "api/simulation.h"
#include "report/trace_table.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice {

namespace {

/// A report keeps no more tokens than this. Text that is written as it comes has no limit.
constexpr size_t mostTokensKept = 1'000'000;
constexpr size_t bytesAtOnce = 1 << 16;

} // namespace

Report Job::trace(const Trace& wanted, const Monitor& monitor) const {
    api::Simulation simulation(*design_.data_, *data_, "trace", api::Execution::Runs::Once,
                               monitor);
    api::Execution& command = simulation.command;
    if (wanted.firstCycle > wanted.lastCycle)
        fail({}, "--cycles needs a first cycle that is not after the last");
    if (wanted.csv && (simulation.options.transfers || simulation.options.runner))
        fail({}, "--csv prints nothing but tokens, and so takes neither --transfers nor --runner");

    const Circuit& circuit = command.experiment().circuit();
    std::vector<ChannelId> channels;
    std::vector<std::string> names;
    for (const ChannelAlias& alias : chooseChannels(circuit, wanted.channels, "channels")) {
        channels.push_back(alias.channel);
        names.push_back(circuit.nameOf(alias));
    }

    report::TraceTable table(names, wanted.csv);
    std::vector<found::Token> tokens;
    const uint64_t first =
        wanted.firstCycle ? std::min(wanted.firstCycle, UINT64_MAX - 3) + circuit.leadIn : 0;
    const uint64_t end = std::min(wanted.lastCycle, UINT64_MAX - 2) + circuit.leadIn + 1;
    analysis::TokenTap tap(channels, first, end, [&](const analysis::TokenTap::Tapped& token) {
        const Type& type = circuit.channels[channels[token.channel]].type;
        const int64_t cycle = circuit.cycleAt(token.step);
        table.add(cycle, token.channel, token.number,
                  type.is(Type::Kind::None) ? "" : formatLiteral(token.value, type));
        if (wanted.write && table.bytes() > bytesAtOnce)
            wanted.write(table.take());
        if (wanted.write)
            return;
        if (tokens.size() == mostTokensKept)
            fail({},
                 "there are more than {} to keep; narrow them with --channels or --cycles, or take "
                 "the table or CSV, which have no limit",
                 counted(mostTokensKept, "token"));
        tokens.push_back(
            {names[token.channel], token.number, cycle, makeValues(type, 1, token.value)});
    });

    return simulation.carryOut({&tap}, [&](report::EndedRun& run) {
        if (wanted.write)
            wanted.write(table.take());
        if (!command.differences.empty())
            command.say(errorAt({}, "the run is not as expected: {}", trim(command.differences)));
        return report::Traced{std::move(run), table.take(), std::move(tokens)};
    });
}

} // namespace sluice
