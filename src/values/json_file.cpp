#include "values/json_file.h"

#include "support/limits.h"
#include "support/text.h"
#include "values/json_entry.h"
#include <set>
#include <utility>

namespace sluice::values {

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

namespace {

/// What reads a document recurses, and keeps only the last member of a name. So its depth and its
/// keys are checked first.
void checkStructure(const Source& source) {
    const std::string_view text = source.text();
    std::vector<std::set<std::string_view>> open; // the keys so far, at each depth
    std::string_view lastString;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"') {
            const size_t begin = ++at;
            while (at < text.size() && text[at] != '"')
                at += text[at] == '\\' ? 2 : 1;
            lastString = text.substr(begin, at - begin);
        } else if (text[at] == '[' || text[at] == '{') {
            if (open.size() == limits::nesting)
                fail({&source, at}, "this is nested deeper than the limit of {}", limits::nesting);
            open.emplace_back();
        } else if ((text[at] == ']' || text[at] == '}') && !open.empty()) {
            open.pop_back();
        } else if (text[at] == ':' && !open.empty() && lastString.data()) {
            const std::string_view key = std::exchange(lastString, {});
            if (!open.back().insert(key).second)
                fail({&source, static_cast<size_t>(key.data() - text.data() - 1)},
                     "the key '{}' stands twice in this object; merge the two", clip(key));
        }
    }
}

} // namespace

json parseJson(const Source& source) {
    requireText(source);
    checkStructure(source);
    try {
        return json::parse(source.text());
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
JsonEntry readJsonObject(const std::shared_ptr<const Source>& source) {
    const json document = parseJson(*source);
    return entryOf({document, {source, 0}}, true);
}

} // namespace sluice::values
