#pragma once

// A function while it is built.

#include <fmt/format.h>

#include "sluice/builder.h"
#include "support/source.h"
#include "support/type.h"

namespace sluice::build {

/// A line of the user's program.
struct Origin {
    std::string file;
    int line = 0;
};

/// That of the outermost `From`.
Origin currentOrigin();
[[noreturn]] void rejectAt(const Origin& origin, std::string message);

template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> text, Args&&... args) {
    rejectAt(currentOrigin(), fmt::format(text, std::forward<Args>(args)...));
}

using Ids = std::vector<uint32_t>;

struct Body : std::enable_shared_from_this<Body> {
    struct Value {
        Type type;
        std::string name = {};
        Origin origin = {};
        std::optional<uint32_t> alias = {}; ///< it is that value, perhaps with another sign
        bool isFeedback = false;
        std::optional<size_t> constant = {}; ///< the line that is written again for each use
    };
    struct Line {
        Ids results;
        std::string form; ///< or after `//`, a comment
        Ids operands = {};
        Origin origin = {};
    };
    struct Port {
        std::string name;
        uint32_t value;
    };
    struct Storage {
        enum class Kind : uint8_t { Local, Argument, Outside };

        Kind kind;
        std::string name;
        Type element;
        Origin origin;
        size_t words = 0;
        uint32_t argument = 0;
        Ids storeInputs = {}, loadInputs = {}, loaded = {}, storesDone = {}, loadsDone = {};
    };

    Channel channel(const Type& type);
    /// The same tokens, as another type with the same bits.
    Channel relabel(const Channel& channel, const Type& type);
    /// Stops if it is of another function.
    uint32_t idOf(const Channel& channel) const;
    Ids idsOf(const Channels& channels) const;
    uint32_t resolve(uint32_t id) const;

    Channels add(std::string form, const Channels& operands, const std::vector<Type>& types);
    Channel add(std::string form, const Channels& operands, const Type& type);
    /// An op without a state. If it has no operand, or one that is a constant, it is a constant
    /// too.
    Channel addPure(std::string form, const Channels& operands, const Type& type);
    Channel addInput(std::string_view port, const Type& type);
    void addOutput(std::string_view port, const Channel& channel);

    /// A type as an op of the dialect spells it, and as a signature does.
    std::string spell(const Type& type) const;
    std::string spellInFull(const Type& type) const;
    std::string typesOf(const Ids& ids) const;
    void requireCirct(std::string_view what) const;

    std::string name, about;
    Origin origin;
    bool isDynamatic = false;
    bool isExternal = false;
    bool hasInstance = false; ///< so its ports must stay as they are
    std::vector<Value> values;
    std::vector<Line> lines;
    std::vector<Port> inputs, outputs;
    std::vector<Storage> memories;

private:
    void checkNewPort(std::string_view port, const std::vector<Port>& others) const;
};

const Type& typeOf(const Channel& channel);
Type typeNamed(std::string_view spelling);
/// With the `u` of an unsigned integer.
std::string nameOf(const Type& type);
bool isUnsigned(const Type& type);
/// Stops unless it can name a function, a port or a channel.
void requireName(std::string_view name);
/// Stops unless the two are the same, sign and all.
void requireType(const Channel& channel, const Type& type, std::string_view what);

/// A number as MLIR writes it. With `wraps`, an integer may have either sign.
std::string literalOf(const Number& number, const Type& type, bool wraps);
Channel constantOf(Body& body, const Number& number, const Type& type, bool wraps = true);
Channel broadcastTo(Body& body, const Channel& channel, const Type& type);
/// An operand as a channel of that type.
Channel channelOf(Body& body, const Operand& operand, const Type& type, std::string_view what,
                  bool wraps = true);

std::string textOf(Body body, bool locations);

} // namespace sluice::build
