#pragma once

#include <mutex>
#include <unordered_map>

#include "rtl/cache.h"
#include "rtl/module.h"
#include "rtl/synthesis.h"

namespace sluice::rtl {

/// The modules of parts, each from the cache or else from the tools.
class Modules {
public:
    /// What a part's module, and all that is found out about it, goes by in the cache.
    std::string keyOf(const Part& part);

    /// Makes sure that `get` has these.
    void prepare(const std::vector<const Part*>& parts, const Progress& progress);

    /// Throws `ToolFailure` if the tools have refused it. Threads may call this at once.
    Module get(const Part& part);

    const Cache& cache() const { return cache_; }

private:
    Cache cache_;
    std::mutex mutex_;
    std::map<Language, std::string> tools_;
    std::unordered_map<std::string, std::string> keys_; ///< by identity
    std::map<std::string, std::string> entries_;        ///< as the cache has them
};

} // namespace sluice::rtl
