#include "cli/kernel_options.h"

#include "dialects/load.h"
#include "support/files.h"
#include "support/text.h"

namespace sluice::cli {

models::Problem problemOf(const Invocation& invocation) {
    std::vector<std::pair<std::string, std::string>> given;
    for (const auto& [option, text] : invocation.options) {
        if (option != parameterOption.name)
            continue;
        const size_t equals = text.find('=');
        if (equals == std::string::npos)
            fail({}, "--param needs NAME=VALUE, not '{}'", clip(text));
        given.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
    if (const auto vector = invocation.option("case"))
        return models::Problem::fromVector(readSource(*vector), given);
    if (invocation.words.empty())
        fail({}, "name a kernel: there are {}", listed(models::kernelNames()));
    models::Parameters parameters;
    for (const auto& [name, value] : given)
        parameters.set(name, value);
    return models::Problem::random(invocation.words[0], std::move(parameters),
                                   applyOptions(invocation, {}).seed);
}

Job kernelJob(const Invocation& invocation, const models::Problem& problem,
              const models::Buffer& output, const std::shared_ptr<const Source>& source,
              Reply& reply) {
    io::Settings settings = applyOptions(invocation, {});
    Circuit circuit = dialects::loadCircuit(source, settings.build);
    problem.pose(circuit, output, settings);
    return {std::move(settings), std::move(circuit), invocation.json(), reply};
}

} // namespace sluice::cli
