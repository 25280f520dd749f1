#include "cli/job.h"
#include "io/profile_report.h"
#include "support/files.h"

namespace sluice::cli {
namespace {

void profile(const Invocation& invocation, Reply& reply) {
    const Job job(invocation, reply);
    std::optional<OutputFile> page;
    if (const auto path = invocation.option("html"))
        page.emplace(besides(*job.circuit.source, *path));
    analysis::Profiler profiler;
    const io::Report report = job.run(reply, {&profiler});
    if (reply.status == Status::Interrupted)
        return;
    findLimits(job.circuit, job.stimulus, report.outcome.cycles, profiler.profile);
    if (job.wantsJson)
        reply.json.merge(io::toJson(job.circuit, profiler.profile));
    else
        reply.text += io::summarise(job.circuit, profiler.profile);
    if (page) {
        std::vector<Diagnostic> warnings;
        page->write(writePage(report, profiler.profile, warnings));
        page->commit();
        reply.say(warnings);
    }
}

} // namespace

Command profileCommand() {
    return {"profile",
            "[FILE [ARG...]]",
            "Measure each loop, and say what limits it",
            Command::Takes::RunOptions,
            {{"html", "FILE", "Also write a self-contained page, with a drawing of the circuit"}},
            profile};
}

} // namespace sluice::cli
