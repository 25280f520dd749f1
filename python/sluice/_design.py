"""A loaded circuit, and the commands on it."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from . import _core
from ._convert import FOREVER, Options, by_name, from_values, patterns_of, to_options, to_values
from ._results import Layouts, Outcome, Profile, Record, Report, Sizing, Verification, records
from ._run import Run

Inputs = Mapping[str, Any] | Mapping[int, Any] | None
Externals = Mapping[str, tuple[Callable[..., Any], int]]
File = str | os.PathLike[str]
OF_CIRCUIT = frozenset(_core.circuit_options())
NAMING_FILES = ("out", "save_case", "vcd", "html")
VARIANTS_KEPT = 16


def call_external(
    function: Callable[..., Any], arguments: list[_core.Values]
) -> list[_core.Values]:
    answer = function(*map(from_values, arguments))
    return [
        to_values(value)
        for value in (() if answer is None else answer if isinstance(answer, tuple) else (answer,))
    ]


class Design:
    """A circuit from `load` or `parse`. It never changes, and can be shared or pickled.

    Each command takes the inputs by name, and the options of the command line as keywords.
    """

    def __init__(
        self,
        text: bytes | None,
        name: str,
        options: Options,
        externals: Externals,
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
        externals: Externals,
        more: tuple[tuple[str, str], ...],
    ) -> _core.Design:
        bodies = {
            key: (partial(call_external, body), latency)
            for key, (body, latency) in externals.items()
        }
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

    def _split(self, keywords: Mapping[str, Any]) -> tuple[_core.Design, Options]:
        """An option that changes the circuit, such as `latency`, gives a variant of the design."""
        if not keywords:
            return self._loaded, []
        options = to_options(keywords)
        changes = tuple(option for option in options if option[0] in OF_CIRCUIT)
        return self._variant(changes), [option for option in options if option[0] not in OF_CIRCUIT]

    def _job(self, inputs: Inputs, keywords: Mapping[str, Any]) -> _core.Job:
        job = _core.Job(*self._split(keywords))
        for name, values in by_name(inputs):
            job.set(name, values)
        return job

    def simulate(self, inputs: Inputs = None, **options: Any) -> Outcome:
        """Runs the circuit once. A deadlock or a fault is the outcome's status."""
        return Outcome(self._job(inputs, options).simulate(None), self._layouts)

    def simulate_many(
        self,
        runs: Iterable[Inputs],
        each: Iterable[Mapping[str, Any]] | None = None,
        *,
        threads: int | None = None,
        **options: Any,
    ) -> list[Outcome]:
        """A run for each set of inputs, on all cores. `each` has more options for each of them."""
        inputs = list(runs)
        for name in NAMING_FILES:
            if len(inputs) > 1 and options.get(name):
                raise ValueError(f"all runs would write the same file; give {name} in `each`")
        work = list(zip(inputs, [{}] * len(inputs) if each is None else each, strict=True))
        count, stop = threads or len(os.sched_getaffinity(0)), _core.Stop()

        def simulate(one: tuple[Inputs, Mapping[str, Any]]) -> Outcome:
            return Outcome(self._job(one[0], {**options, **one[1]}).simulate(stop), self._layouts)

        with ThreadPoolExecutor(count) as pool:
            try:
                return list(pool.map(simulate, work))
            finally:
                stop.set()

    def profile(self, inputs: Inputs = None, *, html: File = "", **options: Any) -> Profile:
        """Says what limits each loop and the whole run."""
        return Profile(self._job(inputs, options).profile(os.fspath(html)), self._layouts)

    def size(
        self,
        inputs: Inputs = None,
        *,
        output: File = "",
        target_cycles: int | None = None,
        **options: Any,
    ) -> Sizing:
        """Finds as few slots as will do."""
        return Sizing(self._job(inputs, options).size(os.fspath(output), target_cycles))

    def races(self, inputs: Inputs = None, **options: Any) -> list[Record]:
        """The pairs of accesses, and of tokens at a merge, whose order nothing keeps."""
        return list(self.simulate(inputs, races=True, **options).races)

    def verify(
        self, inputs: Inputs = None, *, against: "Design | File | None" = None, **options: Any
    ) -> Verification:
        """Looks for a timing or an input under which the run fails: `assert design.verify()`."""
        if isinstance(against, Design):
            return Verification(self._job(inputs, options).verify(against._split(options)[0]))
        return Verification(self._job(inputs, {**options, "against": against}).verify(None))

    def trace(
        self,
        inputs: Inputs = None,
        *,
        channels: str | Sequence[str] = (),
        cycles: range = range(FOREVER),
        stalls: bool = False,
        accesses: str = "",
        **options: Any,
    ) -> Outcome:
        """Lists the `tokens` of the channels that match some patterns, or a memory's `accesses`."""
        if cycles.step != 1 or not 0 <= cycles.start < cycles.stop:
            raise ValueError("cycles must be a range of steps of 1, from 0 or later, and not empty")
        wanted = patterns_of(channels), cycles.start, cycles.stop - 1, stalls, accesses
        return Outcome(self._job(inputs, options).trace(*wanted), self._layouts)

    def state(
        self,
        inputs: Inputs = None,
        *,
        at: int | str,
        channels: str | Sequence[str] = (),
        **options: Any,
    ) -> Outcome:
        """Gives the `channels`, `holds`, `queues` and `registers` of one cycle."""
        return Outcome(
            self._job(inputs, options).state(str(at), patterns_of(channels)), self._layouts
        )

    def debug(self, inputs: Inputs = None, **options: Any) -> Run:
        """A run that has been gone through once, at its fault or its hang, or else at cycle 0."""
        simulator, said = self._job(inputs, options).debug()
        for diagnostic in records(said):
            if diagnostic.severity != "note":
                warnings.warn(diagnostic.message, stacklevel=2)
        return Run(simulator)

    def why(
        self, inputs: Inputs = None, *, of: str, depth: int | None = None, **options: Any
    ) -> Outcome:
        """Gives the `steps` by which a result, `MEMORY[INDEX]` or `CHANNEL@TOKEN` came about."""
        return Outcome(self._job(inputs, options).why(of, depth), self._layouts)

    def bench(self, inputs: Inputs = None, **options: Any) -> Outcome:
        """Gives the speed of each of the `engines`."""
        return Outcome(self._job(inputs, options).bench(), self._layouts)

    def start(
        self,
        inputs: Inputs = None,
        *,
        open: Sequence[str] | None = None,
        vcd: File | None = None,
        **options: Any,
    ) -> Run:
        """A run to drive. The ports in `open`, by default all, are left to the caller."""
        simulator = _core.Simulator(*self._split(options))
        for name, values in by_name(inputs):
            simulator.set(name, values)
        for port in [None] if open is None else open:
            simulator.open(port)
        if vcd is not None:
            simulator.waveform(os.fspath(vcd))
        return Run(simulator)


