#pragma once

#include "circuit/rtl_units.h"
#include "rtl/workshop.h"

namespace sluice::rtl {

/// What becomes of the ops that sluice knows.
enum class KnownOps : uint8_t { Checked, BuiltIn, Imported };

struct AtHand {
    std::vector<std::filesystem::path> folder =
        {}; ///< the files of a Dynamatic `hdl/`; they are read when they are needed
    std::vector<HdlFile> named = {}; ///< those of `--rtl`, which come first
    KnownOps knownOps = KnownOps::Checked;
    /// It is asked only as long as its owner lives.
    std::weak_ptr<const Progress> progress = {};
};

std::shared_ptr<RtlUnits> unitsOf(AtHand files);

} // namespace sluice::rtl
