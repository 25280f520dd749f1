// The builder, whose ops get the line of the Python program that has made them.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "sluice/builder.h"

namespace sluice::python {
namespace {

namespace py = pybind11;
using namespace build;
using namespace py::literals;

class FromPython {
public:
    FromPython() {
        PyFrameObject* const frame = PyEval_GetFrame();
        if (!frame)
            return;
        const py::object name =
            py::handle(reinterpret_cast<PyObject*>(frame)).attr("f_code").attr("co_filename");
        const std::string file =
            py::reinterpret_steal<py::bytes>(PyUnicode_EncodeFSDefault(name.ptr()));
        from_.emplace(Where(file, PyFrame_GetLineNumber(frame)));
    }

private:
    std::optional<From> from_;
};

const py::call_guard<FromPython> located;

Number numberOf(const py::handle& value) {
    if (PyIndex_Check(value.ptr()))
        return Number(
            std::string(py::str(py::reinterpret_steal<py::object>(PyNumber_Index(value.ptr())))));
    if (!py::isinstance(value, py::module_::import("numbers").attr("Real")))
        throw py::type_error(std::string("this needs a channel or a number, not ") +
                             Py_TYPE(value.ptr())->tp_name);
    return value.cast<double>();
}

Operand operandOf(const py::handle& value) {
    return py::isinstance<Channel>(value) ? Operand(value.cast<Channel>())
                                          : Operand(numberOf(value));
}

using Position = std::variant<int64_t, Channel>;

/// The function without its last parameter, which says where it is called.
template <class... Parameters, class Function>
auto placed(Function function) {
    return [function](const Parameters&... arguments) {
        return std::invoke(function, arguments..., Where());
    };
}

using Binary = Channel (*)(const Operand&, const Operand&);

auto onOperands(Binary function, bool swapped = false) {
    return [=](const py::object& a, const py::object& b) {
        return swapped ? function(operandOf(b), operandOf(a))
                       : function(operandOf(a), operandOf(b));
    };
}

void bindOperators(py::class_<Channel>& channel) {
    const std::pair<std::string, Binary> arithmetic[] = {
        {"add", build::operator+ },
         {"sub", build::operator- },
          {"mul", build::operator* },
           {"truediv", build::operator/ },
            {"mod", build::operator% },
             {"and", build::operator& },
              {"or", build::operator| },
               {"xor", build::operator^ },
                {"lshift", build::operator<< }, {"rshift", build::operator>> } };
    for (const auto& [name, function] : arithmetic)
        channel.def(("__" + name + "__").c_str(), onOperands(function), located)
            .def(("__r" + name + "__").c_str(), onOperands(function, true), located);
    const std::pair<const char*, Binary> comparisons[] = {
        {"__eq__", build::operator== },
         {"__ne__", build::operator!= },
          {"__lt__", build::operator<},
           {"__le__", build::operator<= },
            {"__gt__", build::operator> }, {"__ge__", build::operator>= } };
    for (const auto& [name, function] : comparisons)
        channel.def(name, onOperands(function), located);
    channel
        .def(
            "__neg__", [](const Channel& x) { return -x; }, located)
        .def(
            "__invert__", [](const Channel& x) { return ~x; }, located)
        .def(
            "__abs__", [](const Channel& x) { return absolute(x); }, located)
        .def("__bool__", [](const Channel&) -> bool {
            throw py::type_error("a channel has no truth value; use select, choose, keep, minimum "
                                 "or maximum, and & | ~");
        });
    channel.attr("__array_ufunc__") = py::none(); // so NumPy's numbers leave an operator to it
}

void bindChannel(py::class_<Channel>& channel) {
    using Self = const Channel&;
    using Text = std::string_view;
    channel.def_property_readonly("type", &Channel::type)
        .def_property_readonly("function", &Channel::function)
        .def("named", placed<Self, Text>(&Channel::named), "name"_a, located)
        .def("connect", placed<Self, Self>(&Channel::connect), "source"_a, located)
        .def(
            "like", [](Self x, const py::object& number) { return x.like(numberOf(number)); },
            "number"_a, located)
        .def("to", placed<Self, Text>(&Channel::to), "type"_a, located)
        .def("bits_as", placed<Self, Text>(&Channel::bitsAs), "type"_a, located)
        .def("buffered", placed<Self, size_t>(&Channel::buffered), "stages"_a = 1, located)
        .def("fifo", placed<Self, size_t>(&Channel::fifo), "depth"_a, located)
        .def(
            "delayed",
            [](Self x, size_t count, const py::object& initial) {
                return x.delayed(count, numberOf(initial));
            },
            "count"_a = 1, "initial"_a = 0, located)
        .def("repeated", placed<Self, size_t>(&Channel::repeated), "times"_a, located)
        .def("every", placed<Self, size_t>(&Channel::every), "count"_a, located)
        .def("paced", placed<Self, Self>(&Channel::paced), "tick"_a, located)
        .def(
            "__iter__", [](Self x) { return py::iter(py::cast(x.parts())); }, located)
        .def("__getitem__", placed<Self, Position>(&Channel::at), located)
        .def("replaced", placed<Self, Position, Self>(&Channel::with), "position"_a, "element"_a,
             located)
        .def("broadcast", placed<Self, size_t>(&Channel::broadcast), "size"_a, located)
        .def("__repr__", [](Self x) { return "<sluice.build.Channel of " + x.type() + ">"; });
}

void bindFunction(py::class_<Function>& function) {
    using Self = const Function&;
    using Text = std::string_view;
    function.def("input", placed<Self, Text, Text>(&Function::input), "name"_a, "type"_a, located)
        .def("output", placed<Self, Text, Channel>(&Function::output), "name"_a, "channel"_a,
             located)
        .def("feedback", placed<Self, Text>(&Function::feedback), "type"_a, located)
        .def(
            "constant",
            [](Self f, const py::object& number, Text type) {
                return f.constant(numberOf(number), type);
            },
            "number"_a, "type"_a, located)
        .def("source", placed<Self>(&Function::source), located)
        .def("counters", placed<Self, std::vector<size_t>>(&Function::counters), "extents"_a,
             located)
        .def("instance", placed<Self, Self, Channels>(&Function::instance), "callee"_a, "inputs"_a,
             located)
        .def("memory", placed<Self, size_t, Text>(&Function::memory), "words"_a, "type"_a, located)
        .def("array", placed<Self, Text, size_t, Text>(&Function::array), "name"_a, "words"_a,
             "type"_a, located)
        .def("outside", placed<Self, Text, Text>(&Function::outside), "name"_a, "type"_a, located)
        .def("op", placed<Self, Text, Channels, std::vector<std::string>>(&Function::op), "form"_a,
             "operands"_a, "types"_a, located)
        .def("memref", placed<Self, Text, size_t, Text>(&Function::memref), "name"_a, "words"_a,
             "type"_a, located)
        .def("section", &Function::section, "about"_a);
}

void bindFreeFunctions(py::module_& m) {
    using Any = const py::object&;
    using Extents = std::vector<size_t>;
    m.def(
        "apply",
        [](std::string_view op, const py::args& arguments) {
            std::vector<Operand> operands;
            for (const py::handle argument : arguments)
                operands.push_back(operandOf(argument));
            return build::apply(op, operands);
        },
        located);
    m.def(
        "compare",
        [](std::string_view predicate, Any a, Any b) {
            return compare(predicate, operandOf(a), operandOf(b));
        },
        located);
    m.def("minimum", onOperands(minimum), located);
    m.def("maximum", onOperands(maximum), located);
    for (const auto& [name, function] :
         {std::pair("select", &build::select), std::pair("choose", &choose)})
        m.def(
            name,
            [function = function](const Channel& condition, Any a, Any b) {
                return function(condition, operandOf(a), operandOf(b));
            },
            "condition"_a, "if_true"_a, "if_false"_a, located);
    m.def("branch", placed<Channel, Channel>(&branch), "condition"_a, "value"_a, located);
    m.def("keep", placed<Channel, Channel>(&keep), "condition"_a, "value"_a, located);
    m.def("merge", placed<Channels>(&build::merge), "channels"_a, located);
    m.def("join", placed<Channels>(&join), "channels"_a, located);
    m.def("tuple_of", placed<Channels>(&tupleOf), "fields"_a, located);
    m.def("vector_of", placed<Channels>(&vectorOf), "elements"_a, located);
    m.def("counters", placed<Channel, Extents>(&counters), "tick"_a, "extents"_a, located);
    m.def("loop", placed<Channel, Extents>(&loop), "start"_a, "extents"_a, located);
}

} // namespace

void bindBuilder(pybind11::module_& m) {
    using Text = std::string_view;
    using Types = std::vector<std::string>;
    py::class_<Channel> channel(m, "Channel", "A stream of tokens.");
    py::class_<Function> function(m, "Function");
    py::class_<Nest>(m, "Nest", "The indices of a loop nest, outermost first.")
        .def_readonly("index", &Nest::index)
        .def_readonly("at_end", &Nest::atEnd)
        .def_readonly("last", &Nest::last);
    py::class_<Memory>(m, "Memory")
        .def("load", placed<const Memory&, Channel>(&Memory::load), "address"_a, located)
        .def("load_after", placed<const Memory&, Channel, Channel>(&Memory::loadAfter), "control"_a,
             "address"_a, located)
        .def(
            "store",
            [](const Memory& memory, const Channel& address, const py::object& word) {
                return memory.store(address, operandOf(word));
            },
            "address"_a, "word"_a, located)
        .def(
            "store_after",
            [](const Memory& memory, const Channel& control, const Channel& address,
               const py::object& word) {
                return memory.storeAfter(control, address, operandOf(word));
            },
            "control"_a, "address"_a, "word"_a, located);
    py::class_<Module>(m, "Module")
        .def(py::init<Text>(), "dialect"_a = "circt", located)
        .def("function", placed<Module&, Text, Text>(&Module::function), "name"_a, "about"_a = "",
             located)
        .def("external", placed<Module&, Text, Types, Types>(&Module::external), "name"_a,
             "inputs"_a, "outputs"_a, located)
        .def("text", &Module::text, "locations"_a = true);
    bindChannel(channel);
    bindOperators(channel);
    bindFunction(function);
    bindFreeFunctions(m);
}

} // namespace sluice::python
