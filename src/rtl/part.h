// A piece of RTL that may stand for a unit, and how the two are connected.
#pragma once

#include "rtl/library.h"
#include "rtl/structure.h"

namespace sluice::rtl {

/// Some bits of a module's port, and what they are to the unit.
struct Connection {
    enum class Role : uint8_t {
        Valid,
        Ready,
        Data,
        Mark,
        LoadEnable,
        LoadAddress,
        StoreEnable,
        StoreAddress,
        StoreData,
        LoadData,
        Clock,
        Reset,
        Unused
    };

    Role role = Role::Unused;
    std::string port;
    unsigned width = 1;
    unsigned offset = 0;
    bool ofResult = false;
    size_t channel = 0; ///< among the unit's operands, or among its results

    bool isOfChannel() const { return role <= Role::Mark; }
    bool isOutput() const {
        return isOfChannel() ? ofResult != (role == Role::Ready)
                             : role < Role::LoadData || role == Role::Unused;
    }
    /// Whether it says when something happens, and not with which value.
    bool isControl() const {
        return role == Role::Valid || role == Role::Ready || role == Role::LoadEnable ||
               role == Role::StoreEnable;
    }
};

using Connections = std::vector<Connection>;

struct Part {
    Language language;
    std::shared_ptr<const Needs> needs;
    std::string module;
    std::vector<std::pair<std::string, std::string>> generics = {};

    /// For an instance that is cut out of a top level: that instance, whose actuals are these
    /// ports.
    struct Cut {
        struct Port {
            Net net;
            bool isOutput = false;
        };

        Instance instance;
        std::vector<Port> ports;
    };
    std::optional<Cut> cut = {};

    /// The same for two parts that are the same hardware.
    std::string identity() const;
    const std::string& file() const { return needs->files[0].source->name(); }
};

std::string inVhdl(const Instance& instance);

/// A module of that name that holds only some instances, and has these ports.
std::string writeWrapper(Language language, std::string_view name,
                         std::span<const Part::Cut::Port> ports,
                         std::span<const Instance> instances);

} // namespace sluice::rtl
