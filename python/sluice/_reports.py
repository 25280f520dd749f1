"""What commands give back."""

import html
import inspect
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from . import _core, records
from ._convert import from_values
from .records import Record, diagnostics_of, hints_of, typed

# How a memory of plain words is to be seen: its name, and NumPy's type, shape and order.
Layouts = tuple[tuple[str, str, tuple[int, ...], str], ...]


class Error(Exception):
    """Bad input, or what sluice does not model. `status` tells which."""

    def __init__(self, rendered: bytes, status: str, diagnostics: str) -> None:
        super().__init__(rendered, status, diagnostics)
        self.status = status
        self.diagnostic = diagnostics_of(diagnostics)[0]

    def __str__(self) -> str:
        return str(self.args[0].decode(errors="replace").strip())


class CircuitWarning(UserWarning):
    """What the program would print as a warning."""


def warn(
    diagnostics: Iterable[records.Diagnostic],
    prefix: str = "",
    severities: Sequence[str] = ("warning",),
) -> None:
    """Gives the warnings among them at the first line outside this package."""
    for each in diagnostics:
        if each.severity not in severities:
            continue
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        place = f" ({each.file}:{each.line})" if each.file else ""
        warnings.warn(prefix + each.message + place, CircuitWarning, stacklevel=level)


def table_of(rows: Sequence[Mapping[str, Any]], columns: Iterable[str]) -> str:
    """As HTML."""
    names = list(columns)

    def line(tag: str, cells: Iterable[Any]) -> str:
        texts = (html.escape("" if cell is None else str(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", map(row.get, names)) for row in rows)
    return f"<table>{line('th', names)}{body}</table>"


class Report:
    """What a command has found. The keys of its `--json` are attributes, as in `loops[0].ii`."""

    def __init_subclass__(cls) -> None:
        for name in inspect.get_annotations(cls):
            key = cached_property(partial(Report._key, name=name))
            key.__set_name__(cls, name)
            setattr(cls, name, key)

    def __init__(self, report: _core.Report) -> None:
        self._report = report
        self.status: str = report.status()
        """Such as "finished" or "deadlock"."""
        self.failed: bool = report.failed()
        """Whether an expectation does not hold, or `diff` has found something."""
        if report.warns():
            warn(self.diagnostics)

    def _key(self, name: str) -> Any:
        return self.json.get(name)

    @cached_property
    def diagnostics(self) -> list[records.Diagnostic]:
        """The notes, warnings and errors, with the cause of a deadlock."""
        return diagnostics_of(self._report.diagnostics())

    @cached_property
    def json(self) -> Record:
        """The keys of the command's `--json`."""
        hints = hints_of(type(self))
        keys = json.loads(self._report.json())
        return Record({key: typed(value, hints.get(key)) for key, value in keys.items()})

    @cached_property
    def _text(self) -> str:
        return self._report.text()

    def __repr__(self) -> str:
        said = [
            f"{each.severity}: {each.message}"
            for diagnostic in self.diagnostics
            for each in (diagnostic, *(diagnostic.notes or ()))
        ]
        return "\n".join([*said, self._text.rstrip()])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def __getstate__(self) -> dict[str, Any]:
        """What is lazy is worked out now, since the library's part stays behind."""
        lazy = [
            name
            for name in dir(type(self))
            if isinstance(getattr(type(self), name), cached_property)
        ]
        return {name: getattr(self, name) for name in ("status", "failed", *lazy)}


class OfRun(Report):
    """The keys that describe one run."""

    function: str
    dialect: str
    file: str
    still: int | None
    outputs: Record
    transfers: Record | None
    deadlock: records.Deadlock | None
    races: list[records.Race] | None
    imported: list[records.Imported] | None
    unchecked: list[records.Unit] | None
    same: int | None
    checked: int
    mismatches: list[records.Mismatch]


class Outcome(OfRun):
    """A report that has a run."""

    def __init__(self, report: _core.Report, layouts: Layouts = ()) -> None:
        super().__init__(report)
        self._layouts = layouts

    @cached_property
    def cycles(self) -> int:
        """For a deadlock, the first cycle in which nothing useful moves."""
        return self._report.cycles()

    @cached_property
    def slots(self) -> int:
        """Of all buffers."""
        return self._report.room()[0]

    @cached_property
    def bits(self) -> int:
        """Of the data in those slots."""
        return self._report.room()[1]

    @cached_property
    def results(self) -> dict[str, Any]:
        """By name: a number for a single token, and an array for a stream. Control is left out."""
        delivered = {name: self._report.result(name) for name in self._report.results()}
        return {
            name: from_values(values)
            for name, values in delivered.items()
            if values.type() != "none"
        }

    @cached_property
    def memories(self) -> dict[str, Any]:
        """By name, as arrays of each memory's type and shape."""
        words = {name: from_values(self._report.memory(name)) for name in self._report.memories()}
        for name, dtype, shape, order in self._layouts:
            words[name] = words[name].ravel().view(dtype).reshape(shape, order=order)
        return words


class Profile(Outcome):
    """A notebook shows its page."""

    loops: list[records.Loop]
    critical: list[records.Hop]
    remedy: records.Remedy | None
    guesses: list[records.Guesses]
    channels: list[records.Traffic]
    occupancy: list[records.Occupancy]
    left: list[records.Left]

    @cached_property
    def page(self) -> str:
        """The self-contained page that `--html` writes."""
        return self._report.page()

    def _repr_html_(self) -> str:
        style = "width:100%;height:720px;border:0"
        return f'<iframe srcdoc="{html.escape(self.page)}" style="{style}"></iframe>'


class Trace(Outcome):
    """It has one of the two."""

    tokens: list[records.Token]
    accesses: list[records.Access]


class Moment(Report):
    """One cycle of a run."""

    cycle: int
    channels: list[records.Offer]
    holds: list[records.Holding]
    queues: list[records.Queue]
    registers: list[records.Register]


class State(Moment, Outcome):
    """The same, with the outcome of the whole run."""


class Steps(Report):
    """How a value came about. The first is that value."""

    steps: list[records.Step]


class Explanation(Steps, Outcome):
    """The same, with the outcome of the whole run."""


class Speeds(Outcome):
    engines: list[records.Speed]


class Sizing(Report):
    before: records.Figures
    after: records.Figures
    changes: list[records.Change]
    simulations: int
    sized_for: str
    shuffled: list[records.Shuffle]
    pareto: list[records.Figures]

    @cached_property
    def circuit(self) -> str:
        """The text of the sized circuit, for `sluice.parse`."""
        return self._report.sized(None)

    @cached_property
    def circuits(self) -> list[str]:
        """Those of the points in `pareto`."""
        return [self._report.sized(point) for point in range(len(self.pareto))]


class Verification(OfRun):
    """It is true unless something has failed; its repr says what."""

    verdict: str
    claim: str
    trials: int
    skipped: int
    finding: records.Finding | None
    obstacles: list[records.Obstacle]
    coverage: records.Coverage
    cycles: int | None
    slots: int | None
    bits: int | None
    results: list[Any] | None
    memories: Record | None

    def __bool__(self) -> bool:
        return self.status == "finished" and not self.failed


class Diff(Report):
    first: records.Difference | None
    inner: records.Difference | None
    slower: records.Slower | None
    cycles: list[int]
    statuses: list[str]


class Check(Report):
    dialect: str
    units: int
    channels: int
