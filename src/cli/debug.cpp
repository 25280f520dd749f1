#include <cstdio>

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "circuit_commands.h"
#include "line_editor.h"
#include "support/source.h"
#include "support/text.h"

namespace sluice::cli {

namespace {

/// The next line of a script, which may still be on its way through a pipe.
std::optional<std::string> readScriptLine() {
    std::string line;
    for (int c = 0; (c = std::getchar()) != '\n';) {
        if (c != EOF)
            line += static_cast<char>(c);
        else if (std::ferror(stdin) && errno == EINTR)
            std::clearerr(stdin);
        else
            return line.empty() ? std::nullopt : std::optional(line);
    }
    return line;
}

/// As in gdb, an empty line at the terminal repeats a move.
bool repeats(std::string_view output) {
    return output.starts_with("cycle ") || output.find(", cycle ") < output.find('\n');
}

void debug(const Invocation& invocation, Reply& reply) {
    const bool isTerminal = isatty(STDIN_FILENO) != 0;
    if (invocation.words.empty() ? !isTerminal : invocation.words[0] == "-")
        badUsage("'debug' reads its commands from standard input, so give the circuit as a file");
    const Job job = jobOf(invocation, reply);
    if (interrupted())
        return;
    surviveInterrupts();
    Monitor monitor = reply.monitor();
    monitor.interrupted = takeInterrupt;
    Debugger run = job.debug(monitor);

    std::optional<LineEditor> editor;
    if (isTerminal)
        editor.emplace(std::bind_front(&Debugger::completions, &run));
    nlohmann::ordered_json transcript = nlohmann::ordered_json::array();
    std::string move;
    for (std::optional<std::string> line = "where"; line;
         line = editor ? editor->read() : readScriptLine()) {
        const Source text("", editor && line->empty() ? move : *line);
        const std::string command(trim(text.text().substr(text.start())));
        std::optional<std::string> output = "";
        reply.endProgress();
        takeInterrupt();
        try {
            output = run.command(command);
        } catch (const Error& error) {
            reply.say(error.diagnostic());
        }
        reply.endProgress();
        if (!output)
            break;
        move = repeats(*output) ? command : "";
        if (reply.asJson)
            transcript.push_back({{"command", command}, {"output", *output}});
        else
            writeStandardOutput(*output);
    }
    reply.addKeys({{"transcript", transcript}});
}

} // namespace

Command debugCommand() {
    return {"debug",
            "FILE [ARG...]",
            "Step through a run in both directions, with breakpoints",
            "debug",
            {},
            debug};
}

} // namespace sluice::cli
