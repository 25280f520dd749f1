#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sluice/diagnostic.h"

namespace sluice {

/// Options of the command line without their dashes, as in `{{"latency", "mulf=4"}}`. A flag takes
/// "true". Those that write files or reports belong to the program, and are refused.
using Options = std::vector<std::pair<std::string, std::string>>;

/// A loaded circuit. It never changes, so any number of threads may simulate it at once. It is
/// cheap to copy. Bad input throws `Error`.
class Design {
public:
    /// From a file, or from a Dynamatic output folder, whose vectors are then the inputs.
    static Design load(const std::filesystem::path& path, const Options& options = {});
    static Design parse(std::string text, const Options& options = {});

    /// The top function.
    std::string name() const;
    /// Names, as `Simulator` takes them. An array argument is among the memories.
    std::vector<std::string> arguments() const;
    std::vector<std::string> results() const;
    std::vector<std::string> memories() const;
    std::vector<std::string> channels() const;

private:
    friend class Simulator;
    struct Data;
    explicit Design(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

    std::shared_ptr<const Data> data_;
};

} // namespace sluice
