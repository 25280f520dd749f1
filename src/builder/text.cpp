// The text of a function: its memories, a constant for each use, names, forks and sinks.

#include <set>
#include <unordered_map>

#include <fmt/ranges.h>

#include "builder/body.h"

namespace sluice::build {
namespace {

std::string commented(std::string_view text, std::string_view indent) {
    std::string lines = fmt::format("{}// ", indent);
    for (const char c : text)
        if (c == '\n' || c == '\r' || c == '\0')
            lines += fmt::format("\n{}// ", indent);
        else // five dashes would part the file
            lines += c == '-' && lines.ends_with("----") ? ' ' : c;
    return lines + '\n';
}

Ids concatenated(std::initializer_list<Ids> lists) {
    Ids all;
    for (const Ids& list : lists)
        all.insert(all.end(), list.begin(), list.end());
    return all;
}

/// "addi" for `arith.addi $, $`.
std::string opOf(std::string_view form) {
    const auto isLetter = [](unsigned char c) { return std::isalpha(c) || c == '_' || c == '.'; };
    form.remove_prefix(form.starts_with('"') ? 1 : 0);
    form = form.substr(0, std::ranges::find_if_not(form, isLetter) - form.begin());
    return std::string(form.substr(form.rfind('.') + 1));
}

class Writer {
public:
    Writer(Body& body, bool locations) : body_(body), locations_(locations) {}

    std::string text() {
        for (uint32_t id = 0; id < body_.values.size(); ++id)
            if (const Body::Value& value = body_.values[id]; value.isFeedback && !value.alias)
                rejectAt(value.origin, "this feedback channel is never connected");
        if (!body_.isExternal) {
            addMemories();
            addReturn();
            copyConstants();
        }
        chooseNames();
        const std::string head = header();
        if (body_.isExternal)
            return head + locationOf(body_.origin) + '\n';
        std::string lines;
        for (const Body::Port& port : body_.inputs)
            lines += fanOut(port.value);
        for (const Body::Line& line : body_.lines)
            lines += spell(line);
        return fmt::format("{} {{\n{}  }}{}\n", head, lines, locationOf(body_.origin));
    }

private:
    void addMemories() {
        for (size_t id = 0; const Body::Storage& memory : body_.memories) {
            const Ids inputs = concatenated({memory.storeInputs, memory.loadInputs});
            const Ids outputs = concatenated({memory.loaded, memory.storesDone, memory.loadsDone});
            if (memory.kind == Body::Storage::Kind::Outside ||
                (inputs.empty() && memory.kind == Body::Storage::Kind::Local))
                continue;
            const std::string array =
                Type::memref({static_cast<int64_t>(memory.words)}, memory.element).spelling();
            const std::string counts =
                fmt::format("[ld = {}, st = {}]", memory.loaded.size(), memory.storesDone.size());
            const std::string signature =
                fmt::format("({}) -> ({})", body_.typesOf(inputs), body_.typesOf(outputs));
            if (memory.kind == Body::Storage::Kind::Local)
                body_.lines.push_back(
                    {outputs,
                     fmt::format("memory{} (*) {{id = {} : i32, lsq = false}} : {}, {}", counts,
                                 id++, array, signature),
                     inputs, memory.origin});
            else
                body_.lines.push_back(
                    {outputs,
                     fmt::format("extmemory{} ($ : {}) (*) {{id = {} : i32}} : {}", counts, array,
                                 id++, signature),
                     concatenated({{memory.argument}, inputs}), memory.origin});
        }
    }

    void addReturn() {
        Ids results;
        for (const Body::Port& port : body_.outputs)
            results.push_back(port.value);
        const std::string op = body_.isDynamatic ? "end" : "return";
        body_.lines.push_back(
            {{},
             results.empty() ? op : fmt::format("{} * : {}", op, body_.typesOf(results)),
             results,
             results.empty() ? body_.origin : body_.values[results.back()].origin});
    }

    /// A fork of an endless stream would tie all its users to the slowest.
    void copyConstants() {
        const std::vector<Body::Line> written = std::move(body_.lines);
        body_.lines.clear();
        const auto isConstant = [&](const Body::Line& line) {
            return !line.results.empty() && body_.values[line.results[0]].constant;
        };
        for (const Body::Line& line : written)
            if (!isConstant(line))
                addWithConstants(line, written);
    }

    void addWithConstants(Body::Line line, const std::vector<Body::Line>& written) {
        for (uint32_t& operand : line.operands) {
            operand = body_.resolve(operand);
            const std::optional<size_t> constant = body_.values[operand].constant;
            if (!constant)
                continue;
            Body::Line copy = written[*constant];
            Body::Value value = body_.values[operand];
            body_.values.push_back(std::move(value));
            copy.results[0] = operand = body_.values.size() - 1;
            addWithConstants(std::move(copy), written);
        }
        body_.lines.push_back(std::move(line));
    }

    std::string freshName(const std::string& wanted) {
        std::string name = wanted;
        for (size_t& number = numbers_[wanted]; !taken_.insert(name).second;)
            name = fmt::format("{}_{}", wanted, ++number);
        return "%" + name;
    }

