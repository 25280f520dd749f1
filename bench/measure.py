"""Times sluice and Verilator as whole processes, and checks their answers."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"
LIMIT = 4  # the exit status of a run that --max-cycles stops
BASELINE_SECONDS = 5  # a baseline that has used this much on one job takes no more turns at it
OUTCOME = ("status", "cycles", "results", "outputs", "memories", "transfers")
# Another release may explain the same outcome, or spell its waveform, in another way.
EXPLAINED = (*OUTCOME, "loops", "written")


@dataclass(frozen=True)
class Programs:
    """The sluice that is measured, and perhaps an older one to do the same work."""

    program: Path
    baseline: Path | None


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    answer: dict[str, Any]

    @property
    def rate(self) -> float:
        return float(self.answer["cycles"]) / self.seconds


Job = Callable[[Path], Run]  # some work, for whichever sluice it is given


def timed(command: Sequence[object], may_fail: bool = False) -> tuple[float, int, str]:
    """The seconds, the exit status and the output of a process. One that may fail is not heard."""
    errors = subprocess.DEVNULL if may_fail else None
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        status = subprocess.call([str(word) for word in command], stdout=output, stderr=errors)
        seconds = time.perf_counter() - start
        output.seek(0)
        return seconds, status, output.read()


def timed_output(command: Sequence[object], status: int = 0) -> tuple[float, str]:
    """The seconds and the output of a process that must exit with that status."""
    seconds, code, output = timed(command, status != 0)
    if code != status:
        words = " ".join(str(word)[:200] for word in command)
        sys.exit(f"exit status {code} from {words}\n{output[-2000:]}")
    return seconds, output


def run_sluice(program: Path, *arguments: object, memory: bool = False, status: int = 0) -> Run:
    """Runs a command, which fails if a case's expectations do not hold."""
    command = [program, *arguments, "--json", "--quiet"]
    with tempfile.NamedTemporaryFile("w+") as peak:
        # A child of this process would count Python's own memory, so a small program starts it.
        meter = ["time", "--quiet", "--format=%M", f"--output={peak.name}"] if memory else []
        seconds, output = timed_output([*meter, *command], status)
        return Run(seconds, int(peak.read() or 0) / 1024, json.loads(output))


def name_of(case: Path) -> str:
    return case.name.split(".")[0]


def circuit_of(case: Path) -> Path:
    return case.with_name(name_of(case) + ".mlir")


def long_cases(folder: Path) -> list[Path]:
    cases = sorted(folder.glob("*.long.json"))
    if not cases:
        sys.exit(f"{folder} has no long cases")
    return cases


def answer_case(program: Path, case: Path, *options: object, memory: bool = False) -> Run:
    """A run of a case, whose expectations sluice checks."""
    run = run_sluice(program, "simulate", circuit_of(case), "--case", case, *options, memory=memory)
    if run.answer["checked"] == 0:
        sys.exit(f"{case} expects nothing")
    return run


def require_same(what: str, one: Run, other: Run, keys: Sequence[str] = EXPLAINED) -> None:
    for key in keys:
        values = one.answer.get(key), other.answer.get(key)
        if values[0] != values[1]:
            sys.exit(f"{what} differ in {key}: {values[0]!s:.300} and {values[1]!s:.300}")


class Turns:
    """The runs of one job, by the program and the baseline in turn. All must give one answer."""

    def __init__(self, programs: Programs, name: str, job: Job) -> None:
        self._programs, self._name, self._job = programs, name, job
        self._runs: list[Run] = []
        self._baseline_runs: list[Run] = []

    def take(self, count: int = 1) -> "Turns":
        for _ in range(count):
            self._runs.append(self._job(self._programs.program))
            require_same(f"two runs of {self._name}", self._runs[0], self._runs[-1])
            spent = sum(run.seconds for run in self._baseline_runs)
            if self._programs.baseline and spent < BASELINE_SECONDS:
                self._baseline_runs.append(self._job(self._programs.baseline))
                what = f"sluice and the baseline, on {self._name},"
                require_same(what, self._runs[0], self._baseline_runs[-1], OUTCOME)
        return self

    @property
    def run(self) -> Run:
        """The program's median run."""
        return sorted(self._runs, key=lambda run: run.seconds)[len(self._runs) // 2]

    @property
    def baseline(self) -> Run | None:
        """The baseline's median run; of two in the middle, the faster."""
        runs = sorted(self._baseline_runs, key=lambda run: run.seconds)
        return runs[(len(runs) - 1) // 2] if runs else None


def case_turns(programs: Programs, case: Path) -> Turns:
    return Turns(programs, case.name, lambda program: answer_case(program, case))


def verilate(case: Path, cache: Path) -> dict[str, float]:
    """Verilator's times for a case. The script checks its cycles and results."""
    _, output = timed_output([sys.executable, CORPUS / "bench/verilate.py", case, "--cache", cache])
    return {key: float(value) for key, value in json.loads(output).items()}
