#include <algorithm>
#include <csignal>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/allocation.h"
#include "cli/arguments.h"
#include "cli/terminal.h"
#include "support/files.h"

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
    std::signal(SIGPIPE, SIG_IGN); // a closed pipe is then a failed write, with a message
    std::signal(SIGXFSZ, SIG_IGN);
    catchInterrupts();

    Reply reply;
    // Bad usage must be answered in JSON too, so this cannot wait for the parser.
    bool json = std::ranges::count(arguments, "--json") > 0;
    reply.guard([&] {
        const std::vector commands{simulateCommand(), checkCommand(), profileCommand(),
                                   sizeCommand(),     testCommand(),  benchCommand(),
                                   kernelCommand(),   modelCommand()};
        Invocation invocation;
        const Command* command = parseArguments(commands, arguments, invocation, reply.text);
        json = invocation.json();
        spdlog::set_level(invocation.option("quiet")      ? spdlog::level::err
                          : invocation.option("log-code") ? spdlog::level::trace
                          : invocation.option("verbose")  ? spdlog::level::debug
                                                          : spdlog::level::info);
        if (command)
            command->run(invocation, reply);
    });
    reply.guard([&] {
        if (json) {
            io::Json object{{"version", uint64_t{1}}, {"status", nameOf(reply.status)}};
            object.merge(reply.json);
            object.merge({{"diagnostics", io::toJson(reply.diagnostics)}});
            reply.text = object.dump() + '\n';
        }
        writeStandardOutput(reply.text);
    });
    return exitStatus(reply);
}

} // namespace
} // namespace sluice::cli

int main(int argc, char** argv) { // NOLINT(*-exception-escape): only a failure to log can escape
    return sluice::cli::run({argv + 1, argv + argc});
}
