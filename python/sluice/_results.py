"""What commands give back."""

import html
import json
from functools import cached_property
from typing import Any

from . import _core
from ._convert import from_values

# How a memory of plain words is to be seen: its name, and NumPy's type, shape and order.
Layouts = tuple[tuple[str, str, tuple[int, ...], str], ...]


class Record(dict[str, Any]):
    """An object of the JSON output. Its keys are attributes too."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]


def records(text: str) -> Any:
    return json.loads(text, object_hook=Record)


class Error(Exception):
    """Bad input, or what sluice does not model. `status` tells which."""

    def __init__(self, rendered: bytes, status: str, diagnostics: str) -> None:
        super().__init__(rendered, status, diagnostics)
        self.status = status
        self.diagnostic: Record = records(diagnostics)[0]

    def __str__(self) -> str:
        return str(self.args[0].decode(errors="replace").strip())


class Report:
    """What a command has found. Every key of its `--json` is an attribute, as in `loops[0].ii`."""

    def __init__(self, report: _core.Report) -> None:
        self._report = report
        self.status: str = report.status()
        """Such as "finished" or "deadlock"."""
        self.failed: bool = report.failed()
        """Whether an expectation does not hold, or `diff` has found something."""

    @cached_property
    def diagnostics(self) -> list[Record]:
        """The notes, warnings and errors, with the cause of a deadlock."""
        return list(records(self._report.diagnostics()))

    @cached_property
    def json(self) -> Record:
        """The keys of the command's `--json`."""
        return Record(records(self._report.json()))

    @cached_property
    def _text(self) -> str:
        return self._report.text()

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key == "json":
            raise AttributeError(key)
        return getattr(self.json, key)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.json})

    def __repr__(self) -> str:
        said = [
            f"{each.severity}: {each.message}"
            for diagnostic in self.diagnostics
            for each in (diagnostic, *diagnostic.get("notes", ()))
        ]
        return "\n".join([*said, self._text.rstrip()])

    def __getstate__(self) -> dict[str, Any]:
        """What is lazy is worked out now, since the library's part stays behind."""
        lazy = [
            name
            for name in dir(type(self))
            if isinstance(getattr(type(self), name), cached_property)
        ]
        return {name: getattr(self, name) for name in ("status", "failed", *lazy)}


class Outcome(Report):
    """A report that has a run."""

    def __init__(self, report: _core.Report, layouts: Layouts = ()) -> None:
        super().__init__(report)
        self._layouts = layouts

    @cached_property
    def cycles(self) -> int:
        """For a deadlock, the first cycle in which nothing useful moves."""
        return self._report.cycles()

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
    """A run with `loops`, `critical` and the other tables. A notebook shows its page."""

    @cached_property
    def page(self) -> str:
        """The self-contained page that `--html` writes."""
        return self._report.page()

    def _repr_html_(self) -> str:
        style = "width:100%;height:720px;border:0"
        return f'<iframe srcdoc="{html.escape(self.page)}" style="{style}"></iframe>'


class Sizing(Report):
    """A report with `before`, `after` and `pareto`."""

    @cached_property
    def circuit(self) -> str:
        """The text of the sized circuit, for `sluice.parse`."""
        return self._report.sized()


class Verification(Report):
    """A report with a `verdict`. It is true unless something has failed; its repr says what."""

    def __bool__(self) -> bool:
        return self.status == "finished" and not self.failed
