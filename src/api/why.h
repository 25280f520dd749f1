#pragma once

#include "analysis/tokens/why.h"
#include "api/options/moments.h"

namespace sluice::api {

/// How a token came about, or the word that a memory has in the step `now`. If there is nothing to
/// show, it adds a note that says why.
std::vector<analysis::Step> explain(analysis::History& history, const Subject& subject,
                                    std::string_view what, uint64_t now, WordSpan memory,
                                    std::optional<uint64_t> depth, std::vector<Diagnostic>& notes);

} // namespace sluice::api
