#include "builder/builder.h"

#include <span>
#include <unordered_map>

#include <fmt/ranges.h>

namespace sluice::models {
namespace {

Values joined(std::initializer_list<Values> lists) {
    Values all;
    for (const Values& list : lists)
        all.insert(all.end(), list.begin(), list.end());
    return all;
}

std::string commented(std::string_view text, std::string_view indent) {
    std::string lines = fmt::format("{}// ", indent);
    for (const char c : text)
        lines += c == '\n' ? fmt::format("\n{}// ", indent) : std::string(1, c);
    return lines;
}

} // namespace

std::string typesOf(const Values& values) {
    std::string text;
    for (const Value& value : values)
        text += (text.empty() ? "" : ", ") + value.type.spelling();
    return text;
}

Value Value::named(std::string_view name) const {
    if (std::string& hint = function->hints_[id]; hint.empty())
        hint = name;
    return *this;
}

Value Value::like(int64_t number) const {
    const bool real = type.isReal();
    const std::string literal = real ? fmt::format("0x{:08X}", number) : fmt::to_string(number);
    return function
        ->add(type, fmt::format("constant $ {{value = {0} : {1}}} : {1}", literal, type.spelling()),
              {function->source()})
        .named(real ? "real" : "c" + literal);
}

Value Array::load(const Value& address) {
    Function& f = *function_;
    Value word = f.later(element_);
    words_.push_back(f.later(word.type));
    loadsDone_.push_back(f.later(Type::none()));
    loadInputs_.push_back(f.later(address.type));
    f.add({word, loadInputs_.back()}, "load [$] $, $ : " + typesOf({address, word}),
          {address, words_.back(), f.source()});
    return word;
}

Value Array::store(const Value& address, const Value& data) {
    Function& f = *function_;
    const Values ports{f.later(data.type), f.later(address.type)};
    f.add(ports, "store [$] $, $ : " + typesOf({address, data}), {address, data, f.source()});
    storeInputs_ = joined({storeInputs_, ports});
    return storesDone_.emplace_back(f.later(Type::none()).named("stored"));
}

void Array::write(size_t id) const {
    const Values inputs = joined({storeInputs_, loadInputs_});
    const Values outputs = joined({words_, storesDone_, loadsDone_});
    const std::string counts = fmt::format("[ld = {}, st = {}]", words_.size(), storesDone_.size());
    const std::string signature = fmt::format("({}) -> ({})", typesOf(inputs), typesOf(outputs));
    function_->add(outputs,
                   argument_.empty()
                       ? fmt::format("memory{} (*) {{id = {} : i32, lsq = false}} : {}, {}", counts,
                                     id, type_.spelling(), signature)
                       : fmt::format("extmemory{} (%{} : {}) (*) {{id = {} : i32}} : {}", counts,
                                     argument_, type_.spelling(), id, signature),
                   inputs);
}

Value Function::argument(std::string_view name, const Type& type) {
    return arguments_.emplace_back(later(type).named(name));
}

Array& Function::arrayArgument(std::string_view name, size_t words, const Type& element) {
    argument(name, Type::array(words, element));
    return arrays_.emplace_back(*this, words, element, std::string(name));
}

Array& Function::localArray(size_t words, const Type& element) {
    return arrays_.emplace_back(*this, words, element, "");
}

void Function::result(std::string_view name, const Value& value) {
    results_.push_back(value.named(name));
    resultNames_.emplace_back(name);
}

void Function::section(std::string_view about) {
    lines_.push_back({{}, commented(about, "    "), {}});
}

Value Function::later(const Type& type) {
    const auto id = static_cast<uint32_t>(hints_.size());
    hints_.emplace_back();
    aliases_.push_back(id);
    return {this, id, type};
}

void Function::define(const Value& later, const Value& value) {
    aliases_[later.id] = value.id;
    value.named(hints_[later.id]);
}

uint32_t Function::resolve(uint32_t id) const {
    return aliases_[id] == id ? id : resolve(aliases_[id]);
}

Value Function::source() {
    return add(Type::none(), "source", {});
}

Values Function::call(const Function& callee, const Values& arguments) {
    Values results;
    for (size_t i = 0; i < callee.results_.size(); ++i)
        results.push_back(later(callee.results_[i].type).named(callee.resultNames_[i]));
    add(results,
        fmt::format("instance @{}(*) : ({}) -> ({})", callee.name_, typesOf(arguments),
                    typesOf(results)),
        arguments);
    return results;
}

void Function::add(const Values& results, std::string form, const Values& operands) {
    lines_.push_back({results, std::move(form), operands});
}

Value Function::add(const Type& result, std::string form, const Values& operands) {
    Value value = later(result);
    add({value}, std::move(form), operands);
    return value;
}

std::string Function::spell(const Line& line, const std::vector<std::string>& names) const {
    if (line.form.starts_with(' '))
        return "\n" + line.form + "\n";
    const auto list = [&](std::span<const Value> values) {
        std::string text;
        for (const Value& value : values)
            text += (text.empty() ? "" : ", ") + names[resolve(value.id)];
        return text;
    };
    std::string text = line.results.empty() ? "    " : "    " + list(line.results) + " = ";
    std::span<const Value> operands = line.operands;
    for (const char c : line.form) {
        const size_t taken = c == '*' ? operands.size() : c == '$' ? 1 : 0;
        text += c == '*' || c == '$' ? list(operands.first(taken)) : std::string(1, c);
        operands = operands.subspan(taken);
    }
    return text + "\n";
}

std::string Function::text() {
    if (!arrays_.empty())
        section("The memories.");
    for (size_t id = 0; id < arrays_.size(); ++id)
        arrays_[id].write(id);
    add(Values{}, "return * : " + typesOf(results_), results_);

    std::vector<std::string> names(hints_.size());
    std::unordered_map<std::string, int> uses;
    for (uint32_t id = 0; id < names.size(); ++id) {
        if (aliases_[id] != id)
            continue;
        const int earlier = uses[hints_[id]]++;
        names[id] = hints_[id].empty() ? fmt::format("%{}", earlier)
                    : earlier          ? fmt::format("%{}_{}", hints_[id], earlier)
                                       : "%" + hints_[id];
    }
    std::vector<std::string> arguments;
    std::vector<std::string> argumentNames;
    for (const Value& value : arguments_) {
        arguments.push_back(names[value.id] + ": " + value.type.spelling());
        argumentNames.push_back(hints_[value.id]);
    }
    std::string text = fmt::format("{}\n  handshake.func @{}({}, ...) -> ({})\n      attributes "
                                   "{{argNames = {}, resNames = {}}} {{\n",
                                   commented(about_, "  "), name_, fmt::join(arguments, ", "),
                                   typesOf(results_), argumentNames, resultNames_);
    for (const Line& line : lines_)
        text += spell(line, names);
    return text + "  }\n";
}

std::string Module::text() {
    std::string text;
    for (Function& function : functions_)
        text += (text.empty() ? "" : "\n") + function.text();
    return "module {\n" + text + "}\n";
}

} // namespace sluice::models
