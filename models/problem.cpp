#include "problem.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"
#include "values/json_entry.h"

namespace sluice::models {
namespace {

using values::JsonEntry;

void readHex(const JsonEntry& value, Buffer& buffer) {
    const std::string& text = value.text;
    std::vector<uint64_t> words;
    for (size_t at = text.find_first_not_of(" \t\r\n"); at != std::string::npos;
         at = text.find_first_not_of(" \t\r\n", at)) {
        const char* const begin = text.data() + at;
        const char* const end =
            std::from_chars(begin, text.data() + text.size(), words.emplace_back(), 16).ptr;
        if (static_cast<size_t>(end - begin) != 2 * buffer.wordBytes())
            reject(value.place, "word {} of {} must have {} hex digits", words.size() - 1,
                   buffer.name, 2 * buffer.wordBytes());
        at += end - begin;
    }
    if (words.size() < buffer.words)
        reject(value.place, "a precondition is broken: {} must have at least {}, but has {}",
               buffer.name, counted(buffer.words, "word"), words.size());
    buffer.resize(words.size());
    for (size_t i = 0; i < words.size(); ++i)
        buffer.setBits(i, words[i]);
}

const std::vector<JsonEntry>& membersOf(const JsonEntry& object) {
    if (!object.text.empty())
        reject(object.place, "'{}' must be an object, not {}", object.key, clip(object.text));
    return object.members;
}

const JsonEntry* findMember(const JsonEntry& object, std::string_view key) {
    const auto found = std::ranges::find(membersOf(object), key, &JsonEntry::key);
    return found == object.members.end() ? nullptr : &*found;
}

const JsonEntry& member(const JsonEntry& object, std::string_view key) {
    const JsonEntry* found = findMember(object, key);
    if (!found)
        reject(object.place, "a kernel's vector needs the key '{}' here", key);
    return *found;
}

} // namespace

Problem Problem::fromVector(const std::filesystem::path& path,
                            const std::vector<std::pair<std::string, std::string>>& overrides) {
    InputFiles files;
    const JsonEntry root = values::readJsonObject(files.read(path));
    const JsonEntry& name = member(root, "kernel");
    Problem problem{name.text, {}};
    problem.files = std::move(files);
    if (const JsonEntry* parameters = findMember(root, "params")) {
        for (const JsonEntry& value : membersOf(*parameters))
            problem.parameters.set(value.key, value.text, value.place);
    }
    for (const auto& [key, value] : overrides)
        problem.parameters.set(key, value);
    problem.kernel = makeKernel(problem.name, problem.parameters, name.place);
    problem.buffers = problem.kernel->buffers();
    for (Buffer& buffer : problem.buffers)
        readHex(member(member(root, "inputs"), buffer.name), buffer);
    if (findMember(root, "expected")) {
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

std::string Problem::circuit() const {
    return fmt::format("// {}, with {}\n{}", name, parameters.describe(), kernel->circuit(buffers));
}

std::string Problem::nameIn(const Design& design, const Buffer& buffer) const {
    // The mul-maximum of 2020 sinks its arguments, and has its values in internal memories.
    static const std::map<std::string, std::string> in2020{
        {"a", "mem:1"}, {"b", "mem:3"}, {"c", "mem:7"}, {"d", "mem:12"}, {"out", "mem:14"}};
    const bool own =
        name != "mul-maximum" || std::ranges::count(design.memories(), buffer.name) > 0;
    return own ? buffer.name : in2020.at(buffer.name);
}

void Problem::pose(Job& job, const Buffer& output) const {

    for (const Buffer& buffer : buffers)
        job.set(nameIn(job.design(), buffer), valuesOf(buffer));
    for (const auto& [argument, value] : kernel->scalars())
        job.set(argument, fmt::to_string(value));
    job.expect(nameIn(job.design(), output), valuesOf(output));
}

sluice::Values valuesOf(const Buffer& buffer) {
    using Kind = sluice::Values::Array::Kind;
    return sluice::Values::fromArray({buffer.type.isReal() ? Kind::Real : Kind::Signed,
                                      static_cast<unsigned>(buffer.wordBytes()),
                                      {static_cast<int64_t>(buffer.words)},
                                      buffer.storage.data()});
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
        return a.type.isReal() && std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    };
    const size_t words = std::min(a.words, b.words);
    for (size_t i = 0; i < words; ++i)
        if (a.bits(i) != b.bits(i) && !(isNan(a.bits(i)) && isNan(b.bits(i))))
            return i;
    return a.words == b.words ? std::nullopt : std::optional(words);
}

} // namespace sluice::models
