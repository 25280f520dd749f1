#pragma once

#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace sluice::report {

/// The rows of `trace`, in columns or as CSV.
class TraceTable {
public:
    /// Of the names, the numbers and the kinds. Without the last, there is no such column.
    using Headings = std::array<std::string_view, 3>;

    TraceTable(Headings headings, std::span<const std::string> names, bool csv);

    /// `name` is a position among those.
    void add(int64_t cycle, size_t name, uint64_t number, std::string_view kind,
             const std::string& value);
    size_t bytes() const { return text_.size(); }
    /// Gives what has been added since the last time.
    std::string take() { return std::exchange(text_, ""); }

private:
    template <class Cycle, class Number>
    void addRow(Cycle cycle, std::string_view name, Number number, std::string_view kind,
                const std::string& value);

    bool csv_;
    bool hasKinds_;
    std::vector<std::string> names_; ///< as their cells
    size_t width_;
    std::string text_;
};

} // namespace sluice::report
