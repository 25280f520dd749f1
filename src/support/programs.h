#pragma once

// Running other programs.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace sluice {

/// Starts a program from PATH on those descriptors, without a shell. Ctrl-C does not reach it.
std::optional<pid_t> startProgram(std::vector<std::string> words, int input, int output);

/// Waits for it.
bool endsWell(pid_t program);

/// A new folder that goes with all that is in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace sluice
