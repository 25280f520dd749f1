"""What the generated circuits have in common: each turns `n` and `seed` into a checksum."""

from sluice.build import Channel, Module, branch, join

WORD = "ui32"


def signed(number: int, bits: int = 32) -> int:
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


class Checksum:
    """Such a circuit, in a dialect of the builder."""

    def __init__(self, dialect: str) -> None:
        self.is_circt = dialect == "circt"
        self._module = Module(dialect)
        self.f = self._module.function("checksum")
        self.n = self.f.input("n", WORD)
        self.seed = self.f.input("seed", WORD)
        self.arrays: dict[str, list[int]] = {}
        self._memory_ends: list[Channel] = []
        self._done: Channel | None = None

    def fifo(self, value: Channel, depth: int) -> Channel:
        return value.buffered(depth) if self.is_circt else value.fifo(depth)

    def done(self) -> Channel:
        """A control token once the checksum is known."""
        if self._done is None:
            self._done = self.f.feedback("none")
        return self._done

    def array(self, words: list[int]) -> tuple[Channel, Channel, Channel]:
        """A new array argument of Dynamatic's, with its start, and its end to connect."""
        name = f"m{len(self.arrays)}"
        self.arrays[name] = words
        self._memory_ends.append(self.f.feedback("none"))
        memref = self.f.memref(name, len(words), "i32")
        return memref, self.f.input(f"{name}_start", "none"), self._memory_ends[-1]

    def finish(self, checksum: Channel) -> str:
        """The text of the circuit."""
        start = self.f.input("start", "none")
        checksum = checksum.to("i32")
        if self._done is not None:
            self._done.connect(pulse(checksum).buffered())
        if self.is_circt:
            results = [checksum, join([checksum, start])]
        else:
            results = [checksum.buffered(), *self._memory_ends, start]
        for i, result in enumerate(results):
            self.f.output(f"out{i}", result)
        return self._module.text(locations=False)


def pulse(value: Channel) -> Channel:
    """A control token for each token of the value."""
    return branch(value == value, value.function.source())[0]
