#include "rtl/module.h"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "rtl/ghdl_repairs.h"
#include "rtl/workshop.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

using nlohmann::json;

/// `x` and `z` are 0.
Bits bitsFrom(const json& list) {
    Bits bits;
    bits.reserve(list.size());
    for (const json& bit : list) {
        if (bit.is_number_float())
            throw ToolFailure{"the JSON of Yosys has a net whose number is no integer"};
        bits.push_back(bit.is_string() ? (bit == "1" ? 1 : 0) : bit.get<uint32_t>());
    }
    return bits;
}

/// Yosys lists a place for each level, as `FILE:LINE.COLUMN-LINE.COLUMN`.
std::string placeOf(const json& cell, const Source& verilog) {
    const std::string all = cell.at("attributes").value("src", "");
    const std::string own = all.substr(all.rfind('|') + 1);
    const size_t colon = own.rfind(':');
    if (colon == std::string::npos || verilog.text().empty())
        return own.substr(0, own.find('.', std::min(colon, own.size())));

    const size_t line =
        toNumber<size_t>(own.substr(colon + 1, own.find('.', colon) - colon - 1)).value_or(0);
    const size_t comment = verilog.text().rfind("/* ", verilog.endOfLine(line));
    return comment == std::string_view::npos
               ? ""
               : std::string(trim(verilog.text().substr(
                     comment + 2, verilog.text().find("*/", comment) - comment - 2)));
}

/// The library sorts the keys of an object, and the order of the ports matters.
std::vector<std::string> portsInOrder(std::string_view text, const std::string& module,
                                      const json& ports) {
    const size_t begin = text.find("\"ports\": {", text.find(json(module).dump() + ": {\n"));
    std::vector<std::string> names;
    for (const auto& port : ports.items())
        names.push_back(port.key());
    std::ranges::sort(names, {}, [&](const std::string& name) {
        return text.find(json(name).dump() + ": {", begin + 1);
    });
    return names;
}

std::string withoutLeadingZeros(const std::string& bits) {
    return bits.substr(std::min(bits.find_first_not_of('0'), bits.size()));
}

json shortened(const json& module, const std::vector<std::string>& order, const Source& verilog) {
    json ports = json::array();
    for (const std::string& name : order) {
        const json& port = module.at("ports").at(name);
        ports.push_back({originalName(name), port.at("direction"), bitsFrom(port.at("bits"))});
    }

    json cells = json::array();
    std::set<uint32_t> held;
    for (const json& cell : module.at("cells")) {
        json parameters = json::object();
        for (const auto& [name, value] : cell.at("parameters").items())
            if (!name.ends_with("_WIDTH") && name != "MEMID")
                parameters[name] =
                    name == "INIT" ? value.get<std::string>() : withoutLeadingZeros(value);
        json connections = json::object();
        for (const auto& [name, bits] : cell.at("connections").items())
            connections[name] = bitsFrom(bits);
        for (const uint32_t bit : connections.value("Q", Bits()))
            held.insert(bit);
        cells.push_back({cell.at("type"), placeOf(cell, verilog), parameters, connections});
    }

    json nets = json::array();
    for (const auto& [name, net] : module.at("netnames").items())
        if (const Bits bits = bitsFrom(net.at("bits"));
            std::ranges::any_of(bits, [&](uint32_t bit) { return held.contains(bit); }))
            nets.push_back({originalName(name), bits, net.at("attributes").value("init", "")});
    return {ports, cells, nets};
}

} // namespace

const std::string& Cell::digits(std::string_view parameter) const {
    const auto found = parameters.find(parameter);
    if (found == parameters.end())
        throw ToolFailure{fmt::format("a cell {} has no parameter {}", type, parameter)};
    return found->second;
}

uint64_t Cell::number(std::string_view parameter) const {
    uint64_t value = 0;
    for (const char digit : digits(parameter))
        value = 2 * value + (digit == '1' ? 1 : 0);
    return value;
}

const Bits& Cell::operator[](std::string_view connection) const {
    const auto found = connections.find(connection);
    if (found == connections.end())
        throw ToolFailure{fmt::format("a cell {} has no port {}", type, connection)};
    return found->second;
}

const Module::Port* Module::port(std::string_view name) const {
    const auto found = std::ranges::find(ports, name, &Port::name);
    return found == ports.end() ? nullptr : &*found;
}

std::map<std::string, std::string> splitModules(std::string_view text,
                                                std::string_view verilog) try {
    const Source lines("", std::string(verilog));
    const json whole = json::parse(text);
    std::map<std::string, std::string> modules;
    for (const auto& [name, module] : whole.at("modules").items())
        modules[name] = shortened(module, portsInOrder(text, name, module.at("ports")), lines)
                            .dump(-1, ' ', false, json::error_handler_t::replace);
    return modules;
} catch (const json::exception& error) {
    throw ToolFailure{fmt::format("the JSON of Yosys cannot be read: {}", error.what())};
}

Module readModule(std::string_view text) try {
    const json whole = json::parse(text);
    Module module;
    for (const json& port : whole.at(0)) {
        if (port.at(1) == "inout")
            throw ToolFailure{fmt::format("the port {} is an inout, which fits no rule",
                                          port.at(0).get<std::string>())};
        module.ports.push_back({port.at(0), port.at(1) == "output", port.at(2)});
    }
    for (const json& cell : whole.at(1))
        module.cells.push_back({cell.at(0), cell.at(1), cell.at(2), cell.at(3)});
    for (const json& net : whole.at(2))
        module.nets.push_back({net.at(0), net.at(1), net.at(2)});
    return module;
} catch (const json::exception& error) {
    throw ToolFailure{fmt::format("the JSON of Yosys cannot be read: {}", error.what())};
}

} // namespace sluice::rtl
