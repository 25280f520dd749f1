"""Functions of Python that stand for the external functions of a circuit."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Integral
from typing import Any

from . import _core
from ._convert import from_values, to_values


@dataclass(frozen=True)
class External:
    """A pipeline that calls `function` for each set of tokens, at most every `interval` cycles.

    A class gets an instance for each run, which is what is called and may keep a state. A
    generator gives any number of tokens for one call, one in each cycle.
    """

    function: Callable[..., Any]
    latency: int = 1
    _: KW_ONLY
    interval: int = 1

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"an external needs a function, not {type(self.function).__name__}")
        for name, cycles in (("latency", self.latency), ("interval", self.interval)):
            if not isinstance(cycles, Integral) or not 0 <= int(cycles) < 2**63:
                raise TypeError(f"the {name} of an external is a number of cycles, not {cycles!r}")

    @property
    def is_per_run(self) -> bool:
        """A class such as `int` is a plain function, since its instances cannot be called."""
        kind = self.function
        return isinstance(kind, type) and any("__call__" in vars(base) for base in kind.__mro__)

    @property
    def yields(self) -> bool:
        own = self.function
        method = inspect.getattr_static(own if self.is_per_run else type(own), "__call__", None)
        return any(map(inspect.isgeneratorfunction, (own, method)))


Externals = Mapping[str, External | Callable[..., Any] | tuple[Callable[..., Any], int]]


def externals_of(given: Externals | None) -> dict[str, External]:
    def one(name: str, value: Any) -> External:
        if isinstance(value, tuple | list) and len(value) == 2:
            return External(*value)
        if not isinstance(value, External) and not callable(value):
            raise TypeError(f"the external {name} needs a function, or a function and a latency")
        return value if isinstance(value, External) else External(value)

    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"externals are a dict of functions by name, not {type(given).__name__}")
    return {str(name): one(name, value) for name, value in (given or {}).items()}


def _call(
    function: Callable[..., Any], yields: bool, arguments: list[_core.Values]
) -> list[_core.Values]:
    """A tuple has the results, or the fields of the only one."""

    def results_of(answer: Any) -> tuple[Any, ...]:
        return () if answer is None else answer if isinstance(answer, tuple) else (answer,)

    answer = function(*map(from_values, arguments))
    if not yields:
        return [to_values(value) for value in results_of(answer)]
    rows = [results_of(each) or (0,) for each in answer]
    if len(set(map(len, rows))) > 1:
        raise TypeError("each yield of an external must have the same number of results")
    return [to_values(list(column)) for column in zip(*rows, strict=True)]


def body_of(external: External) -> _core.External:
    per_run, yields = external.is_per_run, external.yields

    def make() -> Callable[[list[_core.Values]], list[_core.Values]]:
        return partial(_call, external.function() if per_run else external.function, yields)

    return _core.External(make, per_run, yields, int(external.latency), int(external.interval))
