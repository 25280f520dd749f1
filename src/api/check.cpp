#include "api/data.h"
#include "api/options/project.h"
#include "api/options/stimulus.h"
#include "dialects/load.h"
#include "report/dot.h"

namespace sluice {

Report checkFile(const std::filesystem::path& path, const Options& options,
                 const std::filesystem::path& graph, const Monitor& monitor) {
    api::Settings settings;
    api::applyOptions(settings, options);
    api::CheckFileOptions chosen(settings, "check");
    const auto source = chosen.files.read(api::circuitInFolder(path).value_or(path));
    api::chooseHardware(path, *source, chosen);
    OutputFiles files(chosen.files);
    OutputFile* const drawing = graph.empty() ? nullptr : &files.open(graph);

    Report::Data data;
    const auto say = [&](const Diagnostic& diagnostic) {
        data.diagnostics.push_back(diagnostic);
        if (monitor.say)
            monitor.say(diagnostic);
    };
    found::Check& check = data.result.emplace<found::Check>();
    const auto visit = [&](const Circuit& circuit, bool instantiated) {
        // Its netlist shows combinational loops.
        const Model model(std::make_shared<Circuit>(circuit), Layout(api::blankStimulus(circuit)),
                          {});
        check.functions.push_back({circuit.name, std::string(circuit.dialect), circuit.units.size(),
                                   circuit.channels.size()});
        if (instantiated)
            return;
        std::ranges::for_each(circuit.notes, say);
        std::ranges::for_each(model.hardware().warnings(), say);
        check.dialect = circuit.dialect;
        std::vector<UnitId> all;
        for (const UnitId id : circuit.units.ids())
            all.push_back(id);
        if (drawing)
            drawing->write(report::writeDot(circuit, all));
        check.units += circuit.units.size();
        check.channels += circuit.channels.size();
    };
    const std::vector<Error> errors = dialects::loadEveryCircuit(source, chosen.build, visit);
    for (const Error& error : errors) {
        say(error.diagnostic());
        if (data.status != Status::Error)
            data.status = error.status();
    }
    if (errors.empty())
        files.commit();
    if (errors.empty() && check.functions.empty())
        say(noteAt({}, "this file has only external functions"));
    return Report(std::make_shared<Report::Data>(std::move(data)));
}

} // namespace sluice
