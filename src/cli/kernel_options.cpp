#include "kernel_options.h"

#include "sluice/options.h"
#include "support/text.h"

namespace sluice::cli {

std::pair<std::string, std::string> sidesOf(std::string_view option, const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos)
        badUsage("--{} needs NAME=VALUE, not '{}'", option, clip(text));
    return {text.substr(0, equals), text.substr(equals + 1)};
}

models::Problem problemOf(const Invocation& invocation, Reply& reply) {
    std::vector<std::pair<std::string, std::string>> given;
    models::Arrays arrays;
    for (const auto& [option, text] : invocation.options) {
        if (option == parameterOption.name)
            given.push_back(sidesOf(option, text));
        if (option != "in")
            continue;
        const auto [name, value] = sidesOf(option, text);
        if (!value.starts_with("random"))
            arrays.emplace_back(name, Values::read(value));
        else if (value != "random")
            badUsage("a kernel's random values have no bounds to choose; give them in a file");
    }
    const auto vector = invocation.option("case");
    if (std::ranges::count(invocation.options, "case", &Options::value_type::first) > 1)
        badUsage("--case is given several times, but a kernel runs one vector");
    if (!vector && invocation.words.empty())
        badUsage("name a kernel: there are {}", listed(models::kernelNames()));
    models::Parameters parameters;
    for (const auto& [name, value] : given)
        parameters.set(name, value);

    std::vector<Diagnostic> warnings;
    models::Problem problem = vector ? models::Problem::fromVector(*vector, given)
                                     : problemOn(invocation.words[0], std::move(parameters), arrays,
                                                 invocation.number("seed").value_or(1), warnings);
    for (const auto& [name, array] : vector ? arrays : models::Arrays())
        fill(problem, name, array, warnings);
    for (const Diagnostic& warning : warnings)
        reply.say(warning);
    return problem;
}

Job kernelJob(const Invocation& invocation, const models::Problem& problem,
              const std::filesystem::path& file) {
    Options options = invocation.libraryOptions(false);
    std::erase_if(options, [](const auto& option) {
        return option.first == "in" || option.first == "out";
    }); // those are the kernel's
    Job job = file.empty() ? Job::parse(problem.circuit(), problem.name + ".mlir", options)
                           : Job::open(file, options);
    job.protect(problem.files);
    return job;
}

} // namespace sluice::cli
