#include "problem.h"

#include <cmath>

#include "io/json_file.h"
#include "io/names.h"
#include "support/text.h"

namespace sluice::models {
namespace {

void readHex(const io::JsonValue& value, Buffer& buffer) {
    const std::string text = value.string();
    Limbs words;
    for (size_t at = text.find_first_not_of(" \t\r\n"); at != std::string::npos;
         at = text.find_first_not_of(" \t\r\n", at)) {
        const char* const begin = text.data() + at;
        const char* const end =
            std::from_chars(begin, text.data() + text.size(), words.emplace_back(), 16).ptr;
        if (static_cast<size_t>(end - begin) != 2 * buffer.wordBytes())
            fail(value.origin(), "word {} of {} must have {} hex digits", words.size() - 1,
                 buffer.name, 2 * buffer.wordBytes());
        at += end - begin;
    }
    if (words.size() < buffer.words)
        fail(value.origin(), "a precondition is broken: {} must have at least {}, but has {}",
             buffer.name, counted(buffer.words, "word"), words.size());
    buffer.resize(words.size());
    for (size_t i = 0; i < words.size(); ++i)
        buffer.setBits(i, words[i]);
}

io::JsonValue member(const io::JsonValue& object, std::string_view key) {
    for (const io::JsonValue& value : object.members())
        if (value.key() == key)
            return value;
    fail(object.origin(), "a kernel's vector needs the key '{}' here", key);
}

io::Given givenOf(const Buffer& buffer) {
    io::Given given{.list = true, .bitPatterns = true};
    for (size_t i = 0; i < buffer.words; ++i)
        given.items.push_back(fmt::format("0x{:x}", buffer.bits(i)));
    return given;
}

} // namespace

Problem Problem::random(std::string_view name, Parameters parameters, uint64_t seed) {
    Problem problem{std::string(name), std::move(parameters)};
    problem.kernel = makeKernel(name, problem.parameters);
    problem.buffers = randomBuffers(*problem.kernel, seed);
    return problem;
}

Problem Problem::fromVector(const std::shared_ptr<const Source>& source,
                            const std::vector<std::pair<std::string, std::string>>& overrides) {
    const nlohmann::json document = io::parseJson(*source);
    const io::JsonValue root(document, {source, 0});
    const io::JsonValue name = member(root, "kernel");
    Problem problem{name.string(), {}};
    if (document.contains("params"))
        for (const io::JsonValue& value : member(root, "params").members())
            problem.parameters.set(value.key(),
                                   value.json().is_string() ? value.string() : value.json().dump(),
                                   value.origin());
    for (const auto& [key, value] : overrides)
        problem.parameters.set(key, value);
    problem.kernel = makeKernel(problem.name, problem.parameters, name.origin());
    problem.buffers = problem.kernel->buffers();
    for (Buffer& buffer : problem.buffers)
        readHex(member(member(root, "inputs"), buffer.name), buffer);
    if (document.contains("expected")) {
        Buffer& output = problem.expected.emplace(problem.buffers.back());
        readHex(member(member(root, "expected"), output.name), output);
    }
    return problem;
}

Buffer Problem::solve() const {
    Buffers copy = buffers;
    kernel->runVector(copy);
    return std::move(copy.back());
}

std::shared_ptr<const Source> Problem::circuit() const {
    return std::make_shared<Source>(
        name + ".mlir",
        fmt::format("// {}, with {}\n{}", name, parameters.describe(), kernel->circuit(buffers)));
}

std::string Problem::nameIn(const Circuit& circuit, const Buffer& buffer) const {
    // The mul-maximum of 2020 sinks its arguments, and has its values in internal memories.
    static const std::map<std::string, std::string> in2020{
        {"a", "mem:1"}, {"b", "mem:3"}, {"c", "mem:7"}, {"d", "mem:12"}, {"out", "mem:14"}};
    const bool own = name != "mul-maximum" || io::findMemory(circuit, buffer.name);
    return own ? buffer.name : in2020.at(buffer.name);
}

void Problem::pose(const Circuit& circuit, const Buffer& output, io::Settings& settings) const {
    for (const Buffer& buffer : buffers)
        settings.caseInputs.push_back({nameIn(circuit, buffer), givenOf(buffer)});
    for (const auto& [argument, value] : kernel->scalars())
        settings.caseInputs.push_back({argument, {.items = {fmt::to_string(value)}}});
    settings.expect.memories.push_back({nameIn(circuit, output), givenOf(output)});
}

Limbs wordsOf(const Buffer& buffer) {
    Limbs words(buffer.words);
    for (size_t i = 0; i < words.size(); ++i)
        words[i] = buffer.bits(i);
    return words;
}

std::string hexOf(const Buffer& buffer) {
    std::string text;
    for (size_t i = 0; i < buffer.words; ++i)
        fmt::format_to(std::back_inserter(text), "{}{:0{}x}", i ? " " : "", buffer.bits(i),
                       2 * buffer.wordBytes());
    return text;
}

std::optional<size_t> firstDifference(const Buffer& a, const Buffer& b) {
    const auto isNan = [&](uint64_t bits) {
        return a.type.is(Type::Kind::Float) && std::isnan(toFloat(bits));
    };
    const size_t words = std::min(a.words, b.words);
    for (size_t i = 0; i < words; ++i)
        if (a.bits(i) != b.bits(i) && !(isNan(a.bits(i)) && isNan(b.bits(i))))
            return i;
    return a.words == b.words ? std::nullopt : std::optional(words);
}

} // namespace sluice::models
