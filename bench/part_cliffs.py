"""Small changes to a circuit or a command that could cost a lot.

These have no recorded answers. So a shorter run must equal one on events, and a timed run must
equal the baseline's.
"""

import hashlib
import random
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from measure import CORPUS, LIMIT, Programs, Run, Turns, require_same, run_sluice, timed_output
from tables import Table, milliseconds, over_baseline

FOLDER = CORPUS / "cliffs"
RUNS = 5

Runner = Callable[[Sequence[object], Path], Run]  # of the arguments and the program


def answer(arguments: Sequence[object], program: Path) -> Run:
    stopped = any(str(word).startswith("--max-cycles") for word in arguments)
    return run_sluice(program, *arguments, status=LIMIT if stopped else 0)


def answer_and_waveform(arguments: Sequence[object], program: Path) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "waveform.vcd"
        run = answer([*arguments, f"--vcd={file}"], program)
        steps = file.read_bytes().split(b"$enddefinitions")[1].split(b"\n#")
    digest = hashlib.sha256()
    for step in steps:  # within which the order means nothing
        digest.update(b"\n".join(sorted(step.splitlines())))
    return replace(run, answer=run.answer | {"written": digest.hexdigest()})


def answer_in_a_file(arguments: Sequence[object], program: Path) -> Run:
    """For millions of results, which as JSON would take longer to print than to compute."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "out0.npy"
        seconds, text = timed_output([program, *arguments, f"--out=out0={file}", "--quiet"])
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
    cycles = re.findall(r"finished in ([\d,]+) cycles", text)[0].replace(",", "")
    return Run(seconds, 0, {"cycles": int(cycles), "written": digest})


@dataclass(frozen=True)
class Work:
    name: str
    timed: Sequence[object]
    shorter: Sequence[object]
    runner: Runner = answer


def cliff(name: str, timed: str, shorter: str, runner: Runner = answer) -> Work:
    command = ["simulate", FOLDER / f"{name}.mlir"]
    return Work(name, [*command, *timed.split()], [*command, *shorter.split()], runner)


def chain(name: str) -> Work:
    """The timed run is stopped before it has a result, so the shorter one runs to its end."""
    return cliff(name, "50000000 12345 --max-cycles=300000", "2000 12345")


def coupled(command: str) -> Work:
    folder = CORPUS / "bench"
    words = [command, folder / "coupled.mlir", "--case"]
    return Work(command, [*words, folder / "coupled.long.json"], [*words, folder / "coupled.json"])


def deep_bubbles(stages: int, folder: Path) -> Path:
    """`bubbles`, with its first stage repeated until it has so many."""
    text = (CORPUS / "bench-irregular" / "bubbles.mlir").read_text()
    constant = r" *%\w+ = source\n *%\w+ = constant .*\n"
    pattern = (
        rf"{constant} *%\w+ = arith.muli (%\w+),.*\n"
        rf"{constant} *%\w+ = arith.addi .*\n *(%\w+) = buffer .*\n"
    )
    found = list(re.finditer(pattern, text))
    if not found:
        sys.exit("bubbles.mlir has no stage to repeat")
    stage, taken, given = found[0].group(0, 1, 2)
    copies, last = [], taken
    for i in range(stages - len(found)):
        copy = re.sub(r"(%\w+)", rf"\1_{i}", stage)
        copies.append(copy.replace(f"{taken}_{i},", f"{last},"))
        last = f"{given}_{i}"
    file = folder / f"bubbles{stages}.mlir"
    file.write_text(text.replace(stage, "".join(copies) + stage.replace(f"{taken},", f"{last},")))
    return file


def waveform(stages: int, folder: Path) -> Work:
    """A few words in a deep pipeline, so that the waveform grows as the depth does."""
    timed, shorter = (
        ["simulate", deep_bubbles(depth, folder), 20, 12345] for depth in (stages, stages // 8)
    )
    return Work(f"--vcd, {stages:,}", timed, shorter, answer_and_waveform)


def stalled_pipe() -> Work:
    stalls = f"--stall=out0={random.Random(1).getrandbits(100_000):0100000b}"
    timed, shorter = (f"50000000 12345 --tokens=out0={n} {stalls}" for n in (5_000_000, 50_000))
    return cliff("pipe16", timed, shorter, answer_in_a_file)


def checked_turns(programs: Programs, work: Work) -> Turns:
    events = work.runner([*work.shorter, "--engine=event"], programs.program)
    default = work.runner(work.shorter, programs.program)
    require_same(f"events and the default, on {work.name},", events, default)
    return Turns(programs, work.name, partial(work.runner, work.timed))


def figures(turns: Turns) -> dict[str, str]:
    cycles = turns.run.answer["cycles"]
    return {"cycles": f"{cycles:,}", "sluice, ms": milliseconds(turns.run.seconds)}


def pairs(programs: Programs, folder: Path) -> None:
    table = Table(
        f"Twins, as whole processes (median of {RUNS}). The last are bubbles with so many stages,"
        " for which a linear time is a ratio of 4",
        "run",
    )
    for twins in [
        (chain("chain31"), chain("chain32")),
        (chain("chain16"), chain("chain16-two-1-slot")),
        (cliff("count-i64", "10000000", "200000"), cliff("count-i100", "10000000", "200000")),
        (coupled("simulate"), coupled("profile")),
        (waveform(1400, folder), waveform(5600, folder)),
    ]:
        first, second = (checked_turns(programs, work) for work in twins)
        for _ in range(RUNS):
            first.take()
            second.take()
        ratio = f"{second.run.seconds / first.run.seconds:.2f}"
        table.add(twins[0].name, figures(first), {"over its twin": ""}, over_baseline(first))
        table.add(twins[1].name, figures(second), {"over its twin": ratio}, over_baseline(second))


def singles(programs: Programs) -> None:
    table = Table(f"Dividers, queues and random stalls, as whole processes (median of {RUNS})")
    for work in [
        cliff("dyn_divide", "500000 12345", "50000 12345"),
        cliff("dyn_queues", "--random --in=n=200000", "--random --in=n=20000"),
        stalled_pipe(),
    ]:
        turns = checked_turns(programs, work).take(RUNS)
        rate = {"M cycles/s": f"{turns.run.rate / 1e6:.2f}"}
        table.add(work.name, figures(turns), rate, over_baseline(turns))


def cliffs(programs: Programs) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pairs(programs, Path(folder))
    singles(programs)
