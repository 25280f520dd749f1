#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace sluice::rtl {

/// A short name for some contents.
std::string digestOf(std::string_view contents);

/// What the tools have found, by the digest of all that they were given. Each entry is a file that
/// is written whole, so any number of processes may share it, and be killed at any time. Where it
/// cannot be written, it stays empty.
class Cache {
public:
    /// In `$SLUICE_CACHE`, or else in the user's folder for caches.
    Cache();

    std::optional<std::string> get(const std::string& key) const;
    void put(const std::string& key, std::string_view value) const;

    /// Removes what was used longest ago, if there is too much.
    void trim() const;

private:
    std::filesystem::path pathOf(const std::string& key) const { return folder_ / (key + ".unit"); }

    std::filesystem::path folder_;
};

} // namespace sluice::rtl
