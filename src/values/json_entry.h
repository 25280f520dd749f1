// JSON for those who can do without the library's large header.
#pragma once

#include <memory>

#include "support/source.h"

namespace sluice::values {

/// A value of a JSON file, with its place for messages.
struct JsonEntry {
    std::string key;
    std::string text; ///< a string itself, an object nothing, and any other value as JSON
    Place place;
    std::vector<JsonEntry> members = {};
};

/// Reads an object as case files are read.
JsonEntry readJsonObject(const std::shared_ptr<const Source>& source);

} // namespace sluice::values
