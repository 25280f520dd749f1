#include "rtl/part.h"

#include <fmt/ranges.h>

namespace sluice::rtl {

std::string inVhdl(const Instance& instance) {
    std::vector<std::string> generics;
    generics.reserve(instance.generics.size());
    for (const auto& [name, value] : instance.generics)
        generics.push_back(name.empty() ? value : fmt::format("{} => {}", name, value));
    std::vector<std::string> ports;
    for (const auto& [formal, actuals] : instance.ports)
        for (size_t i = 0; i < actuals.size(); ++i)
            ports.push_back(fmt::format("{}{} => {}", formal,
                                        actuals.size() > 1 ? fmt::format("({})", i) : "",
                                        actuals[actuals.size() - 1 - i]));
    return fmt::format("{} : entity work.{}{} {} port map({});\n", instance.label, instance.module,
                       instance.architecture.empty() ? "" : "(" + instance.architecture + ")",
                       generics.empty() ? ""
                                        : fmt::format("generic map({})", fmt::join(generics, ", ")),
                       fmt::join(ports, ", "));
}

namespace {

std::string inVerilog(const Instance& instance) {
    std::vector<std::string> generics;
    generics.reserve(instance.generics.size());
    for (const auto& [name, value] : instance.generics)
        generics.push_back(name.empty() ? value : fmt::format(".{}({})", name, value));
    std::vector<std::string> ports;
    ports.reserve(instance.ports.size());
    for (const auto& [formal, actuals] : instance.ports)
        ports.push_back(fmt::format(".{}({})", formal,
                                    actuals.size() > 1
                                        ? fmt::format("{{{}}}", fmt::join(actuals, ", "))
                                        : fmt::to_string(fmt::join(actuals, ""))));
    return fmt::format("{} {} {} ({});\n", instance.module,
                       generics.empty() ? "" : fmt::format("#({})", fmt::join(generics, ", ")),
                       instance.label, fmt::join(ports, ", "));
}

} // namespace

std::string writeWrapper(Language language, std::string_view name,
                         std::span<const Part::Cut::Port> ports,
                         std::span<const Instance> instances) {
    const bool vhdl = language == Language::Vhdl;
    std::vector<std::string> declared;
    for (const auto& [net, isOutput] : ports)
        declared.push_back(
            vhdl ? fmt::format("{} : {} {}", net.name, isOutput ? "out" : "in",
                               net.isVector
                                   ? fmt::format("std_logic_vector({} downto 0)", net.width - 1)
                                   : "std_logic")
                 : fmt::format("{} [{}:0] {}", isOutput ? "output" : "input", net.width - 1,
                               net.name));
    std::string body;
    for (const Instance& instance : instances)
        body += vhdl ? inVhdl(instance) : inVerilog(instance);
    if (!vhdl)
        return fmt::format("module {} ({});\n{}endmodule\n", name, fmt::join(declared, ", "), body);
    return fmt::format(
        "library ieee;\nuse ieee.std_logic_1164.all;\nuse ieee.numeric_std.all;\nentity {0} is "
        "port({1}); end entity;\narchitecture wrapping of {0} is begin\n{2}end architecture;\n",
        name, fmt::join(declared, "; "), body);
}

std::string Part::identity() const {
    if (!cut)
        return fmt::format("{} {} {}", needs->digest, module, generics);
    Instance instance = cut->instance;
    instance.module = module.starts_with("handshake_") ? "generated" : module;
    return needs->digest + writeWrapper(language, "cut", cut->ports, {&instance, 1});
}

} // namespace sluice::rtl
