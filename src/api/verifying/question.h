#pragma once

#include "analysis/verify/question.h"
#include "api/data.h"

namespace sluice::api {

/// What the options of `verify` ask of a design. `good` may be null. The design and the options
/// must outlive it.
verify::Question questionOf(const Design::Data& design, const Design::Data* good,
                            const VerifyOptions& options, const Supervision& supervision);

/// The circuit of `--against`, read with the same options. What it has read is added to `settings`.
std::shared_ptr<const Design::Data> openReference(const std::filesystem::path& path,
                                                  Settings& settings);

} // namespace sluice::api
