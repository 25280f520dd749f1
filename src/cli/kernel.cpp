#include <nlohmann/json.hpp>

#include "kernel_options.h"
#include "sluice/files.h"
#include "support/text.h"
#include "vector_kernels.h"

namespace sluice::cli {
namespace {

/// Runs a circuit on the problem, and gives what it leaves in the output.
models::Buffer runCircuit(Job& job, models::Problem& problem, models::Buffer output, Reply& reply) {
    problem.pose(job, output);
    problem.buffers.clear(); // the job has them now, and they may be large
    output.storage = std::vector<uint64_t>();
    const Report report = job.simulate(reply.monitor());
    reply.take(report);
    const Values words = report.memory(problem.nameIn(job.design(), output));
    output.resize(output.words);
    for (size_t i = 0; i < output.words; ++i)
        output.setBits(i, words.bits(i));
    if (reply.status == Status::Finished && !reply.failed)
        reply.text += "the circuit equals the native kernel\n";
    return output;
}

/// Without a circuit, few options of a run mean anything.
void refuseRunOptions(const Invocation& invocation) {
    for (const auto& [option, text] : invocation.libraryOptions(false)) {
        if ((option == "seed" || option == "random") && invocation.option("case"))
            badUsage("--{} is about random inputs, but a vector has them all", option);
        if (option != "in" && option != "out" && option != "seed" && option != "random" &&
            option != "unsigned")
            badUsage("--{} is about a circuit's run, and so needs --circuit", option);
    }
}

/// The files of `--out`, which are opened before the work.
std::vector<std::pair<std::string, OutputFile*>>
openOutputs(const Invocation& invocation, const models::Problem& problem, OutputFiles& files) {
    std::vector<std::pair<std::string, OutputFile*>> outputs;
    for (const auto& [option, text] : invocation.options) {
        if (option == "vcd" || option == "html" ||
            option == "save-case") // the run writes those, and no output may take their place
            files.open(text);
        if (option != "out")
            continue;
        const auto [name, path] = sidesOf(option, text);
        if (name != problem.buffers.back().name)
            badUsage("--out: the output of {} is {}, not '{}'", problem.name,
                     problem.buffers.back().name, clip(name));
        outputs.emplace_back(path, &files.open(path));
    }
    return outputs;
}

void kernel(const Invocation& invocation, Reply& reply) {
    const bool circuit = invocation.flag("circuit");
    const size_t named = invocation.option("case") ? 0 : 1;
    if (invocation.words.size() > named + (circuit ? 1 : 0))
        badUsage(
            "'{}' is one word too many; a circuit file needs --circuit, and sizes need --param",
            invocation.words.back());
    models::Problem problem = problemOf(invocation, reply);
    std::optional<Job> job;
    if (circuit)
        job = kernelJob(invocation, problem,
                        invocation.words.size() > named ? invocation.words.back() : "");
    else
        refuseRunOptions(invocation);
    OutputFiles files(job ? job->files() : problem.files);
    const auto outputs = openOutputs(invocation, problem, files);
    models::vectorKernels(); // to load them is no part of their time
    const auto start = std::chrono::steady_clock::now();
    models::Buffer output = problem.solve();
    const std::string heading = fmt::format(
        "{} with {}\nnative kernel: {} in {:.2f} ms\n", problem.name, problem.parameters.describe(),
        counted(output.words, "word"), secondsSince(start) * 1e3);
    if (job)
        output = runCircuit(*job, problem, std::move(output), reply);
    else
        reply.text = fmt::format("  {} = {}\n", output.name,
                                 (invocation.flag("unsigned") && !output.type.isReal()
                                      ? arrayOf(problem, output)
                                      : valuesOf(output))
                                     .preview(output.name.size() + 5));
    reply.text.insert(0, heading);
    if (reply.asJson)
        reply.addKeys({{"kernel", problem.name}, {"outputs", {{output.name, hexOf(output)}}}});

    if (reply.status == Status::Finished && !interrupted()) {
        for (const auto& [path, file] : outputs)
            file->write(arrayOf(problem, output).fileContents(path));
        files.commit();
    }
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
            "simulate",
            {parameterOption,
             {"circuit", "", "Also run its circuit, or the one in FILE, and compare the two"}},
            kernel,
            models::describeKernels};
}

} // namespace sluice::cli
