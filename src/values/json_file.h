#pragma once

// This header is slow to compile. Include it only where JSON is read.

#include <nlohmann/json.hpp>

#include "values/given.h"

namespace sluice::values {

/// A value in a JSON file, which knows about where it stands so that errors can point at it.
class JsonValue {
public:
    JsonValue(const nlohmann::json& json, Origin origin, std::string key = "the file")
        : json_(json), origin_(std::move(origin)), key_(std::move(key)) {}

    const nlohmann::json& json() const { return json_; }
    const Origin& origin() const { return origin_; }
    const std::string& key() const { return key_; }

    /// The members of an object.
    std::vector<JsonValue> members() const;
    /// The items of an array.
    std::vector<JsonValue> items() const;
    std::string string() const;
    int64_t integer() const;

    [[noreturn]] void mustBe(std::string_view wanted) const;
    /// Stops because the key of this member is none of `known`.
    [[noreturn]] void unknownKey(const std::vector<std::string>& known) const;

private:
    const nlohmann::json& json_;
    Origin origin_;
    std::string key_;
};

nlohmann::json parseJson(const Source& source);

} // namespace sluice::values
