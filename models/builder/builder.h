#pragma once

// Writes handshake IR in CIRCT's present spelling. A value is a stream of tokens, and an operator
// on values is a unit that takes one token from each. Forks and sinks are left to the tools.

#include <deque>
#include <string>
#include <vector>

#include "type.h"

namespace sluice::models {

class Function;

struct Value {
    Function* function = nullptr;
    uint32_t id = 0;
    Type type;

    /// Gives it a name in the text.
    Value named(std::string_view name) const;
    /// An endless stream of a number, or of a float with these bits, of the same type.
    Value like(int64_t number) const;
};

using Values = std::vector<Value>;

/// A memory. Its ports are added one by one, and it is written when its function is complete.
class Array {
public:
    Array(Function& function, size_t words, Type element, std::string argument)
        : function_(&function), type_(Type::array(words, element)), element_(std::move(element)),
          argument_(std::move(argument)) {}

    /// Loads take no time. While its token is stalled, a word follows later stores.
    Value load(const Value& address);
    /// Gives a control token for each store that is done.
    Value store(const Value& address, const Value& data);

private:
    friend class Function;
    void write(size_t id) const;

    Function* function_;
    Type type_, element_;
    std::string argument_; ///< empty for a local memory
    Values storeInputs_, loadInputs_, words_, storesDone_, loadsDone_;
};

class Function {
public:
    Function(std::string name, std::string about)
        : name_(std::move(name)), about_(std::move(about)) {}
    Function(const Function&) = delete;
    Function& operator=(const Function&) = delete;

    Value argument(std::string_view name, const Type& type);
    Array& arrayArgument(std::string_view name, size_t words, const Type& element);
    Array& localArray(size_t words, const Type& element);
    void result(std::string_view name, const Value& value);
    /// Starts a paragraph of the text.
    void section(std::string_view about);

    /// A value that `define` will say more about. This is how rings are closed.
    Value later(const Type& type);
    void define(const Value& later, const Value& value);
    /// An endless stream of control tokens.
    Value source();
    Values call(const Function& callee, const Values& arguments);

    /// Adds an op. In `form`, `$` stands for the next operand, and `*` for all that are left.
    void add(const Values& results, std::string form, const Values& operands);
    Value add(const Type& result, std::string form, const Values& operands);

    /// Completes it.
    std::string text();

private:
    friend struct Value;
    struct Line {
        Values results;
        std::string form;
        Values operands;
    };

    uint32_t resolve(uint32_t id) const;
    std::string spell(const Line& line, const std::vector<std::string>& names) const;

    std::string name_, about_;
    std::vector<std::string> hints_;
    std::vector<uint32_t> aliases_;
    std::vector<Line> lines_;
    Values arguments_, results_;
    std::vector<std::string> resultNames_;
    std::deque<Array> arrays_;
};

class Module {
public:
    /// The last one is the top function.
    Function& function(std::string name, std::string about) {
        return functions_.emplace_back(std::move(name), std::move(about));
    }
    std::string text();

private:
    std::deque<Function> functions_;
};

/// The types of some values, as in "i32, none".
std::string typesOf(const Values& values);

} // namespace sluice::models
