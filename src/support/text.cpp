#include "support/text.h"

#include <algorithm>
#include <numeric>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

namespace sluice {
namespace {

size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); ++j) {
            const size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string_view trim(std::string_view text, std::string_view blanks) {
    const size_t begin = text.find_first_not_of(blanks);
    if (begin == std::string_view::npos)
        return {};
    return text.substr(begin, text.find_last_not_of(blanks) + 1 - begin);
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

std::string validUtf8(const std::string& bytes) {
    return boost::locale::conv::utf_to_utf<char>(bytes);
}

std::string escapeMarkup(std::string_view text) {
    std::string escaped;
    for (const char c : validUtf8(std::string(text))) {
        if (std::string_view("<>&\"'").find(c) != std::string_view::npos)
            escaped += fmt::format("&#{};", static_cast<int>(c));
        else
            escaped += static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n' ? ' ' : c;
    }
    for (const std::string_view outlawed : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) // by XML
        boost::algorithm::replace_all(escaped, outlawed, " ");
    return escaped;
}

std::string clip(std::string_view text) {
    constexpr size_t most = 60;
    return text.size() <= most ? std::string(text) : std::string(text.substr(0, most)) + "...";
}

std::vector<std::string_view> splitList(std::string_view text) {
    std::vector<std::string_view> items;
    if (trim(text).empty())
        return items;
    int depth = 0;
    size_t begin = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
        if (text[i] == ',' && depth == 0) {
            items.push_back(trim(text.substr(begin, i - begin)));
            begin = i + 1;
        }
    }
    items.push_back(trim(text.substr(begin)));
    return items;
}

std::string grouped(uint64_t number) {
    return number < 1000 ? fmt::to_string(number)
                         : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string withPrefix(double number) {
    for (const std::string_view prefix : {"", " k", " M"}) {
        if (number < 999.5)
            return fmt::format("{:.3g}{}", number, prefix);
        number /= 1000;
    }
    return fmt::format("{:.3g} G", number);
}

std::string counted(uint64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items) {
    constexpr size_t most = 12;
    std::string text;
    for (size_t i = 0; i < items.size(); ++i) {
        if (i == most)
            return fmt::format("{} and {} more", text, items.size() - most);
        text += (i == 0 ? "" : i + 1 == items.size() ? " and " : ", ") + items[i];
    }
    return text;
}

std::optional<std::string> nearestName(std::string_view wrong,
                                       const std::vector<std::string>& names) {
    const std::string typed = clip(wrong);
    const auto distance = [&](const std::string& name) { return editDistance(typed, clip(name)); };
    const auto nearest = std::ranges::min_element(names, {}, distance);
    if (nearest == names.end() ||
        distance(*nearest) > std::min(typed.size() - 1, std::max<size_t>(2, typed.size() / 3)))
        return {};
    return *nearest;
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& names) {
    if (names.empty())
        return "there are none";
    if (const auto nearest = nearestName(wrong, names))
        return fmt::format("did you mean '{}'?", *nearest);
    return fmt::format("there {} {}", names.size() == 1 ? "is" : "are", listed(names));
}

} // namespace sluice
