#include "rtl/synthesis.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "rtl/ghdl_repairs.h"
#include "rtl/module.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

/// It keeps words and arrays whole, and reads of arrays combinational.
constexpr std::string_view passes =
    "proc; flatten; opt_clean; memory_collect; async2sync; dffunmap -srst-only; setundef -undriven "
    "-zero -init -params; "
    "opt -nosdff -keepdc; wreduce -keepdc; opt_clean; check; write_json all.json";

std::string nameOfCut(size_t position) {
    return fmt::format("sluice_cut{}", position);
}

/// A wrapper for each, and a top that keeps them all.
std::string writeBatch(std::span<const Part* const> parts) {
    std::string text;
    std::vector<Part::Cut::Port> ports;
    std::vector<Instance> instances;
    for (const Part* part : parts) {
        const Part::Cut& cut = part->cut.value();
        Instance& instance = instances.emplace_back(
            Instance{fmt::format("u{}", instances.size()), nameOfCut(instances.size())});
        text += writeWrapper(part->language, instance.module, cut.ports, {&cut.instance, 1});
        for (const Part::Cut::Port& port : cut.ports) {
            ports.emplace_back(port).net.name =
                fmt::format("{}_x{}", port.net.name, instances.size());
            instance.ports.push_back({port.net.name, {ports.back().net.name}});
        }
    }
    return text + writeWrapper(parts[0]->language, "sluice_all", ports, instances);
}

/// Yosys numbers the files of a batch otherwise than those of each part.
std::string withOwnNumbers(std::string text, const std::vector<HdlFile>& all, const Part& part) {
    const std::vector<HdlFile>& own = part.needs->files;
    for (size_t i = 0; i < own.size(); ++i) {
        const size_t shared = std::ranges::find(all, own[i].source, &HdlFile::source) - all.begin();
        boost::replace_all(text, nameOfCopy(shared, part.language),
                           "\1" + nameOfCopy(i, part.language).substr(1));
    }
    std::ranges::replace(text, '\1', nameOfCopy(0, part.language)[0]);
    return text;
}

std::vector<Synthesised> inOneRun(std::span<const Part* const> parts,
                                  const std::atomic<bool>& cancelled) {
    const Part& first = *parts[0];
    const bool vhdl = first.language == Language::Vhdl;
    std::vector<HdlFile> all;
    for (const Part* part : parts)
        for (const HdlFile& file : part->needs->files)
            if (std::ranges::count(all, file.source, &HdlFile::source) == 0)
                all.push_back(file);

    Workshop shop(cancelled);
    const auto legal = [&](std::string_view text) {
        return vhdl ? synthesisable(text) : std::string(text);
    };
    std::vector<std::string> files = shop.copy(all, legal);
    if (first.cut)
        shop.write(files.emplace_back(vhdl ? "wrappers.vhd" : "wrappers.sv"),
                   legal(writeBatch(parts)));
    const std::string top = first.cut ? "sluice_all" : legal(first.module);

    std::string script = fmt::format("read_verilog -sv -defer {}; hierarchy -check -top {}",
                                     fmt::join(files, " "), top);
    for (const auto& [name, value] : first.generics)
        script += fmt::format(" -chparam {} {}", name, value);
    const std::string verilog = vhdl ? toVerilog(shop, files, top, first.generics) : "";
    if (vhdl) {
        shop.write("ghdl.v", verilog);
        script = "read_verilog ghdl.v; hierarchy -check -top " + top;
    }
    if (first.cut)
        script += "; setattr -mod -set keep_hierarchy 1 sluice_cut*";
    const Workshop::Ended ended =
        shop.run({"yosys", "-q", "-p", fmt::format("{}; {}", script, passes)});
    if (const std::string said = ended.output + ended.messages;
        said.find("conflicting driver") != std::string::npos)
        throw ToolFailure{"yosys says: " +
                          said.substr(said.rfind('\n', said.find("conflicting driver")) + 1, 500)};

    std::map<std::string, std::string> modules = splitModules(shop.read("all.json"), verilog);
    std::vector<Synthesised> results;
    results.reserve(parts.size());
    for (size_t i = 0; i < parts.size(); ++i)
        results.emplace_back(
            withOwnNumbers(std::move(modules[first.cut ? nameOfCut(i) : top]), all, *parts[i]));
    return results;
}

} // namespace

std::vector<std::string> ghdlCommand(std::string_view action) {
    return {"ghdl", std::string(action), "--std=08", "-fsynopsys", "-frelaxed"};
}

std::string synthesisable(std::string_view vhdl) {
    return withOthersForRanges(withoutVerilogKeywords(vhdl));
}

std::string toVerilog(const Workshop& shop, const std::vector<std::string>& files,
                      const std::string& top,
                      std::span<const std::pair<std::string, std::string>> generics) {
    const auto written = [&](std::string_view form) {
        std::vector<std::string> command = ghdlCommand("--synth");
        command.insert(command.end(), {"--no-formal", fmt::format("--out={}", form)});
        for (const auto& [name, value] : generics)
            command.push_back(
                fmt::format("-g{}={}", withoutVerilogKeywords(name), trim(value, "\"")));
        command.insert(command.end(), files.begin(), files.end());
        command.insert(command.end(), {"-e", top});
        return shop.run(command).output;
    };
    return repairVerilog(written("verilog"), [&] { return written("raw-vhdl"); });
}

std::vector<Synthesised> synthesise(std::span<const Part* const> parts,
                                    const std::atomic<bool>& cancelled) {
    try {
        return inOneRun(parts, cancelled);
    } catch (const ToolFailure& failure) {
        if (parts.size() == 1)
            return {ToolFailure{originalName(failure.text)}};
    }
    std::vector<Synthesised> results = synthesise(parts.first(parts.size() / 2), cancelled);
    std::ranges::move(synthesise(parts.subspan(parts.size() / 2), cancelled),
                      std::back_inserter(results));
    return results;
}

} // namespace sluice::rtl
