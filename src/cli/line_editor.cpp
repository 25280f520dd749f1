#include "line_editor.h"

#include <algorithm>
#include <clocale>

#include <fmt/ranges.h>

#include "support/text.h"
#include "terminal.h"

namespace sluice::cli {

namespace {

constexpr int linesInHistory = 1000;
constexpr size_t mostWordsOffered = 60;

EditLine* openEditor() {
    std::setlocale(LC_CTYPE, ""); // NOLINT(concurrency-mt-unsafe): no other thread runs
    return el_init("sluice", stdin, stderr, stderr);
}

} // namespace

LineEditor::LineEditor(Complete complete)
    : complete_(std::move(complete)), history_(history_init(), history_end),
      editor_(openEditor(), el_end) {
    HistEvent event{};
    history(history_.get(), &event, H_SETSIZE, linesInHistory);
    history(history_.get(), &event, H_SETUNIQUE, 1);
    EditLine* const editor = editor_.get();
    el_set(
        editor, EL_PROMPT, +[](EditLine*) { return "(sluice) "; });
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_ADDFN, "complete", "Complete a name", completeWord);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_source(editor, nullptr);
}

unsigned char LineEditor::completeWord(EditLine* editor, int /*key*/) {
    LineEditor* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    const LineInfo& info = *el_line(editor);
    const std::string_view line(info.buffer, info.cursor);
    const std::vector<std::string> words = self->complete_(line);
    if (words.empty())
        return CC_REFRESH_BEEP;

    // They are sorted, so the first and the last have least in common.
    const std::string common(words.front().begin(),
                             std::ranges::mismatch(words.front(), words.back()).in1);
    const std::string more = common.substr(line.size() - (line.find_last_of(" \t,") + 1)) +
                             (words.size() == 1 ? " " : "");
    if (!more.empty())
        return el_insertstr(editor, more.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
    fmt::print(stderr, "\n{}{}\n",
               fmt::join(std::span(words).first(std::min(words.size(), mostWordsOffered)), "  "),
               words.size() > mostWordsOffered ? "  ..." : "");
    return CC_REDISPLAY;
}

std::optional<std::string> LineEditor::read() {
    for (int count = 0;;) {
        takeInterrupt();
        if (const char* const typed = el_gets(editor_.get(), &count)) {
            std::string line(trim(typed));
            if (HistEvent event{}; !line.empty())
                history(history_.get(), &event, H_ENTER, line.c_str());
            return line;
        }
        std::fputc('\n', stderr);
        if (!takeInterrupt())
            return {};
    }
}

} // namespace sluice::cli
