#include "rtl/ghdl_repairs.h"

#include <map>
#include <set>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "rtl/hdl_text.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

constexpr std::string_view keywordMark = "_inverilog";

/// What stands between two marks.
std::string between(std::string_view text, std::string_view before, std::string_view after) {
    if (text.find(before) == std::string_view::npos)
        return "";
    const size_t begin = text.find(before) + before.size();
    return std::string(trim(text.substr(begin, text.find(after, begin) - begin)));
}

/// A string of bits is meant as a number.
std::string withNumbers(std::string line) {
    for (size_t open = line.find('"'); open != std::string::npos; open = line.find('"', open + 1)) {
        const size_t close = line.find_first_not_of("01XZ", open + 1);
        if (close != std::string::npos && close > open + 1 && line[close] == '"')
            line.replace(
                open, close + 1 - open,
                fmt::format("{}'b{}", close - open - 1, line.substr(open + 1, close - open - 1)));
    }
    return line;
}

/// The arm `when others` of each selection, by its target.
std::map<std::string, std::string> defaultsIn(std::string_view rawVhdl) {
    std::map<std::string, std::string> defaults;
    const HdlWords words(rawVhdl, Language::Vhdl);
    std::string target;
    for (size_t at = 0, arm = 0; at < words.size(); ++at) {
        target = words.is(at, "select") ? std::string(words[at + 1]) : target;
        if (words.is(at + 1, "others") && words.is(at, "when"))
            defaults[target] = words.is(arm, "(")      ? "'bx"
                               : words[arm][0] == '\'' ? fmt::format("1'b{}", words[arm][1])
                                                       : withNumbers(words.join(arm, at));
        if (words.is(at, ",") || words.is(at, "<="))
            arm = at + 1;
    }
    return defaults;
}

std::string withSigns(std::string line) {
    if (line.find("= $signed(") != std::string::npos)
        boost::replace_first(line, ") >> ", ") >>> ");
    if (!line.ends_with("// sdiv") && !line.ends_with("// srem") && !line.ends_with("// smod"))
        return line;

    const std::string_view op = line.ends_with("sdiv") ? " / " : " % ";
    const std::string target = between(line, "assign ", " = ");
    const std::string a = between(line, " = ", op);
    const std::string b = between(line, op, ";");
    const std::string plain = fmt::format("$signed({}){}$signed({})", a, op, b);
    if (!line.ends_with("smod")) // `mod` has the sign of the divisor
        return fmt::format("assign {} = {};", target, plain);
    return fmt::format("assign {0} = ({1}) != 0 && ($signed({2}) < 0) != ($signed({3}) < 0) ? {1} "
                       "+ $signed({3}) : {1};",
                       target, plain, a, b);
}

/// `abs`, `minimum` and `maximum` come out as VHDL.
std::string asVerilog(std::string line) {
    const auto assigned = [&](const std::string& value) {
        return fmt::format("assign {} = {};", trim(line.substr(0, line.find("<="))), value);
    };
    if (line.find("<= std_logic_vector(abs ") != std::string::npos) {
        const std::string operand = between(line, "abs ", ");");
        return assigned(fmt::format("{0} < 0 ? -{0} : {0}", operand));
    }
    if (line.find(" when ") != std::string::npos && line.find(" else ") != std::string::npos &&
        line.find(" <= ") != std::string::npos)
        return assigned(fmt::format("{} ? {} : {}", between(line, " when ", " else "),
                                    between(line, " <= ", " when "), between(line, " else ", ";")));
    return line;
}

} // namespace

std::string withoutVerilogKeywords(std::string_view vhdl) {
    static const std::set<std::string> keywords{
        "always",   "assign", "automatic",  "buf",     "casex",   "casez",  "defparam",
        "deassign", "edge",   "endcase",    "forever", "fork",    "genvar", "initial",
        "input",    "join",   "localparam", "module",  "negedge", "output", "posedge",
        "reg",      "repeat", "specify",    "supply0", "supply1", "table",  "task",
        "tri",      "wand",   "wire",       "wor"};
    const HdlWords words(vhdl, Language::Vhdl);
    std::string text;
    size_t done = 0;
    for (size_t at = 0; at < words.size(); ++at)
        if (keywords.contains(words.name(at))) {
            const size_t end = words.offsetOf(at) + words[at].size();
            text.append(vhdl.substr(done, end - done)).append(keywordMark);
            done = end;
        }
    return text.append(vhdl.substr(done));
}

std::string withOthersForRanges(std::string vhdl) {
    const HdlWords words(vhdl, Language::Vhdl);
    for (size_t open = 0; open < words.size(); ++open) {
        if (!words.is(open, "(") || !words.is(open - 1, "<=") || !words.is(open - 2, ")") ||
            !words.is(words.after(open), ";") || words.items(open, ",").size() != 1)
            continue;
        const size_t arrow = words.find({open + 1, words.after(open)}, "=>");
        if (!words.is(arrow, "=>") || !words.is(arrow - 2, "downto") || !words.is(arrow - 1, "0"))
            continue;
        const size_t keyword = words.offsetOf(arrow - 2);
        blank(vhdl, words.offsetOf(open) + 1, words.offsetOf(arrow));
        std::ranges::copy(std::string_view("others"), &vhdl[keyword]);
    }
    return vhdl;
}

std::string originalName(std::string name) {
    boost::erase_all(name, keywordMark);
    return name;
}

std::string repairVerilog(std::string_view verilog, const std::function<std::string()>& rawVhdl) {
    std::vector<std::string> lines;
    boost::split(lines, verilog, [](char c) { return c == '\n'; });

    std::optional<std::map<std::string, std::string>> defaults;
    std::set<std::string> declared;
    std::string text;
    std::string before;
    for (std::string& whole : lines) {
        std::string line(trim(whole));
        if (line.starts_with("module "))
            declared.clear();
        // The wire from an instance's port can have the name of the signal that it drives.
        const bool again = line.starts_with("wire ") && !declared.insert(line).second;
        const bool toItself = line.starts_with("assign ") &&
                              between(line, "assign ", " = ") == between(line, " = ", ";");
        if (again || toItself)
            line.clear();

        if (line == "endcase" && !before.starts_with("default")) {
            if (!defaults)
                defaults = defaultsIn(rawVhdl());
            if (const auto arm = defaults->find(between(before, ": ", " <= "));
                arm != defaults->end())
                line = fmt::format("default: {} <= {}; endcase", arm->first, arm->second);
        }
        text += (line.starts_with("/*") ? line : asVerilog(withSigns(withNumbers(line)))) + '\n';
        before = std::move(line);
    }
    return text;
}

} // namespace sluice::rtl
