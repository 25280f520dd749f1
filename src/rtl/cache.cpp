#include "rtl/cache.h"

#include <algorithm>
#include <cstdlib>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "sluice/files.h"
#include "support/limits.h"
#include "support/source.h"

namespace sluice::rtl {

namespace fs = std::filesystem;

namespace {

/// An entry ends with this, so one that a crash of the machine has cut short is seen as none.
constexpr std::string_view endOfEntry = "\nend of entry\n";

fs::path folderFrom(const char* variable, const fs::path& below) {
    const char* value = std::getenv(variable); // NOLINT(concurrency-mt-unsafe)
    return value && *value ? fs::path(value) / below : fs::path();
}

} // namespace

std::string digestOf(std::string_view contents) {
    return to_string(boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(contents.data(),
                                                                                contents.size()));
}

Cache::Cache() {
    for (const fs::path& folder :
         {folderFrom("HOME", ".cache/sluice"), folderFrom("XDG_CACHE_HOME", "sluice"),
          folderFrom("SLUICE_CACHE", "")})
        folder_ = folder.empty() ? folder_ : folder;
}

std::optional<std::string> Cache::get(const std::string& key) const try {
    std::error_code error;
    if (folder_.empty() || !exists(pathOf(key), error))
        return {};
    const auto entry = InputFiles().read(pathOf(key));
    if (!entry->text().ends_with(endOfEntry))
        return {};
    last_write_time(pathOf(key), fs::file_time_type::clock::now(), error);
    return std::string(entry->text().substr(0, entry->text().size() - endOfEntry.size()));
} catch (const Error&) {
    return {}; // another process has just removed it
}

void Cache::put(const std::string& key, std::string_view value) const try {
    if (folder_.empty())
        return;
    std::error_code error;
    create_directories(folder_, error);
    OutputFiles files({});
    OutputFile& file = files.open(pathOf(key));
    file.write(value);
    file.write(endOfEntry);
    files.commit();
} catch (const Error&) { // NOLINT(*-empty-catch): the work is then done again next time
}

void Cache::trim() const {
    constexpr uint64_t leastBytesOfFile = 4096;
    std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
    std::error_code error;
    for (fs::directory_iterator file(folder_, error); file != fs::directory_iterator();
         file.increment(error))
        if (const fs::path& path = file->path();
            path.extension() == ".unit" || path.filename().string().starts_with(".sluice-"))
            if (const uint64_t bytes = file->file_size(error); !error)
                entries.emplace_back(file->last_write_time(error),
                                     std::max(bytes, leastBytesOfFile), path);

    std::ranges::sort(entries, std::greater());
    uint64_t total = 0;
    for (const auto& [used, bytes, path] : entries)
        if ((total += bytes) > limits::cacheBytes)
            remove(path, error);
}

} // namespace sluice::rtl