    void chooseNames() {
        names_.resize(body_.values.size());
        uses_.resize(body_.values.size());
        for (const Body::Port& port : body_.inputs)
            names_[port.value] = freshName(port.name);
        for (const bool given : {true, false})
            for (const Body::Line& line : body_.lines)
                for (const uint32_t id : line.results)
                    if (const std::string& own = body_.values[id].name; own.empty() != given)
                        names_[id] = freshName(given                     ? own
                                               : opOf(line.form).empty() ? "op"
                                                                         : opOf(line.form));
        for (const Body::Line& line : body_.lines)
            for (const uint32_t id : line.operands)
                ++uses_[id].count;
        for (uint32_t id = 0; id < uses_.size(); ++id)
            if (uses_[id].count > 1 && !body_.values[id].type.is(Type::Kind::MemRef))
                uses_[id].fork = freshName(names_[id].substr(1) + "_to");
    }

    std::string locationOf(const Origin& origin) const {
        if (!locations_ || origin.line <= 0)
            return "";
        std::string file;
        for (const unsigned char c : origin.file)
            file += c < ' ' || c == '"' || c == '\\' || c > '~'
                        ? fmt::format("\\{:02X}", c)
                        : std::string(1, static_cast<char>(c));
        return fmt::format(" loc(\"{}\":{}:0)", file, origin.line);
    }

    std::string header() const {
        std::vector<std::string> arguments;
        std::vector<std::string> results;
        std::vector<std::string> argumentNames;
        std::vector<std::string> resultNames;
        std::vector<std::string> unsignedNames;
        const auto noteSign = [&](const std::string& name, const Type& type) {
            const Type& token = type.is(Type::Kind::MemRef) ? type.element() : type;
            const auto hasNoSign = [](const Type& scalar) {
                return !scalar.isIntegral() || isUnsigned(scalar);
            };
            if (!name.empty() && nameOf(token) != token.spelling() &&
                std::ranges::all_of(token.scalars(), hasNoSign))
                unsignedNames.push_back(name);
        };
        for (const auto& [name, id] : body_.inputs) {
            const Body::Value& value = body_.values[id];
            arguments.push_back(body_.isExternal ? body_.spellInFull(value.type)
                                                 : fmt::format("\n      {}: {}{}", names_[id],
                                                               body_.spellInFull(value.type),
                                                               locationOf(value.origin)));
            noteSign(argumentNames.emplace_back(name), value.type);
        }
        for (const auto& [name, id] : body_.outputs) {
            results.push_back(body_.spellInFull(body_.values[id].type));
            noteSign(resultNames.emplace_back(name), body_.values[id].type);
        }
        for (uint32_t id = 0; id < names_.size(); ++id) {
            noteSign(names_[id], body_.values[id].type);
            noteSign(uses_[id].fork, body_.values[id].type);
        }
        arguments.emplace_back("...");
        return fmt::format(
            "{}  handshake.func {}@{}({}) -> ({})\n      attributes {{argNames = {}, resNames = "
            "{}{}}}",
            body_.about.empty() ? "" : commented(body_.about, "  "),
            body_.isExternal ? "private " : "", body_.name, fmt::join(arguments, ", "),
            fmt::join(results, ", "), argumentNames, resultNames,
            unsignedNames.empty()
                ? ""
                : fmt::format(",\n                  sluice.unsigned = {}", unsignedNames));
    }

    std::string fanOut(uint32_t id) const {
        const Body::Value& value = body_.values[id];
        const Uses& uses = uses_[id];
        if (uses.count == 1 || value.type.is(Type::Kind::MemRef))
            return "";
        return fmt::format("    {} {} : {}{}\n",
                           uses.count ? fmt::format("{0}:{1} = fork [{1}]", uses.fork, uses.count)
                                      : "sink",
                           names_[id], body_.spell(value.type), locationOf(value.origin));
    }

    std::string spell(const Body::Line& line) {
        if (line.form.starts_with("//"))
            return '\n' + commented(line.form.substr(2), "    ");
        std::string text = "    ";
        for (const uint32_t& id : line.results)
            text += names_[id] + (&id == &line.results.back() ? " = " : ", ");
        auto operand = line.operands.begin();
        for (const char c : line.form) {
            if (c != '$' && c != '*') {
                text += c;
                continue;
            }
            for (const auto first = operand, end = c == '$' ? operand + 1 : line.operands.end();
                 operand != end; ++operand) {
                Uses& uses = uses_[*operand];
                text += operand == first ? "" : ", ";
                text += uses.fork.empty() ? names_[*operand]
                                          : fmt::format("{}#{}", uses.fork, uses.written++);
            }
        }
        text += locationOf(line.origin) + '\n';
        for (const uint32_t id : line.results)
            text += fanOut(id);
        return text;
    }

    struct Uses {
        size_t count = 0, written = 0;
        std::string fork;
    };

    Body& body_;
    bool locations_;
    std::vector<std::string> names_;
    std::vector<Uses> uses_;
    std::set<std::string> taken_;
    std::unordered_map<std::string, size_t> numbers_;
};

} // namespace

std::string textOf(Body body, bool locations) {
    return Writer(body, locations).text();
}

} // namespace sluice::build
