"""Writes ten irregular circuits that are meant to make the engine slow, each with two cases.

X.json is about 300 million unit-cycles of work, and X.short.json a twentieth of that. What they
expect comes from a plain model of the circuit, which knows nothing of timing.
"""

import argparse
import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from checksums import Checksum, signed
from memory_stages import Controller, queue, shared_memory
from sluice.build import Channel, branch, merge
from stages import (
    MASK,
    REGISTER,
    WIRE,
    Stage,
    buffer,
    call,
    collect,
    divide,
    either,
    fifo,
    generate,
    generated,
    joined_lanes,
    lanes,
    run,
    run_model,
    scale,
    series,
    spin,
    stir,
)

SEED = 60435
SHORTER = 20


@dataclass(frozen=True)
class Design:
    circuit: Checksum
    checksum: Channel
    model: Callable[[int, int], int]  # of n and seed; it also updates the circuit's arrays


def design(b: Checksum, *phases: Stage) -> Design:
    """Runs `n` words through each phase in turn, seeded by the checksum of the one before."""
    checksum = b.seed
    for phase in phases:
        checksum = run(b, checksum, phase).buffered()
    return Design(
        b, checksum, lambda n, seed: reduce(lambda s, p: run_model(n, s, p.model), phases, seed)
    )


def late(key: int, chance: float) -> Stage:
    """Holds up words at random, and independently of the stages around it."""
    return series(stir(key), spin(key, chance), REGISTER)


def unbuffered(key: int, length: int) -> Stage:
    """If-elses in a row, with no buffer anywhere."""
    keys = range(key, key + 2 * length, 2)
    return series(*(either(0.5, stir(k), stir(k + 1)) for k in keys))


def ports() -> Design:
    """One memory with 24 load and 24 store ports, which are used at random times."""
    return design(
        Checksum("circt"), shared_memory([series(fifo(2), late(i, 0.5)) for i in range(24)])
    )


def crossbar() -> Design:
    """A 16 x 16 butterfly of merges with random routes, into slow outputs and an arbiter tree."""
    b, levels = Checksum("circt"), 4
    width = 1 << levels
    inputs = [scale(i) for i in range(width)]
    outputs = [late(i, 0.88) for i in range(width)]

    def arbitrate(values: Sequence[Channel]) -> Channel:
        if len(values) == 1:
            return values[0]
        return merge([arbitrate(values[::2]), arbitrate(values[1::2])]).buffered()

    word = generate(b, b.n, b.seed)
    links = [b.fifo(stage.build(b, word), 2) for stage in inputs]
    for bit in (1 << level for level in range(levels)):
        routes = [branch(x & bit << (32 - levels) == 0, x) for x in links]
        links = [
            merge([routes[j][bool(i & bit)] for j in (i, i ^ bit)]).buffered() for i in range(width)
        ]
    arrived = arbitrate([stage.build(b, x) for stage, x in zip(outputs, links, strict=True)])
    checksum = collect(b, b.n * width, b.seed, arrived, ordered=False)

    def model(n: int, seed: int) -> int:
        sent = (stage.model(x) for x in generated(n, seed) for stage in inputs)
        return (seed + sum(outputs[x >> (32 - levels)].model(x) for x in sent)) & MASK

    return Design(b, checksum, model)


def phases() -> Design:
    """24 irregular stages that are active one after another, some with long unbuffered runs."""

    def phase(i: int) -> Stage:
        middle = either(0.3, series(scale(i), fifo(3)), WIRE, 2) if i % 3 else unbuffered(i, 12)
        return series(late(i, 0.4), middle, late(i + 50, 0.4))

    return design(Checksum("circt"), *map(phase, range(24)))


def rare() -> Design:
    """16 detours, each taken by one word in 4,000 to 64,000, beside a mildly irregular path."""

    def detour(i: int) -> Stage:
        slow = series(REGISTER, late(i, 0.9), either(0.5, series(stir(i), fifo(4)), WIRE))
        return series(scale(i), either(1 / (4000 * (i + 1)), slow, WIRE), REGISTER)

    return design(Checksum("circt"), series(late(20, 0.2), *map(detour, range(16))))


def calls() -> Design:
    """Math functions and a division of 128 bits, each behind a filter that passes 1 word in 32."""
    costly: list[Stage] = [
        call("log", "sqrt", "exp"),
        call("sin", "atan", "tanh"),
        divide(0, 128),
    ]
    filtered = (
        series(scale(i), either(1 / 32, series(stage, fifo(3)), WIRE), REGISTER)
        for i, stage in enumerate(costly)
    )
    return design(Checksum("circt"), series(*filtered))


