#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "kernel_options.h"
#include "sluice/files.h"

namespace sluice::cli {
namespace {

/// Large buffers go to `.npy` files beside the case.
std::string caseOf(const models::Problem& problem, const std::filesystem::path& path,
                   OutputGroup& files) {
    constexpr size_t mostWordsInCase = 1 << 14;
    const auto member = [&](const models::Buffer& buffer, std::string_view role) {
        const std::string file =
            fmt::format("{}.{}.{}.npy", path.stem().string(), role, buffer.name);
        if (buffer.words > mostWordsInCase)
            files.add(path.parent_path() / file).write(valuesOf(buffer).fileContents(file));
        return fmt::format(R"("{}":{})", buffer.name,
                           buffer.words > mostWordsInCase ? nlohmann::json("@" + file).dump()
                                                          : valuesOf(buffer).json());
    };
    std::vector<std::string> inputs;
    for (const models::Buffer& buffer : problem.buffers)
        inputs.push_back(member(buffer, "in"));
    for (const auto& [name, value] : problem.kernel->scalars())
        inputs.push_back(fmt::format(R"("{}":{})", name, value));
    return fmt::format(
        R"({{"inputs":{{{}}},"expect":{{"status":"finished","memories":{{{}}}}},"oracle":"the native kernel"}})"
        "\n",
        fmt::join(inputs, ","), member(problem.solve(), "expect"));
}

void model(const Invocation& invocation, Reply& reply) {
    if (invocation.words.size() > 1)
        badUsage("'model' takes one name; sizes need --param");
    const models::Problem problem = problemOf(invocation, reply);
    const auto path = invocation.option("output");
    if (!path)
        badUsage("say where the circuit goes, with -o OUT.mlir");
    const std::string casePath = std::filesystem::path(*path).replace_extension(".json");
    if (casePath == *path)
        badUsage("{} is where the case goes; end the circuit's name in .mlir", casePath);
    OutputGroup files;
    files.add(*path).write(problem.circuit());
    files.add(casePath).write(caseOf(problem, casePath, files));
    if (interrupted())
        return;
    files.commit();
    reply.text = fmt::format("wrote {} and {}\n", *path, casePath);
    reply.addKeys({{"circuit", *path}, {"case", casePath}});
}

} // namespace

Command modelCommand() {
    return {"model",
            "NAME -o OUT.mlir",
            "Write the circuit of a reference kernel, and a case beside it",
            Command::Takes::Nothing,
            {parameterOption,
             {"output", "FILE", "The circuit's file", "o"},
             {"seed", "N", "The seed of the case's inputs"},
             {"case", "FILE", "Take the kernel, its sizes and its inputs from a golden vector"}},
            model,
            models::describeKernels};
}

} // namespace sluice::cli
