"""Measures sluice beside its peers, in one run, and prints the ratios."""

import argparse
from pathlib import Path

from measure import (
    CORPUS,
    ROOT,
    answer_case,
    geometric_mean,
    heading,
    row,
    run_for_a_second,
    verilate,
)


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


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--cache",
        type=Path,
        default=ROOT / ".cache" / "verilator",
        help="keeps Verilator's builds, which then report the time that they first took",
    )
    options = parser.parse_args()
    if (CORPUS / "bench").is_dir():
        circt_beside_verilator(options.cache)
    else:
        circt_alone()


if __name__ == "__main__":
    main()
