#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "support/source.h"

namespace sluice {

/// Reads a whole file, or standard input if the path is "-".
std::shared_ptr<const Source> readSource(const std::filesystem::path& path);

/// Writes to standard output. A full disk or a closed pipe is an error.
void writeStandardOutput(std::string_view text);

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

void writeFile(const std::filesystem::path& path, std::string_view text);

} // namespace sluice
