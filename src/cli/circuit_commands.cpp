// The commands that are one call of the library.

#include "circuit_commands.h"

#include <unistd.h>

#include "sluice/suite.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

std::filesystem::path circuitFile(const Invocation& invocation) {
    if (!invocation.words.empty())
        return invocation.words[0];
    if (!isatty(STDIN_FILENO))
        return "-";
    if (const auto circuit = circuitOfCase(invocation.option("case").value_or("")))
        return *circuit;
    badUsage("give a circuit file, or pipe one in");
}

void simulate(const Invocation& invocation, Reply& reply) {
    reply.take(jobOf(invocation, reply).simulate(reply.monitor()));
}

void profile(const Invocation& invocation, Reply& reply) {
    reply.take(jobOf(invocation, reply).profile({}, reply.monitor()));
}

void size(const Invocation& invocation, Reply& reply) {
    if (!invocation.option("output") && !invocation.flag("pareto") &&
        !invocation.option("pareto-out"))
        badUsage("say where the sized circuit goes, with -o OUT.mlir");
    const auto target = invocation.number("target-cycles");
    reply.take(jobOf(invocation, reply).size(invocation.file("output"), target, reply.monitor()));
}

void check(const Invocation& invocation, Reply& reply) {
    if (invocation.words.size() > 1)
        badUsage("'check' takes one file, not {}", invocation.words.size());
    reply.take(checkFile(invocation.words.empty() ? "-" : invocation.words[0],
                         invocation.libraryOptions(), invocation.file("dot"), reply.monitor()));
}

} // namespace

Job jobOf(const Invocation& invocation, Reply& reply) {
    const std::vector<std::string>& words = invocation.words;
    return Job::open(circuitFile(invocation), invocation.libraryOptions(),
                     {words.begin() + (words.empty() ? 0 : 1), words.end()}, reply.monitor());
}

Command simulateCommand() {
    return {
        "simulate", "[FILE [ARG...]]", "Run a circuit, and give its cycles and values", "simulate",
        {},         simulate};
}

Command profileCommand() {
    return {
        "profile", "[FILE [ARG...]]", "Measure each loop, and say what limits it", "simulate", {},
        profile};
}

Command sizeCommand() {
    return {"size",
            "FILE [ARG...] -o OUT.mlir",
            "Write the circuit with buffers of as few bits as will do",
            "size",
            {{"output", "FILE", "Where the circuit goes", "o"},
             {"target-cycles", "N", "Finish within N cycles; by default as soon as possible"}},
            size};
}

Command checkCommand() {
    return {"check",
            "[FILE]",
            "Parse and verify every function of every part, and run nothing",
            "check",
            {{"dot", "FILE", "Also write the graph, for Graphviz"}},
            check};
}

} // namespace sluice::cli
