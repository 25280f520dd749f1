#pragma once

#include <map>
#include <string>

namespace sluice::test {

/// Feeds bytes to a reader, and on to a short run. It may throw `Error`; anything else is a fault.
using FuzzTarget = void (*)(std::string bytes);

/// By name. The folder of each name in `tests/fuzz/inputs` has inputs that are kept as tests.
const std::map<std::string, FuzzTarget>& fuzzTargets();

} // namespace sluice::test
