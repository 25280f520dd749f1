"""Measures sluice beside its peers, in one run, and prints the ratios."""

import argparse
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from c_programs import seconds_in_c
from measure import (
    CORPUS,
    ROOT,
    SLUICE,
    answer_case,
    geometric_mean,
    heading,
    row,
    run_for_a_second,
    run_sluice,
    verilate,
)
from scaling import scaling

RECORDED_FIR_RATE = 2.4e6  # Verilator's, on the machine that recorded the Dynamatic speeds


def long_cases(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.long.json"))


def name_of(case: Path) -> str:
    return case.name.split(".")[0]


def circt_alone() -> None:
    heading("sluice alone, since the shared corpus is absent", "circuit", "M cycles/s", "peak MB")
    for case in long_cases(ROOT / "bench" / "circuits"):
        answer_case(case)
        run, _ = run_for_a_second(case, "n")
        row(name_of(case), f"{run.rate / 1e6:.1f}", f"{run.megabytes:.0f}")


def circt_beside_verilator(cache: Path) -> None:
    heading(
        "CIRCT circuits: M cycles/s on the long cases, and time to answer on the short ones",
        *("circuit", "sluice", "Verilator", "ratio"),
        *("sluice, ms", "Verilator, s", "ratio", "peak MB"),
    )
    speeds, answers = [], []
    for case in long_cases(CORPUS / "bench"):
        short = case.with_name(name_of(case) + ".json")
        peer, peer_short = verilate(case, cache), verilate(short, cache)
        peer_rate = peer["cycles"] / peer["run_seconds"]
        peer_seconds = peer_short["build_seconds"] + peer_short["run_seconds"]
        answer_case(case)
        run, _ = run_for_a_second(case, "n")
        seconds = answer_case(short, repeats=9).seconds
        speeds.append(run.rate / peer_rate)
        answers.append(peer_seconds / seconds)
        row(
            *(name_of(case), f"{run.rate / 1e6:.1f}", f"{peer_rate / 1e6:.3f}"),
            *(f"{speeds[-1]:,.1f}", f"{seconds * 1e3:.1f}", f"{peer_seconds:.1f}"),
            *(f"{answers[-1]:,.0f}", f"{run.megabytes:.0f}"),
        )
    speed, answer = geometric_mean(speeds), geometric_mean(answers)
    row("geometric mean", "", "", f"{speed:,.1f}", "", "", f"{answer:,.0f}", "")


def dynamatic_beside_an_estimate(cache: Path) -> None:
    """That RTL cannot be shared, so its recorded speeds are scaled to this machine."""
    folder = CORPUS / "bench-dynamatic"
    lines = (folder / "README.md").read_text().splitlines()
    table = [[cell.strip(" `") for cell in line.split("|")] for line in lines]
    column = next(r for r in table if "Verilator A, cycles/s" in r).index("Verilator A, cycles/s")
    recorded = {r[1]: r[column].replace(",", "") for r in table if len(r) > column + 2}
    fir = verilate(CORPUS / "bench" / "fir.long.json", cache)
    scale = fir["cycles"] / fir["run_seconds"] / RECORDED_FIR_RATE

    heading(
        f"Dynamatic circuits: M cycles/s. Verilator's is an estimate, {scale:.2f} of the recorded",
        *("circuit", "sluice", "estimate", "est. ratio", "time over C", "peak MB"),
    )
    ratios = []
    for case in long_cases(folder):
        answer_case(case)
        run, rounds = run_for_a_second(case, "rounds")
        estimate = float(recorded[name_of(case)]) * scale
        ratios.append(run.rate / estimate)
        row(
            *(name_of(case), f"{run.rate / 1e6:.1f}", f"{estimate / 1e6:.3f}"),
            *(f"{ratios[-1]:,.1f}", f"{run.seconds / seconds_in_c(case, rounds, run):,.1f}"),
            f"{run.megabytes:.0f}",
        )
    row("geometric mean", "", "", f"{geometric_mean(ratios):,.1f}", "", "")


def kernels() -> None:
    # Some machines set these to pin OpenBLAS to an older processor's kernels.
    clean = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    program = SLUICE.with_name("sluice-bench-kernels")
    subprocess.run([program], env={**clean, "OPENBLAS_NUM_THREADS": "1"}, check=True)

    circuits = run_sluice("bench").answer["circuits"]
    engines = [engine["engine"] for engine in circuits[0]["engines"]]
    heading("The kernels' circuits: M cycles/s on each engine", "circuit", "cycles", *engines)
    for circuit in circuits:
        rates = [f"{engine['cycles_per_second'] / 1e6:.2f}" for engine in circuit["engines"]]
        row(circuit["kernel"], f"{circuit['cycles']:,}", *rates)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--cache",
        type=Path,
        default=ROOT / ".cache" / "verilator",
        help="keeps Verilator's builds, which then report the time that they first took",
    )
    parser.add_argument(
        "parts", nargs="*", help="circt, dynamatic, scaling or kernels; by default all"
    )
    options = parser.parse_args()
    parts: dict[str, Callable[[], None]]
    if (CORPUS / "bench").is_dir():
        parts = {
            "circt": lambda: circt_beside_verilator(options.cache),
            "dynamatic": lambda: dynamatic_beside_an_estimate(options.cache),
        }
    else:
        parts = {"circt": circt_alone}
    parts |= {"scaling": scaling, "kernels": kernels}
    for name in options.parts or parts:
        if name not in parts:
            parser.error(f"there is no part {name} here, but {', '.join(parts)}")
        parts[name]()


if __name__ == "__main__":
    main()
