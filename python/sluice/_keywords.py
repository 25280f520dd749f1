"""The keywords of each command. They are the options of the command line, with `_` for `-`."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

from . import _core
from ._reports import Error

File = str | os.PathLike[str]
Several = str | Sequence[str]
Cycles = str | range
LIBRARY = {name.replace("-", "_"): group for name, group in _core.options()}


class KeywordError(Error, TypeError):
    """A keyword that the command does not have."""


class Keywords:
    options: dict[str, Any]
    """Those of the library that were given, in their order."""


@dataclass(kw_only=True)
class OfCircuit(Keywords):
    top: str | None = None
    top_level_function: str | None = None
    part: int | None = None
    link: File | Sequence[File] | None = None
    rtl: File | Sequence[File] | None = None
    units: Literal["checked", "builtin", "rtl"] | None = None
    dialect: str | None = None
    channel_depth: int | None = None
    buffer_all: bool | None = None
    latency: Mapping[str, int] | Several | None = None
    slots: Mapping[str, int] | Several | None = None
    room: Mapping[str, int] | Several | None = None
    fifo: Literal["seq", "transparent"] | None = None
    hdl: Literal["vhdl", "verilog"] | None = None
    hardware_faults: bool | None = None
    unsigned: bool | None = None
    lsq_depth: int | Sequence[int] | Mapping[str, Sequence[int]] | str | None = None


@dataclass(kw_only=True)
class OfRun(OfCircuit):
    case: File | Sequence[File] | None = None
    vectors: File | None = None
    random: bool | None = None
    seed: int | None = None
    tokens: Mapping[str, int] | Several | None = None
    stall: Mapping[str, Any] | Several | None = None
    pause: Mapping[str, Any] | Several | None = None
    drain: bool | None = None
    memory_latency: Mapping[str, int | Cycles] | Several | None = None
    memory: Mapping[str, Mapping[str, int] | str] | Several | None = None
    load_port: Mapping[str, Several] | Several | None = None
    store_port: Mapping[str, Several] | Several | None = None
    max_cycles: int | None = None
    engine: str | None = None


@dataclass(kw_only=True)
class OfChecks(Keywords):
    unordered: Several | None = None
    races: bool | None = None
    expect: Literal["values", "all"] | None = None


@dataclass(kw_only=True)
class OfVerdict(Keywords):
    fail_on: Several | None = None


@dataclass(kw_only=True)
class OfSimulation(OfVerdict, OfChecks, OfRun):
    out: Mapping[str, File] | Several | None = None
    sim_out: File | None = None
    save_case: File | None = None
    vcd: File | None = None
    vcd_channels: Several | None = None
    vcd_cycles: Cycles | None = None
    vcd_around: str | None = None
    vcd_span: int | None = None
    vcd_occupancy: bool | None = None
    html: File | None = None
    html_cycles: Cycles | None = None
    html_around: str | None = None
    html_span: int | None = None
    transfers: bool | None = None
    runner: bool | None = None


@dataclass(kw_only=True)
class OfSizing(OfVerdict, OfChecks, OfRun):
    queues: bool | None = None
    pareto: bool | None = None
    pareto_out: File | None = None
    keep: Several | None = None


@dataclass(kw_only=True)
class OfSearch(Keywords):
    vary: Several | None = None
    against: Any = None
    range: Mapping[str, Any] | Several | None = None
    trials: int | None = None
    seconds: float | None = None
    jobs: int | None = None
    shard: str | None = None


P = ParamSpec("P")
Given = TypeVar("Given", bound=Keywords)
Owner = TypeVar("Owner")
Result = TypeVar("Result")


def _with_parameters(
    parameters: Callable[..., Keywords], command: str, body: Callable[..., Any], leading: int | None
) -> Any:
    """So many positional arguments go to the body as they are; with None, all as a tuple."""
    own = inspect.signature(body)
    listed = inspect.signature(parameters).parameters

    @functools.wraps(body)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - listed.keys():
            try:
                _core.require_obeyed(command, name.replace("_", "-"))
            except Error as error:
                raise KeywordError(*error.args) from None
        try:
            given = parameters(*(() if leading is None else arguments[leading:]), **keywords)
        except TypeError as error:
            raise TypeError(f"{body.__name__}() {str(error).partition('() ')[2]}") from None
        given.options = {k: v for k, v in keywords.items() if k in LIBRARY or k == "case"}
        return body(arguments, given) if leading is None else body(*arguments[:leading], given)

    first = list(own.parameters.values())[:-1]
    if leading is None:
        first = [first[0].replace(kind=inspect.Parameter.VAR_POSITIONAL, annotation=File)]
    vars(call)["__signature__"] = own.replace(parameters=[*first, *listed.values()])
    return call


def method(
    parameters: Callable[P, Given], command: str
) -> Callable[[Callable[[Owner, Given], Result]], Callable[Concatenate[Owner, P], Result]]:
    """Gives a method the fields of a dataclass as its parameters. Its body gets that dataclass."""
    return functools.partial(_with_parameters, parameters, command, leading=1)


def function(
    parameters: Callable[P, Given], command: str
) -> Callable[[Callable[[Given], Result]], Callable[P, Result]]:
    """The same for a function."""
    return functools.partial(_with_parameters, parameters, command, leading=0)


def on_paths(
    parameters: Callable[..., Given], command: str
) -> Callable[[Callable[[tuple[File, ...], Given], Result]], Callable[..., Result]]:
    """The same for a function that takes any number of paths first."""
    return functools.partial(_with_parameters, parameters, command, leading=None)
