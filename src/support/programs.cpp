#include "support/programs.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/source.h"

namespace sluice {

std::optional<pid_t> startProgram(std::vector<std::string> words, int input, int output) {
    std::vector<char*> command(words.size() + 1);
    for (size_t i = 0; i < words.size(); ++i)
        command[i] = words[i].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t program = 0;
    const int error =
        posix_spawnp(&program, command[0], &actions, &attributes, command.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error ? std::nullopt : std::optional(program);
}

bool endsWell(pid_t program) {
    int status = 0;
    while (waitpid(program, &status, 0) != program)
        if (errno != EINTR)
            return false;
    return status == 0;
}

TemporaryFolder::TemporaryFolder() {
    std::error_code error;
    std::string name = std::filesystem::temp_directory_path(error) / "sluice-XXXXXX";
    if (error || !mkdtemp(name.data()))
        fail({}, "cannot make a temporary folder for the tools; set TMPDIR");
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code error;
    remove_all(path_, error);
}

} // namespace sluice
