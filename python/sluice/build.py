"""Writes circuits. A channel is a stream of tokens, and an operator on channels is a unit.

module = build.Module()
f = module.function("difference")
x = f.input("x", "i32")
f.output("y", x - x.delayed())
module.design().simulate({"x": [1, 4, 9]})
"""

from . import _core
from ._core import (
    Channel,
    Function,
    Memory,
    Nest,
    apply,
    branch,
    choose,
    compare,
    counters,
    join,
    keep,
    loop,
    maximum,
    merge,
    minimum,
    select,
    tuple_of,
    vector_of,
)
from ._design import Design
from ._files import Binding, design_of
from ._keywords import method

__all__ = [
    "Channel",
    "Function",
    "Memory",
    "Module",
    "Nest",
    "apply",
    "branch",
    "choose",
    "compare",
    "counters",
    "join",
    "keep",
    "loop",
    "maximum",
    "merge",
    "minimum",
    "select",
    "tuple_of",
    "vector_of",
]


class Module(_core.Module):
    """Functions, of which the top one is the one that has no instance."""

    @method(Binding, "simulate")
    def design(self, given: Binding) -> Design:
        """The circuit as it is now. Its errors and reports have the lines of the program."""
        return design_of(self.text().encode(), _core.built, given)
