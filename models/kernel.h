#pragma once

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "sluice/diagnostic.h"
#include "type.h"

namespace sluice::models {

/// Where something was given: a place in a file, or nowhere for the command line.
using Origin = std::optional<Place>;

template <class... Args>
[[noreturn]] void reject(const Origin& origin, fmt::format_string<Args...> text, Args&&... args) {
    throw Error(Status::Error,
                {Severity::Error, fmt::format(text, std::forward<Args>(args)...), origin});
}

/// The named parameters of a kernel, as a user gave them. Reading one gives it its default.
class Parameters {
public:
    void set(const std::string& name, std::string value, Origin origin = {});

    int64_t integer(const std::string& name, int64_t otherwise, int64_t least = 0,
                    int64_t most = INT32_MAX);
    /// The first of `choices` is the default.
    std::string choice(const std::string& name, const std::vector<std::string>& choices);
    /// The bits of the two f32 of a complex number, written `RE,IM` or as two words of 8 hex
    /// digits.
    std::array<uint32_t, 2> complex(const std::string& name, std::string_view otherwise);

    /// As it was given, or as it was read.
    std::optional<std::string> text(const std::string& name) const;

    /// Stops, with the rule as the message, unless it holds.
    void require(bool holds, std::string_view rule) const;
    /// Stops if one was given that the kernel has not read.
    void rejectUnread() const;
    /// "m=16 n=16", for all that were read.
    std::string describe() const;

private:
    struct Entry {
        std::string value;
        Origin origin;
    };
    const Entry& read(const std::string& name, std::string otherwise);

    std::map<std::string, Entry> entries_;
    std::vector<std::string> read_;
    Origin origin_;
};

/// An array that a kernel reads or writes. An f16 or an 8-bit float has an integer type.
struct Buffer {
    std::string name;
    Type type;
    size_t words = 0; ///< as many as the kernel needs, or more
    std::vector<uint64_t> storage = {};

    size_t wordBytes() const { return type.width() / 8; }
    void resize(size_t count);
    void randomise(uint64_t seed);
    template <class Word>
    Word* data() {
        return reinterpret_cast<Word*>(storage.data());
    }
    uint64_t bits(size_t index) const;
    void setBits(size_t index, uint64_t bits);
};

using Buffers = std::vector<Buffer>;

/// A reference workload at given sizes. Its three forms give the same bits, but for NaN payloads.
class Kernel {
public:
    virtual ~Kernel() = default;

    /// With the least sizes that it needs, and no storage yet. The last is the output.
    virtual Buffers buffers() const = 0;
    /// Reads like the definition.
    virtual void runPlain(Buffers& buffers) const = 0;
    /// With the widest vectors that the processor has.
    virtual void runVector(Buffers& buffers) const = 0;
    /// Handshake IR whose array arguments are these buffers.
    virtual std::string circuit(const Buffers& buffers) const = 0;
    /// The circuit's other data arguments.
    virtual std::vector<std::pair<std::string, int64_t>> scalars() const { return {}; }
};

std::vector<std::string> kernelNames();
std::unique_ptr<Kernel> makeKernel(std::string_view name, Parameters& parameters,
                                   const Origin& where = {});

std::unique_ptr<Kernel> makeMulMaximum(Parameters& parameters);
std::unique_ptr<Kernel> makeLaplacian(Parameters& parameters);
std::unique_ptr<Kernel> makeCast(Parameters& parameters);
std::unique_ptr<Kernel> makeCgemm(Parameters& parameters);

} // namespace sluice::models
