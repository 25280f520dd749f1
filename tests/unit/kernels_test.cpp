#include "arrays.h"
#include "catch.h"
#include "random_circuit.h"
#include "support/bits.h"
#include "vector_kernels.h"

namespace sluice::test {
namespace {

using models::Problem;
using Sizes = std::map<std::string, std::string>;

Sizes castSizes(Random& random) {
    const auto number = [](uint64_t value) { return std::to_string(value); };
    Sizes sizes{{"scale", std::to_string(random.between(-40, 40))},
                {"format", random.oneIn(2) ? "1.4.3" : "1.5.2"},
                {"overflow", random.oneIn(2) ? "nan" : "saturate"},
                {"elements", number(random.below(300))},
                {"workers", number(1 + random.below(7))},
                {"lanes", number(1 << random.below(3))}};
    const uint64_t layout = random.below(4);
    if (layout == 0)
        return sizes;
    const uint64_t matrixRows = 1 + random.below(4);
    const uint64_t rows = matrixRows * (1 + random.below(random.oneIn(4) ? 12 : 2));
    const uint64_t elements = 32 * rows * (1 + random.below(7));
    const uint64_t extent = 4 * random.below(60);
    sizes["elements"] = number(elements);
    sizes["panel_rows"] = number(rows);
    sizes["source_extent"] = number(layout == 1 ? elements - 16 * rows * random.below(2) : extent);
    if (layout > 1)
        sizes.insert({{"row_stride", number(extent + 4 + 4 * random.below(3))},
                      {"matrix_rows", number(matrixRows)},
                      {"valid_rows", number(random.below(matrixRows + 1))},
                      {"entry", layout == 2 ? "Cast2To1" : "Cast2To1Padded"}});
    return sizes;
}

Sizes randomSizes(const std::string& kernel, Random& random) {
    const auto upTo = [&](int64_t low, int64_t high) {
        return std::to_string(random.between(low, high));
    };
    if (kernel == "mul-maximum")
        return {{"rows", upTo(0, 6)},
                {"columns", upTo(1, 9)},
                {"depth", upTo(1, 20)},
                {"lanes", upTo(1, 5)}};
    if (const int64_t lanes = random.between(1, 4); kernel == "laplacian")
        return {{"height", upTo(3, 9)},
                {"lanes", std::to_string(lanes)},
                {"width", std::to_string(lanes * random.between((lanes + 2) / lanes, 40 / lanes))},
                {"in_offset", upTo(0, 30)},
                {"out_offset", upTo(0, 30)}};
    if (kernel == "cast")
        return castSizes(random);
    return {{"m", upTo(0, 19)},
            {"n", upTo(1, 18)},
            {"k", upTo(0, 34)},
            {"lda", upTo(19, 22)},
            {"ldb", upTo(34, 36)},
            {"ldc", upTo(19, 21)},
            {"a_offset", upTo(0, 5)},
            {"b_offset", upTo(0, 5)},
            {"c_offset", upTo(0, 5)},
            {"lanes", std::to_string(1 << random.below(3))},
            {"tile", std::to_string(2 << random.below(4))},
            {"memory", random.oneIn(2) ? "arrays" : "ports"},
            {"subnormals", random.oneIn(2) ? "keep" : "flush"},
            {"alpha", random.oneIn(3) ? "1e-39,1" : "0.7,-1.1"}};
}

Problem problemOf(const std::string& kernel, const Sizes& sizes, uint64_t seed = 1) {
    models::Parameters parameters;
    for (const auto& [name, value] : sizes)
        parameters.set(name, value);
    std::vector<Diagnostic> warnings;
    return models::problemOn(kernel, parameters, {}, seed, warnings);
}

/// Random sizes, with zeros, subnormals, infinities and NaNs among the floats.
Problem randomProblem(const std::string& kernel, uint64_t seed) {
    constexpr uint32_t specials[] = {0,          0x80000000, 1,          0x807FFFFF, 0x00800000,
                                     0x7F7FFFFF, 0x7F800000, 0xFF800000, 0x7FC00001};
    Random random(seed);
    Problem problem = problemOf(kernel, randomSizes(kernel, random), seed);
    for (models::Buffer& buffer : problem.buffers) {
        const float scale = random.oneIn(2) ? 1 : random.oneIn(2) ? 1e-19F : 1e-38F;
        for (size_t i = 0; i < buffer.words && buffer.type.isReal(); ++i)
            buffer.setBits(i, random.oneIn(buffer.words / 3 + 3)
                                  ? anyOf(random, specials)
                                  : bitsOf(toFloat(buffer.bits(i)) * scale));
    }
    return problem;
}

models::Buffer plainOutput(const Problem& problem) {
    models::Buffers buffers = problem.buffers;
    problem.kernel->runPlain(buffers);
    return buffers.back();
}

/// Holds the circuit equal to the plain kernel, and gives its cycles.
uint64_t checkCircuit(const Problem& problem, const Options& options = {}) {
    Job job = Job::parse(problem.circuit(), problem.name, options);
    problem.pose(job, plainOutput(problem));
    const Report report = job.simulate();
    REQUIRE(report.status() == Status::Finished);
    REQUIRE(report.differences().empty());
    for (const Diagnostic& diagnostic : report.diagnostics()) // not every circuit has floats
        CHECK_THAT(diagnostic.message, ContainsSubstring("applies to nothing"));
    return report.cycles();
}

} // namespace

TEST_CASE("each vector kernel equals its plain one, on every instruction set") {
    const std::string kernel = GENERATE(from_range(models::kernelNames()));
    for (size_t rank = 0; const char* set = models::vectorKernels().useInstructionSet(rank);
         ++rank) {
        for (uint64_t seed = 1; seed <= 40; ++seed) {
            const Problem problem = randomProblem(kernel, seed);
            CAPTURE(kernel, set, problem.parameters.describe());
            REQUIRE(!firstDifference(problem.solve(), plainOutput(problem)));
        }
    }
}

TEST_CASE("each circuit equals its kernel, at any latency and with any buffers") {
    const std::string kernel = GENERATE(from_range(models::kernelNames()));
    for (uint64_t seed = 1; seed <= (kernel == "cgemm" ? 8 : 20); ++seed) {
        const Problem problem = randomProblem(kernel, seed);
        CAPTURE(kernel, seed, problem.parameters.describe());
        Options options{{"buffer-all", seed % 2 == 0 ? "true" : "false"}};
        if (seed % 4 < 2)
            options.insert(options.end(), {{"latency", "mulf=4"}, {"latency", "addf=6"}});
        checkCircuit(problem, options);
    }
}

TEST_CASE("the cast's three forms agree on every f16") {
    const auto [format, scale] = GENERATE(table<std::string, std::string>(
        {{"1.4.3", "-31"}, {"1.4.3", "2"}, {"1.5.2", "-9"}, {"1.5.2", "-32"}}));
    Problem problem =
        problemOf("cast", {{"elements", "65536"}, {"format", format}, {"scale", scale}});
    for (size_t half = 0; half < 65536; ++half)
        problem.buffers[0].setBits(half, half);
    CHECK(!firstDifference(problem.solve(), plainOutput(problem)));
    checkCircuit(problem);
}

TEST_CASE("the circuits are good hardware") {
    CHECK(checkCircuit(problemOf("laplacian", {})) <= 450);
    CHECK(checkCircuit(problemOf("mul-maximum", {})) <= 150);
    CHECK(checkCircuit(problemOf("cast", {{"elements", "12000"}})) <= 12000 / 4);
    CHECK(checkCircuit(
              problemOf("cgemm", {{"m", "64"}, {"n", "64"}, {"k", "64"}, {"lanes", "16"}})) <=
          64 * 64 * 64 / 8);
}

} // namespace sluice::test
