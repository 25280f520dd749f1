// The public library, as the package in python/sluice sees it. All that is pleasant is in that
// package.

#include <atomic>
#include <chrono>

#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "arrays.h"
#include "sluice/job.h"
#include "sluice/options.h"
#include "sluice/suite.h"
#include "support/shape.h"
#include "support/source.h"

namespace sluice::python {

void bindBuilder(pybind11::module_& m);

namespace {

namespace py = pybind11;
using Clock = std::chrono::steady_clock;
using Kind = Values::Array::Kind;
using Unlocked = py::call_guard<py::gil_scoped_release>;

/// Python sees Ctrl-C only while it holds its lock, which is taken so often.
constexpr std::chrono::milliseconds betweenSignalChecks(20);

void checkSignals() {
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0)
        throw py::error_already_set();
}

/// Stops commands on other threads, which get no signals.
struct Stop {
    std::atomic<bool> wanted = false;
};

Monitor monitorFor(const Stop* stop) {
    return {.interrupted = [stop, checked = Clock::now()]() mutable {
        if (const auto now = Clock::now(); now - checked > betweenSignalChecks) {
            checked = now;
            checkSignals();
        }
        return stop && stop->wanted;
    }};
}

std::optional<std::string_view> step(Debugger& simulator, uint64_t cycles) {
    const std::optional<Status> status = simulator.step(cycles);
    return status ? std::optional(nameOf(*status)) : std::nullopt;
}

Debugger startRun(const Design& design, const Options& options) {
    Debugger simulator(design, options);
    simulator.supervise(monitorFor(nullptr));
    return simulator;
}

constexpr std::string_view kindLetters = "uifc"; // as NumPy has them, in the order of `Kind`

Values fromBuffer(char kind, unsigned bytes, std::vector<int64_t> shape, const py::buffer& data) {
    return Values::fromArray(
        {static_cast<Kind>(kindLetters.find(kind)), bytes, std::move(shape), data.request().ptr});
}

py::tuple toBuffer(const Values& values) {
    const Values::Array array = values.array();
    return py::make_tuple(
        kindLetters[static_cast<size_t>(array.kind)], array.bytes, array.shape,
        py::bytearray(static_cast<const char*>(array.data),
                      wordsIn(array.shape) * array.bytes * (array.kind == Kind::Complex ? 2 : 1)));
}

Design::External externalOf(const std::function<Design::External::Call()>& make, bool isPerRun,
                            bool yields, uint64_t latency, uint64_t interval) {
    return {isPerRun ? nullptr : make(), latency, interval, isPerRun ? make : nullptr, yields};
}

/// A job, with what interrupts its commands.
struct StoppableJob : Job {
    StoppableJob(const Design& design, const Options& options, std::shared_ptr<Stop> given)
        : Job(design, options), stop(std::move(given)) {}

    Monitor monitor() const { return monitorFor(stop.get()); }

