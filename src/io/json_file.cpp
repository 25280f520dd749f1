#include "io/json_file.h"

#include "support/limits.h"
#include "support/text.h"

namespace sluice::io {

using nlohmann::json;

std::vector<JsonValue> JsonValue::members() const {
    if (!json_.is_object())
        mustBe("an object");
    // The parser keeps no positions, so a member is taken to stand at the next mention of its key.
    const std::string_view text = origin_.source->text();
    std::unordered_map<std::string_view, size_t> mentions;
    for (size_t open = text.find('"', origin_.offset + 1); open != std::string_view::npos;) {
        const size_t colon = text.find("\":", open + 1);
        if (colon == std::string_view::npos)
            break;
        open = text.rfind('"', colon - 1);
        mentions.try_emplace(text.substr(open + 1, colon - open - 1), open);
        open = text.find('"', colon + 1);
    }
    std::vector<JsonValue> members;
    for (const auto& [key, value] : json_.items()) {
        const auto found = mentions.find(key);
        members.emplace_back(
            value, Origin{origin_.source, found == mentions.end() ? origin_.offset : found->second},
            key);
    }
    return members;
}

std::vector<JsonValue> JsonValue::items() const {
    if (!json_.is_array())
        mustBe("a list");
    std::vector<JsonValue> items;
    for (const nlohmann::json& item : json_)
        items.emplace_back(item, origin_, key_);
    return items;
}

std::string JsonValue::string() const {
    if (!json_.is_string())
        mustBe("a string");
    return json_.get<std::string>();
}

int64_t JsonValue::integer() const {
    if (!json_.is_number_integer())
        mustBe("a whole number");
    return json_.get<int64_t>();
}

void JsonValue::mustBe(std::string_view wanted) const {
    fail(origin_, "'{}' must be {}, not {}", key_, wanted, clip(json_.dump()));
}

void JsonValue::unknownKey(const std::vector<std::string>& known) const {
    fail(origin_, "there is no key '{}' here; {}", key_, suggest(key_, known));
}

json parseJson(const Source& source) {
    const auto withinLimit = [&](int depth, json::parse_event_t /*event*/, json& /*value*/) {
        if (depth > static_cast<int>(limits::nesting))
            fail({&source, 0}, "this is nested deeper than the limit of {}", limits::nesting);
        return true;
    };
    try {
        return json::parse(source.text(), withinLimit, true, true);
    } catch (const json::parse_error& error) {
        const std::string_view message = error.what();
        fail({&source, error.byte - 1}, "this is not valid JSON: {}",
             message.substr(message.find(": ") + 2));
    } catch (const json::exception& error) {
        const std::string_view message = error.what();
        fail({&source, 0}, "this is not valid JSON: {}", message.substr(message.find("] ") + 2));
    }
}

} // namespace sluice::io
