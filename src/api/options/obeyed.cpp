#include "api/options/obeyed.h"

#include <algorithm>

#include "support/text.h"

namespace sluice::api {

namespace {

constexpr std::pair<std::string_view, unsigned> commands[] = {
    {"simulate", SimulateOptions::groups}, {"profile", SimulateOptions::groups},
    {"trace", SimulateOptions::groups},    {"why", SimulateOptions::groups},
    {"bench", SimulateOptions::groups},    {"state", SimulateOptions::groups},
    {"debug", DebugOptions::groups},       {"size", SizeOptions::groups},
    {"diff", DiffOptions::groups},         {"test", SuiteOptions::groups},
    {"check", CheckFileOptions::groups},   {"verify", VerifyOptions::groups}};

unsigned groupsOf(std::string_view command) {
    std::vector<std::string> names;
    for (const auto& [name, groups] : commands) {
        if (name == command)
            return groups;
        names.emplace_back(name);
    }
    fail({}, "there is no command '{}'; {}", command, suggest(command, names));
}

void requireAmong(unsigned groups, std::string_view command, std::string_view option,
                  Location where) {
    const Group group = optionNamed(option).group;
    if (groups & bitOf(group))
        return;
    if (group >= Group::Sizing)
        fail(where, "--{} is an option of '{}', and not of '{}'", option,
             group == Group::Sizing   ? "size"
             : group == Group::Search ? "verify"
                                      : "test",
             command);
    if (!(groups & bitOf(Group::Run)))
        fail(where, "the option '{}' is for a run, and checking runs nothing", option);
    if (command == "debug")
        fail(where, "'debug' writes no file and gives no verdict; give --{} to 'simulate'", option);
    fail(where, "--{} is about one run, and '{}' makes several; give it to 'simulate'", option,
         command);
}

} // namespace

void refuseOthers(const Settings& all, unsigned groups, std::string_view command) {
    for (const auto& [name, text, origin] : all.given) {
        const bool isOfSearch = optionNamed(name).group == Group::Search;
        if (!isOfSearch || !origin.source) // a case may say how it is to be verified
            requireAmong(groups, command, name, origin);
        if (isOfSearch && command == "test" && !all.verifies)
            fail(origin, "--{} is an option of 'verify', so 'test' takes it only with --verify",
                 name);
    }
    if (all.failsOnRace)
        requireAmong(groups, command, "races", {});
    if (all.failsOnInner && command != "diff")
        fail({}, "--fail-on inner is about what 'diff' finds, and not '{}'", command);
    if (all.failsOnSlower)
        fail({}, "--fail-on slower is about a baseline, as 'sluice test --baseline FILE' has one");
    if (all.cases > 0 && !(groups & bitOf(Group::Run)))
        fail({}, "the option 'case' is for a run, and checking runs nothing");
    if (all.cases > 0 && command == "test")
        fail({}, "'test' takes its cases as paths, and has no option 'case'");
    if (all.cases > 1 && !(groups & bitOf(Group::Sizing)))
        fail({},
             "--case is given {} times, but '{}' takes one; 'test' runs several, and 'size' sizes "
             "for several",
             all.cases, command);
}

void refuseJobOptions(const Options& options) {
    size_t cases = 0;
    for (const auto& [name, value] : options) {
        if (name == "case" && ++cases > 1)
            fail({}, "a Design or a Simulator takes one case, and not several");
        if (name != "case" && !(RunOptions::groups & bitOf(optionNamed(name).group)))
            fail({}, "the option '{}' belongs to a Job, and not to a Design or a Simulator", name);
    }
}

} // namespace sluice::api

bool sluice::obeys(std::string_view command, OptionInfo::Group group) {
    return (api::groupsOf(command) & api::bitOf(group)) != 0;
}

void sluice::requireObeyed(std::string_view command, std::string_view option) {
    api::requireAmong(api::groupsOf(command), command, option, {});
}

void sluice::checkOptions(const Options& options, std::string_view command) {
    api::Settings settings;
    api::applyOptions(settings, options);
    api::refuseOthers(settings, api::groupsOf(command), command);
}
