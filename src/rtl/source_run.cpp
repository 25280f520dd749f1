// The testbench reads a line of input bits for each cycle, and writes a line of output bits.

#include "rtl/source_run.h"

#include <boost/algorithm/string/split.hpp>
#include <fmt/ranges.h>

#include "rtl/synthesis.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

using Role = Connection::Role;

constexpr size_t cyclesOfReset = 2;

constexpr std::string_view testbench = R"(library ieee;
use ieee.std_logic_1164.all;
{context}
entity sluice_bench is end entity;
architecture driving of sluice_bench is
  signal sluice_clock : std_logic := '0';
  signal sluice_ins : std_logic_vector(0 to {ins}) := (others => '0');
  signal sluice_outs : std_logic_vector(0 to {outs}) := (others => '0');
{declarations}
begin
{statements}
  process
    file given : std.textio.text open read_mode is "given.txt";
    file seen : std.textio.text open write_mode is "seen.txt";
    variable row : std.textio.line;
    variable bits : std_logic_vector(sluice_ins'range);
  begin
    while not std.textio.endfile(given) loop
      std.textio.readline(given, row);
      read(row, bits);
      sluice_ins <= bits;
      wait for 5 ns;
      write(row, sluice_outs);
      std.textio.writeline(seen, row);
      std.textio.flush(seen);
      sluice_clock <= '1';
      wait for 5 ns;
      sluice_clock <= '0';
    end loop;
    std.env.finish;
  end process;
end architecture;
)";

/// Where each port lies in the line of inputs or in that of outputs, with its highest bit first.
struct Lines {
    struct Place {
        bool isOutput = false, isClock = false;
        size_t first = 0, width = 0;
    };

    explicit Lines(const Connections& connections) {
        for (const Connection& connection : connections) {
            Place& place = ports[connection.port];
            place = {connection.isOutput(), connection.role == Role::Clock, 0,
                     std::max<size_t>(place.width, connection.offset + connection.width)};
        }
        for (auto& [name, place] : ports)
            place.first = std::exchange(widths.at(place.isOutput ? 1 : 0),
                                        widths.at(place.isOutput ? 1 : 0) + place.width);
    }

    size_t positionOf(const Connection& connection, unsigned bit) const {
        const Place& place = ports.at(connection.port);
        return place.first + place.width - 1 - connection.offset - bit;
    }

    std::map<std::string, Place> ports;
    std::array<size_t, 2> widths{1, 1}; ///< neither line is ever empty
};

/// Connects a signal of the port's own type, which is a bit, a vector, or an array of vectors.
std::string connectPort(const Entity::Member& port, const Lines::Place& place) {
    const std::string signal = "port_" + port.name;
    if (place.isClock)
        return "";
    const HdlWords type(port.type, Language::Vhdl);
    const bool nested = type.is(type.after(1), "(");
    const std::string_view line = place.isOutput ? "sluice_outs" : "sluice_ins";
    const auto assign = [&](const std::string& element, const std::string& position) {
        const std::string bit = fmt::format("{}({} + {})", line, place.first, position);
        return place.isOutput ? fmt::format("{} <= {};", bit, element)
                              : fmt::format("{} <= {};", element, bit);
    };
    if (place.width == 1 && type.size() == 1)
        return assign(signal, "0") + '\n';

    const std::string row = signal + (nested ? "(i)" : "");
    const std::string inner = fmt::format(
        "for k in {0}'range generate {1} end generate;\n", row,
        assign(row + "(k)",
               fmt::format("abs(k - {0}'left){1}", row,
                           nested ? fmt::format(" + abs(i - {}'left) * {}'length", signal, row)
                                  : "")));
    return fmt::format(
        "of_{} : {}", port.name,
        nested ? fmt::format("for i in {}'range generate inner : {} end generate;\n", signal, inner)
               : inner);
}

