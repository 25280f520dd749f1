#include "kernel_options.h"

#include "sluice/options.h"
#include "sluice/text.h"

namespace sluice::cli {

models::Problem problemOf(const Invocation& invocation) {
    std::vector<std::pair<std::string, std::string>> given;
    for (const auto& [option, text] : invocation.options) {
        if (option != parameterOption.name)
            continue;
        const size_t equals = text.find('=');
        if (equals == std::string::npos)
            badUsage("--param needs NAME=VALUE, not '{}'", clip(text));
        given.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
    if (const auto vector = invocation.option("case"))
        return models::Problem::fromVector(*vector, given);
    if (invocation.words.empty())
        badUsage("name a kernel: there are {}", listed(models::kernelNames()));
    models::Parameters parameters;
    for (const auto& [name, value] : given)
        parameters.set(name, value);
    checkOptions(invocation.libraryOptions(false));
    const std::string seed = invocation.option("seed").value_or("1");
    return models::Problem::random(invocation.words[0], std::move(parameters), std::stoull(seed));
}

Job kernelJob(const Invocation& invocation, const models::Problem& problem,
              const models::Buffer& output, const std::filesystem::path& file) {
    const Options options = invocation.libraryOptions(false);
    Job job = file.empty() ? Job::parse(problem.circuit(), problem.name + ".mlir", options)
                           : Job::open(file, options);
    problem.pose(job, output);
    for (const auto& [name, value] : options)
        if (const size_t equals = value.find('='); name == "in")
            job.set(value.substr(0, equals), value.substr(equals + 1));
    return job;
}

} // namespace sluice::cli
