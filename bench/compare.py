"""Measures sluice beside its peers, in one run, and prints the ratios."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from measure import BASELINE_SECONDS, CORPUS, ROOT, Programs
from part_circt import alone, beside_verilator
from part_cliffs import cliffs
from part_data import data
from part_dynamatic import beside_an_estimate
from part_folders import beside_ghdl, folders_beside_verilator
from part_kernels import kernels
from part_library import library
from part_memories import memories
from part_scaling import scaling
from part_sizes import two_sizes
from part_sizing import sizing
from part_speculation import speculation
from part_stress import stress_circuits
from part_timeline import timeline
from part_verify import verifying


def executable(word: str) -> Path:
    path = Path(word).absolute()
    if not path.is_file() or not os.access(path, os.X_OK):
        raise argparse.ArgumentTypeError(f"{word} is not a program")
    return path


def available_parts(
    programs: Programs, cache: Path, folders: list[Path]
) -> dict[str, Callable[[], None]]:
    parts: dict[str, Callable[[], None]]
    if (CORPUS / "bench").is_dir():
        parts = {
            "circt": lambda: beside_verilator(programs, CORPUS / "bench", cache),
            "irregular": lambda: beside_verilator(programs, CORPUS / "bench-irregular", cache),
            "dynamatic": lambda: beside_an_estimate(programs, cache),
            "cliffs": lambda: cliffs(programs),
        }
    else:
        parts = {"circt": lambda: alone(programs)}
    return parts | {
        "speculation": lambda: speculation(programs),
        "stress": lambda: stress_circuits(programs),
        "sizes": lambda: two_sizes(programs),
        "scaling": lambda: scaling(programs.program),
        "sizing": lambda: sizing(programs),
        "memories": memories,
        "verify": lambda: verifying(programs.program),
        "timeline": lambda: timeline(programs.program),
        "library": lambda: library(programs.program, cache),
        "kernels": lambda: kernels(programs),
        "data": lambda: data(programs.program),
        "folders": lambda: beside_ghdl(programs.program, folders),
        "verilated": lambda: folders_beside_verilator(programs.program, folders),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--program",
        type=executable,
        default=str(ROOT / "build" / "sluice"),
        metavar="PATH",
        help="the sluice to measure; by default build/sluice",
    )
    parser.add_argument(
        "--baseline",
        type=executable,
        metavar="PATH",
        help="an older sluice, which takes turns at the same work and must give the same answers;"
        f" it repeats a run only until it has spent {BASELINE_SECONDS} s on it",
    )
    parser.add_argument(
        "--cache",
        type=Path,
        default=ROOT / ".cache" / "verilator",
        help="keeps Verilator's builds, which then report the time that they first took",
    )
    parser.add_argument(
        "--folder",
        type=Path,
        action="append",
        default=[],
        help="a Dynamatic output folder with VHDL and vectors, for the last two parts",
    )
    parser.add_argument(
        "parts",
        nargs="*",
        help="circt, irregular, dynamatic, cliffs, speculation, stress, sizes, scaling, sizing,"
        " memories, verify, timeline, library, kernels, data, folders or verilated; by default all",
    )
    options = parser.parse_intermixed_args()
    parts = available_parts(
        Programs(options.program, options.baseline), options.cache, options.folder
    )
    for name in options.parts:
        if name not in parts:
            parser.error(f"there is no part {name} here, but {', '.join(parts)}")
    for name in options.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
