"""A loaded circuit, and the commands on it."""

import copy
import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property, lru_cache, partial
from typing import Any

from . import _core, _keywords, _reports, records
from ._convert import FOREVER, Options, by_name, patterns_of, to_options
from ._externals import External, body_of
from ._keywords import LIBRARY, File, Keywords, Several, method
from ._reports import Layouts, Outcome, warn
from ._run import Run, Start
from ._sweep import Points, Progress, Sweep, in_parallel, stop_of_thread, sweep

Inputs = Mapping[str, Any] | Mapping[int, Any] | None
NAMING_FILES = ("out", "sim_out", "save_case", "vcd", "html")
VARIANTS_KEPT = 16


@dataclass
class OnInputs(Keywords):
    inputs: Inputs = None


@dataclass
class Simulating(_keywords.OfSimulation, OnInputs):
    pass


@dataclass
class SimulatingMany(_keywords.OfSimulation):
    runs: Iterable[Inputs]
    each: Iterable[Mapping[str, Any]] | None = None
    _: KW_ONLY
    threads: int | None = None
    progress: Progress = None


@dataclass
class Sweeping(_keywords.OfSimulation):
    inputs: Inputs
    points: Points
    _: KW_ONLY
    threads: int | None = None
    progress: Progress = None


@dataclass(kw_only=True)
class Sizing(_keywords.OfSizing, OnInputs):
    output: File = ""
    target_cycles: int | None = None


@dataclass(kw_only=True)
class Tracing(Simulating):
    channels: Several = ()
    cycles: range = range(FOREVER)
    stalls: bool = False
    accesses: str = ""


@dataclass(kw_only=True)
class Inspecting(Simulating):
    at: int | str
    channels: Several = ()


@dataclass(kw_only=True)
class Explaining(Simulating):
    of: str
    depth: int | None = None


@dataclass
class Verifying(_keywords.OfSearch, Simulating):
    pass


@dataclass
class Debugging(_keywords.OfChecks, _keywords.OfRun, OnInputs):
    pass


@dataclass(kw_only=True)
class Starting(_keywords.OfRun, OnInputs):
    open: Sequence[str] | None = None
    vcd: File | None = None


