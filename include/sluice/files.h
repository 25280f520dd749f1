#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/diagnostic.h"

namespace sluice {

/// A file that is written whole or not at all: until `commit`, any old file of its name stays.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view text);
    /// Finds out whether all was written, for those who commit several files together.
    void close();
    void commit();

private:
    [[noreturn]] void failToWrite() const;

    std::filesystem::path name_;
    std::filesystem::path target_;
    std::filesystem::path draft_; ///< empty for a device or a pipe, which is written in place
    std::FILE* file_ = nullptr;
};

/// Files that are all written, or none.
class OutputGroup {
public:
    /// Stops if the group has that file already.
    OutputFile& add(const std::filesystem::path& path);
    void commit();

private:
    std::map<std::filesystem::path, OutputFile> files_;
};

/// Throws `Error` if writing `output` would replace the file `input`, by whatever name. The message
/// calls that `what`.
void refuseToReplace(const std::filesystem::path& input, const std::filesystem::path& output,
                     std::string_view what = "an input of this run");

/// Removes what has been written of every `OutputFile` that is not committed. It is for the handler
/// of a signal that ends the process, and safe to call there.
void removeDrafts() noexcept;

/// A value of a JSON file, with its place for messages.
struct JsonEntry {
    std::string key;
    std::string text; ///< a string itself, an object nothing, and any other value as JSON
    Place place;
    std::vector<JsonEntry> members = {};
};

/// Reads an object as case files are read. Throws `Error`.
JsonEntry readJsonObject(const std::filesystem::path& path);

} // namespace sluice
