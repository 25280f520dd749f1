"""`size` on one core, and on two."""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from measure import CORPUS, ROOT, Programs, circuit_of, name_of, run_sluice, timed_output
from tables import Ratio, Table

RUNS = 3
SHARED = ["bench-irregular/diamonds", "bench-irregular/systolic", "dynamatic/it-gemm-fpga20"]


def size_on(cores: list[int], program: Path, words: list[object]) -> tuple[float, object]:
    """The seconds and the answer."""
    pinned = ["taskset", "-c", ",".join(map(str, cores)), program]
    seconds, output = timed_output([*pinned, "size", *words, "--json", "--quiet"])
    return seconds, json.loads(output)


def jobs(program: Path, folder: Path) -> dict[str, list[object]]:
    run_sluice(program, "model", "laplacian", "-o", folder / "laplacian.mlir")
    cases = [folder / "laplacian.json", ROOT / "tests/corpus/dynamatic/slow-prog-saxpy.json"]
    cases += [CORPUS / f"{name}.json" for name in SHARED if CORPUS.is_dir()]
    found: dict[str, list[object]] = {
        name_of(case): [circuit_of(case), "--case", case, "-o", folder / "sized.mlir"]
        for case in cases
    }
    found["laplacian"] += ["--latency=mulf=4", "--latency=addf=6"]
    return found


def sizing(programs: Programs) -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        print("\nsizing needs two cores")
        return
    table = Table(f"size on one core and on two, in turns (median of {RUNS})")
    with tempfile.TemporaryDirectory() as folder:
        for name, words in jobs(programs.program, Path(folder)).items():
            runs = [size_on(cores[:n], programs.program, words) for n in [1, 2] * RUNS]
            if any(answer != runs[0][1] for _, answer in runs):
                sys.exit(f"the answer for {name} depends on the cores")
            one, two = (statistics.median(seconds for seconds, _ in runs[i::2]) for i in (0, 1))
            figures: dict[str, object] = {"one core, s": f"{one:.2f}", "two, s": f"{two:.2f}"}
            if programs.baseline:
                figures["baseline, s"] = f"{size_on(cores, programs.baseline, words)[0]:.2f}"
            table.add(name, figures, {"ratio": Ratio(one / two)})
    table.summarise()