def overridden(options: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    return {**options, **{key.replace("-", "_"): value for key, value in more.items()}}


def refuse_shared_files(options: Mapping[str, Any], where: str) -> None:
    for name in NAMING_FILES:
        if options.get(name):
            raise ValueError(f"all runs would write the same file; give {name} in `{where}`")


class Design:
    """A circuit from `load`, `parse` or the builder. It never changes, and can be pickled.

    Each command takes the inputs by name, and the options of the command line as keywords.
    """

    def __init__(
        self,
        text: bytes | None,
        name: str,
        options: Options,
        externals: Mapping[str, External],
        layouts: Layouts = (),
    ) -> None:
        self._source = (text, name, options, externals)
        self._layouts = layouts
        self._variant = lru_cache(VARIANTS_KEPT)(partial(self._load, *self._source))
        self._loaded = self._variant(())

    @staticmethod
    def _load(
        text: bytes | None,
        name: str,
        options: Options,
        externals: Mapping[str, External],
        more: tuple[tuple[str, str], ...],
    ) -> _core.Design:
        bodies = {key: body_of(external) for key, external in externals.items()}
        if text is None:
            return _core.Design.load(name, [*options, *more], bodies)
        return _core.Design.parse(text, name, [*options, *more], bodies)

    def __reduce__(self) -> tuple[Any, ...]:
        return Design, (*self._source, self._layouts)

    def __repr__(self) -> str:
        return f"<sluice.Design @{self.name} from {self._source[1]}>"

    @property
    def name(self) -> str:
        """The top function."""
        return self._loaded.name()

    @property
    def arguments(self) -> list[str]:
        """Their names. An array is among the memories."""
        return self._loaded.arguments()

    @property
    def results(self) -> list[str]:
        """Their names."""
        return self._loaded.results()

    @property
    def memories(self) -> list[str]:
        """Their names."""
        return self._loaded.memories()

    @property
    def channels(self) -> list[str]:
        """Their names."""
        return self._loaded.channels()

    def with_text(self, text: str) -> "Design":
        """Another circuit with the same options and externals, such as a `Sizing.circuit`."""
        _, name, options, externals = self._source
        name = name if name == _core.built else "<text>"
        return Design(text.encode(), name, options, externals, self._layouts)

    @cached_property
    def _fingerprint(self) -> str:
        text, name, options, externals = self._source
        timings = sorted((key, each.latency, each.interval) for key, each in externals.items())
        return hashlib.sha256(repr((text or name, options, timings)).encode()).hexdigest()

    def _split(self, keywords: Mapping[str, Any]) -> tuple[_core.Design, Options]:
        """An option that changes the circuit, such as `latency`, gives a variant of the design."""
        if not keywords:
            return self._loaded, []
        changes = {k: v for k, v in keywords.items() if LIBRARY.get(k) == "circuit"}
        others = {k: v for k, v in keywords.items() if k not in changes}
        return self._variant(tuple(to_options(changes))), to_options(others)

    def _job(self, inputs: Inputs, keywords: Mapping[str, Any]) -> _core.Job:
        job = _core.Job(*self._split(keywords), stop_of_thread())
        for name, values in by_name(inputs):
            job.set(name, values)
        return job

    def _simulate(self, inputs: Inputs, options: Mapping[str, Any]) -> Outcome:
        return Outcome(self._job(inputs, options).simulate(), self._layouts)

    @method(Simulating, "simulate")
    def simulate(self, given: Simulating) -> Outcome:
        """Runs the circuit once. A deadlock or a fault is the outcome's status."""
        return self._simulate(given.inputs, given.options)

    @method(SimulatingMany, "simulate")
    def simulate_many(self, given: SimulatingMany) -> list[Outcome]:
        """A run for each set of inputs, on all cores. `each` has more options for each of them."""
        runs = list(given.runs)
        refuse_shared_files(given.options if len(runs) > 1 else {}, "each")
        each = [{}] * len(runs) if given.each is None else given.each
        return in_parallel(
            lambda one: self._simulate(one[0], overridden(given.options, one[1])),
            list(zip(runs, each, strict=True)),
            given.threads,
            given.progress,
        )

    @method(Sweeping, "simulate")
    def sweep(self, given: Sweeping) -> Sweep:
        """A run for each point, which has more options. See `sluice.sweep`."""
        refuse_shared_files(given.options, "points")

        def run(**point: Any) -> Outcome:
            return self._simulate(given.inputs, overridden(given.options, point))

        return sweep(run, given.points, threads=given.threads, progress=given.progress)

    @method(Simulating, "profile")
    def profile(self, given: Simulating) -> _reports.Profile:
        """Says what limits each loop and the whole run."""
        job = self._job(given.inputs, {**given.options, "html": given.html or None})
        return _reports.Profile(job.profile(), self._layouts)

    @method(Sizing, "size")
    def size(self, given: Sizing) -> _reports.Sizing:
        """Finds buffers of as few bits as will do."""
        job = self._job(given.inputs, given.options)
        return _reports.Sizing(job.size(os.fspath(given.output), given.target_cycles))

    @method(Simulating, "simulate")
    def races(self, given: Simulating) -> list[records.Race]:
        """The pairs of accesses, and of tokens at a merge, whose order nothing keeps."""
        return self._simulate(given.inputs, {**given.options, "races": True}).races or []

    @method(Verifying, "verify")
    def verify(self, given: Verifying) -> _reports.Verification:
        """Looks for a timing or an input under which the run fails: `assert design.verify()`.

        `against` is a file or a design.
        """
        options, good = given.options, None
        if isinstance(given.against, Design):
            options = {**options, "against": None}
            good = given.against._split(options)[0]
        return _reports.Verification(self._job(given.inputs, options).verify(good))

    @method(Tracing, "trace")
    def trace(self, given: Tracing) -> _reports.Trace:
        """Lists the `tokens` of the channels that match some patterns, or a memory's `accesses`."""
        cycles = given.cycles
        if cycles.step != 1 or not 0 <= cycles.start < cycles.stop:
            raise ValueError("cycles must be a range of steps of 1, from 0 or later, and not empty")
        report = self._job(given.inputs, given.options).trace(
            patterns_of(given.channels), cycles.start, cycles.stop - 1, given.stalls, given.accesses
        )
        return _reports.Trace(report, self._layouts)

    @method(Inspecting, "state")
    def state(self, given: Inspecting) -> _reports.State:
        """Shows one cycle."""
        job = self._job(given.inputs, given.options)
        return _reports.State(job.state(str(given.at), patterns_of(given.channels)), self._layouts)

    @method(Explaining, "why")
    def why(self, given: Explaining) -> _reports.Explanation:
        """Shows how a result, `MEMORY[INDEX]` or `CHANNEL@TOKEN` came about."""
        job = self._job(given.inputs, given.options)
        return _reports.Explanation(job.why(given.of, given.depth), self._layouts)

    @method(Simulating, "bench")
    def bench(self, given: Simulating) -> _reports.Speeds:
        """Gives the speed of each engine."""
        return _reports.Speeds(self._job(given.inputs, given.options).bench(), self._layouts)

    @method(Debugging, "debug")
    def debug(self, given: Debugging) -> Run:
        """A run that has been gone through once, at its fault or its hang, or else at cycle 0."""
        simulator, said = self._job(given.inputs, given.options).debug()
        warn(records.diagnostics_of(said), severities=("warning", "error"))
        return Run(simulator, self._start_of(given, ()), self._open)

    @method(Starting, "simulate")
    def start(self, given: Starting) -> Run:
        """A run to drive. The ports in `open`, by default all, are left to the caller."""
        start = self._start_of(given, given.open)
        simulator = self._open(start)
        if given.vcd is not None:
            simulator.waveform(os.fspath(given.vcd))
        return Run(simulator, start, self._open)

    def _start_of(self, given: OnInputs, ports: Sequence[str] | None) -> Start:
        of_run = {field.name for field in fields(_keywords.OfRun)}
        options = {key: value for key, value in given.options.items() if key in of_run}
        return copy.deepcopy(Start(self._fingerprint, given.inputs, options, ports))

    def _open(self, start: Start) -> _core.Simulator:
        if start.design != self._fingerprint:
            raise ValueError("this snapshot is of another design")
        simulator = _core.Simulator(*self._split(start.options))
        for name, values in by_name(start.inputs):
            simulator.set(name, values)
        for port in [None] if start.open is None else start.open:
            simulator.open(port)
        return simulator
