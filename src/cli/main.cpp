#include <algorithm>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "allocation.h"
#include "arguments.h"
#include "terminal.h"

namespace sluice::cli {
namespace {

int exitStatus(const Reply& reply) {
    return reply.status == Status::Finished && reply.failed
               ? 1
               : std::ranges::find(exits, reply.status, &Exit::status)->code;
}

int run(const std::vector<std::string>& arguments) {
    reuseFreedPages();
    spdlog::set_default_logger(spdlog::stderr_logger_mt("sluice"));
    spdlog::set_pattern("%v");

    Reply reply;
    // Bad usage must be answered in JSON too, so this cannot wait for the parser.
    reply.asJson =
        std::ranges::count(arguments, "--json") + std::ranges::count(arguments, "--json=true") > 0;
    catchSignals(reply.asJson ? R"({"version":1,"status":"interrupted","diagnostics":[]})"
                                "\n"
                              : "");
    reply.guard([&] {
        const std::vector commands{
            simulateCommand(), checkCommand(), profileCommand(), sizeCommand(), traceCommand(),
            whyCommand(),      stateCommand(), debugCommand(),   diffCommand(), verifyCommand(),
            testCommand(),     benchCommand(), kernelCommand(),  modelCommand()};
        Invocation invocation;
        const Command* command = parseArguments(commands, arguments, invocation, reply.text);
        reply.asJson = invocation.flag("json");
        spdlog::set_level(invocation.flag("quiet")      ? spdlog::level::err
                          : invocation.flag("log-code") ? spdlog::level::trace
                          : invocation.flag("verbose")  ? spdlog::level::debug
                                                        : spdlog::level::info);
        if (command)
            command->run(invocation, reply);
    });
    if (interrupted())
        reply.status = Status::Interrupted;
    reply.guard([&] {
        const std::string output = reply.output();
        catchSignals(""); // what is being written must not be followed by more
        writeStandardOutput(output);
    });
    return exitStatus(reply);
}

} // namespace
} // namespace sluice::cli

int main(int argc, char** argv) { // NOLINT(*-exception-escape): only a failure to log can escape
    return sluice::cli::run({argv + 1, argv + argc});
}
