#include "cli/job.h"

namespace sluice::cli {

Command simulateCommand() {
    return {"simulate",
            "[FILE [ARG...]]",
            "Run a circuit, and give its cycles and values",
            Command::Takes::RunOptions,
            {},
            [](const Invocation& invocation, Reply& reply) { Job(invocation, reply).run(reply); }};
}

} // namespace sluice::cli
