"""Dynamatic's part of the shared corpus."""

import re
import shutil

import pytest
from harness import CORPUS, ask, check_corpus, engines, needs_shared

pytestmark = needs_shared
PUBLIC = CORPUS / "dynamatic-public"


def listed(heading):
    """The rows of a table of SOURCES.md, as lists of cells."""
    if not PUBLIC.is_dir():
        return []
    section = (PUBLIC / "SOURCES.md").read_text().split(f"## {heading}")[1].split("\n## ")[0]
    rows = [line.split(" | ") for line in section.splitlines() if line.startswith("| `")]
    return [pytest.param(row, id=row[0].strip("| `")) for row in rows]


def file_of(row):
    return PUBLIC / row[0].strip("| `")


@pytest.mark.parametrize("engine", engines(tokens=False))
def test_goldens(engine):
    check_corpus(
        ["dynamatic", "dynamatic-out", "bench-dynamatic", "dynamatic-speculation", "found"], engine
    )


def test_the_output_folder(tmp_path):
    assert ask("simulate", CORPUS / "dynamatic-out/out")["exit"] == 0
    answer = ask("simulate", CORPUS / "dynamatic-out/out/comp/handshake_transformed.mlir")
    assert answer["exit"] == 2 and "handshake_export.mlir" in str(answer["diagnostics"])


@pytest.mark.parametrize("row", listed("To run"))
def test_public_files_run(row, tmp_path):
    file, today = file_of(row), row[-1]
    options = []
    if file.with_suffix("").is_dir():
        options += ["--vectors", shutil.copytree(file.with_suffix(""), tmp_path / "vectors")]
    if file.stem == "gcd_FTD":
        options += ["--in=a=7966496", "--in=b=314080416"]
    if "(1)" in today:
        options += [f"--latency={op}" for op in ("addf=9", "subf=9", "mulf=4", "divf=20")]
    if "(2)" in today:
        options += ["--lsq-depth", ",".join(re.search(r"-(\d+)-(\d+)/out", row[1]).groups())]
    answer = ask("simulate", file, *options)
    assert answer["exit"] == (3 if "deadlock" in today else 0), answer
    if cycles := re.match(r"\d+", today):
        assert answer["cycles"] == int(cycles[0])


@pytest.mark.parametrize(("depth", "cycles"), [("4,4", 4278), ("16,16", 3038)])
def test_the_depth_of_a_queue_can_be_chosen(depth, cycles):
    name = PUBLIC / "2025-12/histogram"
    answer = ask("simulate", f"{name}.mlir", "--vectors", name, "--lsq-depth", depth)
    assert (answer["exit"], answer["cycles"]) == (0, cycles)


@pytest.mark.parametrize("row", listed("To parse, and refuse"))
def test_public_files_are_refused(row):
    answer = ask("check", file_of(row))
    if "combinational loop" in row[2]:
        assert answer["exit"] == 2 and "ring has no buffer" in answer["messages"]
    elif "no circuit" in row[2]:
        assert answer["exit"] == 2 and "not handshake IR yet" in answer["messages"]
    else:
        ops = re.findall(r"`(\w+)`", row[2])
        assert answer["exit"] == 6 and any(f"'{op}'" in answer["messages"] for op in ops)


@pytest.mark.parametrize("row", listed("Only to parse"))
def test_public_fragments_parse(row):
    errors = [d for d in ask("check", file_of(row))["diagnostics"] if d["severity"] == "error"]
    true_reason = "bundle'|two memory interfaces|ring has no buffer"
    assert [error for error in errors if not re.search(true_reason, error["message"])] == []
