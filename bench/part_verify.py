"""How fast `verify` makes trials, and how many it needs beside plain random runs."""

import json
import statistics
import tempfile
from pathlib import Path

from measure import CORPUS, ROOT, run_sluice, timed
from planted import BUGS, Bug
from tables import Ratio, Table

SEEDS = 5
MOST_RANDOM_RUNS = 500
TIMED_TRIALS = 100_000
SHARES = (0.95, 0.5, 0.8, 0.2)


def trials_a_second(program: Path) -> None:
    """With the order of its output left open, a circuit with a racing merge never fails."""
    shared = CORPUS / "verify"
    words: list[object] = [
        ROOT / "examples/sorter.mlir",
        "--in=x=" + ",".join(map(str, range(200))),
    ]
    if shared.is_dir():
        words = [shared / "two-paths.mlir", f"@{shared}/x.txt"]
    table = Table(f"Trials a second, as a whole process that makes {TIMED_TRIALS:,}")
    rates = {}
    for jobs in (1, 2):
        run = run_sluice(
            program, "verify", *words, "--unordered=y", "--trials", TIMED_TRIALS, "-j", jobs
        )
        rates[f"-j {jobs}"] = f"{run.answer['trials'] / run.seconds:,.0f}"
    table.add(Path(str(words[0])).stem, rates)


def random_runs_to_failure(program: Path, bug: Bug, words: list[object]) -> int | None:
    """Random inputs for a bug that has a good circuit, and else random stalls on both ports."""

    def outcome(*more: object) -> object:
        answer = json.loads(timed([program, "simulate", *words, *more, "--json"], True)[2])
        return answer["status"], answer["results"]

    plain = None if bug.good else outcome()
    for seed in range(1, MOST_RANDOM_RUNS + 1):
        stalls = [
            f"--stall=x=random:{SHARES[seed % 4]}",
            f"--stall=y=random:{SHARES[seed // 4 % 4]}",
        ]
        diff = [program, "diff", words[-1], words[0], "--random", "--seed", seed]
        if timed(diff, True)[1] != 0 if bug.good else outcome(*stalls, "--seed", seed) != plain:
            return seed
    return None


def planted_bugs(program: Path) -> None:
    table = Table(
        f"Trials to the first finding: verify (median of {SEEDS} seeds), and random stalls or"
        f" inputs, of which {MOST_RANDOM_RUNS} are tried. The ratio counts a miss as that many",
        "bug",
    )
    with tempfile.TemporaryDirectory() as folder:
        for bug in BUGS:
            words = bug.write(Path(folder))
            trials = statistics.median(
                run_sluice(program, "verify", *words, "--seed", seed, status=1).answer["trials"]
                for seed in range(1, SEEDS + 1)
            )
            runs = random_runs_to_failure(program, bug, words)
            ratio = Ratio((runs or MOST_RANDOM_RUNS) / trials)
            table.add(
                bug.name, {"verify": f"{trials:,}", "random": runs or "missed", "ratio": ratio}
            )
    table.summarise()


def verifying(program: Path) -> None:
    trials_a_second(program)
    planted_bugs(program)
