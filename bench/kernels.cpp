// Measures the vector kernels beside their peers, on one core, and prints a Markdown table.

#include <chrono>
#include <cstring>
#include <functional>

#include <cblas.h>

#include "arrays.h"
#include "vector_kernels.h"

namespace sluice::models {
namespace {

/// The best times of two jobs, which take turns so that both meet the same machine.
std::array<double, 2> race(const std::array<std::function<void()>, 2>& jobs) {
    std::array<double, 2> best{1e9, 1e9};
    for (size_t round = 0; round < 30; ++round) {
        const auto start = std::chrono::steady_clock::now();
        jobs[round % 2]();
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        best[round % 2] = std::min(best[round % 2], time.count());
    }
    return best;
}

Problem problemWith(std::string_view name, const std::map<std::string, std::string>& sizes) {
    Parameters parameters;
    for (const auto& [key, value] : sizes)
        parameters.set(key, value);
    std::vector<Diagnostic> warnings;
    Problem problem = problemOn(name, parameters, {}, 1, warnings);
    Buffers plain = problem.buffers;
    problem.kernel->runPlain(plain);
    if (firstDifference(problem.solve(), plain.back()))
        throw std::runtime_error("the vector kernel and the plain one differ");
    return problem;
}

void compareWith(Problem& problem, std::string_view label, std::string_view peer,
                 const std::function<void()>& runPeer) {
    const auto [own, other] = race({[&] { problem.kernel->runVector(problem.buffers); }, runPeer});
    fmt::print("| {:<22} | {:>7.1f} | {:<16} | {:>7.1f} | {:>5.2f} |\n", label, own * 1e3, peer,
               other * 1e3, other / own);
}

void besideMemcpy(std::string_view name, const std::map<std::string, std::string>& sizes) {
    Problem problem = problemWith(name, sizes);
    const auto bytesOf = [](const Buffer& buffer) { return buffer.words * buffer.wordBytes(); };
    const size_t bytes =
        std::max(bytesOf(problem.buffers.front()), bytesOf(problem.buffers.back()));
    const std::vector<char> from(bytes, 1);
    std::vector<char> to(bytes);
    void* (*volatile copy)(void*, const void*, size_t) =
        std::memcpy; // so that it is not optimised away
    compareWith(problem, name, fmt::format("memcpy, {} MB", bytes >> 20),
                [&] { copy(to.data(), from.data(), bytes); });
}

void besideOpenBlas(const std::string& subnormals) {
    constexpr int size = 512;
    const std::string text = std::to_string(size);
    Problem problem = problemWith(
        "cgemm",
        {{"m", text}, {"n", text}, {"k", text}, {"beta", "0.5,0"}, {"subnormals", subnormals}});
    const auto& shape = dynamic_cast<const Cgemm&>(*problem.kernel);
    Buffers own = problem.buffers;
    compareWith(problem, "cgemm 512, " + subnormals,
                fmt::format("OpenBLAS {}", openblas_get_corename()), [&] {
                    cblas_cgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size, size, size,
                                shape.alpha.data(), own[0].data<float>(), size,
                                own[1].data<float>(), size, shape.beta.data(), own[2].data<float>(),
                                size);
                });
}

} // namespace
} // namespace sluice::models

int main() { // NOLINT(*-exception-escape): a wrong answer should end it loudly
    using namespace sluice::models;
    openblas_set_num_threads(1);
    fmt::print("\nNative kernels on {}, with 64 MB of input but for cgemm\n\n",
               vectorKernels().useInstructionSet(0));
    fmt::print("| kernel                 |      ms | peer             |      ms | speed |\n"
               "|------------------------|--------:|------------------|--------:|------:|\n");
    besideMemcpy("mul-maximum", {{"rows", "4096"}, {"columns", "4096"}});
    besideMemcpy("laplacian", {{"height", "4096"}, {"width", "4096"}});
    besideMemcpy("cast", {{"elements", "33554432"}});
    besideOpenBlas("keep");
    besideOpenBlas("flush");
}
