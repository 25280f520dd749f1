#pragma once

#include "invocation.h"
#include "reply.h"

namespace sluice::cli {

struct Exit {
    int code;
    Status status;
    std::string_view meaning;
};

constexpr Exit exits[] = {
    {0, Status::Finished, "Every output has delivered its tokens, and every expectation holds"},
    {1, Status::Finished, "An expectation does not hold"},
    {2, Status::Error, "Bad usage, bad input, or a failed write"},
    {3, Status::Deadlock, "Some output can never be completed"},
    {4, Status::Limit, "The run reached --max-cycles"},
    {5, Status::Fault, "The circuit did something undefined"},
    {6, Status::Unsupported, "The input is valid, but has something that sluice does not model"},
    {70, Status::Internal, "A bug in sluice"},
    {130, Status::Interrupted, "Ctrl-C"}};

/// An option that only one command has.
struct OwnOption {
    std::string_view name;
    std::string_view value; ///< empty for a flag
    std::string_view help;
    std::string_view letter = {};
};

struct Command {
    std::string_view name;
    std::string_view words; ///< as help shows them
    std::string_view help;
    std::string_view optionsAs; ///< the library's command whose options it takes, if any
    std::vector<OwnOption> options;
    void (*run)(const Invocation&, Reply&);
    std::string (*moreHelp)() = nullptr;

    /// Its own, and those that it shares with others.
    std::vector<OwnOption> allOptions() const;
};

Command simulateCommand();
Command checkCommand();
Command profileCommand();
Command sizeCommand();
Command traceCommand();
Command stateCommand();
Command debugCommand();
Command whyCommand();
Command diffCommand();
Command verifyCommand();
Command benchCommand();
Command testCommand();
Command kernelCommand();
Command modelCommand();

} // namespace sluice::cli
