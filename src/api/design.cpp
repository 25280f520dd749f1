#include <algorithm>

#include "api/data.h"
#include "dialects/load.h"
#include "io/names.h"
#include "io/project.h"

namespace sluice {

void applyOptions(io::Settings& settings, const Options& options, bool loading) {
    using Group = io::Option::Group;
    for (const auto& [name, value] : options) {
        io::applyOption(settings, {name, value, {}});
        const Group group = std::ranges::find(io::options(), name, &io::Option::name)->group;
        if (group == Group::Output || name == "races" || name == "transfers")
            fail({}, "the option '{}' belongs to the program, and not to the library", name);
        if (!loading && (group == Group::Circuit || name == "vectors"))
            fail({}, "the option '{}' must be given when the design is loaded", name);
    }
}

Design Design::load(const std::filesystem::path& path, const Options& options) {
    auto data = std::make_shared<Data>();
    applyOptions(data->settings, options, true);
    data->circuit = io::openCircuit(path, data->settings, data->remarks);
    return Design(std::move(data));
}

Design Design::parse(std::string text, const Options& options) {
    auto data = std::make_shared<Data>();
    applyOptions(data->settings, options, true);
    if (data->settings.vectors)
        fail({}, "the option 'vectors' needs Design::load");
    data->circuit = dialects::loadCircuit(std::make_shared<Source>("<text>", std::move(text)),
                                          data->settings.build);
    data->remarks = data->circuit.notes;
    return Design(std::move(data));
}

std::string Design::name() const {
    return data_->circuit.name;
}

std::vector<std::string> Design::arguments() const {
    return io::portNames(data_->circuit.arguments);
}

std::vector<std::string> Design::results() const {
    return io::portNames(data_->circuit.results);
}

std::vector<std::string> Design::memories() const {
    return io::memoryNames(data_->circuit);
}

std::vector<std::string> Design::channels() const {
    return io::ChannelIndex(data_->circuit).names();
}

} // namespace sluice
