#include "api/cases/json_file.h"

#include "support/files.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice::api {

using nlohmann::json;

std::vector<JsonValue> JsonValue::members() const {
    if (!json_.is_object())
        mustBe("an object");
    // The parser keeps no positions, so a member is taken to stand at the next mention of its key.
    // In an object of very many, that search would cost more than a short run.
    constexpr size_t mostLocated = 100;
    const std::string_view text = origin_.source->text();
    std::vector<JsonValue> members;
    members.reserve(json_.size());
    for (const auto& [key, value] : json_.items()) {
        const size_t at = json_.size() > mostLocated ? std::string_view::npos
                                                     : text.find('"' + key + "\":", origin_.offset);
        members.emplace_back(
            value, Origin{origin_.source, at == std::string_view::npos ? origin_.offset : at}, key);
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
    requireText(source);
    // What reads the document recurses, so its depth is checked first.
    unsigned depth = 0;
    bool quoted = false;
    const std::string_view text = source.text();
    for (size_t at = 0; at < text.size(); at += quoted && text[at] == '\\' ? 2 : 1) {
        quoted ^= text[at] == '"';
        if (!quoted && (text[at] == '[' || text[at] == '{') && ++depth > limits::nesting)
            fail({&source, at}, "this is nested deeper than the limit of {}", limits::nesting);
        depth -= !quoted && depth > 0 && (text[at] == ']' || text[at] == '}') ? 1 : 0;
    }
    try {
        return json::parse(text);
    } catch (const json::parse_error& error) {
        const std::string_view message = error.what();
        fail({&source, error.byte - 1}, "this is not valid JSON: {}",
             message.substr(message.find(": ") + 2));
    } catch (const json::exception& error) {
        const std::string_view message = error.what();
        fail({&source, 0}, "this is not valid JSON: {}", message.substr(message.find("] ") + 2));
    }
}

namespace {

JsonEntry entryOf(const JsonValue& value, bool isObject) {
    JsonEntry entry{value.key(), "", value.origin().source->placeAt(value.origin().offset)};
    if (!isObject)
        entry.text = value.json().is_string() ? value.string() : value.json().dump();
    for (const JsonValue& member : isObject ? value.members() : std::vector<JsonValue>())
        entry.members.push_back(entryOf(member, member.json().is_object()));
    return entry;
}

} // namespace
} // namespace sluice::api

sluice::JsonEntry sluice::readJsonObject(const std::filesystem::path& path) {
    const auto source = readSource(path);
    const nlohmann::json document = api::parseJson(*source);
    return api::entryOf({document, {source, 0}}, true);
}
