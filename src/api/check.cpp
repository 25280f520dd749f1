#include "api/command.h"
#include "api/options/project.h"
#include "api/options/stimulus.h"
#include "dialects/load.h"
#include "report/dot.h"
#include "support/text.h"

namespace sluice {

Report checkFile(const std::filesystem::path& path, const Options& options,
                 const std::filesystem::path& graph, const Monitor& monitor) {
    for (const auto& [name, value] : options)
        if (api::optionNamed(name).group != OptionInfo::Group::Circuit)
            fail({}, "the option '{}' is for a run, and checking runs nothing", name);
    api::Settings settings;
    api::applyOptions(settings, options);
    const auto source = readSource(api::circuitInFolder(path).value_or(path));

    Report::Data found;
    const auto say = [&](const Diagnostic& diagnostic) {
        found.diagnostics.push_back(diagnostic);
        if (monitor.say)
            monitor.say(diagnostic);
    };
    std::string dialect;
    std::string graphs;
    uint64_t units = 0;
    uint64_t channels = 0;
    const auto visit = [&](const Circuit& circuit, bool instantiated) {
        // Its netlist shows combinational loops.
        const Model model(std::make_shared<Circuit>(circuit), Layout(api::blankStimulus(circuit)),
                          {});
        found.text += fmt::format("@{} ({}): {}, {}\n", circuit.name, circuit.dialect,
                                  counted(circuit.units.size(), "unit"),
                                  counted(circuit.channels.size(), "channel"));
        if (instantiated)
            return;
        std::ranges::for_each(circuit.notes, say);
        std::ranges::for_each(model.hardware().warnings(), say);
        dialect = circuit.dialect;
        std::vector<UnitId> all;
        for (const UnitId id : circuit.units.ids())
            all.push_back(id);
        graphs += graph.empty() ? "" : report::writeDot(circuit, all);
        units += circuit.units.size();
        channels += circuit.channels.size();
    };
    const std::vector<Error> errors = dialects::loadEveryCircuit(source, settings.build, visit);
    for (const Error& error : errors) {
        say(error.diagnostic());
        if (found.status != Status::Error)
            found.status = error.status();
    }
    if (!graph.empty() && errors.empty())
        writeFile(api::besides(*source, graph), graphs);
    if (errors.empty() && found.text.empty())
        found.text = "only external functions\n";
    found.json = {{"dialect", dialect}, {"units", units}, {"channels", channels}};
    return Report(std::make_shared<Report::Data>(std::move(found)));
}

} // namespace sluice
