#include "arguments.h"

#include <algorithm>

#include <CLI/CLI.hpp>

#include "manual.h"
#include "sluice/options.h"
#include "support/text.h"

namespace sluice::cli {
namespace {

/// CLI11 compares each new option with all before it, which takes longer than a short simulation.
bool mayBeNeeded(const OwnOption& option, std::span<const std::string> arguments) {
    return std::ranges::any_of(arguments, [&](std::string_view word) {
        return word.starts_with("--") ? word == "--help" || word.substr(2).starts_with(option.name)
                                      : word.starts_with('-') &&
                                            (!option.letter.empty() || word.find('h') != word.npos);
    });
}

void declare(CLI::App& app, const Command& command, std::span<const std::string> arguments,
             Invocation& invocation) {
    for (const OwnOption& option : command.allOptions()) {
        if (!mayBeNeeded(option, arguments))
            continue;
        const std::string name(option.name);
        const std::string spellings =
            (option.letter.empty() ? "" : fmt::format("-{},", option.letter)) + "--" + name;
        const auto take = [&invocation, name](const std::vector<std::string>& values) {
            for (const std::string& value : values)
                invocation.options.emplace_back(name, value);
        };
        if (option.value.empty())
            app.add_flag_function(
                   spellings, [take](int64_t on) { take({on > 0 ? "true" : "false"}); },
                   std::string(option.help))
                ->take_last();
        else
            app.add_option_function<std::vector<std::string>>(spellings, take,
                                                              std::string(option.help))
                ->allow_extra_args(false)
                ->option_text(std::string(option.value));
    }
    // Words are collected as extras: as positionals, CLI11 would split a list in brackets.
    app.allow_extras();
    app.footer([&command] {
        return fmt::format("In full: sluice {} [OPTIONS] {}\n{}", command.name, command.words,
                           command.moreHelp ? command.moreHelp() : "");
    });
}

void takeWords(const Command& command, const std::vector<std::string>& extras,
               Invocation& invocation) {

    for (const std::string& word : extras) {
        if (word.starts_with("--")) {
            std::vector<std::string> names;
            for (const OwnOption& option : command.allOptions())
                names.push_back(fmt::format("--{}", option.name));
            const std::string name = word.substr(0, word.find('='));
            if (!command.optionsAs.empty() &&
                std::ranges::count(optionTable(), name.substr(2), &OptionInfo::name) > 0)
                requireObeyed(command.optionsAs, name.substr(2));
            badUsage("'{}' has no option {}; {}", command.name, name, suggest(name, names));
        } else if (word.size() == 2 && word[0] == '-' && std::isalpha(word[1] & 0x7F)) {
            badUsage("'{}' has no option {}; see sluice {} --help", command.name, word,
                     command.name);
        } else {
            invocation.words.push_back(word);
        }
    }
}

} // namespace

const Command* parseArguments(std::span<const Command> commands, std::vector<std::string> arguments,
                              Invocation& invocation, std::string& help) {
    CLI::App app("A cycle-accurate simulator of dataflow circuits in handshake IR", "sluice");
    app.set_version_flag("--version", "sluice " SLUICE_VERSION);
    app.require_subcommand(1);
    app.add_flag("--man")->description("Print the manual page, for man -l -");
    if (arguments == std::vector<std::string>{"--man"}) {
        help = manualPage(commands, app.get_description());
        return nullptr;
    }
    // Whatever follows "--" is no option.
    const auto dashes = std::ranges::find(arguments, "--");
    const std::vector<std::string> plain(dashes + (dashes == arguments.end() ? 0 : 1),
                                         arguments.end());
    arguments.erase(dashes, arguments.end());

    for (std::string& argument : arguments)
        if (argument.starts_with("-top-level-function")) // as LLVM's tools let it be written
            argument.insert(0, "-");
    const auto word =
        std::ranges::find_if(arguments, [](const auto& w) { return !w.starts_with('-'); });
    const Command* chosen = nullptr;
    std::vector<std::string> names;
    for (const Command& command : commands) {
        CLI::App* sub =
            app.add_subcommand(names.emplace_back(command.name), std::string(command.help));
        if (word != arguments.end() && *word == command.name) {
            chosen = &command;
            declare(*sub, command, arguments, invocation);
        }
    }
    if (word != arguments.end() && !chosen)
        badUsage("there is no command '{}'; {}", *word, suggest(*word, names));
    if (chosen) // options may also stand before the command
        std::rotate(arguments.begin(), word, word + 1);

    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
        help = app.help();
        return nullptr;
    } catch (const CLI::CallForVersion& version) {
        help = fmt::format("{}\n", version.what());
        return nullptr;
    } catch (const CLI::ParseError& error) {
        if (chosen)
            badUsage("{}", error.what());
    }
    if (!chosen)
        badUsage("give a command: there are {}; see sluice --help", listed(names));
    takeWords(*chosen, app.remaining(true), invocation);
    invocation.words.insert(invocation.words.end(), plain.begin(), plain.end());
    return chosen;
}

} // namespace sluice::cli
