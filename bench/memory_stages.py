"""Stages around memories, whose words do not depend on the order in which ports are served."""

from collections.abc import Sequence

from builder import CONTROL, WORD, Builder, Circt, Dynamatic, Value, listed
from stages import MASK, Stage, odd, total

BITS = 4  # of an address within a lane's own part of a memory
PART = 1 << BITS


def own_address(b: Builder, x: Value, part: int) -> Value:
    return b.binary("ori", b.binary("shrui", x, 32 - BITS), part * PART)


def own_index(x: int, part: int) -> int:
    return x >> (32 - BITS) | part * PART


def shared_memory(lanes: Sequence[Stage[Circt]]) -> Stage[Circt]:
    """After each lane, a load and a store port of one memory add the word to a random bin."""
    words = [0] * (len(lanes) * PART)

    def build(b: Circt, x: Value) -> Value:
        data, stored, loaded = ([b.wire(t) for _ in lanes] for t in (WORD, CONTROL, CONTROL))
        stores: list[Value] = []
        loads, sums = [], []
        for i, lane in enumerate(lanes):
            word = lane.build(b, x)
            address = b.convert("index_cast", own_address(b, word, i), "index")
            old, request = b.wire(WORD), b.wire("index")
            operands = listed([data[i], b.primed(stored[i])])
            b.define([old, request], "load [", address, "] ", *operands, " : index, i32")
            new = b.register(b.binary("addi", old, word))
            port = [b.wire(WORD), b.wire("index")]
            operands = listed([new, b.register(loaded[i])])
            b.define(port, "store [", b.register(address), "] ", *operands, " : index, i32")
            stores += port
            loads.append(request)
            sums.append(b.fifo(new, 2))
        inputs, outputs = [*stores, *loads], [*data, *stored, *loaded]
        b.define(
            outputs,
            *(f"memory[ld = {len(lanes)}, st = {len(lanes)}] (", *listed(inputs)),
            f") {{id = 0 : i32, lsq = false}} : memref<{len(words)}xi32>, ",
            f"({b.full_types(inputs)}) -> ({b.full_types(outputs)})",
        )
        return total(b, sums)

    def model(x: int) -> int:
        result = 0
        for i, lane in enumerate(lanes):
            word = lane.model(x)
            index = own_index(word, i)
            words[index] = (words[index] + word) & MASK
            result += words[index]
        return result & MASK

    return Stage(build, model)


class Controller:
    """A `mem_controller`. Ports read a table in its first half, and write to parts of their own."""

    def __init__(self, ports: int) -> None:
        self._bits = (ports * PART - 1).bit_length()  # of an address in either half
        self._words = [odd(i) for i in range(1 << self._bits)] + [0] * (1 << self._bits)
        self._operands: list[Value] = []
        self._loaded: list[Value] = []

    def port(self, number: int) -> Stage[Dynamatic]:
        """Adds a word of the table, and stores the sum."""
        shift, part = 32 - self._bits, number + (1 << self._bits) // PART
        words, narrow = self._words, f"i{self._bits + 1}"

        def build(b: Dynamatic, x: Value) -> Value:
            self._loaded.append(b.wire(WORD))
            address = b.convert("trunci", b.binary("shrui", b.binary("shli", x, 8), shift), narrow)
            request, found = b.access("load", address, self._loaded[-1])
            new = b.register(b.binary("addi", found, b.fifo(x, 4)))
            target = b.convert("trunci", own_address(b, new, part), narrow)
            count = b.constant(1, WORD, b.pulse(x))
            self._operands += [count, request, *b.access("store", target, new)]
            return new

        def model(x: int) -> int:
            new = (x + words[(x << 8 & MASK) >> shift]) & MASK
            words[own_index(new, part)] = new
            return new

        return Stage(build, model)

    def around(self, stage: Stage[Dynamatic]) -> Stage[Dynamatic]:
        """The stage that has all the ports, with the controller."""

        def build(b: Dynamatic, x: Value) -> Value:
            result = stage.build(b, x)
            array, start, end = b.array(self._words)
            blocks = ", ".join(f"{i} : i32" for i in range(len(self._loaded)))
            b.define(
                [*self._loaded, end],
                *("mem_controller", *array, start, " (", *listed(self._operands), ") ", b.done),
                f" {{connectedBlocks = [{blocks}]}} : ",
                f"({b.full_types(self._operands)}) -> ({b.full_types(self._loaded)})",
            )
            return result

        return Stage(build, stage.model)


def queue(bits: int, delay: Stage[Dynamatic]) -> Stage[Dynamatic]:
    """`a[k] = delay(a[i] + a[j] + x)` at random places, behind a load-store queue of its own."""
    words = [odd(i) for i in range(1 << bits)]
    shifts, last = (3, 11, 19), len(words) - 1

    def build(b: Dynamatic, x: Value) -> Value:
        i, j, k = (
            b.fifo(b.convert("trunci", b.binary("shrui", x, shift), f"i{bits}"), 4)
            for shift in shifts
        )
        loaded = [b.wire(WORD), b.wire(WORD)]
        request_i, first = b.access("load", i, loaded[0])
        request_j, second = b.access("load", j, loaded[1])
        new = delay.build(b, total(b, [b.fifo(x, 8), first, second]))
        array, start, end = b.array(words)
        group = b.register(b.pulse(x))
        inputs = [start, group, request_i, request_j, *b.access("store", k, new), b.done]
        b.define(
            [*loaded, end],
            *("lsq", *array, "(", *listed(inputs), ") {groupSizes = [3 : i32]} : "),
            f"({b.full_types(inputs)}) -> ({b.full_types([*loaded, end])})",
        )
        return new

    def model(x: int) -> int:
        i, j, k = (x >> shift & last for shift in shifts)
        words[k] = delay.model((x + words[i] + words[j]) & MASK)
        return words[k]

    return Stage(build, model)
