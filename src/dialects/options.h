#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace sluice::dialects {

/// The options that decide which circuit a file stands for.
struct BuildOptions {
    std::optional<std::string> dialect;
    std::optional<std::string> top;
    std::optional<uint64_t> part; ///< from 1
    std::optional<uint64_t> channelDepth;
    bool bufferAll = false;
    std::optional<bool> transparentFifos;
    std::optional<bool> verilog;                              ///< Dynamatic's back end
    std::optional<std::pair<uint64_t, uint64_t>> queueDepths; ///< of loads and of stores
    std::map<std::string, uint64_t, std::less<>> latencies;   ///< by op, without its dialect

    bool operator==(const BuildOptions&) const = default;
};

} // namespace sluice::dialects
