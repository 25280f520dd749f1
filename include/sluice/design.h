#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sluice/diagnostic.h"
#include "sluice/values.h"

namespace sluice {

/// Options of the command line without their dashes, as in `{{"latency", "mulf=4"}}`. A flag takes
/// "true". Those that write files or reports are for a `Job`, and are refused here.
using Options = std::vector<std::pair<std::string, std::string>>;

/// A loaded circuit. It never changes, so any number of threads may simulate it at once. It is
/// cheap to copy. Bad input throws `Error`.
///
/// It keeps what its runs have compiled, so a later run starts warm, whatever its inputs.
class Design {
public:
    /// The body of an external function: a pipeline that takes a token of each argument at once.
    struct External {
        /// Is called once for each set of tokens, in order, in the middle of a cycle: it must not
        /// use the simulator. Arguments and results without data are left out.
        using Call = std::function<std::vector<Values>(const std::vector<Values>& arguments)>;

        Call call;
        uint64_t latency = 1;  ///< at least 1
        uint64_t interval = 1; ///< the least cycles from one call to the next
        /// In place of `call`: makes one with a state of its own, for each instance in each run.
        std::function<Call()> make = {};
        /// Each result gets any number of tokens from a call, all the same number, and they leave
        /// one in each cycle. No results stand for no tokens.
        bool yields = false;
    };
    /// By the names of the functions, without `@`.
    using Externals = std::map<std::string, External>;

    /// From a file, or from a Dynamatic output folder, whose vectors are then the inputs.
    static Design load(const std::filesystem::path& path, const Options& options = {},
                       const Externals& externals = {});
    /// `name` stands for the text in messages.
    static Design parse(std::string text, const Options& options = {},
                        const Externals& externals = {}, std::string name = "<text>");

    /// The top function.
    std::string name() const;
    /// Names, as `Simulator` takes them. An array argument is among the memories.
    std::vector<std::string> arguments() const;
    std::vector<std::string> results() const;
    std::vector<std::string> memories() const;
    std::vector<std::string> channels() const;

    struct Data;

private:
    friend class Simulator;
    friend class Job;
    explicit Design(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

    std::shared_ptr<const Data> data_;
};

} // namespace sluice
