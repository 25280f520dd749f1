#pragma once

#include <string>

#include <fmt/format.h>

namespace sluice::models {

/// The types that the kernels' circuits and buffers have.
class Type {
public:
    Type() = default;
    static Type none() { return {}; }
    static Type integer(unsigned width) { return {fmt::format("i{}", width), width}; }
    static Type index() { return {"index", 64}; }
    static Type real(unsigned width) { return {fmt::format("f{}", width), width}; }
    static Type array(size_t words, const Type& element) {
        return {fmt::format("memref<{}x{}>", words, element.spelling_), 0};
    }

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
