#include "analysis/tokens/tap.h"
#include "api/simulation.h"
#include "circuit/names.h"
#include "report/trace_table.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice {

namespace {

/// A report keeps no more tokens than this. Text that is written as it comes has no limit.
constexpr size_t mostTokensKept = 1'000'000;
constexpr size_t bytesAtOnce = 1 << 16;

class Tracer {
public:
    Tracer(const Circuit& circuit, const Job::Trace& wanted)
        : circuit_(circuit), wanted_(wanted), tapped_(choose()),
          tap(tapped_, std::bind_front(&Tracer::take, this)) {}

    report::Traced resultWith(report::EndedRun run) {
        if (wanted_.write)
            wanted_.write(table().take());
        return {std::move(run), table().take(), std::move(tokens_),
                tapped_.memory ? std::optional(std::move(accesses_)) : std::nullopt};
    }

    size_t rows() const { return rows_; }

private:
    analysis::TokenTap::Wanted choose() {
        const uint64_t leadIn = circuit_.leadIn;
        analysis::TokenTap::Wanted tapped{
            .channels = {},
            .first = wanted_.firstCycle ? std::min(wanted_.firstCycle, UINT64_MAX - 3) + leadIn : 0,
            .end = std::min(wanted_.lastCycle, UINT64_MAX - 2) + leadIn + 1,
            .stalls = wanted_.stalls};
        if (!wanted_.accesses.empty()) {
            tapped.memory = requireMemory(circuit_, wanted_.accesses, {});
            return tapped;
        }
        for (const ChannelAlias& alias : chooseChannels(circuit_, wanted_.channels, "--channels")) {
            tapped.channels.push_back(alias.channel);
            names_.push_back(circuit_.nameOf(alias));
        }
        return tapped;
    }

    /// The ports of a memory are known only once the run has started.
    report::TraceTable& table() {
        if (table_)
            return *table_;
        for (const units::AccessPort& port : tap.ports())
            names_.push_back(circuit_.nameOf(circuit_.units[port.op]));
        using Headings = report::TraceTable::Headings;
        return table_.emplace(tapped_.memory
                                  ? Headings{"op", "address", "access"}
                                  : Headings{"channel", "token", wanted_.stalls ? "state" : ""},
                              names_, wanted_.csv);
    }

    void take(const analysis::TokenTap::Tapped& token) {
        const units::AccessPort* port = tapped_.memory ? &tap.ports()[token.channel] : nullptr;
        const Type& type = port ? circuit_.memories[tapped_.memory].type.element()
                                : circuit_.channels[tapped_.channels[token.channel]].type;
        const int64_t cycle = circuit_.cycleAt(token.step);
        const std::string_view kind = port           ? (port->writes ? "store" : "load")
                                      : token.stalls ? "stall"
                                                     : "transfer";
        table().add(cycle, token.channel, token.number, kind,
                    type.is(Type::Kind::None) ? "" : formatLiteral(token.value, type));
        ++rows_;
        if (wanted_.write && table().bytes() > bytesAtOnce)
            wanted_.write(table().take());
        if (wanted_.write)
            return;
        if (rows_ > mostTokensKept)
            fail({},
                 "there are more than {} to keep; narrow them with --channels or --cycles, or take "
                 "the table or CSV, which have no limit",
                 counted(mostTokensKept, "token"));
        const Values value = makeValues(type, 1, token.value);
        if (port)
            accesses_.push_back(
                {cycle, port->writes, report::recordOf(circuit_, port->op), token.number, value});
        else
            tokens_.push_back({names_[token.channel], token.number, cycle, value,
                               wanted_.stalls ? std::optional(token.stalls) : std::nullopt});
    }

    const Circuit& circuit_;
    const Job::Trace& wanted_;
    std::vector<std::string> names_;
    analysis::TokenTap::Wanted tapped_;
    std::optional<report::TraceTable> table_;
    std::vector<found::Token> tokens_;
    std::vector<found::Access> accesses_;
    size_t rows_ = 0;

public:
    analysis::TokenTap tap;
};

} // namespace

Report Job::trace(const Trace& wanted, const Monitor& monitor) const {
    api::Simulation simulation(*design_.data_, *data_, "trace", api::Execution::Runs::Once,
                               monitor);
    api::Execution& command = simulation.command;
    if (wanted.firstCycle > wanted.lastCycle)
        fail({}, "--cycles needs a first cycle that is not after the last");
    if (wanted.csv && (simulation.options.transfers || simulation.options.runner))
        fail({}, "--csv prints nothing but tokens, and so takes neither --transfers nor --runner");
    if (!wanted.accesses.empty() && (wanted.stalls || !wanted.channels.empty()))
        fail({}, "--accesses lists no tokens, and so takes neither --channels nor --stalls");

    Tracer tracer(command.experiment().circuit(), wanted);
    return simulation.carryOut({&tracer.tap}, [&](report::EndedRun& run) {
        if (!command.differences.empty())
            command.say(errorAt({}, "the run is not as expected: {}", trim(command.differences)));
        if (tracer.rows() == 0 && run.deadlock && !wanted.stalls && wanted.accesses.empty())
            command.say(noteAt({}, "no token moves there; --stalls lists those that wait"));
        return tracer.resultWith(std::move(run));
    });
}

} // namespace sluice
