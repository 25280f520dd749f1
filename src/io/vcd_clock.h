#pragma once

#include <string>

#include <fmt/format.h>

namespace sluice::io {

/// The text that ends one cycle of a waveform and starts the next. With few channels that is nearly
/// the whole file, so it is counted up in place, and formatted only when a number gains a digit.
class VcdClock {
public:
    static constexpr char clockCode = '!';
    static constexpr char cycleCode = '"';

    VcdClock(uint64_t step, int64_t cycle) : step_(step), cycle_(cycle) {}

    /// What starts the first cycle.
    std::string start() const {
        return fmt::format("#{}\n0{}\nb{:b} {}\n", 10 * step_, clockCode,
                           static_cast<uint64_t>(cycle_), cycleCode);
    }

    /// The rising edge and the falling one, and then the next cycle's number if there is one.
    std::string_view tick(bool another) {
        ++step_;
        ++cycle_;
        if (text_.empty() || !countUp(rise_, '9') || !countUp(fall_, '9') || !countUp(bits_, '1')) {
            text_ = fmt::format("#{}\n1{}\n", 10 * step_ - 5, clockCode);
            rise_ = text_.size() - 6;
            text_ += start();
            fall_ = text_.rfind("0\n0") - 1;
            bits_ = text_.size() - 4;
        }
        return std::string_view(text_).substr(0, another ? text_.size() : fall_ + 6);
    }

private:
    /// Adds 1 to the number whose last digit is at `at`. False if it has no room for the carry.
    bool countUp(size_t at, char highest) {
        for (; text_[at] == highest; --at)
            text_[at] = '0';
        return text_[at] >= '0' && text_[at]++ < highest;
    }

    uint64_t step_;
    int64_t cycle_;
    std::string text_;
    size_t rise_ = 0, fall_ = 0, bits_ = 0;
};

} // namespace sluice::io
