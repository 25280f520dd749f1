"""Pieces of irregular circuits. Each comes with a plain model of the words that it gives.

A stage gives one word for each that it takes, in order, so its results do not depend on timing.
Only its latency does, on the word. `key` is any number, and sets a stage apart from its likes.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Generic, TypeVar

from builder import WORD, Builder, Circt, Dynamatic, Value

MASK = 2**32 - 1
XORSHIFT = (("shli", 13), ("shrui", 17), ("shli", 5))

B = TypeVar("B", bound=Builder, contravariant=True)


@dataclass(frozen=True)
class Stage(Generic[B]):
    build: Callable[[B, Value], Value]
    model: Callable[[int], int]


def same(word: int) -> int:
    return word


def odd(key: int) -> int:
    """An odd word that looks random."""
    return pow(0x9E3779B1, key + 1, 2**32)


def series(*stages: Stage[B]) -> Stage[B]:
    models = [stage.model for stage in stages if stage.model is not same]

    def build(b: B, x: Value) -> Value:
        for stage in stages:
            x = stage.build(b, x)
        return x

    def model(x: int) -> int:
        for step in models:
            x = step(x)
        return x

    return Stage(build, models[0] if len(models) == 1 else model)


WIRE = Stage[Builder](lambda _, x: x, same)
REGISTER = Stage[Builder](lambda b, x: b.register(x), same)


def fifo(depth: int) -> Stage[Builder]:
    return Stage(lambda b, x: b.fifo(x, depth), same)


def buffer(kind: str, slots: int = 1) -> Stage[Dynamatic]:
    return Stage(lambda b, x: b.buffer(x, kind, slots), same)


def scale(key: int) -> Stage[Builder]:
    """A product, which takes four cycles in Dynamatic's dialect."""
    factor = odd(key)
    return Stage(lambda b, x: b.binary("muli", x, factor), lambda x: x * factor & MASK)


def stir(key: int) -> Stage[Builder]:
    """Mixes the low bits into the high ones, which branches look at, with no latency."""
    shift, step = 5 + key % 11, odd(key)
    return Stage(
        lambda b, x: b.binary("addi", b.binary("xori", x, b.binary("shli", x, shift)), step),
        lambda x: ((x ^ x << shift) + step) & MASK,
    )


def either(chance: float, taken: Stage[B], other: Stage[B], room: int = 0) -> Stage[B]:
    """An if-else. With `room`, a FIFO of that depth lets several words be in its arms."""
    bound = int(chance * 2**32)

    def build(b: B, x: Value) -> Value:
        condition = b.compare("ult", x, bound)
        true, false = b.branch(condition, x)
        select = b.fifo(condition, room) if room else condition
        return b.mux(select, other.build(b, false), taken.build(b, true))

    return Stage(build, lambda x: taken.model(x) if x < bound else other.model(x))


def spin(key: int, chance: float) -> Stage[Builder]:
    """A loop that keeps a word for one more cycle with that chance."""
    bound, step = int(chance * 2**32), odd(key)

    def build(b: Builder, x: Value) -> Value:
        later, back = b.wire("i1"), b.wire(WORD)
        x = b.mux(later, x, back)
        x = b.binary("addi", b.binary("addi", b.binary("shli", x, 8), x), step)
        again = b.compare("ult", x, bound)
        b.primed(again, into=later)
        stay, leave = b.branch(again, x)
        b.register(stay, into=back)
        return leave

    def model(x: int) -> int:
        # The generator has a full period, so the loop ends.
        while (x := (257 * x + step) & MASK) < bound:
            pass
        return x

    return Stage(build, model)


