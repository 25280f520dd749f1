"""The commands that start from a file or a text."""

import os
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from . import _core, _keywords
from ._convert import to_options
from ._design import Design, Inputs
from ._externals import Externals, externals_of
from ._keywords import File, function
from ._reports import Check, Diff, warn
from .records import Case, diagnostics_of


@dataclass(kw_only=True)
class Binding(_keywords.OfRun):
    externals: Externals | None = None


@dataclass
class Loading(Binding):
    path: File


@dataclass
class Parsing(Binding):
    text: str


@dataclass
class Checking(_keywords.OfCircuit):
    path: File
    _: KW_ONLY
    dot: File = ""


@dataclass
class Comparing(_keywords.OfVerdict, _keywords.OfRun):
    good: Design | File
    bad: Design | File
    inputs: Inputs = None


@dataclass(kw_only=True)
class OfSuite(_keywords.OfSearch, _keywords.OfVerdict, _keywords.OfChecks, _keywords.OfRun):
    verify: bool | None = None


def design_of(text: bytes | None, name: str, given: Binding) -> Design:
    return Design(text, name, to_options(given.options), externals_of(given.externals))


@function(Loading, "simulate")
def load(given: Loading) -> Design:
    """From a file or a Dynamatic output folder. `externals` has functions by name.

    A pickled design has the text of a file, but only the path of a folder.
    """
    path = Path(given.path)
    try:
        text = None if path.is_dir() or given.vectors else path.read_bytes()
    except OSError:
        text = None  # the library says why
    return design_of(text, os.fspath(given.path), given)


@function(Parsing, "simulate")
def parse(given: Parsing) -> Design:
    """The same from the text of a circuit."""
    return design_of(given.text.encode(), "<text>", given)


@function(Checking, "check")
def check(given: Checking) -> Check:
    """Parses and verifies every function of a file, and runs nothing. `dot` gets its graph."""
    options = to_options(given.options)
    return Check(_core.check(os.fspath(given.path), options, os.fspath(given.dot)))


@function(Comparing, "diff")
def diff(given: Comparing) -> Diff:
    """If the outcomes differ, `first` is the op of `bad` that is to blame."""
    one, other = (x if isinstance(x, Design) else load(x) for x in (given.good, given.bad))
    return Diff(one._job(given.inputs, given.options).diff(other._split(given.options)[0]))


def _cases(paths: tuple[File, ...], given: OfSuite) -> list[Case]:
    names = [os.fspath(path) for path in paths]
    answers: list[tuple[dict[str, Any], str]] = _core.test(names, to_options(given.options))
    if not answers:
        raise ValueError(f"there is no case in {', '.join(names)}")
    for case, diagnostics in answers:
        warn(diagnostics_of(diagnostics), f"{case['name']}: ")
    return [Case(case) for case, _ in answers]


@_keywords.on_paths(OfSuite, "test")
def measure(paths: tuple[File, ...], given: OfSuite) -> list[Case]:
    """Runs the cases of folders and files. Gives a row for each, with its cycles and bits."""
    return _cases(paths, given)


@_keywords.on_paths(OfSuite, "test")
def test(paths: tuple[File, ...], given: OfSuite) -> dict[str, str]:
    """The same, but gives by path why each fails, or "" if it passes."""
    return {case.name: case.message for case in _cases(paths, given)}
