"""Times sluice and Verilator as whole processes, and checks their answers."""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"
SLUICE = ROOT / "build" / "sluice"


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    answer: dict[str, Any]

    @property
    def rate(self) -> float:
        return float(self.answer["cycles"]) / self.seconds


def timed(command: Sequence[object]) -> tuple[float, int, str]:
    """The seconds, the exit status and the output of a process."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        status = subprocess.call([str(word) for word in command], stdout=output)
        seconds = time.perf_counter() - start
        output.seek(0)
        return seconds, status, output.read()


def run_sluice(*arguments: object, memory: bool = False, status: int = 0) -> Run:
    """Runs a command, which fails if a case's expectations do not hold."""
    command = [SLUICE, *arguments, "--json", "--quiet"]
    with tempfile.NamedTemporaryFile("w+") as peak:
        # A child of this process would count Python's own memory, so a small program starts it.
        meter = ["time", "--quiet", "--format=%M", f"--output={peak.name}"] if memory else []
        seconds, code, output = timed([*meter, *command])
        if code != status:
            sys.exit(f"exit status {code} from {' '.join(map(str, command))}\n{output[-2000:]}")
        return Run(seconds, int(peak.read() or 0) / 1024, json.loads(output))


def circuit_of(case: Path) -> Path:
    return case.with_name(case.name.split(".")[0] + ".mlir")


def answer_case(case: Path, repeats: int = 1) -> Run:
    """The median run of a case, whose expectations sluice checks."""
    runs = [run_sluice("simulate", circuit_of(case), "--case", case) for _ in range(repeats)]
    if runs[0].answer["checked"] == 0:
        sys.exit(f"{case} expects nothing")
    return sorted(runs, key=lambda run: run.seconds)[repeats // 2]


def run_for_a_second(case: Path, count: str) -> tuple[Run, int]:
    """Raises the input `count` until the run takes a second. Gives that run, and the count."""
    inputs = json.loads(case.read_text())["inputs"]
    while True:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump({"inputs": inputs}, file)
            file.flush()
            run = run_sluice("simulate", circuit_of(case), "--case", file.name, memory=True)
        if run.seconds >= 1 or inputs[count] == 2**31 - 1:
            return run, inputs[count]
        inputs[count] = min(2**31 - 1, math.ceil(inputs[count] * min(30, 1.2 / run.seconds)))


def verilate(case: Path, cache: Path) -> dict[str, float]:
    """Verilator's times for a case. The script checks its cycles and results."""
    script = CORPUS / "bench" / "verilate.py"
    _, status, output = timed([sys.executable, script, case, "--cache", cache])
    if status:
        sys.exit(f"Verilator failed on {case}")
    return {key: float(value) for key, value in json.loads(output).items()}


def geometric_mean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    return math.exp(sum(logs) / len(logs))


def row(*cells: object) -> None:
    """Prints a row of a Markdown table."""
    print(f"| {cells[0]!s:<16} | " + " | ".join(f"{cell!s:>12}" for cell in cells[1:]) + " |")
    sys.stdout.flush()


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    print(f"|{'-' * 18}|" + f"{'-' * 13}:|" * (len(columns) - 1))