def wide() -> Design:
    """A fork into 200 lanes that stall at random, and a join of them all: nothing is ever idle."""
    paths = [
        series(scale(i), fifo(2), spin(i, 0.3), either(0.4, fifo(2), stir(i), 1), stir(i), fifo(2))
        for i in range(200)
    ]
    return design(Checksum("circt"), joined_lanes(paths))


def deep() -> Design:
    """FIFOs of up to 512 slots, shift registers and dividers, all with random occupancy."""

    def section(i: int) -> Stage:
        pipeline = series(divide(i, 64), buffer("SHIFT_REG_BREAK_DV", 24 + 16 * i))
        return series(
            buffer("FIFO_BREAK_DV", 16 << i),
            late(i, 0.5),
            either(0.4, pipeline, series(scale(i), fifo(100)), 200),
            buffer("SHIFT_REG_BREAK_DV", 40),
        )

    return design(Checksum("dynamatic"), series(*map(section, range(6)), late(9, 0.5)))


def halves() -> Design:
    """Long runs whose buffers cut only valid, only ready or nothing, between random stalls."""
    valid, ready = buffer("ONE_SLOT_BREAK_DV"), buffer("ONE_SLOT_BREAK_R")
    cuts = [valid, ready, buffer("FIFO_BREAK_DV", 2), buffer("FIFO_BREAK_NONE", 2)]

    def stretch(i: int, cut: Stage) -> Stage:
        keys = range(20 * i, 20 * i + 12)
        steps = (series(lanes([series(stir(k), cut), series(cut, cut)]), cut) for k in keys)
        return series(spin(i, 0.35), *steps, unbuffered(i, 3))

    stretches = (stretch(i, cut) for i, cut in enumerate(cuts))
    return design(Checksum("dynamatic"), series(*stretches, spin(9, 0.35)))


def controller() -> Design:
    """One mem_controller, for whose turns 24 load and 24 store ports contend at random."""
    memory = Controller(24)
    paths = [
        series(stir(i), fifo(4), either(0.15, memory.port(i), WIRE, 4), REGISTER) for i in range(24)
    ]
    return design(Checksum("dynamatic"), memory.around(lanes(paths)))


def queues() -> Design:
    """Six load-store queues with random conflicts, each used by half of the words."""
    delays = [REGISTER, scale(0), late(0, 0.4)]
    paths = [
        series(stir(i), fifo(4), either(0.5, queue(3 + i, delays[i % 3]), WIRE, 16), REGISTER)
        for i in range(6)
    ]
    return design(Checksum("dynamatic"), series(lanes(paths[:3]), lanes(paths[3:])))


# Each with its n.
CIRCUITS: dict[Callable[[], Design], int] = {
    ports: 82_000,
    crossbar: 14_000,
    phases: 880,
    rare: 240_000,
    calls: 1_470_000,
    wide: 11_000,
    deep: 280_000,
    halves: 105_000,
    controller: 57_000,
    queues: 155_000,
}


def case(make: Callable[[], Design], n: int) -> str:
    fresh = make()  # a model keeps its memories' words

    def arrays() -> dict[str, list[int]]:
        return {name: list(map(signed, words)) for name, words in fresh.circuit.arrays.items()}

    inputs: dict[str, object] = {"n": n, "seed": SEED, **arrays()}
    expect = {"status": "finished", "results": [signed(fresh.model(n, SEED))], "memories": arrays()}
    return json.dumps({"inputs": inputs, "expect": expect, "oracle": "a model in Python"}) + "\n"


def write(folder: Path, make: Callable[[], Design]) -> tuple[Path, Path]:
    """Writes a circuit, and gives its long case and its short one."""
    name, made = make.__name__, make()
    text = made.circuit.finish(made.checksum)
    (folder / f"{name}.mlir").write_text(f"// {inspect.getdoc(make)}\n{text}")
    long, short = folder / f"{name}.json", folder / f"{name}.short.json"
    long.write_text(case(make, CIRCUITS[make]))
    short.write_text(case(make, CIRCUITS[make] // SHORTER))
    return long, short


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for make in CIRCUITS:
        write(folder, make)


if __name__ == "__main__":
    main()
