#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace sluice::report {

/// The rows of `trace`, in columns or as CSV.
class TraceTable {
public:
    TraceTable(std::span<const std::string> channels, bool csv);

    /// `channel` is a position among those.
    void add(int64_t cycle, size_t channel, uint64_t number, const std::string& value);

    size_t bytes() const { return text_.size(); }
    /// Gives what has been added since the last time.
    std::string take() { return std::exchange(text_, ""); }

private:
    template <class Cycle, class Number>
    void addRow(Cycle cycle, std::string_view channel, Number number, const std::string& value);

    bool csv_;
    std::vector<std::string> channels_; ///< as their cells
    size_t width_ = std::string_view("channel").size();
    std::string text_;
};

} // namespace sluice::report
