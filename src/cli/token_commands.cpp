// The commands that follow values.

#include "circuit_commands.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

std::vector<std::string> patternsOf(const Invocation& invocation) {
    std::vector<std::string> patterns;
    for (const auto& [name, value] : invocation.options)
        for (size_t begin = 0, end = 0; name == "channels" && begin <= value.size();
             begin = end + 1) {
            end = std::min(value.find(',', begin), value.size());
            patterns.emplace_back(trim(std::string_view(value).substr(begin, end - begin)));
        }
    return patterns;
}

constexpr OwnOption channelsOption{"channels", "PATTERN,...",
                                   "These channels, as in %12#0,stage.0/*; by default all"};

void trace(const Invocation& invocation, Reply& reply) {
    if (invocation.option("accesses") == "")
        badUsage("--accesses needs the name of a memory");
    Job::Trace wanted{.channels = patternsOf(invocation),
                      .csv = invocation.flag("csv"),
                      .stalls = invocation.flag("stalls"),
                      .accesses = invocation.option("accesses").value_or("")};
    if (const auto cycles = invocation.option("cycles")) {
        const size_t dots = cycles->find("..");
        const auto side = [&](const std::string& text, uint64_t otherwise) {
            const auto number = text.empty() ? otherwise : toNumber<uint64_t>(text);
            if (!number || dots == std::string::npos)
                badUsage("--cycles needs FIRST..LAST, of which either may be left out, not '{}'",
                         clip(*cycles));
            return *number;
        };
        wanted.firstCycle = side(cycles->substr(0, dots), wanted.firstCycle);
        wanted.lastCycle = side(cycles->substr(dots + 2), wanted.lastCycle);
    }
    if (wanted.csv && reply.asJson)
        badUsage("--csv and --json both choose the format; give one of them");
    if (!reply.asJson)
        wanted.write = writeStandardOutput;
    reply.take(jobOf(invocation, reply).trace(wanted, reply.monitor()));
}

void state(const Invocation& invocation, Reply& reply) {
    const auto at = invocation.option("at");
    if (!at)
        badUsage("say which cycle, as in --at 17, --at %x@3, --at %x=7 or --at deadlock");
    reply.take(jobOf(invocation, reply).state(*at, patternsOf(invocation), reply.monitor()));
}

void why(const Invocation& invocation, Reply& reply) {
    const auto what = invocation.option("of");
    if (!what)
        badUsage("say which value, with --of RESULT, --of 'MEMORY[INDEX]' or --of CHANNEL@TOKEN");
    reply.take(jobOf(invocation, reply).why(*what, invocation.number("depth"), reply.monitor()));
}

void diff(const Invocation& invocation, Reply& reply) {
    const std::vector<std::string>& words = invocation.words;
    if (words.size() < 2)
        badUsage("give the good circuit, and then the bad one");
    const Job good = Job::open(words[0], invocation.libraryOptions(),
                               {words.begin() + 2, words.end()}, reply.monitor());
    // The inputs are the good one's, so the bad one's folder needs no vectors.
    Options options = invocation.libraryOptions();
    options.emplace_back("random", "true");
    reply.take(
        good.diff(Job::open(words[1], options, {}, reply.monitor()).design(), reply.monitor()));
}

} // namespace

Command traceCommand() {
    return {"trace",
            "[FILE [ARG...]]",
            "List the tokens of some channels",
            "simulate",
            {channelsOption,
             {"stalls", "", "Also the cycle in which a token starts to wait"},
             {"accesses", "MEMORY", "The loads and stores of that memory, in place of tokens"},
             {"cycles", "FIRST..LAST", "Only the tokens of these cycles"},
             {"csv", "", "Print CSV, and not a table"}},
            trace};
}

Command stateCommand() {
    return {"state",
            "FILE [ARG...] --at WHEN",
            "Show one cycle: the channels, and what buffers and queues hold",
            "simulate",
            {{"at", "WHEN", "A cycle, or an event as for --vcd-around"}, channelsOption},
            state};
}

Command whyCommand() {
    return {"why",
            "FILE [ARG...] --of WHAT",
            "Show how a value came about",
            "simulate",
            {{"of", "WHAT", "A result, MEMORY[INDEX] or CHANNEL@TOKEN"},
             {"depth", "N", "Go back no more than N ops"}},
            why};
}

Command diffCommand() {
    return {"diff",
            "GOOD BAD [ARG...]",
            "Find the first op of BAD that gives another token than GOOD's",
            "diff",
            {},
            diff};
}

} // namespace sluice::cli
