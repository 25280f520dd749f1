#include "reply.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

namespace sluice::cli {

void Reply::say(const Diagnostic& diagnostic) {
    constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
    std::string lines = render(diagnostic);
    lines.pop_back();
    progress_.clear();
    spdlog::log(levels.at(static_cast<size_t>(diagnostic.severity)), "{}{}",
                diagnostic.place ? "" : "sluice: ", lines);
    diagnostics_.push_back(diagnostic);
}

Monitor Reply::monitor() {
    Monitor monitor{std::bind_front(&Reply::say, this), interrupted};
    if (ProgressLine::isWanted())
        monitor.progress = std::bind_front(&ProgressLine::update, &progress_);
    monitor.stage = std::bind_front(&ProgressLine::stage, &progress_);
    const auto log = [this](std::string_view line) {
        progress_.clear();
        spdlog::debug("{}", line);
    };
    if (spdlog::should_log(spdlog::level::debug))
        monitor.log = log;
    if (spdlog::should_log(spdlog::level::trace))
        monitor.logCode = log;
    return monitor;
}

void Reply::take(const Report& report) {
    status = report.status();
    failed |= report.failed();
    if (asJson)
        addText(report.json());
    else
        text += report.text();
}

void Reply::addText(std::string_view object) {
    if (object != "{}")
        members_.append(",").append(object.substr(1, object.size() - 2));
}

void Reply::addKeys(const nlohmann::ordered_json& object) {
    addText(object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

void Reply::guard(const std::function<void()>& step) {
    try {
        step();
    } catch (const Error& error) {
        status = interrupted() ? Status::Interrupted : error.status();
        say(error.diagnostic());
    } catch (const std::bad_alloc&) {
        status = Status::Error;
        say({Severity::Error, fmt::format("there is not enough memory for this input")});
    } catch (const std::filesystem::filesystem_error& error) {
        status = Status::Error;
        say({Severity::Error,
             fmt::format("{}: {}", error.path1().string(), error.code().message())});
    } catch (const std::exception& error) {
        status = Status::Internal;
        say({Severity::Error, fmt::format("this is a bug in sluice: {}", error.what())});
    }
}

std::string Reply::output() {
    progress_.clear();
    if (!asJson)
        return text;
    return fmt::format(R"({{"version":1,"status":"{}"{},"diagnostics":{}}})"
                       "\n",
                       nameOf(status), members_, toJson(diagnostics_));
}

} // namespace sluice::cli
