#include "cli/kernel_options.h"
#include "support/files.h"

namespace sluice::cli {
namespace {

std::string caseOf(const models::Problem& problem) {
    io::Json inputs;
    for (const models::Buffer& buffer : problem.buffers)
        inputs.merge({{buffer.name, io::toJson(wordsOf(buffer), buffer.type)}});
    for (const auto& [name, value] : problem.kernel->scalars())
        inputs.merge({{name, value}});
    const models::Buffer output = problem.solve();
    const io::Json memories{{output.name, io::toJson(wordsOf(output), output.type)}};
    const io::Json expect{{"status", nameOf(Status::Finished)}, {"memories", memories}};
    return io::Json{{"inputs", inputs},
                    {"expect", expect},
                    {"oracle", std::string_view("the native kernel")}}
               .dump() +
           '\n';
}

void model(const Invocation& invocation, Reply& reply) {
    if (invocation.words.size() > 1)
        fail({}, "'model' takes one name; sizes need --param");
    const models::Problem problem = problemOf(invocation);
    const auto path = invocation.option("output");
    if (!path)
        fail({}, "say where the circuit goes, with -o OUT.mlir");
    const std::string casePath = std::filesystem::path(*path).replace_extension(".json");
    if (casePath == *path)
        fail({}, "{} is where the case goes; end the circuit's name in .mlir", casePath);
    OutputGroup files;
    files.add(*path).write(problem.circuit()->text());
    files.add(casePath).write(caseOf(problem));
    files.commit();
    reply.text = fmt::format("wrote {} and {}\n", *path, casePath);
    reply.json = {{"circuit", *path}, {"case", casePath}};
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
            model};
}

} // namespace sluice::cli
