#include "circuit_commands.h"

namespace sluice::cli {

Command verifyCommand() {
    const auto run = [](const Invocation& invocation, Reply& reply) {
        reply.take(jobOf(invocation, reply).verify(reply.monitor()));
    };
    return {"verify",
            "FILE [ARG...]",
            "Look for a timing or an input under which a circuit fails",
            "verify",
            {},
            run};
}

} // namespace sluice::cli
