"""The objects of the JSON output. Each is a dict, and has its keys as attributes too."""

import functools
import json
import types
import typing
from collections.abc import Callable
from typing import Any

_RESERVED = frozenset(dir(dict))


class Record(dict[str, Any]):
    """A key that an object lacks is None. One that is a word of Python has `_` after it."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        own = vars(self)
        own.update(dict.fromkeys(hints_of(type(self))))
        own.update(
            (key + "_" * (key in ("for", "from")), value)
            for key, value in self.items()
            if key not in _RESERVED
        )


hints_of: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


def typed(value: Any, hint: Any) -> Any:
    """JSON's value, with each object as the record that the hint names."""
    if isinstance(hint, types.UnionType):
        hint = typing.get_args(hint)[0]
    if isinstance(value, dict):
        kind = hint if isinstance(hint, type) and Record in hint.__mro__ else Record
        hints = hints_of(kind)
        return kind({key: typed(item, hints.get(key)) for key, item in value.items()})
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [typed(item, next(iter(typing.get_args(hint)), None)) for item in value]
    return value


class Diagnostic(Record):
    severity: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    notes: "list[Diagnostic] | None"


def diagnostics_of(text: str) -> list[Diagnostic]:
    return [typed(each, Diagnostic) for each in json.loads(text)]


class Unit(Record):
    name: str
    op: str
    line: int
    origin: str | None


class Wait(Record):
    unit: Unit
    for_: str
    channel: str
    on: Unit


class Cure(Record):
    channel: str
    slots: int


class Deadlock(Record):
    since: int
    waits: list[Wait]
    cure: Cure | None


class Race(Record):
    kind: str
    memory: str
    address: int
    first: Unit
    second: Unit
    cycles: list[int]
    delay: int
    channels: list[str] | None


class Imported(Record):
    unit: Unit
    why: str
    file: str


class Mismatch(Record):
    what: str
    expected: str
    actual: str


class Hop(Record):
    unit: Unit
    waits: str
    cycles: float


class Remedy(Record):
    options: list[str]
    cycles: int


class Limit(Record):
    kind: str
    units: list[Unit]
    hops: list[Hop]
    remedy: Remedy | None


class Cfdfc(Record):
    number: int
    blocks: list[int]
    throughput: float


class Loop(Record):
    header: Unit
    iterations: int
    entries: int
    ii: float
    ii_median: float
    cfdfcs: list[Cfdfc]
    limit: Limit


class Guesses(Record):
    unit: Unit
    right: int
    wrong: int
    dropped: int


class Traffic(Record):
    name: str
    transfers: int
    stalls: int
    idle: int


class Occupancy(Record):
    unit: Unit
    of: str
    highest: int
    capacity: int
    histogram: list[int]


class Left(Record):
    unit: Unit
    tokens: int


class Change(Record):
    channel: str
    from_: int
    to: int


class Depths(Record):
    unit: str
    from_: list[int]
    to: list[int]


class Figures(Record):
    status: str
    cycles: int
    slots: int
    entries: int
    bits: int
    queue_bits: int
    changes: list[Change]
    queues: list[Depths]
    file: str | None


class Shuffle(Record):
    before: Figures
    after: Figures


class Token(Record):
    channel: str
    token: int
    cycle: int
    value: Any
    state: str | None


class Access(Record):
    cycle: int
    kind: str
    unit: Unit
    address: int
    value: Any


class Step(Token):
    id: int
    unit: Unit
    from_: list[int]
    remark: str | None


class Offer(Record):
    name: str
    state: str
    value: Any


class Holding(Record):
    unit: Unit
    channel: str
    tokens: list[Any]


class Entry(Record):
    unit: Unit
    address: int | None
    value: Any
    waits: str


class Queue(Record):
    unit: Unit
    loads: list[Entry]
    stores: list[Entry]


class Register(Record):
    unit: Unit
    name: str
    value: int


class Speed(Record):
    engine: str
    cycles_per_second: float
    transfers_per_second: float


class Difference(Record):
    unit: Unit
    channel: str
    token: int
    cycle: int
    expected: Any
    actual: Any
    cause: str
    sure: bool


class Slower(Record):
    unit: Unit
    channel: str
    token: int
    cycles: list[int]


class Finding(Record):
    kind: str
    unit: Unit | None
    inputs: Record
    options: list[str]


class Obstacle(Record):
    unit: Unit | None
    why: str


class Unused(Record):
    channel: str
    line: int
    role: str


class Coverage(Record):
    channels: int
    used: int
    unused: list[str]
    places: list[Unused]


class Case(Record):
    name: str
    result: str
    status: str
    cycles: int | None
    slots: int | None
    bits: int | None
    warnings: int
    seconds: float
    message: str