    std::shared_ptr<Stop> stop;
};

models::Problem problemOf(const std::string& name, const Options& given,
                          const models::Arrays& arrays, uint64_t seed) {
    models::Parameters parameters;
    for (const auto& [key, value] : given)
        parameters.set(key, value);
    std::vector<Diagnostic> warnings;
    models::Problem problem = problemOn(name, std::move(parameters), arrays, seed, warnings);
    for (const Diagnostic& warning : warnings)
        if (PyErr_WarnEx(PyExc_UserWarning, warning.message.c_str(), 2) != 0)
            throw py::error_already_set();
    return problem;
}

/// A row for each case, and its diagnostics as JSON.
py::list test(const std::vector<std::string>& paths, const Options& options) {
    using namespace py::literals;
    std::vector<Diagnostic> said;
    Monitor monitor = monitorFor(nullptr);
    monitor.say = [&](const Diagnostic& diagnostic) { said.push_back(diagnostic); };
    py::list answers;
    for (const SuiteEntry& entry : findCases(paths)) {
        const CaseResult result = [&] {
            const py::gil_scoped_release unlocked;
            return runCase(entry, options, monitor);
        }();
        const py::dict row(
            "name"_a = result.name, "result"_a = result.failure.empty() ? "passed" : "failed",
            "status"_a = nameOf(result.status), "cycles"_a = result.cycles,
            "slots"_a = result.slots, "bits"_a = result.bits, "warnings"_a = result.warnings.size(),
            "seconds"_a = result.seconds, "message"_a = result.failure);
        answers.append(py::make_tuple(row, toJson(std::exchange(said, {}))));
    }
    return answers;
}

void bindValues(py::module_& m) {
    py::class_<Values>(m, "Values")
        .def(py::init(&fromBuffer))
        .def_static("read", &Values::read)
        .def_static("of_fields", &Values::fromFields)
        .def("fields", &Values::fields)
        .def("buffer", &toBuffer)
        .def("type", &Values::type)
        .def("shape", &Values::shape)
        .def("size", &Values::size)
        .def("json", &Values::json);
}

void bindReport(py::module_& m) {
    py::class_<Report>(m, "Report")
        .def("status", [](const Report& report) { return nameOf(report.status()); })
        .def("diagnostics", [](const Report& report) { return toJson(report.diagnostics()); })
        .def("failed", &Report::failed)
        .def("text", &Report::text)
        .def("json", &Report::json, Unlocked())
        .def("cycles", &Report::cycles)
        .def("results", &Report::results)
        .def("memories", &Report::memories)
        .def("result", &Report::result)
        .def("memory", &Report::memory)
        .def("page", &Report::page, Unlocked())
        .def("warns",
             [](const Report& report) {
                 return std::ranges::count(report.diagnostics(), Severity::Warning,
                                           &Diagnostic::severity) > 0;
             })
        .def("room",
             [](const Report& report) {
                 const found::Run run = report.run();
                 return std::pair(run.slots, run.bits);
             })
        .def("sized", [](const Report& report, std::optional<size_t> point) {
            return point ? report.sizedCircuit(*point) : report.sizedCircuit();
        });
}

void bindJob(py::module_& m) {
    py::class_<Design::External>(m, "External").def(py::init(&externalOf));
    py::class_<Stop, std::shared_ptr<Stop>>(m, "Stop").def(py::init()).def("set", [](Stop& stop) {
        stop.wanted = true;
    });
    py::class_<Design>(m, "Design")
        .def_static(
            "load",
            [](const std::string& path, const Options& options, const Design::Externals& bodies) {
                return Design::load(path, options, bodies);
            })
        .def_static("parse",
                    [](std::string text, const std::string& name, const Options& options,
                       const Design::Externals& bodies) {
                        return Design::parse(std::move(text), options, bodies, name);
                    })
        .def("name", &Design::name)
        .def("arguments", &Design::arguments)
        .def("results", &Design::results)
        .def("memories", &Design::memories)
        .def("channels", &Design::channels);
    py::class_<StoppableJob>(m, "Job")
        .def(py::init<const Design&, const Options&, std::shared_ptr<Stop>>())
        .def("set", [](StoppableJob& job, std::string_view name,
                       const Values& values) { job.set(name, values); })
        .def(
            "simulate", [](const StoppableJob& job) { return job.simulate(job.monitor()); },
            Unlocked())
        .def(
            "profile", [](const StoppableJob& job) { return job.profile({}, job.monitor()); },
            Unlocked())
        .def(
            "size",
            [](const StoppableJob& job, const std::string& output, std::optional<uint64_t> target) {
                return job.size(output, target, job.monitor());
            },
            Unlocked())
        .def(
            "trace",
            [](const StoppableJob& job, std::vector<std::string> channels, uint64_t first,
               uint64_t last, bool stalls, std::string accesses) {
                return job.trace(
                    {std::move(channels), first, last, false, {}, stalls, std::move(accesses)},
                    job.monitor());
            },
            Unlocked())
        .def(
            "state",
            [](const StoppableJob& job, const std::string& at,
               const std::vector<std::string>& channels) {
                return job.state(at, channels, job.monitor());
            },
            Unlocked())
        .def(
            "debug",
            [](const StoppableJob& job) {
                std::vector<Diagnostic> said;
                Monitor monitor = job.monitor();
                monitor.say = [&](const Diagnostic& diagnostic) { said.push_back(diagnostic); };
                Debugger run = job.debug(monitor);
                run.supervise(monitorFor(nullptr));
                return std::pair(std::move(run), toJson(said));
            },
            Unlocked())
        .def(
            "why",
            [](const StoppableJob& job, const std::string& what, std::optional<uint64_t> depth) {
                return job.why(what, depth, job.monitor());
            },
            Unlocked())
        .def(
            "diff",
            [](const StoppableJob& job, const Design& bad) { return job.diff(bad, job.monitor()); },
            Unlocked())
        .def(
            "verify",
            [](const StoppableJob& job, const Design* good) {
                return good ? job.verify(*good, job.monitor()) : job.verify(job.monitor());
            },
            Unlocked())
        .def(
            "bench", [](const StoppableJob& job) { return job.bench(job.monitor()); }, Unlocked());
    m.def(
        "check",
        [](const std::string& path, const Options& options, const std::string& graph) {
            return checkFile(path, options, graph);
        },
        Unlocked());
    m.def("test", &test);
}

void bindSimulator(py::module_& m) {
    py::class_<Simulator::Snapshot>(m, "Snapshot")
        .def("history",
             [](const Simulator::Snapshot& snapshot) { return py::bytes(snapshot.history()); });
    py::class_<Debugger>(m, "Simulator")
        .def(py::init(&startRun))
        .def("set", [](Debugger& run, const std::string& name,
                       const Values& values) { run.set(name, values); })
        .def("open",
             [](Debugger& run, const std::optional<std::string>& port) {
                 port ? run.open(*port) : run.open();
             })
        .def("waveform", [](Debugger& run, const std::string& path) { run.writeWaveform(path); })
        .def("push",
             [](Debugger& run, const std::string& name, const std::optional<Values>& tokens) {
                 tokens ? run.push(name, *tokens) : run.push(name);
             })
        .def("pull", &Debugger::pull, Unlocked())
        .def("step", &step, Unlocked())
        .def("goto", py::overload_cast<std::string_view>(&Debugger::goTo), Unlocked())
        .def("back", &Debugger::back, Unlocked())
        .def("break_at", &Debugger::breakAt)
        .def("remove_breakpoint", &Debugger::removeBreakpoint)
        .def("resume", &Debugger::resume, Unlocked())
        .def("reverse", &Debugger::reverse, Unlocked())
        .def("state", &Debugger::state)
        .def("why", &Debugger::why, Unlocked())
        .def("waits", &Debugger::waits)
        .def("command", &Debugger::command, Unlocked())
        .def("waiting", &Debugger::waiting)
        .def("close", &Debugger::close)
        .def("close_all", &Debugger::closeAll)
        .def("hold", &Debugger::hold)
        .def("snapshot", &Debugger::snapshot)
        .def("restore", &Debugger::restore)
        .def(
            "replay", [](Debugger& run, const std::string& history) { run.replay(history); },
            Unlocked())
        .def("cycles", &Debugger::cycles)
        .def("channel",
             [](Debugger& run, const std::string& name) {
                 const ChannelState state = run.channel(name);
                 return std::tuple(state.valid, state.ready, state.data);
             })
        .def("result", &Debugger::result)
        .def("memory", &Debugger::memory)
        .def(
            "diagnostics", [](Debugger& run) { return toJson(run.diagnostics()); }, Unlocked());
}

void bindKernels(py::module_& m) {
    py::class_<models::Problem>(m, "Problem")
        .def(py::init(&problemOf))
        .def(
            "solve",
            [](const models::Problem& problem) { return arrayOf(problem, problem.solve()); },
            Unlocked())
        .def("circuit", &models::Problem::circuit)
        .def("output",
             [](const models::Problem& problem) {
                 return std::pair(problem.buffers.back().name,
                                  arrayOf(problem, problem.buffers.back()));
             })
        .def("inputs", [](const models::Problem& problem) {
            models::Arrays inputs;
            for (const models::Buffer& buffer : problem.buffers)
                inputs.emplace_back(buffer.name, valuesOf(buffer));
            for (const auto& [name, value] : problem.kernel->scalars())
                inputs.emplace_back(name, Values::of("i32", value));
            return inputs;
        });
}

} // namespace
} // namespace sluice::python

PYBIND11_MODULE(_core, m) {
    using namespace sluice::python;
    py::register_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const sluice::Error& error) {
            const py::object type = py::module_::import("sluice._reports").attr("Error");
            const py::object raised =
                type(py::bytes(render(error.diagnostic())), nameOf(error.status()),
                     sluice::toJson({error.diagnostic()}));
            PyErr_SetObject(type.ptr(), raised.ptr());
        }
    });
    m.attr("version") = SLUICE_VERSION;
    m.attr("built") = sluice::Source::built;
    m.def("options", [] {
        std::vector<std::pair<std::string_view, std::string_view>> all;
        for (const sluice::OptionInfo& option : sluice::optionTable())
            all.emplace_back(option.name, option.group == sluice::OptionInfo::Group::Circuit
                                              ? "circuit"
                                              : "run");
        return all;
    });
    m.def("require_obeyed", &sluice::requireObeyed);
    bindValues(m);
    bindReport(m);
    bindJob(m);
    bindSimulator(m);
    bindKernels(m);
    bindBuilder(m);
}
