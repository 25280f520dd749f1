#include <algorithm>

#include "circuit/names.h"
#include "report/report.h"
#include "support/literal.h"
#include "support/text.h"

namespace sluice::report {
namespace {

constexpr size_t lineWidth = 100;

/// As many tokens as fit in `lines`, the first of which has `indent` columns in use.
std::string listTokens(WordSpan values, size_t count, const Type& type, size_t indent,
                       size_t lines) {
    std::string text;
    size_t column = indent;
    for (size_t i = 0; i < count; ++i) {
        const std::string token = formatLiteral(values.token(i, type.limbs()), type);
        const size_t room = lines == 1 && i + 1 < count ? lineWidth - 18 : lineWidth;
        if (i > 0 && column + token.size() + 2 > room) {
            if (--lines == 0)
                return fmt::format("{}, ... {} more", text, grouped(count - i));
            text += ",\n" + std::string(indent, ' ');
            column = indent;
        } else if (i > 0) {
            text += ", ";
        }
        text += token;
        column += token.size() + 2;
    }
    return count ? text : "nothing";
}

std::string headline(const EndedRun& report) {
    const uint64_t cycles = report.outcome.cycles;
    switch (report.outcome.status) {
    case Status::Finished: return fmt::format("finished in {}", counted(cycles, "cycle"));
    case Status::Deadlock: return fmt::format("deadlock from cycle {} on", grouped(cycles));
    case Status::Limit: return fmt::format("stopped at the limit of {}", counted(cycles, "cycle"));
    default:
        return fmt::format("{} after {}", nameOf(report.outcome.status), counted(cycles, "cycle"));
    }
}

std::string describeResults(const EndedRun& report) {
    std::string text;
    for (size_t i = 0; i < report.circuit.results.size(); ++i) {
        const Port& port = report.circuit.results[i];
        const auto& [tokens, values] = report.outcome.results[i];
        const uint64_t planned = report.stimulus.results[i].tokens;
        const uint64_t wanted = planned == PortPlan::endless ? tokens : planned;
        const std::string progress =
            fmt::format("{} of {}", grouped(tokens), counted(wanted, "token"));
        if (port.carriesData() && tokens > 0)
            text += fmt::format("  {} = {}{}\n", port.name,
                                listTokens(values, tokens, port.type, port.name.size() + 5, 6),
                                tokens < wanted ? " (" + progress + ")" : "");
        else if (planned == PortPlan::endless)
            text += fmt::format("  {} has {}\n", port.name, counted(tokens, "token"));
        else if (tokens < wanted)
            text += fmt::format("  {} has {}\n", port.name, progress);
    }
    return text.empty() ? "" : "results\n" + text;
}

/// Those that are only written are most likely what the run was for, so they come first and whole.
std::string describeMemories(const EndedRun& report) {
    constexpr size_t mostShown = 20;
    const auto& memories = report.circuit.memories;
    const auto rank = [&](MemoryId id) {
        return !memories[id].written ? 2 : memories[id].read ? 1 : 0;
    };
    std::vector<MemoryId> order;
    for (const MemoryId id : memories.ids())
        order.push_back(id);
    std::ranges::stable_sort(order, {}, rank);
    order.resize(std::min(order.size(), mostShown));

    std::vector<std::string> labels;
    size_t indent = 0;
    for (const MemoryId id : order) {
        labels.push_back(fmt::format(
            "  {} ({})", report.circuit.nameOf(memories[id]),
            describeArray(report.stimulus.memories[id].shape, memories[id].type.element())));
        indent = std::max(indent, labels.back().size() + 1);
    }
    std::string text;
    for (size_t i = 0; i < order.size(); ++i) {
        constexpr std::array headings{"only written", "written and read", "not written"};
        const MemoryId id = order[i];
        if (i == 0 || rank(id) != rank(order[i - 1]))
            text += fmt::format("memories, {}\n", headings.at(rank(id)));
        const Type& element = memories[id].type.element();
        const Words& words = report.outcome.memories[id];
        text += fmt::format("{:<{}}{}\n", labels[i], indent,
                            listTokens(words, words.size() / element.limbs(), element, indent,
                                       rank(id) == 0 ? 14 : 1));
    }
    if (memories.size() > order.size())
        text += fmt::format("  and {} more; --json has them all\n", memories.size() - order.size());
    return text;
}

std::string describeTransfers(const EndedRun& report) {
    std::string text =
        fmt::format("{:<32}{:>12}{:>12}{:>12}\n", "transfers", "count", "first", "last");
    for (const ChannelAlias& alias : report.circuit.channelNames()) {
        const auto [count, first, last] =
            countFirstLast(report.circuit, report.outcome.transfers[alias.channel]);
        text += fmt::format("  {:<30}{:>12}{:>12}{:>12}\n", report.circuit.nameOf(alias), count,
                            first, last);
    }
    return text;
}

std::string describeVerdict(const Verdict& verdict) {
    if (verdict.differences == 0)
        return verdict.checked
                   ? fmt::format("as expected ({})\n", counted(verdict.checked, "check"))
                   : "";
    return fmt::format("NOT as expected: {}\n", counted(verdict.differences, "difference")) +
           describeDifferences(verdict, "  ");
}

std::string firstLine(const EndedRun& report) {
    const double seconds = std::max(report.seconds, 1e-9);
    return fmt::format("@{}: {} ({}, {} cycles/s)\n", report.circuit.name, headline(report),
                       seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3)
                                   : fmt::format("{:.2f} s", seconds),
                       withPrefix(static_cast<double>(report.outcome.cycles) / seconds));
}

std::string latencyLine(const EndedRun& report) {
    if (report.circuit.closingLine.empty() || report.outcome.status != Status::Finished)
        return "";
    return fmt::format(fmt::runtime(report.circuit.closingLine), report.outcome.cycles) + '\n';
}

} // namespace

std::string preview(WordSpan values, size_t count, const Type& type, size_t indent) {
    return listTokens(values, count, type, indent, 6);
}

std::string askedFor(const EndedRun& report) {
    return (report.asRunner ? answerAsRunner(report) : "") +
           (report.withTransfers ? describeTransfers(report) : "");
}

std::string inBrief(const EndedRun& report) {
    return (report.asRunner ? "" : firstLine(report)) + askedFor(report) +
           describeDifferences(report.verdict);
}

std::string summarise(const EndedRun& report) {
    std::string text = firstLine(report);
    if (report.circuit.isOfFolder)
        text += fmt::format("  from {}\n", report.circuit.source->name());
    if (const found::Rtl rtl = rtlOf(report.circuit);
        rtl.same + rtl.imported.size() + rtl.unchecked.size() > 0)
        text += fmt::format("  RTL: {} as built in, {} imported, {} unchecked\n",
                            counted(rtl.same, "unit"), grouped(rtl.imported.size()),
                            grouped(rtl.unchecked.size()));
    if (!report.circuit.assumption.empty())
        text += fmt::format("  {}\n", report.circuit.assumption);
    return text + describeResults(report) + describeMemories(report) +
           (report.withTransfers ? describeTransfers(report) : "") +
           (report.races ? fmt::format("{} found\n", counted(report.races->size(), "race")) : "") +
           describeVerdict(report.verdict) + latencyLine(report);
}

} // namespace sluice::report
