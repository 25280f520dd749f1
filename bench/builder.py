"""Writes a handshake function in CIRCT's dialect or Dynamatic's, and adds its forks and sinks."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

CONTROL = "none"
WORD = "i32"


@dataclass(frozen=True)
class Value:
    """A channel, which may be used any number of times, and before it is defined."""

    name: str
    type: str


Piece = str | Value  # of an op's text


def listed(values: Sequence[Value]) -> list[Piece]:
    pieces: list[Piece] = []
    for value in values:
        pieces += [", ", value]
    return pieces[1:]


class Builder(ABC):
    """A function of `n` and `seed`. The dialects fill in how each op is spelled."""

    dialect: str
    arithmetic: str  # the prefix of those ops

    def __init__(self) -> None:
        self._values: list[Value] = []
        self._ops: list[tuple[Sequence[Value], Sequence[Piece]]] = []
        self._arguments: dict[str, Value] = {}
        self.arrays: dict[str, list[int]] = {}
        self.n = self.argument("n", WORD)
        self.seed = self.argument("seed", WORD)

    @abstractmethod
    def short(self, type: str) -> str:
        """A type, as an op that implies a channel spells it."""

    @abstractmethod
    def source(self) -> Value: ...

    @abstractmethod
    def constant(self, number: int | float, type: str, trigger: Value | None = None) -> Value: ...

    @abstractmethod
    def register(self, value: Value, into: Value | None = None) -> Value:
        """A cycle of latency, which cuts both valid and ready."""

    @abstractmethod
    def primed(self, value: Value, into: Value | None = None) -> Value:
        """A register that starts with a zero in it."""

    @abstractmethod
    def fifo(self, value: Value, depth: int) -> Value: ...

    @abstractmethod
    def mux(self, select: Value, if_false: Value, if_true: Value) -> Value: ...

    @abstractmethod
    def branch(self, condition: Value, value: Value) -> tuple[Value, Value]:
        """The value where the condition holds, and where it does not."""

    @abstractmethod
    def finish(self, name: str, checksum: Value) -> str:
        """The text of the circuit."""

    def full(self, type: str) -> str:
        """A type, as a signature spells it."""
        return type

    def wire(self, type: str) -> Value:
        """A value that some op will define."""
        self._values.append(Value(f"%v{len(self._values)}", type))
        return self._values[-1]

    def argument(self, name: str, type: str) -> Value:
        self._arguments[name] = self.wire(type)
        return self._arguments[name]

    def define(self, results: Sequence[Value], *text: Piece) -> None:
        self._ops.append((results, text))

    def op(self, type: str, *text: Piece, into: Value | None = None) -> Value:
        result = into or self.wire(type)
        self.define([result], *text)
        return result

    def binary(self, name: str, left: Value, right: Value | int | float) -> Value:
        if not isinstance(right, Value):
            right = self.constant(right, left.type)
        result = "i1" if name.startswith("cmpi") else left.type
        operands = listed([left, right])
        return self.op(result, f"{self.arithmetic}{name} ", *operands, self.typed(left))

    def compare(self, predicate: str, left: Value, right: Value | int) -> Value:
        return self.binary(f"cmpi {predicate},", left, right)

    def convert(self, name: str, value: Value, type: str) -> Value:
        types = f"{self.typed(value)} to {self.short(type)}"
        return self.op(type, f"{self.arithmetic}{name} ", value, types)

    def merge(self, values: Sequence[Value]) -> Value:
        return self.op(values[0].type, "merge ", *listed(values), self.typed(values[0]))

    def typed(self, value: Value) -> str:
        return f" : {self.short(value.type)}"

    def full_types(self, values: Sequence[Value]) -> str:
        return ", ".join(self.full(value.type) for value in values)

    def function(self, name: str, results: Sequence[Value], *terminator: Piece) -> str:
        ops = [*self._ops, ([], terminator)]
        uses = Counter(piece for _, text in ops for piece in text if isinstance(piece, Value))
        taken = Counter[Value]()

        def spell(piece: Piece) -> str:
            if isinstance(piece, str):
                return piece
            taken[piece] += 1
            return piece.name if uses[piece] == 1 else f"{piece.name}f#{taken[piece] - 1}"

        def fan_out(values: Sequence[Value]) -> list[str]:
            return [
                f"{v.name}f:{uses[v]} = fork [{uses[v]}] {v.name}{self.typed(v)}"
                if uses[v]
                else f"sink {v.name}{self.typed(v)}"
                for v in values
                if uses[v] != 1
            ]

        arguments = list(self._arguments.values())
        lines = fan_out(arguments)
        for defined, text in ops:
            names = ", ".join(value.name for value in defined)
            lines += [(names and f"{names} = ") + "".join(map(spell, text)), *fan_out(defined)]
        signature = ", ".join(f"{value.name}: {self.full(value.type)}" for value in arguments)
        header = (
            f"handshake.func @{name}({signature}, ...) -> ({self.full_types(results)}) attributes "
            f"{{argNames = {json.dumps(list(self._arguments))}, "
            f"resNames = {json.dumps([f'out{i}' for i in range(len(results))])}}} {{"
        )
        return "\n  ".join([header, *lines]) + "\n}\n"


def signed(number: int, bits: int = 32) -> int:
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def literal(number: int | float, type: str) -> str:
    text = f"{number:e}" if isinstance(number, float) else signed(number, int(type[1:]))
    return f"{{value = {text} : {type}}}"


class Circt(Builder):
    dialect = "CIRCT"
    arithmetic = "arith."

    def short(self, type: str) -> str:
        return type

    def source(self) -> Value:
        return self.op(CONTROL, "source")

    def constant(self, number: int | float, type: str, trigger: Value | None = None) -> Value:
        trigger = trigger or self.source()
        return self.op(type, "constant ", trigger, f" {literal(number, type)} : {type}")

    def register(self, value: Value, into: Value | None = None) -> Value:
        return self.op(value.type, "buffer [1] seq ", value, self.typed(value), into=into)

    def primed(self, value: Value, into: Value | None = None) -> Value:
        rest = f" {{initValues = [0]}}{self.typed(value)}"
        return self.op(value.type, "buffer [1] seq ", value, rest, into=into)

    def fifo(self, value: Value, depth: int) -> Value:
        return self.op(value.type, f"buffer [{depth}] seq ", value, self.typed(value))

    def mux(self, select: Value, if_false: Value, if_true: Value) -> Value:
        inputs = listed([if_false, if_true])
        return self.op(if_true.type, "mux ", select, " [", *inputs, f"] : i1, {if_true.type}")

    def branch(self, condition: Value, value: Value) -> tuple[Value, Value]:
        results = self.wire(value.type), self.wire(value.type)
        self.define(results, "cond_br ", *listed([condition, value]), self.typed(value))
        return results

    def join(self, values: Sequence[Value]) -> Value:
        return self.op(CONTROL, "join ", *listed(values), f" : {self.full_types(values)}")

    def finish(self, name: str, checksum: Value) -> str:
        results = [checksum, self.join([checksum, self.argument("start", CONTROL)])]
        types = self.full_types(results)
        return self.function(name, results, "return ", *listed(results), f" : {types}")


class Dynamatic(Builder):
    dialect = "Dynamatic"
    arithmetic = ""

    def __init__(self) -> None:
        super().__init__()
        self.done = self.wire(CONTROL)  # a token once the checksum is known
        self._memory_ends: list[Value] = []

    def short(self, type: str) -> str:
        return "<>" if type == CONTROL else f"<{type}>"

    def full(self, type: str) -> str:
        if type.startswith("memref"):
            return type
        return f"!handshake.{'control' if type == CONTROL else 'channel'}{self.short(type)}"

    def source(self) -> Value:
        return self.op(CONTROL, "source : <>")

    def constant(self, number: int | float, type: str, trigger: Value | None = None) -> Value:
        trigger = trigger or self.source()
        return self.op(type, "constant ", trigger, f" {literal(number, type)} : <>, <{type}>")

    def buffer(self, value: Value, kind: str, slots: int = 1, into: Value | None = None) -> Value:
        latency = slots if kind.startswith("SHIFT") else int("_DV" in kind)
        options = f", bufferType = {kind}, numSlots = {slots}, dvLatency = {latency}"
        return self.op(value.type, "buffer ", value, options, self.typed(value), into=into)

    def register(self, value: Value, into: Value | None = None) -> Value:
        return self.buffer(self.buffer(value, "ONE_SLOT_BREAK_DV"), "ONE_SLOT_BREAK_R", into=into)

    def primed(self, value: Value, into: Value | None = None) -> Value:
        return self.op(value.type, "init ", self.register(value), self.typed(value), into=into)

    def fifo(self, value: Value, depth: int) -> Value:
        return self.buffer(value, "FIFO_BREAK_NONE", depth)

    def mux(self, select: Value, if_false: Value, if_true: Value) -> Value:
        data = self.short(if_true.type)
        types = f"] : <i1>, [{data}, {data}] to {data}"
        return self.op(if_true.type, "mux ", select, " [", *listed([if_false, if_true]), types)

    def branch(self, condition: Value, value: Value) -> tuple[Value, Value]:
        results = self.wire(value.type), self.wire(value.type)
        types = f" : <i1>, {self.short(value.type)}"
        self.define(results, "cond_br ", *listed([condition, value]), types)
        return results

    def pulse(self, value: Value) -> Value:
        """A control token for each token of the value."""
        return self.branch(self.compare("eq", value, value), self.source())[0]

    def access(self, name: str, address: Value, data: Value) -> tuple[Value, Value]:
        """A load, whose data comes from the memory, or a store."""
        results = self.wire(address.type), self.wire(data.type)
        types = f"<{address.type}>, <{data.type}>"
        self.define(results, f"{name}[", address, "] ", data, f" : {types}, {types}")
        return results

    def array(self, words: list[int]) -> tuple[list[Piece], Value, Value]:
        """A new array argument: how its interface names it, its start, and its end."""
        name = f"m{len(self.arrays)}"
        self.arrays[name] = words
        memref = self.argument(name, f"memref<{len(words)}xi32>")
        self._memory_ends.append(self.wire(CONTROL))
        start = self.argument(f"{name}_start", CONTROL)
        return ["[", memref, f" : {memref.type}] "], start, self._memory_ends[-1]

    def finish(self, name: str, checksum: Value) -> str:
        self.register(self.pulse(checksum), into=self.done)
        results = [self.register(checksum), *self._memory_ends, self.argument("start", CONTROL)]
        types = ", ".join(self.short(value.type) for value in results)
        return self.function(name, results, "end ", *listed(results), f" : {types}")