std::string writeBench(const Part& part, const Entity& entity, const std::string& module,
                       const Lines& lines) {
    std::string declarations;
    std::string statements;
    Instance instance{"tested", module};
    for (const auto& [name, type, initial] : entity.generics) {
        const auto set =
            std::ranges::find_if(part.generics, [&, &name = name](const auto& generic) {
                return lowerCase(generic.first) == name;
            });
        declarations += fmt::format("constant {} : {} := {};\n", name, type,
                                    set == part.generics.end() ? initial : set->second);
        instance.generics.emplace_back(name, name);
    }
    for (const Entity::Member& port : entity.ports) {
        const auto place = lines.ports.find(port.name);
        if (place == lines.ports.end())
            continue;
        declarations += fmt::format("signal port_{} : {};\n", port.name, port.type);
        statements += connectPort(port, place->second);
        instance.ports.push_back(
            {port.name, {place->second.isClock ? "sluice_clock" : "port_" + port.name}});
    }
    return fmt::format(testbench, fmt::arg("context", entity.context),
                       fmt::arg("ins", lines.widths[0] - 1), fmt::arg("outs", lines.widths[1] - 1),
                       fmt::arg("declarations", declarations),
                       fmt::arg("statements", statements + inVhdl(instance)));
}

std::string writeInputs(const Recording& recording, const Connections& connections,
                        const Lines& lines) {
    std::string resetting(lines.widths[0], '0');
    for (const Connection& connection : connections)
        if (connection.role == Role::Reset)
            resetting[lines.positionOf(connection, 0)] = '1';

    std::string text;
    for (const auto& [afterReset, values] : recording.rows) {
        for (size_t i = 0; afterReset && i < cyclesOfReset; ++i)
            text += resetting + '\n';
        std::string line(lines.widths[0], '0');
        for (size_t i = 0; i < connections.size(); ++i)
            for (unsigned bit = 0;
                 !connections[i].isOutput() && !values[i].empty() && bit < connections[i].width;
                 ++bit)
                line[lines.positionOf(connections[i], bit)] =
                    values[i][bit / 64] >> bit % 64 & 1 ? '1' : '0';
        text += line + '\n';
    }
    return text;
}

} // namespace

std::optional<Departure> compareSource(const Recording& recording, const Part& part,
                                       const Connections& connections, size_t leastCycles,
                                       const std::atomic<bool>& cancelled) {
    const std::string module = part.cut ? "sluice_cut" : part.module;
    const std::string wrapper =
        part.cut ? writeWrapper(Language::Vhdl, module, part.cut->ports, {&part.cut->instance, 1})
                 : "";
    const auto entity = findEntity(
        HdlWords(part.cut ? wrapper : part.needs->files[0].source->text(), Language::Vhdl), module);
    const Lines lines(connections);

    Workshop shop(cancelled);
    std::vector<std::string> command = ghdlCommand("-i");
    std::ranges::move(shop.copy(part.needs->files), std::back_inserter(command));
    shop.write(command.emplace_back("bench.vhd"),
               wrapper + writeBench(part, entity.value_or(Entity()), module, lines));
    shop.write("given.txt", writeInputs(recording, connections, lines));
    shop.run(command);
    (command = ghdlCommand("-m")).emplace_back("sluice_bench");
    shop.run(command);
    command = ghdlCommand("-r");
    command.insert(command.end(),
                   {"sluice_bench", "--ieee-asserts=disable", "--assert-level=none"});
    const Workshop::Ended ended = shop.attempt(command);

    std::vector<std::string> seen;
    boost::split(seen, shop.read("seen.txt"), [](char c) { return c == '\n'; });
    for (size_t cycle = 0, line = 0; cycle < recording.rows.size(); ++cycle, ++line) {
        const auto& [afterReset, values] = recording.rows[cycle];
        line += afterReset ? cyclesOfReset : 0;
        if (line >= seen.size() || seen[line].size() != lines.widths[1]) {
            if (cycle < leastCycles)
                throw ToolFailure{"ghdl cannot simulate it: " +
                                  (ended.messages + ended.output).substr(0, 1000)};
            break;
        }
        for (size_t i = 0; i < connections.size(); ++i)
            for (unsigned bit = 0;
                 connections[i].isOutput() && !values[i].empty() && bit < connections[i].width;
                 ++bit)
                if (seen[line][lines.positionOf(connections[i], bit)] ==
                    (values[i][bit / 64] >> bit % 64 & 1 ? '0' : '1'))
                    return Departure{cycle, describe(connections[i])};
    }
    return {};
}

} // namespace sluice::rtl
