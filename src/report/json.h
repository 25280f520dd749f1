#pragma once

#include <memory>

#include <nlohmann/json_fwd.hpp>

#include "report/report.h"

namespace sluice::report {

/// A JSON value. It keeps the library's large header out of the commands.
class Json {
public:
    Json();
    explicit Json(nlohmann::ordered_json value);

    const nlohmann::ordered_json& value() const { return *value_; }

    /// Adds the members of another object.
    void merge(const Json& other);
    std::string dump() const;

private:
    std::shared_ptr<nlohmann::ordered_json> value_;
};

Json toJson(WordSpan values, size_t count, const Type& type);
// The keys that each command adds to `version`, `status` and `diagnostics`.
Json toJson(const EndedRun& report);
Json toJson(const found::Profile& profile);
Json toJson(const found::Sizing& sizing);
Json toJson(const std::vector<found::Token>& tokens);
Json toJson(const std::vector<found::Access>& accesses);
Json toJson(const found::State& state);
Json toJson(const std::vector<found::Step>& steps);
Json toJson(const std::vector<found::Speed>& speeds);
Json toJson(const found::Diff& diff);
Json toJson(const found::Verification& verification);
Json toJson(const found::Check& check);

} // namespace sluice::report
