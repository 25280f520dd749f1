#pragma once

#include <memory>

#include <nlohmann/json_fwd.hpp>

#include "report/report.h"

namespace sluice::report {

/// A JSON value that is being built. It keeps the library's large header out of the commands.
class Json {
public:
    Json();
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(double number);
    Json(uint64_t number);
    Json(int64_t number);
    Json(const std::vector<Json>& items);
    /// An object, with its keys in this order.
    Json(std::initializer_list<std::pair<std::string_view, Json>> members);
    explicit Json(nlohmann::ordered_json value);

    static Json null();

    const nlohmann::ordered_json& value() const { return *value_; }

    /// Adds the members of another object.
    void merge(const Json& other);
    std::string dump() const;

private:
    std::shared_ptr<nlohmann::ordered_json> value_;
};

Json toJson(WordSpan values, size_t count, const Type& type);
Json toJson(LimbSpan token, const Type& type);
Json toJson(const Circuit& circuit, UnitId unit);
/// The keys that `simulate --json` adds to `version`, `status` and `diagnostics`.
Json toJson(const Report& report);

} // namespace sluice::report
