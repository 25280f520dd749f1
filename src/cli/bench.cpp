#include <nlohmann/json.hpp>

#include "circuit_commands.h"
#include "kernel_options.h"
#include "sluice/options.h"

namespace sluice::cli {
namespace {

/// The four models, at sizes at which a run is more than its first few cycles.
void benchModels(const Invocation& invocation, Reply& reply) {
    const std::pair<std::string, std::vector<std::string>> sizes[] = {
        {"mul-maximum", {"rows=256", "columns=256"}},
        {"laplacian", {"height=512", "width=512"}},
        {"cast", {"elements=262144"}},
        {"cgemm", {}}};
    for (const auto& [option, value] : invocation.libraryOptions())
        if (option == "in" || std::ranges::find(optionTable(), option, &OptionInfo::name)->group ==
                                  OptionInfo::Group::Output)
            badUsage("--{} is about one circuit, and without a file 'bench' runs four", option);

    auto circuits = nlohmann::ordered_json::array();
    for (const auto& [name, parameters] : sizes) {
        Invocation one{{name}, invocation.options};
        for (const std::string& parameter : parameters)
            one.options.emplace_back(parameterOption.name, parameter);
        const models::Problem problem = problemOf(one, reply);
        Job job = kernelJob(one, problem);
        problem.pose(job, problem.solve());
        const Report report = job.bench(reply.monitor());
        reply.text += report.text();
        reply.failed |= report.failed();
        reply.status = report.status();
        if (reply.status != Status::Finished)
            break;
        circuits.push_back({{"kernel", name},
                            {"parameters", problem.parameters.describe()},
                            {"cycles", report.cycles()},
                            {"engines", nlohmann::ordered_json::parse(report.json())["engines"]}});
    }
    reply.addKeys({{"circuits", circuits}});
}

void bench(const Invocation& invocation, Reply& reply) {
    if (invocation.words.empty() && !invocation.option("case"))
        benchModels(invocation, reply);
    else
        reply.take(jobOf(invocation, reply).bench(reply.monitor()));
}

} // namespace

Command benchCommand() {
    return {
        "bench",
        "[FILE [ARG...]]",
        "Measure cycles and transfers a second, for each engine; with no file, on the four models",
        "simulate",
        {},
        bench};
}

} // namespace sluice::cli
