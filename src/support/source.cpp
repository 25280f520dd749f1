#include "support/source.h"

#include <algorithm>

namespace sluice {

Source::Source(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)), lineStarts_{0} {
    for (size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
        lineStarts_.push_back(static_cast<uint32_t>(at + 1));
}

int Source::lineAt(size_t offset) const {
    return static_cast<int>(std::upper_bound(lineStarts_.begin(), lineStarts_.end(), offset) -
                            lineStarts_.begin());
}

Place Source::placeAt(size_t offset) const {
    offset = std::min(offset, text_.size());
    const int line = lineAt(offset);
    const size_t begin = lineStarts_[line - 1];
    std::string lineText = text_.substr(begin, text_.find('\n', begin) - begin);
    if (lineText.ends_with('\r'))
        lineText.pop_back();
    return {name_, line, static_cast<int>(offset - begin + 1), std::move(lineText)};
}

void requireText(const Source& source) {
    if (const size_t zero = source.text().find('\0'); zero != std::string_view::npos)
        fail({&source, zero}, "this file has a zero byte, so it is binary or UTF-16; save it as "
                              "text in UTF-8");
}

Diagnostic diagnose(Severity severity, Location location, std::string message) {
    Diagnostic diagnostic{severity, std::move(message)};
    if (location.source)
        diagnostic.place = location.source->placeAt(location.offset);
    return diagnostic;
}

} // namespace sluice
