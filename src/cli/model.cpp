#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "kernel_options.h"
#include "support/source.h"

namespace sluice::cli {
namespace {

constexpr std::string_view oracle = "the native kernel";

bool isOfModel(const std::filesystem::path& caseFile) {
    const auto document =
        nlohmann::json::parse(InputFiles().read(caseFile)->text(), nullptr, false);
    return document.is_object() && document.contains("oracle") && document["oracle"] == oracle;
}

/// Large buffers go to `.npy` files beside the case.
std::string caseOf(const models::Problem& problem, const std::filesystem::path& path,
                   OutputFiles& files) {
    const auto member = [&](const models::Buffer& buffer, std::string_view role) {
        if (buffer.words <= OutputFiles::mostWordsInCase)
            return fmt::format(R"("{}":{})", buffer.name, valuesOf(buffer).json());
        const auto [file, name] = files.openArrayOf(path, role, buffer.name);
        file.write(valuesOf(buffer).fileContents(name));
        return fmt::format(R"("{}":{})", buffer.name, nlohmann::json("@" + name).dump());
    };
    std::vector<std::string> inputs;
    for (const models::Buffer& buffer : problem.buffers)
        inputs.push_back(member(buffer, "in"));
    for (const auto& [name, value] : problem.kernel->scalars())
        inputs.push_back(fmt::format(R"("{}":{})", name, value));
    return fmt::format(
        R"({{"inputs":{{{}}},"expect":{{"status":"finished","memories":{{{}}}}},"oracle":"{}"}})"
        "\n",
        fmt::join(inputs, ","), member(problem.solve(), "expect"), oracle);
}

void model(const Invocation& invocation, Reply& reply) {
    if (invocation.words.size() > 1)
        badUsage("'model' takes one name; sizes need --param");
    if (invocation.option("case") && (invocation.option("seed") || !invocation.words.empty()))
        badUsage("a vector has its kernel and all its inputs, so --case goes with neither a name "
                 "nor --seed");
    const models::Problem problem = problemOf(invocation, reply);
    const auto path = invocation.option("output");
    if (!path)
        badUsage("say where the circuit goes, with -o OUT.mlir");
    const std::string casePath = std::filesystem::path(*path).replace_extension(".json");
    if (casePath == *path)
        badUsage("{} is where the case goes; end the circuit's name in .mlir", casePath);
    if (std::filesystem::is_regular_file(casePath) && !isOfModel(casePath))
        badUsage("{} is where the case goes, but that file is not one that 'model' wrote; move it, "
                 "or choose another name",
                 casePath);

    OutputFiles files(problem.files);
    files.open(*path).write(problem.circuit());
    files.open(casePath).write(caseOf(problem, casePath, files));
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
            "",
            {parameterOption,
             {"output", "FILE", "The circuit's file", "o"},
             {"seed", "N", "The seed of the case's inputs"},
             {"case", "FILE", "Take the kernel, its sizes and its inputs from a golden vector"}},
            model,
            models::describeKernels};
}

} // namespace sluice::cli
