"""What `profile`, `diff` and `why` claim of the programs in the shared corpus."""

import collections

import pytest
from claims import check_figures, check_slowed, check_why, hit, try_mutants
from explanations import inputs_only
from harness import CORPUS, ask, cases_in, circuit_of, needs_shared, over

pytestmark = needs_shared
FOLDERS = ("circt", "dynamatic", "dynamatic-speculation", "bench-dynamatic", "bench")
CASES = [
    case for case in cases_in(*(CORPUS / name for name in FOLDERS)) if case.name.count(".") == 1
]
PROGRAMS = [c for c in CASES if c.name.startswith(("prog-", "it-")) or "bench" in c.parent.name]


@over("case", [c for c in PROGRAMS if c.parent.name in ("circt", "dynamatic", "bench-dynamatic")])
def test_a_slowed_place_is_on_the_path_and_remedies_hold(case, tmp_path):
    check_slowed(case, tmp_path)


@over("case", [c for c in PROGRAMS if c.parent.name != "dynamatic-speculation" or "prog" in c.name])
def test_each_step_of_why_follows_from_its_sources(case, tmp_path):
    check_why(case, tmp_path)


def test_diff_names_the_mutated_op(tmp_path):
    tried = [mutant for case in PROGRAMS for mutant in try_mutants(case, tmp_path)]
    assert min(collections.Counter(kind for kind, _, _ in tried).values()) >= 50
    assert sum(hit(line, first) for _, line, first in tried) >= 0.95 * len(tried)


@over("case", sorted(CORPUS.glob("reports/rebuffered-race-*.json")))
def test_diff_names_the_access_of_a_race(case):
    good = case.with_name(circuit_of(case).name.removeprefix("rebuffered-"))
    first = ask("diff", good, circuit_of(case), "--case", case)["first"]
    assert first["cause"] == "race"
    assert first["unit"]["op"] == ("store" if "two-writers" in case.name else "load")


@pytest.mark.parametrize(
    ("name", "options", "kind", "op", "waits"),
    [
        ("dynamatic/it-gemm-fpga20", [], "buffering", "addf", "latency"),
        ("bench-dynamatic/histogram", ["--lsq-depth=4,4"], "memory", "lsq", "queue is full"),
        ("dynamatic/it-matrix-power-fpga20", [], "memory", "lsq", "queue"),
        ("dynamatic/it-gsum-sharing-fpga20", [], "recurrence", "mem_controller", "latency"),
        ("dynamatic/slow-prog-saxpy", ["--max-cycles=50"], "buffering", "fork", "slowest output"),
        ("found/dynamatic-profile-inner-loop", [], "recurrence", "muli", "latency"),
    ],
)
def test_loops_that_mislead(name, options, kind, op, waits, tmp_path):
    case = CORPUS / f"{name}.json"
    answer = ask("profile", circuit_of(case), *inputs_only(case, tmp_path), *options)
    check_figures(answer)
    limit = answer["loops"][0]["limit"]
    assert limit["kind"] == kind and "argument" not in [unit["op"] for unit in limit["units"]]
    assert any(hop["unit"]["op"] == op and waits in hop["waits"] for hop in limit["hops"])
    assert all(loop["ii"] * loop["iterations"] < 1.3 * answer["cycles"] for loop in answer["loops"])
    assert "inner-loop" not in name or round(answer["loops"][0]["ii"]) == 4
