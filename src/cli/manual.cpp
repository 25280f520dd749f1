#include "manual.h"

namespace sluice::cli {
namespace {

std::string asRoff(std::string_view text) {
    std::string escaped;
    for (const char c : text)
        escaped += c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
    return escaped;
}

std::string entry(std::string_view term, std::string_view value, std::string_view meaning) {
    return fmt::format(".TP\n\\fB{}\\fR {}\n{}.\n", asRoff(term), asRoff(value), asRoff(meaning));
}

std::string entry(const OwnOption& option) {
    return entry(fmt::format("{}--{}",
                             option.letter.empty() ? "" : fmt::format("-{}, ", option.letter),
                             option.name),
                 option.value, option.help);
}

} // namespace

std::string manualPage(std::span<const Command> commands, std::string_view description) {
    std::string page = fmt::format(".TH SLUICE 1 \"\" \"sluice {}\"\n.SH NAME\nsluice \\- {}\n"
                                   ".SH SYNOPSIS\n\\fBsluice\\fR COMMAND [OPTION...] [WORD...]\n"
                                   ".SH COMMANDS\n",
                                   SLUICE_VERSION, asRoff(description));
    for (const Command& command : commands) {
        page += entry(command.name, command.words, command.help) + ".RS\n";
        for (const OwnOption& option : command.options)
            page += entry(option);
        page += ".RE\n";
    }
    page +=
        ".SH OPTIONS\nThese are the options of \\fBsimulate\\fR. Other commands take those that "
        "apply to them, as their \\fB\\-\\-help\\fR shows.\n";
    for (const OwnOption& option : simulateCommand().allOptions())
        page += entry(option);
    page += ".SH EXIT STATUS\n";
    for (const Exit& exit : exits)
        page += entry(fmt::to_string(exit.code), nameOf(exit.status), exit.meaning);
    return page + ".SH SEE ALSO\nThe manual, which is installed in share/doc/sluice.\n";
}

} // namespace sluice::cli