def total(b: Builder, values: Sequence[Value]) -> Value:
    """A tree of adders."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    return b.binary("addi", total(b, values[:half]), total(b, values[half:]))


def lanes(stages: Sequence[Stage[B]]) -> Stage[B]:
    """A fork into the stages, and the sum of what they give."""
    models = [stage.model for stage in stages]
    return Stage(
        lambda b, x: total(b, [stage.build(b, x) for stage in stages]),
        lambda x: sum([model(x) for model in models]) & MASK,
    )


def joined_lanes(stages: Sequence[Stage[Circt]]) -> Stage[Circt]:
    """As `lanes`, with one join over them all."""

    def build(b: Circt, x: Value) -> Value:
        ends = [stage.build(b, x) for stage in stages]
        return b.binary("addi", total(b, ends), b.constant(0, WORD, b.join(ends)))

    return Stage(build, lanes(stages).model)


def divide(key: int, bits: int) -> Stage[Builder]:
    """Divides a number of that width, made from the word, by another."""
    wide, factor = f"i{bits}", pow(odd(key), 5, 1 << (bits - 32))

    def build(b: Builder, x: Value) -> Value:
        dividend = b.binary("muli", b.convert("extui", x, wide), factor)
        divisor = b.convert("extui", b.binary("ori", b.binary("shrui", x, 7), 1), wide)
        return b.convert("trunci", b.binary("divui", dividend, b.fifo(divisor, 4)), WORD)

    return Stage(build, lambda x: x * factor // (x >> 7 | 1) & MASK)


def call(*functions: str) -> Stage[Circt]:
    """Functions of the C library, one after another. The last must give less than 2,000."""

    def build(b: Circt, x: Value) -> Value:
        real = b.binary("addf", b.convert("uitofp", x, "f64"), 2.0)
        for name in functions:
            real = b.op("f64", f"math.{name} ", real, " : f64")
        return b.binary("xori", x, b.convert("fptosi", b.binary("mulf", real, 1e6), WORD))

    def model(x: int) -> int:
        real = reduce(lambda value, name: float(getattr(math, name)(value)), functions, x + 2.0)
        return (x ^ int(real * 1e6)) & MASK

    return Stage(build, model)


def countdown(b: Builder, count: Value) -> tuple[Value, Value]:
    """For each of `count` turns: whether one came before it, and whether one follows."""
    back = b.wire(WORD)
    later = b.wire("i1")
    left = b.binary("subi", b.mux(later, count, back), 1)
    more = b.compare("ne", left, 0)
    b.register(b.branch(more, left)[0], into=back)
    return b.primed(more, into=later), more


def generate(b: Builder, count: Value, seed: Value) -> Value:
    """So many words of a xorshift generator, one in each cycle if they are taken."""
    later, more = countdown(b, count)
    back = b.wire(WORD)
    x = b.mux(later, b.binary("ori", seed, 1), back)
    for name, shift in XORSHIFT:
        x = b.binary("xori", x, b.binary(name, x, shift))
    b.register(b.branch(more, x)[0], into=back)
    return b.register(x)


def generated(count: int, seed: int) -> Iterator[int]:
    x = seed | 1
    for _ in range(count):
        x ^= x << 13 & MASK
        x ^= x >> 17
        x ^= x << 5 & MASK
        yield x


def collect(b: Builder, count: Value, first: Value, words: Value, ordered: bool = True) -> Value:
    """The checksum of so many words: 33 times that before plus the word, or else their sum."""
    later, more = countdown(b, count)
    back = b.wire(WORD)
    before = b.mux(later, first, back)
    if ordered:
        before = b.binary("addi", b.binary("shli", before, 5), before)
    stay, leave = b.branch(more, b.binary("addi", before, b.register(words)))
    b.register(stay, into=back)
    return leave


def run(b: B, seed: Value, stage: Stage[B]) -> Value:
    """The checksum of `n` random words that have passed through the stage."""
    return collect(b, b.n, seed, stage.build(b, generate(b, b.n, seed)))


def run_model(n: int, seed: int, model: Callable[[int], int]) -> int:
    checksum = seed
    for word in generated(n, seed):
        checksum = (33 * checksum + model(word)) & MASK
    return checksum
