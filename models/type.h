#pragma once

#include <string>

#include <fmt/format.h>

namespace sluice::models {

/// The types that the kernels' buffers have.
class Type {
public:
    Type() = default;
    static Type integer(unsigned width) { return {fmt::format("i{}", width), width}; }
    static Type real(unsigned width) { return {fmt::format("f{}", width), width}; }

    const std::string& spelling() const { return spelling_; }
    unsigned width() const { return width_; }
    bool isReal() const { return spelling_[0] == 'f'; }
    bool operator==(const Type&) const = default;

private:
    Type(std::string spelling, unsigned width) : spelling_(std::move(spelling)), width_(width) {}

    std::string spelling_ = "none";
    unsigned width_ = 0;
};

} // namespace sluice::models
