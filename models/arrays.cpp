#include "arrays.h"

#include <algorithm>
#include <numeric>
#include <span>

#include <fmt/ranges.h>

#include "support/text.h"

namespace sluice::models {
namespace {

struct Form {
    std::string_view kernel, buffer;
    std::string_view element;
    std::array<std::string_view, 3> sizes; ///< parameters
    int64_t border = 0;                    ///< that each size lacks

    std::span<const std::string_view> dimensions() const {
        return {sizes.begin(), std::ranges::find(sizes, "")};
    }
    bool isComplex() const { return element == "complex64"; } ///< such matrices are column-major
};

constexpr Form forms[] = {
    {"mul-maximum", "a", "f32", {"rows", "columns"}},
    {"mul-maximum", "b", "f32", {"depth"}},
    {"mul-maximum", "c", "f32", {"depth"}},
    {"mul-maximum", "d", "f32", {"depth"}},
    {"mul-maximum", "out", "f32", {"rows", "columns", "depth"}},
    {"laplacian", "in", "f32", {"height", "width"}},
    {"laplacian", "out", "f32", {"height", "width"}, 2},
    {"cast", "src", "f16", {"elements"}},
    {"cast", "dst", "i8", {"elements"}},
    {"cgemm", "a", "complex64", {"m", "k"}},
    {"cgemm", "b", "complex64", {"k", "n"}},
    {"cgemm", "c", "complex64", {"m", "n"}},
};

const Form& formOf(std::string_view kernel, std::string_view buffer) {
    std::vector<std::string> names;
    for (const Form& form : forms) {
        if (form.kernel == kernel && form.buffer == buffer)
            return form;
        if (form.kernel == kernel)
            names.emplace_back(form.buffer);
    }
    if (names.empty())
        reject({}, "there is no kernel '{}'; {}", kernel, suggest(kernel, kernelNames()));
    reject({}, "{} has no buffer '{}'; {}", kernel, buffer, suggest(buffer, names));
}

std::vector<int64_t> shapeOf(const Form& form, const Parameters& parameters) {
    std::vector<int64_t> shape;
    for (const std::string_view size : form.dimensions())
        shape.push_back(
            toNumber<int64_t>(parameters.text(std::string(size)).value_or("")).value_or(0) -
            form.border);
    return shape;
}

size_t wordsOf(const Form& form, const std::vector<int64_t>& shape) {
    return std::accumulate(shape.begin(), shape.end(), size_t{form.isComplex() ? 2U : 1U},
                           std::multiplies());
}

} // namespace

Problem problemOn(std::string_view kernel, Parameters parameters, const Arrays& arrays,
                  uint64_t seed, std::vector<Diagnostic>& warnings) {
    std::vector<std::string> given;
    for (const auto& [name, array] : arrays) {
        const Form& form = formOf(kernel, given.emplace_back(name));
        const auto sizes = form.dimensions();
        const std::vector<int64_t> shape =
            sizes.size() == 1 ? std::vector{static_cast<int64_t>(array.size())} : array.shape();
        for (size_t i = 0; shape.size() == sizes.size() && i < sizes.size(); ++i)
            if (!parameters.text(std::string(sizes[i])))
                parameters.set(std::string(sizes[i]), fmt::to_string(shape[i] + form.border));
    }
    Problem problem{std::string(kernel), std::move(parameters)};
    problem.kernel = makeKernel(kernel, problem.parameters);
    problem.buffers = problem.kernel->buffers();
    // An output that is overwritten whole needs no contents. Otherwise random ones show what stays.
    for (Buffer& buffer : problem.buffers)
        if (given.empty() ||
            (std::ranges::count(given, buffer.name) == 0 &&
             (&buffer != &problem.buffers.back() || formOf(kernel, buffer.name).isComplex()))) {
            buffer.randomise(seed);
            if (!given.empty())
                warnings.push_back(
                    {Severity::Warning,
                     fmt::format("{0} has no value, so it is random; give one with --in {0}=@FILE",
                                 buffer.name)});
        } else {
            buffer.resize(buffer.words);
        }
    for (const auto& [name, array] : arrays)
        fill(problem, name, array, warnings);
    return problem;
}

void fill(Problem& problem, const std::string& name, const sluice::Values& array,
          std::vector<Diagnostic>& warnings) {
    const Form& form = formOf(problem.name, name);
    Buffer& buffer = *std::ranges::find(problem.buffers, name, &Buffer::name);
    problem.files.add(array.files());
    sluice::Values typed = array.as(form.element, name, &warnings);
    const std::vector<int64_t> wanted = shapeOf(form, problem.parameters);
    const std::vector<int64_t> shape = typed.shape();
    if (wanted.size() > 1 && shape.size() > wanted.size())
        reject({}, "{} is {}, but this array has {} dimensions: {}", name,
               fmt::join(form.dimensions(), " by "), shape.size(), fmt::join(shape, "x"));
    if (typed.size() != buffer.words || (shape.size() > 1 && wanted.size() > 1 && shape != wanted))
        reject({}, "with {}, {} must be {}, or a list of {}, but it is {}{}",
               problem.parameters.describe(), name, fmt::join(wanted, "x"),
               counted(buffer.words, "word"), fmt::join(shape, "x"),
               shape.size() < wanted.size()
                   ? fmt::format("; for a list, give {}", fmt::join(form.dimensions(), " and "))
                   : "");
    if (form.isComplex())
        typed = typed.transposed();
    std::copy_n(static_cast<const char*>(typed.array().data), buffer.words * buffer.wordBytes(),
                buffer.data<char>());
}

sluice::Values arrayOf(const Problem& problem, const Buffer& buffer) {
    using Kind = sluice::Values::Array::Kind;
    const Form& form = formOf(problem.name, buffer.name);
    std::vector<int64_t> shape = shapeOf(form, problem.parameters);
    if (wordsOf(form, shape) != buffer.words)
        shape = {static_cast<int64_t>(buffer.words / wordsOf(form, {}))};
    if (form.isComplex())
        std::ranges::reverse(shape);
    const Kind kind = form.isComplex()       ? Kind::Complex
                      : buffer.type.isReal() ? Kind::Real
                                             : Kind::Unsigned;
    const auto array = sluice::Values::fromArray(
        {kind, static_cast<unsigned>(buffer.wordBytes()), shape, buffer.storage.data()});
    return form.isComplex() ? array.transposed() : array;
}

std::string describeKernels() {
    std::string text;
    for (const std::string& name : kernelNames()) {
        Parameters parameters;
        makeKernel(name, parameters);
        std::vector<std::string> buffers;
        for (const Form& form : forms)
            if (form.kernel == name)
                buffers.push_back(fmt::format("{} ({}{}, {})", form.buffer,
                                              fmt::join(form.dimensions(), " by "),
                                              form.border ? " less the border" : "", form.element));
        text += fmt::format("\n{}\n  buffers, the output last: {}\n  parameters: {}\n", name,
                            fmt::join(buffers, ", "), parameters.describe());
    }
    return text;
}

} // namespace sluice::models
