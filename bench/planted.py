"""Circuits that pass a plain run, each with one planted bug."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Bug:
    name: str
    text: str
    words: tuple[str, ...]  # for simulate and verify
    kind: str
    op: str | None  # that is to blame; a ring has several
    good: str | None = None

    def write(self, folder: Path) -> list[object]:
        """Gives the words for verify, of which the first is the circuit."""
        (folder / f"{self.name}.mlir").write_text(self.text)
        if self.good:
            (folder / f"{self.name}-good.mlir").write_text(self.good)
        against = ["--against", folder / f"{self.name}-good.mlir"] if self.good else []
        return [folder / f"{self.name}.mlir", *self.words, *against]


def function(body: str, kind: str = "i32", more: str = "") -> str:
    head = f'handshake.func @f(%x: {kind}{more}) -> {kind} attributes {{resNames = ["y"]}}'
    return f"{head} {{\n{body}\n  return %y : {kind}\n}}\n"


def stream(count: int, large: int | None = None) -> str:
    """Numbers below 100, of which a tenth are from 90 on; or else only the one at `large`."""
    draw = random.Random(count)
    numbers = [draw.randrange(100 if large is None else 90) for _ in range(count)]
    if large is not None:
        numbers[large] = 99
    return "--in=x=" + ",".join(map(str, numbers))


def two_ways(queue: int) -> str:
    """Large numbers wait beside the others, once the queue behind the merge is full."""
    return function(f"""  %k = arith.constant 90 : i32
  %large = arith.cmpi sge, %x, %k : i32
  %t, %f = cond_br %large, %x : i32
  %a = buffer [2] seq %t : i32
  %b = buffer [2] seq %f : i32
  %m, %way = control_merge %b, %a : i32, index
  %y = buffer [{queue}] fifo %m : i32""")


def ring_buffer(words: int, queue: int) -> str:
    """The writer laps the reader, if the queue of addresses holds more than the array does."""
    return function(f"""  %one = arith.constant 1 : index
  %mask = arith.constant {words - 1} : index
  %at = buffer [1] seq %next {{initValues = [0]}} : index
  %after = arith.addi %at, %one : index
  %next = arith.andi %after, %mask : index
  %s:2 = sync %x, %at : i32, index
  %go = join %s#0 : i32
  %word, %to = store [%s#1] %s#0, %go : index, i32
  %m:3 = memory [ld = 1, st = 1] (%word, %to, %from) {{id = 0 : i32, lsq = false}}
      : memref<{words}xi32>, (i32, index, index) -> (i32, none, none)
  %due = buffer [{queue}] fifo %s#1 : index
  %stored = buffer [{queue}] fifo %m#1 : none
  %read, %from = load [%due] %m#0, %stored : index, i32
  %y = buffer [1] seq %read : i32""")


def look_ahead(distance: int) -> str:
    """The multiplier must hold `distance` tokens, which it can only without too many bubbles."""
    return function(f"""  %no = arith.constant false
  %skip = buffer [{distance}] seq %no {{initValues = {[1] * distance}}} : i1
  %skipped, %later = cond_br %skip, %x : i32
  %square = arith.muli %x, %x : i32
  %y = arith.addi %square, %later : i32""")


def one_value(steps: str, number: int, on_hit: str = "%zero") -> str:
    """Gives its input, unless `steps` make the number of that."""
    return function(f"""{steps}
  %k = arith.constant {number} : i32
  %zero = arith.constant 0 : i32
  %hit = arith.cmpi eq, %v, %k : i32
  %y = arith.select %hit, {on_hit}, %x : i32""")


def with_constant(op: str, number: int) -> str:
    return f"  %c = arith.constant {number} : i32\n  %v = arith.{op} %x, %c : i32"


def of_timing() -> Iterator[Bug]:
    for queue, count in ((4, 60), (16, 120), (60, 300), (400, 900)):
        yield Bug(f"merge-{queue}", two_ways(queue), (stream(count),), "value", "control_merge")
    for queue, count, at in ((8, 200, 150), (200, 2000, 1234)):
        words: tuple[str, ...] = (stream(count, at),)
        yield Bug(f"merge-once-{queue}", two_ways(queue), words, "value", "control_merge")
    for size in (8, 32, 128, 512):
        yield Bug(
            f"lap-{size}", ring_buffer(size, size + 2), (stream(2 * size + 40),), "value", "load"
        )
    for distance, latency in ((3, 4), (3, 12), (6, 40), (2, 300)):
        words = (stream(40), f"--tokens=y={40 - distance}", f"--latency=muli={latency}")
        yield Bug(f"bubbles-{latency}", look_ahead(distance), words, "deadlock", None)


def of_inputs() -> Iterator[Bug]:
    for name, steps in (
        ("equal", with_constant("addi", 0)),
        ("sum", with_constant("addi", 123456789)),
        ("xor", with_constant("xori", 0x5BD1E995)),
        ("product", with_constant("muli", 1103515245)),
    ):
        bad, good = one_value(steps, 0x1BADCAFE), one_value(steps, 0x1BADCAFE, "%x")
        yield Bug(f"one-{name}", bad, (), "value", "select", good)
    for bad, good, number in (("shrui", "shrsi", 3), ("minui", "minsi", 50), ("remui", "remsi", 7)):
        texts = [function(with_constant(op, number).replace("%v", "%y")) for op in (bad, good)]
        yield Bug(bad, texts[0], (), "value", bad, texts[1])
    smaller = "  %less = arith.cmpf {}, %x, %z : f32\n  %y = arith.select %less, %x, %z : f32"
    texts = [function(smaller.format(test), "f32", ", %z: f32") for test in ("ult", "olt")]
    yield Bug("nan", texts[0], (), "value", "cmpf", texts[1])


BUGS = [*of_timing(), *of_inputs()]
