#pragma once

#include <string>

#include <fmt/format.h>

namespace sluice::report {

/// The text that ends one cycle of a waveform and starts the next. With few channels that is nearly
/// the whole file, so its numbers are counted up in place, and formatted only when one gains a
/// digit.
class VcdClock {
public:
    static constexpr char clockCode = '!';
    static constexpr char cycleCode = '"';

    VcdClock(uint64_t step, int64_t cycle) : step_(step), cycle_(cycle) {}

    /// The time at which the present cycle starts, and the clock and the cycle's number then.
    std::string time() const { return fmt::format("#{}\n", 10 * step_); }
    std::string values() const {
        return fmt::format("0{}\nb{:b} {}\n", clockCode, static_cast<uint64_t>(cycle_), cycleCode);
    }

    /// The rising edge and the falling one, and then the next cycle's number if there is one.
    std::string_view tick(bool another) {
        ++step_;
        ++cycle_;
        if (!countUp(tensAtRise_) || !countUp(tensAtFall_) || !countUp(cycleBits_))
            rewrite();
        return std::string_view(text_).substr(0, another ? text_.size() : endOfEdges_);
    }

private:
    /// Where a number stands in the text.
    struct Digits {
        size_t begin = 0;
        size_t end = 0;
        char highest = '9';
    };

    /// A cycle has ten units of time, so a step is the tens of a time.
    void rewrite() {
        text_ = "#";
        tensAtRise_ = append(step_ > 1 ? fmt::to_string(step_ - 1) : "", '9');
        text_ += fmt::format("5\n1{}\n#", clockCode);
        tensAtFall_ = append(fmt::to_string(step_), '9');
        text_ += fmt::format("0\n0{}\n", clockCode);
        endOfEdges_ = text_.size();
        text_ += 'b';
        cycleBits_ = append(fmt::format("{:b}", static_cast<uint64_t>(cycle_)), '1');
        text_ += fmt::format(" {}\n", cycleCode);
    }

    Digits append(const std::string& digits, char highest) {
        text_ += digits;
        return {text_.size() - digits.size(), text_.size(), highest};
    }

    /// Adds 1. False if the number has no room for the carry.
    bool countUp(const Digits& number) {
        for (size_t at = number.end; at-- > number.begin;) {
            if (text_[at]++ != number.highest)
                return true;
            text_[at] = '0';
        }
        return false;
    }

    uint64_t step_;
    int64_t cycle_;
    std::string text_;
    Digits tensAtRise_, tensAtFall_, cycleBits_;
    size_t endOfEdges_ = 0;
};

} // namespace sluice::report
