#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace sluice {

/// Tokens of one type: a result, the words of a memory, or what is on a channel. Reading one that
/// is not there, or as a number that it is not, throws `Error`. It is cheap to copy.
class Values {
public:
    struct Data;
    explicit Values(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

    size_t size() const;
    /// As MLIR spells it, such as "i32".
    std::string type() const;

    /// An integer of at most 64 bits. It is signed, but `i1` is 0 or 1.
    int64_t integer(size_t index = 0) const;
    /// An `f32` or an `f64`.
    double real(size_t index = 0) const;
    /// A token of any type, as the program prints it.
    std::string text(size_t index = 0) const;

    std::vector<int64_t> integers() const;
    std::vector<double> reals() const;

private:
    std::shared_ptr<const Data> data_;
};

} // namespace sluice
