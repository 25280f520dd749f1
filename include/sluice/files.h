#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/diagnostic.h"

namespace sluice {

class Source;

/// The files that a command has read. There is no other way to read one, so none is forgotten.
class InputFiles {
public:
    /// Reads a whole file, or standard input for "-". `namedBy` is the case that it is a part of.
    std::shared_ptr<const Source> read(const std::filesystem::path& path,
                                       const std::filesystem::path& namedBy = {});

    /// For a file that the caller has read by itself.
    void add(const std::filesystem::path& path, const std::filesystem::path& namedBy = {});
    void add(const InputFiles& others);

private:
    friend class OutputFiles;

    struct Entry {
        std::filesystem::path path, namedBy;
    };

    std::vector<Entry> entries_;
};

/// A file that is written whole or not at all. Only `OutputFiles` opens one.
class OutputFile {
public:
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view text);

private:
    friend class OutputFiles;

    explicit OutputFile(std::filesystem::path path);

    /// Finds out whether all was written.
    void finish();
    void putInPlace();
    [[noreturn]] void failToWrite() const;

    std::filesystem::path name_;
    std::filesystem::path target_;
    std::filesystem::path draft_; ///< empty for a device or a pipe, which is written in place
    std::FILE* file_ = nullptr;
    bool written_ = false;
};

/// The files that a command writes. None can replace an input, by whatever name, and an old file
/// stays until `commit`.
class OutputFiles {
public:
    /// A longer list does not stand in a case file, but beside it.
    static constexpr size_t mostWordsInCase = 1 << 14;

    explicit OutputFiles(InputFiles inputs) : inputs_(std::move(inputs)) {}

    /// Throws `Error` for an input, and for a file that is open already.
    OutputFile& open(const std::filesystem::path& path);

    /// The same for a case, which may be saved over itself.
    OutputFile& openCase(const std::filesystem::path& path) { return open(path, path); }

    /// The `.npy` file for such a list, as `CASE.ROLE.NAME.npy`. Gives its name too.
    std::pair<OutputFile&, std::string> openArrayOf(const std::filesystem::path& caseFile,
                                                    std::string_view role, std::string_view name);

    /// Puts in place all that have been written to, or none of them.
    void commit();

private:
    /// The parts of the case `renewed` do not count as inputs.
    OutputFile& open(const std::filesystem::path& path, const std::filesystem::path& renewed);

    InputFiles inputs_;
    std::map<std::filesystem::path, std::unique_ptr<OutputFile>> files_;
};

/// Removes what has been written of every file that is not committed. It is for the handler of a
/// signal that ends the process, and safe to call there.
void removeDrafts() noexcept;

} // namespace sluice
