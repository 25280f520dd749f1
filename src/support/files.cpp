#include "sluice/files.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <functional>
#include <system_error>
#include <utility>

#include <unistd.h>

#include "support/limits.h"
#include "support/source.h"
#include "support/text.h"

namespace sluice {
namespace fs = std::filesystem;
namespace {

std::string lastError() {
    return std::generic_category().message(errno);
}

/// The paths of the drafts, where a signal's handler can read them. A command has only a few.
std::array<std::atomic<const char*>, 256> drafts;

void replaceDraft(const char* before, const char* after) {
    for (std::atomic<const char*>& draft : drafts)
        if (const char* expected = before; draft.compare_exchange_strong(expected, after))
            return;
}

/// The open file that a name such as /dev/stdout stands for. It may be a log that is being appended
/// to.
std::optional<int> descriptorOf(const fs::path& path) {
    if (path == "/dev/stdout" || path == "/dev/stderr")
        return path == "/dev/stdout" ? STDOUT_FILENO : STDERR_FILENO;
    const bool numbered = path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd";
    return numbered ? toNumber<int>(path.filename().string()) : std::nullopt;
}

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

bool isSameFile(const fs::path& one, const fs::path& other) {
    std::error_code error;
    return equivalent(one, other, error);
}

} // namespace

void InputFiles::add(const fs::path& path, const fs::path& namedBy) {
    std::error_code error; // a program may change its folder before it writes
    entries_.push_back({absolute(path, error), absolute(namedBy, error)});
}

void InputFiles::add(const InputFiles& others) {
    entries_.insert(entries_.end(), others.entries_.begin(), others.entries_.end());
}

std::shared_ptr<const Source> InputFiles::read(const fs::path& path, const fs::path& namedBy) {
    const bool piped = path == "-";
    add(piped ? "/dev/stdin" : path, namedBy);
    const std::string name = piped ? "<stdin>" : path.string();
    const std::unique_ptr<std::FILE, CloseFile> opened(piped ? nullptr
                                                             : std::fopen(path.c_str(), "rb"));
    std::FILE* const file = piped ? stdin : opened.get();
    if (!file)
        fail({}, "cannot read {}: {}", name, lastError());

    const auto checkSize = [&](uint64_t bytes) {
        if (bytes > limits::fileBytes)
            fail({}, "{} is larger than the limit of {} MB", name, limits::fileBytes >> 20);
    };
    std::string text;
    std::error_code unsized;
    if (const uint64_t size = fs::file_size(path, unsized); !unsized) {
        checkSize(size);
        text.reserve(size);
    }
    std::array<char, 1 << 16> block; // NOLINT(*-member-init): fread fills it
    while (const size_t count = std::fread(block.data(), 1, block.size(), file)) {
        checkSize(text.size() + count);
        text.append(block.data(), count);
    }
    if (std::ferror(file))
        fail({}, "cannot read {}: {}", name, lastError());
    return std::make_shared<Source>(name, std::move(text));
}

void removeDrafts() noexcept {
    for (std::atomic<const char*>& draft : drafts)
        if (const char* path = draft.exchange(nullptr))
            unlink(path);
}

OutputFile::OutputFile(fs::path path) : name_(std::move(path)) {
    if (const auto descriptor = descriptorOf(name_)) {
        if (file_ = fdopen(dup(*descriptor), "wb"); !file_)
            failToWrite();
        return;
    }
    std::error_code error;
    const fs::file_status status = fs::status(name_, error);
    if (!fs::exists(status) || fs::is_regular_file(status)) {
        target_ = fs::exists(status) ? fs::canonical(name_, error) : name_; // through any link
        if (fs::exists(status) && access(target_.c_str(), W_OK) != 0)
            failToWrite();
        draft_ = target_.parent_path() /
                 fmt::format(".sluice-{}-{}.tmp", getpid(), static_cast<void*>(this));
        replaceDraft(nullptr, draft_.c_str());
    }
    file_ = draft_.empty() ? std::fopen(name_.c_str(), "wb") : std::fopen(draft_.c_str(), "wbx");
    if (!file_) {
        replaceDraft(draft_.c_str(), nullptr);
        failToWrite();
    }
    if (fs::is_regular_file(status))
        fs::permissions(draft_, status.permissions(), error);
}

OutputFile::~OutputFile() {
    if (file_)
        std::fclose(file_);
    if (!draft_.empty())
        std::remove(draft_.c_str());
    replaceDraft(draft_.c_str(), nullptr);
}

void OutputFile::write(std::string_view text) {
    written_ = true;
    if (std::fwrite(text.data(), 1, text.size(), file_) != text.size())
        failToWrite();
}

void OutputFile::finish() {
    if (file_ &&
        (draft_.empty() ? std::fflush(file_) : std::fclose(std::exchange(file_, nullptr))) != 0)
        failToWrite();
}

void OutputFile::putInPlace() {
    if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0)
        failToWrite();
    replaceDraft(draft_.c_str(), nullptr);
    draft_.clear();
}

void OutputFile::failToWrite() const {
    fail({}, "cannot write {}: {}", name_.string(), lastError());
}

OutputFile& OutputFiles::open(const fs::path& path) {
    return open(path, {});
}

OutputFile& OutputFiles::open(const fs::path& path, const fs::path& renewed) {
    std::error_code error;
    const bool regular = is_regular_file(path, error);
    for (const auto& [input, namedBy] : inputs_.entries_) {
        if (regular && isSameFile(path, input) && !isSameFile(namedBy, renewed))
            fail({}, "writing {} would overwrite an input of this run", path.string());
    }

    const bool device = descriptorOf(path) || (!regular && exists(path, error));
    const fs::path key = device ? path : weakly_canonical(absolute(path, error), error);
    if (const auto open = files_.find(key); open != files_.end()) {
        if (!device)
            fail({}, "two outputs would both be written to {}", path.string());
        return *open->second;
    }
    return *files_.emplace(key, std::unique_ptr<OutputFile>(new OutputFile(path))).first->second;
}

std::pair<OutputFile&, std::string>
OutputFiles::openArrayOf(const fs::path& caseFile, std::string_view role, std::string_view name) {
    const std::string file = fmt::format("{}.{}.{}.npy", caseFile.stem().string(), role, name);
    return {open(caseFile.parent_path() / file, caseFile), file};
}

void OutputFiles::commit() {
    for (const auto step : {&OutputFile::finish, &OutputFile::putInPlace})
        for (const auto& [path, file] : files_)
            if (file->written_)
                std::invoke(step, *file);
}

} // namespace sluice
