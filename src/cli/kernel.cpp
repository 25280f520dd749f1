#include <nlohmann/json.hpp>

#include "kernel_options.h"
#include "sluice/text.h"
#include "vector_kernels.h"

namespace sluice::cli {
namespace {

/// Runs a circuit on the problem, and gives what it leaves in the output.
models::Buffer runCircuit(const Invocation& invocation, const models::Problem& problem,
                          models::Buffer output, Reply& reply) {
    const size_t named = invocation.option("case") ? 0 : 1;
    const Job job = kernelJob(invocation, problem, output,
                              invocation.words.size() > named ? invocation.words.back() : "");
    const Report report = job.simulate(reply.monitor());
    reply.take(report);
    const Values words = report.memory(problem.nameIn(job.design(), output));
    for (size_t i = 0; i < output.words; ++i)
        output.setBits(i, words.bits(i));
    if (reply.status == Status::Finished && !reply.failed)
        reply.text += "the circuit equals the native kernel\n";
    return output;
}

void kernel(const Invocation& invocation, Reply& reply) {
    const bool circuit = invocation.flag("circuit");
    if (invocation.words.size() > (invocation.option("case") ? 0U : 1U) + (circuit ? 1U : 0U))
        badUsage(
            "'{}' is one word too many; a circuit file needs --circuit, and sizes need --param",
            invocation.words.back());
    const models::Problem problem = problemOf(invocation);
    models::vectorKernels(); // to load them is no part of their time
    const auto start = std::chrono::steady_clock::now();
    models::Buffer output = problem.solve();
    const std::string heading = fmt::format(
        "{} with {}\nnative kernel: {} in {:.2f} ms\n", problem.name, problem.parameters.describe(),
        counted(output.words, "word"), secondsSince(start) * 1e3);
    if (circuit)
        output = runCircuit(invocation, problem, std::move(output), reply);
    else
        reply.text = fmt::format("  {} = {}\n", output.name,
                                 valuesOf(output).preview(output.name.size() + 5));
    reply.text.insert(0, heading);
    if (reply.asJson)
        reply.addKeys({{"kernel", problem.name}, {"outputs", {{output.name, hexOf(output)}}}});

    if (!problem.expected)
        return;
    const auto wrong = firstDifference(output, *problem.expected);
    reply.failed |= wrong.has_value();
    if (wrong)
        reply.say({Severity::Error,
                   fmt::format("{}[{}] is not as the vector expects", output.name, *wrong)});
    else
        reply.text += "the output equals the vector's\n";
}

} // namespace

Command kernelCommand() {
    return {"kernel",
            "NAME [FILE]",
            "Run a reference kernel: mul-maximum, laplacian, cast or cgemm",
            Command::Takes::RunOptions,
            {parameterOption,
             {"circuit", "", "Also run its circuit, or the one in FILE, and compare the two"}},
            kernel};
}

} // namespace sluice::cli
