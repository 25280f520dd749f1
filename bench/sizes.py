"""Writes circuits in two sizes, of which the second has ten times the parts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from checksums import Checksum
from memory_stages import Controller, queue, shared_memory
from sluice.build import Channel, branch, merge
from stages import (
    MASK,
    REGISTER,
    WIRE,
    collect,
    either,
    fifo,
    generate,
    generated,
    lanes,
    scale,
    series,
    stir,
)
from stress import Design, case, design, late


def stages(count: int) -> Design:
    """Loops and if-elses in a row."""
    detours = (either(0.3, series(scale(i), fifo(3)), WIRE, 2) for i in range(count))
    return design(
        Checksum("circt"),
        series(*(series(late(i, 0.3), d, REGISTER) for i, d in enumerate(detours))),
    )


def memory(count: int) -> Design:
    """Lanes that share one memory, and use it at random times."""
    return design(
        Checksum("circt"), shared_memory([series(fifo(2), late(i, 0.5)) for i in range(count)])
    )


def dispatcher(count: int) -> Design:
    """Workers that each take a word when it is theirs, and a tree of merges behind them."""
    b = Checksum("circt")
    workers = [series(fifo(2), late(i, 0.5), late(i + count, 0.5)) for i in range(count)]

    def gather(words: list[Channel]) -> Channel:
        if len(words) == 1:
            return words[0]
        return merge([gather(words[::2]), gather(words[1::2])]).buffered()

    word, done = generate(b, b.n, b.seed), []
    bounds = [2**32 * (i + 1) // count for i in range(count - 1)]
    for worker, bound in zip(workers[:-1], bounds, strict=True):
        own, rest = branch(word < bound, word)
        done.append(worker.build(b, own))
        word = rest.buffered()
    done.append(workers[-1].build(b, word))
    checksum = collect(b, b.n, b.seed, gather(done), ordered=False)

    def model(n: int, seed: int) -> int:
        results = (
            workers[sum(x >= bound for bound in bounds)].model(x) for x in generated(n, seed)
        )
        return (seed + sum(results)) & MASK

    return Design(b, checksum, model)


def controller(count: int) -> Design:
    """Lanes that contend for the turns of one mem_controller."""
    shared = Controller(count)
    paths = [
        series(stir(i), fifo(4), either(0.8 / count, shared.port(i), WIRE, 4), REGISTER)
        for i in range(count)
    ]
    return design(Checksum("dynamatic"), shared.around(lanes(paths)))


def queues(count: int) -> Design:
    """Load-store queues with random conflicts, one after another."""
    paths = (
        series(stir(i), fifo(4), either(0.5, queue(4, REGISTER), WIRE, 16), REGISTER)
        for i in range(count)
    )
    return design(Checksum("dynamatic"), series(*paths))


# Each with the parts of the smaller one, and the n of both.
FAMILIES: dict[Callable[[int], Design], tuple[int, int]] = {
    stages: (6, 200_000),
    memory: (5, 100_000),
    dispatcher: (5, 300_000),
    controller: (5, 200_000),
    queues: (3, 150_000),
}


def write(folder: Path, family: Callable[[int], Design]) -> list[Path]:
    """Writes both circuits, and gives their cases."""
    parts, n = FAMILIES[family]
    cases = []
    for count in (parts, 10 * parts):
        name, made = f"{family.__name__}{count}", family(count)
        (folder / f"{name}.mlir").write_text(made.circuit.finish(made.checksum))
        cases.append(folder / f"{name}.json")
        cases[-1].write_text(case(partial(family, count), n))
    return cases
