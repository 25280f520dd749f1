#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <histedit.h>

namespace sluice::cli {

/// Reads lines from the terminal, with history and completion.
class LineEditor {
public:
    /// Gives the words that may stand in place of the last one of a line.
    using Complete = std::function<std::vector<std::string>(std::string_view)>;

    explicit LineEditor(Complete complete);
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;

    /// Nothing at the end of the input. Ctrl-C drops what has been typed.
    std::optional<std::string> read();

private:
    static unsigned char completeWord(EditLine* editor, int key);

    Complete complete_;
    std::unique_ptr<History, void (*)(History*)> history_;
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
};

} // namespace sluice::cli
