"""Stages around memories, whose words do not depend on the order in which ports are served."""

from collections.abc import Sequence

from checksums import WORD, Checksum, pulse
from sluice.build import Channel
from stages import MASK, Stage, odd, total

BITS = 4  # of an address within a lane's own part of a memory
PART = 1 << BITS


def own_address(x: Channel, part: int) -> Channel:
    return x >> (32 - BITS) | part * PART


def own_index(x: int, part: int) -> int:
    return x >> (32 - BITS) | part * PART


def shared_memory(lanes: Sequence[Stage]) -> Stage:
    """After each lane, a load and a store port of one memory add the word to a random bin."""
    words = [0] * (len(lanes) * PART)

    def build(b: Checksum, x: Channel) -> Channel:
        memory, sums = b.f.memory(len(words), WORD), []
        for i, lane in enumerate(lanes):
            word = lane.build(b, x)
            address = own_address(word, i).to("i32").to("index")
            stored = b.f.feedback("none")
            old, loaded = memory.load_after(stored.delayed(), address)
            new = (old + word).buffered()
            stored.connect(memory.store_after(loaded.buffered(), address.buffered(), new))
            sums.append(b.fifo(new, 2))
        return total(sums)

    def model(x: int) -> int:
        result = 0
        for i, lane in enumerate(lanes):
            word = lane.model(x)
            index = own_index(word, i)
            words[index] = (words[index] + word) & MASK
            result += words[index]
        return result & MASK

    return Stage(build, model)


def signless(channel: Channel) -> str:
    return f"<{channel.type.lstrip('u')}>"


def signature(inputs: Sequence[Channel], outputs: Sequence[Channel]) -> str:
    def full(x: Channel) -> str:
        return "!handshake.control<>" if x.type == "none" else f"!handshake.channel{signless(x)}"

    return " -> ".join(f"({', '.join(map(full, side))})" for side in (inputs, outputs))


def access(name: str, address: Channel, data: Channel) -> list[Channel]:
    """Dynamatic's load, whose data comes from the memory, or its store."""
    types = f"{signless(address)}, {signless(data)}"
    form = f"{name}[$] $ : {types}, {types}"
    return address.function.op(form, [address, data], [address.type, data.type])


def serve(form: str, operands: Sequence[Channel], results: Sequence[Channel]) -> None:
    """Adds a memory's interface, whose results are feedback channels."""
    given = operands[0].function.op(form, operands, [result.type for result in results])
    for result, source in zip(results, given, strict=True):
        result.connect(source)


class Controller:
    """A `mem_controller`. Ports read a table in its first half, and write to parts of their own."""

    def __init__(self, ports: int) -> None:
        self._bits = (ports * PART - 1).bit_length()  # of an address in either half
        self._words = [odd(i) for i in range(1 << self._bits)] + [0] * (1 << self._bits)
        self._operands: list[Channel] = []
        self._loaded: list[Channel] = []

    def port(self, number: int) -> Stage:
        """Adds a word of the table, and stores the sum."""
        shift, part = 32 - self._bits, number + (1 << self._bits) // PART
        words, narrow = self._words, f"i{self._bits + 1}"

        def build(b: Checksum, x: Channel) -> Channel:
            self._loaded.append(b.f.feedback(WORD))
            request, found = access("load", (x << 8 >> shift).to(narrow), self._loaded[-1])
            new = (found + x.fifo(4)).buffered()
            count = b.f.op("constant $ {value = 1 : i32} : <>, <i32>", [pulse(x)], ["i32"])
            store = access("store", own_address(new, part).to(narrow), new)
            self._operands += [*count, request, *store]
            return new

        def model(x: int) -> int:
            new = (x + words[(x << 8 & MASK) >> shift]) & MASK
            words[own_index(new, part)] = new
            return new

        return Stage(build, model)

    def around(self, stage: Stage) -> Stage:
        """The stage that has all the ports, with the controller."""

        def build(b: Checksum, x: Channel) -> Channel:
            result = stage.build(b, x)
            array, start, end = b.array(self._words)
            blocks = ", ".join(f"{i} : i32" for i in range(len(self._loaded)))
            serve(
                f"mem_controller[$ : {array.type}] $ ({', '.join('$' * len(self._operands))}) $ "
                f"{{connectedBlocks = [{blocks}]}} : {signature(self._operands, self._loaded)}",
                [array, start, *self._operands, b.done()],
                [*self._loaded, end],
            )
            return result

        return Stage(build, stage.model)


def queue(bits: int, delay: Stage) -> Stage:
    """`a[k] = delay(a[i] + a[j] + x)` at random places, behind a load-store queue of its own."""
    words = [odd(i) for i in range(1 << bits)]
    shifts, last = (3, 11, 19), len(words) - 1

    def build(b: Checksum, x: Channel) -> Channel:
        i, j, k = ((x >> shift).to(f"i{bits}").fifo(4) for shift in shifts)
        loaded = [b.f.feedback(WORD), b.f.feedback(WORD)]
        request_i, first = access("load", i, loaded[0])
        request_j, second = access("load", j, loaded[1])
        new = delay.build(b, total([x.fifo(8), first, second]))
        array, start, end = b.array(words)
        group = pulse(x).buffered()
        inputs = [start, group, request_i, request_j, *access("store", k, new), b.done()]
        types = signature(inputs, [*loaded, end])
        form = f"lsq[$ : {array.type}] (*) {{groupSizes = [3 : i32]}} : {types}"
        serve(form, [array, *inputs], [*loaded, end])
        return new

    def model(x: int) -> int:
        i, j, k = (x >> shift & last for shift in shifts)
        words[k] = delay.model((x + words[i] + words[j]) & MASK)
        return words[k]

    return Stage(build, model)
