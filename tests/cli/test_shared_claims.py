"""What `profile`, `diff` and `why` claim of the programs in the shared corpus."""

import collections

import pytest
from claims import check_figures, check_slowed, check_why, try_mutants
from explanations import inputs_only
from harness import CORPUS, ask, cases_in, circuit_of, is_long, needs_shared, over

pytestmark = needs_shared
FOLDERS = ("circt", "dynamatic", "dynamatic-speculation", "bench-dynamatic", "bench")
CASES = [
    case for case in cases_in(*(CORPUS / name for name in FOLDERS)) if case.name.count(".") == 1
]
PROGRAMS = [c for c in CASES if c.name.startswith(("prog-", "it-")) or "bench" in c.parent.name]


def test_a_slowed_place_is_on_the_path_and_remedies_hold(tmp_path):
    cases = [c for c in PROGRAMS if c.parent.name in ("circt", "dynamatic", "bench-dynamatic")]
    costly = collections.Counter(kind for case in cases for kind in check_slowed(case, tmp_path))
    assert min(costly[kind] for kind in ("latency", "queue", "buffer", "stall")) >= 10, costly


def test_each_step_of_why_follows_from_its_sources(tmp_path):
    cases = [c for c in PROGRAMS if c.parent.name != "dynamatic-speculation" or "prog" in c.name]
    steps = {case: check_why(case, tmp_path) for case in cases}
    # A few programs hang, or store nothing.
    assert sum(count > 0 for count in steps.values()) >= 0.95 * len(cases), steps
    assert sum(steps.values()) >= 50 * len(cases)


@is_long
def test_diff_names_the_mutated_op_or_is_unsure(tmp_path):
    by_kind = collections.defaultdict(list)
    for case in PROGRAMS:
        for trial in try_mutants(case, tmp_path):
            by_kind[trial.kind].append(trial)
    assert len(by_kind) == 9
    for kind, trials in by_kind.items():
        wrong = [trial for trial in trials if not trial.right]
        assert len(trials) >= 30 and len(wrong) <= 0.02 * len(trials), (kind, len(trials), wrong)
        assert [trial for trial in wrong if trial.sure] == []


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
