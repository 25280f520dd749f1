#include "kernel.h"

#include <algorithm>
#include <cstring>

#include "sluice/random.h"
#include "sluice/values.h"
#include "support/text.h"

namespace sluice::models {
namespace {

constexpr std::pair<std::string_view, std::unique_ptr<Kernel> (*)(Parameters&)> kernels[] = {
    {"mul-maximum", makeMulMaximum},
    {"laplacian", makeLaplacian},
    {"cast", makeCast},
    {"cgemm", makeCgemm}};

constexpr size_t mostWords = size_t{1} << 28;

} // namespace

void Parameters::set(const std::string& name, std::string value, Origin origin) {
    origin_ = origin;
    entries_[name] = {std::move(value), std::move(origin)};
}

const Parameters::Entry& Parameters::read(const std::string& name, std::string otherwise) {
    read_.push_back(name);
    return entries_.try_emplace(name, Entry{std::move(otherwise), {}}).first->second;
}

int64_t Parameters::integer(const std::string& name, int64_t otherwise, int64_t least,
                            int64_t most) {
    const auto& [text, origin] = read(name, fmt::to_string(otherwise));
    const auto value = toNumber<int64_t>(text);
    if (!value || *value < least || *value > most)
        reject(origin, "{} must be a whole number from {} to {}, not '{}'", name, least, most,
               clip(text));
    return *value;
}

std::string Parameters::choice(const std::string& name, const std::vector<std::string>& choices) {
    const auto& [text, origin] = read(name, choices[0]);
    if (std::ranges::count(choices, text) == 0)
        reject(origin, "{} cannot be '{}'; {}", name, clip(text), suggest(text, choices));
    return text;
}

std::array<uint32_t, 2> Parameters::complex(const std::string& name, std::string_view otherwise) {
    const auto& [text, origin] = read(name, std::string(otherwise));
    const bool hex = text.size() == 17 && text[8] == ' ' && text.find(',') == std::string::npos;
    try {
        const auto parts = sluice::Values::parse(
            "f32", hex ? fmt::format("0x{}, 0x{}", text.substr(0, 8), text.substr(9)) : text);
        if (parts.size() == 2)
            return {static_cast<uint32_t>(parts.bits(0)), static_cast<uint32_t>(parts.bits(1))};
    } catch (const Error&) { // the message below says more
    }
    reject(origin, "{} must be a complex number, as in 1.5,-2, not '{}'", name, clip(text));
}

std::optional<std::string> Parameters::text(const std::string& name) const {
    const auto entry = entries_.find(name);
    return entry == entries_.end() ? std::nullopt : std::optional(entry->second.value);
}

void Parameters::require(bool holds, std::string_view rule) const {
    if (!holds)
        reject(origin_, "a precondition is broken: {} ({})", rule, describe());
}

void Parameters::rejectUnread() const {
    for (const auto& [name, entry] : entries_)
        if (std::ranges::count(read_, name) == 0)
            reject(entry.origin, "this kernel has no parameter '{}'; {}", name,
                   suggest(name, read_));
}

std::string Parameters::describe() const {
    std::string text;
    for (const std::string& name : read_)
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, entries_.at(name).value);
    return text;
}

void Buffer::resize(size_t count) {
    if (count > mostWords)
        reject({}, "{} would have {} words, which is over the limit of {}", name, grouped(count),
               grouped(mostWords));
    words = count;
    storage.resize(words * wordBytes() / 8 + 1);
}

uint64_t Buffer::bits(size_t index) const {
    uint64_t value = 0;
    std::memcpy(&value, reinterpret_cast<const char*>(storage.data()) + index * wordBytes(),
                wordBytes());
    return value;
}

void Buffer::setBits(size_t index, uint64_t bits) {
    std::memcpy(data<char>() + index * wordBytes(), &bits, wordBytes());
}

std::vector<std::string> kernelNames() {
    std::vector<std::string> names;
    for (const auto& [name, make] : kernels)
        names.emplace_back(name);
    return names;
}

std::unique_ptr<Kernel> makeKernel(std::string_view name, Parameters& parameters,
                                   const Origin& where) {
    for (const auto& [known, make] : kernels) {
        if (known != name)
            continue;
        std::unique_ptr<Kernel> kernel = make(parameters);
        parameters.rejectUnread();
        return kernel;
    }
    reject(where, "there is no kernel '{}'; {}", name, suggest(name, kernelNames()));
}

void Buffer::randomise(uint64_t seed) {
    resize(words);
    Random random(seed, name);
    const bool real = type.isReal();
    for (size_t i = 0; i < words; ++i)
        setBits(i, real ? std::bit_cast<uint32_t>(static_cast<float>(8 * random.fraction() - 4))
                        : random.next());
}

} // namespace sluice::models
