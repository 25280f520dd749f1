#include "api/cases/case_file.h"

#include <fmt/ranges.h>

#include "values/json_file.h"

#include "support/text.h"

namespace sluice::api {
namespace {

using nlohmann::json;
using values::JsonValue;

std::string textOf(const json& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
}

void addItems(const JsonValue& whole, const json& value, Given& given) {
    if (value.is_array()) {
        if (&value != &whole.json() && !value.empty() && !value[0].is_array())
            given.addRow(std::ssize(value));
        for (const json& item : value)
            addItems(whole, item, given);
        return;
    }
    if (value.is_object() || value.is_null())
        whole.mustBe("a number, a string or a list of them");
    given.rounded |= value.is_number_float() && std::abs(value.get<double>()) >= 0x1p53;
    given.items.push_back(textOf(value));
}

Given givenOf(const JsonValue& value, InputFiles& files) {
    if (value.json().is_string())
        return readGiven({"in", value.string(), value.origin()}, files);

    Given given{.list = value.json().is_array(), .origin = value.origin()};
    addItems(value, value.json(), given);
    return given;
}

void readOptions(Settings& settings, const JsonValue& options) {
    for (const JsonValue& option : options.members()) {
        const auto apply = [&](const std::string& text) {
            applyOption(settings, {option.key(), text, option.origin()});
        };
        const bool isOneList = option.key() == "fail-on" || option.key() == "vary" ||
                               (option.key() == "lsq-depth" &&
                                option.json().dump().find_first_of("=\"") == std::string::npos);
        if (option.json().is_array() && isOneList)
            apply(fmt::format("{}", fmt::join(givenOf(option, settings.files).items, ",")));
        else if (option.json().is_array())
            for (const json& item : option.json())
                apply(textOf(item));
        else if (option.json().is_object())
            for (const auto& [name, item] : option.json().items())
                apply(name + "=" + textOf(item));
        else
            apply(textOf(option.json()));
    }
}

Status readStatus(const JsonValue& value) {
    for (const Status status : {Status::Finished, Status::Deadlock, Status::Limit, Status::Fault,
                                Status::Error, Status::Unsupported})
        if (value.string() == nameOf(status))
            return status;
    value.mustBe("finished, deadlock, limit, fault, error or unsupported");
}

Expectation::Transfers readTransfers(const JsonValue& channel) {
    const auto items = channel.items();
    if (items.size() != 3)
        channel.mustBe("[count, first cycle, last cycle]");
    return {channel.key(),
            {items[0].integer(), items[1].integer(), items[2].integer()},
            channel.origin()};
}

void readExpected(Expectation& expect, const JsonValue& value, InputFiles& files) {
    const std::string& key = value.key();
    if (key == "status") {
        expect.status = readStatus(value);
    } else if (key == "cycles") {
        if (value.integer() < 0)
            value.mustBe("0 or more");
        expect.cycles = value.integer();
    } else if (key == "results") {
        expect.resultsOrigin = value.origin();
        auto& results = expect.results.emplace();
        for (const JsonValue& result : value.items())
            results.push_back(result.json().is_null() ? Given{.list = true}
                                                      : givenOf(result, files));
    } else if (key == "memories") {
        for (const JsonValue& memory : value.members())
            expect.memories.push_back({memory.key(), givenOf(memory, files)});
    } else if (key == "transfers") {
        for (const JsonValue& channel : value.members())
            expect.transfers.push_back(readTransfers(channel));
    } else if (key == "tolerance") {
        if (!value.json().is_number() || value.json().get<double>() < 0)
            value.mustBe("a number that is 0 or more");
        expect.tolerance = {value.json().get<double>(), value.json().get<double>()};
    } else {
        value.unknownKey({"status", "cycles", "results", "memories", "transfers", "tolerance"});
    }
}

} // namespace

void applyCase(Settings& settings, const std::shared_ptr<const Source>& source) {
    const json document = values::parseJson(*source);
    for (const JsonValue& value : JsonValue(document, {source, 0}).members()) {
        const std::string& key = value.key();
        if (key == "function") {
            settings.build.top = value.string();
        } else if (key == "options") {
            readOptions(settings, value);
        } else if (key == "inputs") {
            for (const JsonValue& input : value.members())
                settings.caseInputs.push_back({input.key(), givenOf(input, settings.files)});
        } else if (key == "expect") {
            for (const JsonValue& expected : value.members())
                readExpected(settings.expect, expected, settings.files);
        } else if (key != "oracle" && key != "about" && key != "finds") {
            value.unknownKey(
                {"function", "options", "inputs", "expect", "oracle", "about", "finds"});
        }
    }
}

} // namespace sluice::api
