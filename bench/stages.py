"""Pieces of irregular circuits. Each comes with a plain model of the words that it gives.

A stage gives one word for each that it takes, in order, so its results do not depend on timing.
Only its latency does, on the word. `key` is any number, and sets a stage apart from its likes.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from checksums import WORD, Checksum
from sluice.build import Channel, apply, branch, choose, join, keep

MASK = 2**32 - 1


@dataclass(frozen=True)
class Stage:
    build: Callable[[Checksum, Channel], Channel]
    model: Callable[[int], int]


def same(word: int) -> int:
    return word


def odd(key: int) -> int:
    """An odd word that looks random."""
    return pow(0x9E3779B1, key + 1, 2**32)


def series(*stages: Stage) -> Stage:
    models = [stage.model for stage in stages if stage.model is not same]

    def build(b: Checksum, x: Channel) -> Channel:
        for stage in stages:
            x = stage.build(b, x)
        return x

    def model(x: int) -> int:
        for step in models:
            x = step(x)
        return x

    return Stage(build, models[0] if len(models) == 1 else model)


WIRE = Stage(lambda _, x: x, same)
REGISTER = Stage(lambda _, x: x.buffered(), same)


def fifo(depth: int) -> Stage:
    return Stage(lambda b, x: b.fifo(x, depth), same)


def buffer(kind: str, slots: int = 1) -> Stage:
    """One of Dynamatic's."""
    latency = slots if kind.startswith("SHIFT") else int("_DV" in kind)
    form = f"buffer $, bufferType = {kind}, numSlots = {slots}, dvLatency = {latency} : <i32>"
    return Stage(lambda b, x: b.f.op(form, [x], [WORD])[0], same)


def scale(key: int) -> Stage:
    """A product, which takes four cycles in Dynamatic's dialect."""
    factor = odd(key)
    return Stage(lambda _, x: x * factor, lambda x: x * factor & MASK)


def stir(key: int) -> Stage:
    """Mixes the low bits into the high ones, which branches look at, with no latency."""
    shift, step = 5 + key % 11, odd(key)
    return Stage(
        lambda _, x: (x ^ x << shift) + step,
        lambda x: ((x ^ x << shift) + step) & MASK,
    )


def either(chance: float, taken: Stage, other: Stage, room: int = 0) -> Stage:
    """An if-else. With `room`, a FIFO of that depth lets several words be in its arms."""
    bound = int(chance * 2**32)

    def build(b: Checksum, x: Channel) -> Channel:
        condition = x < bound
        true, false = branch(condition, x)
        select = b.fifo(condition, room)
        return choose(select, taken.build(b, true), other.build(b, false))

    return Stage(build, lambda x: taken.model(x) if x < bound else other.model(x))


def spin(key: int, chance: float) -> Stage:
    """A loop that keeps a word for one more cycle with that chance."""
    bound, step = int(chance * 2**32), odd(key)

    def build(b: Checksum, x: Channel) -> Channel:
        later, back = b.f.feedback("i1"), b.f.feedback(WORD)
        x = choose(later, back, x)
        x = (x << 8) + x + step
        again = x < bound
        later.connect(again.delayed())
        stay, leave = branch(again, x)
        back.connect(stay.buffered())
        return leave

    def model(x: int) -> int:
        # The generator has a full period, so the loop ends.
        while (x := (257 * x + step) & MASK) < bound:
            pass
        return x

    return Stage(build, model)


def total(values: Sequence[Channel]) -> Channel:
    """A tree of adders."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    return total(values[:half]) + total(values[half:])


def lanes(stages: Sequence[Stage]) -> Stage:
    """A fork into the stages, and the sum of what they give."""
    models = [stage.model for stage in stages]
    return Stage(
        lambda b, x: total([stage.build(b, x) for stage in stages]),
        lambda x: sum([model(x) for model in models]) & MASK,
    )


def joined_lanes(stages: Sequence[Stage]) -> Stage:
    """As `lanes`, with one join over them all."""

    def build(b: Checksum, x: Channel) -> Channel:
        ends = [stage.build(b, x) for stage in stages]
        return total(ends) + b.f.op("constant $ {value = 0 : i32} : i32", [join(ends)], [WORD])[0]

    return Stage(build, lanes(stages).model)


def divide(key: int, bits: int) -> Stage:
    """Divides a number of that width, made from the word, by another."""
    wide, factor = f"ui{bits}", pow(odd(key), 5, 1 << (bits - 32))

    def build(b: Checksum, x: Channel) -> Channel:
        return (x.to(wide) * factor / b.fifo((x >> 7 | 1).to(wide), 4)).to(WORD)

    return Stage(build, lambda x: x * factor // (x >> 7 | 1) & MASK)


def call(*functions: str) -> Stage:
    """Functions of the C library, one after another. The last must give less than 2,000."""

    def build(b: Checksum, x: Channel) -> Channel:
        real = x.to("f64") + 2
        for name in functions:
            real = apply(f"math.{name}", real)
        return x ^ (real * 1e6).to("i32").to(WORD)

    def model(x: int) -> int:
        real = reduce(lambda value, name: float(getattr(math, name)(value)), functions, x + 2.0)
        return (x ^ int(real * 1e6)) & MASK

    return Stage(build, model)


def countdown(b: Checksum, count: Channel) -> tuple[Channel, Channel]:
    """For each of `count` turns: whether one came before it, and whether one follows."""
    back, later = b.f.feedback(WORD), b.f.feedback("i1")
    left = choose(later, back, count) - 1
    more = left != 0
    back.connect(keep(more, left).buffered())
    later.connect(more.delayed())
    return later, more


def generate(b: Checksum, count: Channel, seed: Channel) -> Channel:
    """So many words of a xorshift generator, one in each cycle if they are taken."""
    later, more = countdown(b, count)
    back = b.f.feedback(WORD)
    x = choose(later, back, seed | 1)
    x ^= x << 13
    x ^= x >> 17
    x ^= x << 5
    back.connect(keep(more, x).buffered())
    return x.buffered()


def generated(count: int, seed: int) -> Iterator[int]:
    x = seed | 1
    for _ in range(count):
        x ^= x << 13 & MASK
        x ^= x >> 17
        x ^= x << 5 & MASK
        yield x


def collect(
    b: Checksum, count: Channel, first: Channel, words: Channel, ordered: bool = True
) -> Channel:
    """The checksum of so many words: 33 times that before plus the word, or else their sum."""
    later, more = countdown(b, count)
    back = b.f.feedback(WORD)
    before = choose(later, back, first)
    if ordered:
        before = (before << 5) + before
    stay, leave = branch(more, before + words.buffered())
    back.connect(stay.buffered())
    return leave


def run(b: Checksum, seed: Channel, stage: Stage) -> Channel:
    """The checksum of `n` random words that have passed through the stage."""
    return collect(b, b.n, seed, stage.build(b, generate(b, b.n, seed)))


def run_model(n: int, seed: int, model: Callable[[int], int]) -> int:
    checksum = seed
    for word in generated(n, seed):
        checksum = (33 * checksum + model(word)) & MASK
    return checksum