def load(path: File, *, externals: Externals | None = None, **options: Any) -> Design:
    """From a file or a Dynamatic output folder. `externals` has `(function, latency)` by name.

    A pickled design has the text of a file, but only the path of a folder.
    """
    try:
        text = None if Path(path).is_dir() or "vectors" in options else Path(path).read_bytes()
    except OSError:
        text = None  # the library says why
    return Design(text, os.fspath(path), to_options(options), dict(externals or {}))


def parse(text: str, *, externals: Externals | None = None, **options: Any) -> Design:
    """The same from the text of a circuit."""
    return Design(text.encode(), "<text>", to_options(options), dict(externals or {}))


def check(path: File, *, dot: File = "", **options: Any) -> Report:
    """Parses and verifies every function of a file, and runs nothing. `dot` gets its graph."""
    return Report(_core.check(os.fspath(path), to_options(options), os.fspath(dot)))


def test(path: File, *more: File, **options: Any) -> dict[str, str]:
    """Runs the cases of folders and files. Gives by path why each fails, or "" if it passes."""
    paths = [os.fspath(each) for each in (path, *more)]
    answers = _core.test(paths, to_options(options))
    if not answers:
        raise ValueError(f"there is no case in {', '.join(paths)}")
    for case, (_, diagnostics) in answers.items():
        for diagnostic in records(diagnostics):
            if diagnostic.severity == "warning":
                warnings.warn(f"{case}: {diagnostic.message}", stacklevel=2)
    return {case: failure for case, (failure, _) in answers.items()}


def diff(good: Design | File, bad: Design | File, inputs: Inputs = None, **options: Any) -> Report:
    """If the outcomes differ, `first` is the op of `bad` that is to blame."""
    one, other = (each if isinstance(each, Design) else load(each) for each in (good, bad))
    return Report(one._job(inputs, options).diff(other._split(options)[0]))
