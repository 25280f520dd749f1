"""Data of real size through the program, and small runs through the Python module."""

import statistics
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import sluice
from measure import ROOT, answer_case, circuit_of, name_of, timed_output
from part_kernels import read_summary
from tables import Ratio, Table

SIZES = [(216, 3840), (2160, 3840)]
WARM_RUNS = 2000


def laplacian(program: Path, folder: Path, shape: tuple[int, int]) -> dict[str, object]:
    # Sums of pixels are exact, so NumPy may add them in any order.
    image = np.random.default_rng(1).integers(0, 256, shape).astype(np.float32)
    given, made, meter = folder / "in.npy", folder / "out.npy", folder / "meter"
    np.save(given, image)
    command = ["time", "--format=%U %S %M", f"--output={meter}", program, "kernel", "laplacian"]
    _, text = timed_output([*command, "--circuit", f"--in=in=@{given}", f"--out=out={made}", "-q"])
    around = image[:-2, 1:-1] + image[2:, 1:-1] + image[1:-1, :-2] + image[1:-1, 2:]
    if not np.array_equal(np.load(made), around - 4 * image[1:-1, 1:-1]):
        sys.exit(f"the Laplacian of {shape} differs from NumPy's")
    simulating = read_summary(text)["simulating"]
    user, system, peak = map(float, meter.read_text().split())
    return {
        "simulation, s": f"{simulating:.2f}",
        "other CPU, s": f"{user + system - simulating:.2f}",
        "peak MB": f"{peak / 1024:.0f}",
    }


def from_python(program: Path) -> None:
    table = Table(f"A run from Python (mean of {WARM_RUNS:,}), and a process (median of 21)")
    pair = {"a": np.arange(8, dtype=np.float32), "b": np.ones(8, np.float32)}
    gcd = {"0": 1071, "1": 462}
    runs: list[tuple[str, Mapping[str, object], int]] = [("gcd", gcd, 21), ("dot", pair, 28)]
    for name, inputs, result in runs:
        case = ROOT / "examples" / f"{name}.json"
        design = sluice.load(circuit_of(case))
        start = time.perf_counter()
        answers = [design.simulate(inputs).results for _ in range(WARM_RUNS)]
        warm = (time.perf_counter() - start) / WARM_RUNS
        if any(list(answer.values()) != [result] for answer in answers):
            sys.exit(f"{name} gives a wrong answer in Python")
        cold = statistics.median(answer_case(program, case).seconds for _ in range(21))
        times = {"Python, us": f"{warm * 1e6:.0f}", "process, us": f"{cold * 1e6:.0f}"}
        table.add(name_of(case), times, {"ratio": Ratio(cold / warm)})


def data(program: Path) -> None:
    table = Table("kernel laplacian --circuit from .npy to .npy, checked against NumPy", "image")
    with tempfile.TemporaryDirectory() as folder:
        for height, width in SIZES:
            table.add(f"{width} by {height}", laplacian(program, Path(folder), (height, width)))
    from_python(program)
