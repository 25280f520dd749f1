"""`trace`, `why`, `diff`, and waveforms around an event."""

import csv
import os
import resource

import pytest
from claims import check_why, try_mutants
from harness import EXAMPLES, OWN, ask, over, read_vcd, run

GCD = (EXAMPLES / "gcd.mlir", 1071, 462)
PROGRAMS = [OWN / "dynamatic/prog-saxpy.json", OWN / "reports/norace-queued-move-up.json"]
PROGRAMS += [OWN / "reports/ii-hash.json", OWN / "speculation/prog-seek.json"]
# Stores its first count, and adds that word to its last.
LONG = """handshake.func @f(%n: i32, %go: none) -> i32 {
    %one = arith.constant 1 : i32
    %zero = arith.constant 0 : index
    %i = buffer [1] seq %again {initValues = [5]} : i32
    %next = arith.addi %i, %one : i32
    %limit = mux %looping [%n, %held] : i1, i32
    %more = arith.cmpi ult, %next, %limit : i32
    %looping = buffer [1] seq %more {initValues = [0]} : i1
    %kept, %dropped = cond_br %more, %limit : i32
    %held = buffer [1] seq %kept : i32
    %again, %last = cond_br %more, %next : i32
    %later, %first = cond_br %looping, %i : i32
    %data, %at = store [%zero] %first, %go : index, i32
    %end = join %last : i32
    %word, %from = load [%zero] %port#0, %end : index, i32
    %port:3 = memory[ld = 1, st = 1] (%data, %at, %from) {id = 0 : i32, lsq = false}
        : memref<1xi32>, (i32, index, index) -> (i32, none, none)
    %lastAgain = buffer [1] seq %last : i32
    %sum = arith.addi %word, %lastAgain : i32
    return %sum : i32 }"""


def test_trace_gives_the_remainders_of_euclid():
    tokens = ask("trace", *GCD, "--channels=%nextY")["tokens"]
    assert [(t["token"], t["cycle"], t["value"]) for t in tokens] == [
        (0, 1, 147),
        (1, 2, 21),
        (2, 3, 0),
    ]
    rows = csv.DictReader(
        run("trace", *GCD, "--channels=%nextY", "--cycles=2..", "--csv").stdout.splitlines()
    )
    assert [(row["token"], row["value"]) for row in rows] == [("1", "21"), ("2", "0")]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["trace", *GCD, "--channels=%nxt"], "no channel matches"),
        (["trace", *GCD, "--cycles=7"], "FIRST..LAST"),
        (["why", *GCD], "--of"),
        (["why", *GCD, "--of=%nextY@9"], "has 3 tokens"),
        (["why", EXAMPLES / "dot.mlir", "--of=a[8]"], "has 8 words"),
        (["why", EXAMPLES / "dot.mlir", "--of=a"], "a[0]"),
        (["diff", GCD[0], EXAMPLES / "dot.mlir"], "other arguments"),
        (["diff", GCD[0], *GCD, "--transfers"], "about one run"),
        (["simulate", *GCD, "--vcd=/dev/null", "--vcd-around=fault"], "no fault"),
        (["simulate", *GCD, "--vcd=/dev/null", "--vcd-around=%nextY=5"], "never comes"),
        (["simulate", *GCD, "--vcd-around=end"], "need --vcd"),
    ],
)
def test_bad_usage(arguments, words):
    answer = ask(*arguments)
    assert answer["exit"] == 2 and words in answer["messages"]


@over("case", PROGRAMS)
def test_each_step_of_why_follows_from_its_sources(case, tmp_path):
    assert check_why(case, tmp_path) > 5


@over("case", PROGRAMS[:3])
def test_diff_names_the_mutated_op(case, tmp_path):
    tried = try_mutants(case, tmp_path, each=4)
    assert len(tried) > 3 and [trial for trial in tried if not trial.right] == []


def test_diff_takes_a_narrower_op_that_loses_nothing(tmp_path):
    def circuit(narrow):
        return f"""handshake.func @f(%a: i8, %b: i8) -> i32 {{
            %x = arith.extsi %a : i8 to {narrow}
            %y = arith.extsi %b : i8 to {narrow}
            %s = arith.addi %x, %y : {narrow}
            %r = arith.extsi %s : {narrow} to i32
            return %r : i32 }}"""

    for width in (16, 9, 8):
        (tmp_path / f"{width}.mlir").write_text(circuit(f"i{width}"))
    assert ask("diff", tmp_path / "16.mlir", tmp_path / "9.mlir", "1,-100", "2,-100")["exit"] == 0
    first = ask("diff", tmp_path / "16.mlir", tmp_path / "8.mlir", "1,-100", "2,-100")["first"]
    assert (first["unit"]["op"], first["token"], first["expected"], first["actual"]) == (
        "addi",
        1,
        -200,
        56,
    )


def test_diff_of_a_hang_has_the_missing_token_and_the_cause(tmp_path):
    cured = tmp_path / "cured.mlir"
    options = ["--case", EXAMPLES / "hang.json"]
    run("size", EXAMPLES / "hang.mlir", *options, "-o", cured)
    answer = ask("diff", cured, EXAMPLES / "hang.mlir", *options)
    assert (answer["exit"], answer["first"]["cause"], answer["first"]["actual"]) == (
        1,
        "missing",
        None,
    )
    assert "more room cures it" in str(answer["diagnostics"])


def test_long_runs_take_bounded_memory(tmp_path):
    def bounded():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))

    good, bad, n = tmp_path / "good.mlir", tmp_path / "bad.mlir", 20_000_000
    good.write_text(LONG)
    bad.write_text(LONG.replace("addi %word", "subi %word"))
    limit = {} if "sanitize" in os.environ.get("CXXFLAGS", "") else {"preexec_fn": bounded}
    why = run("why", good, n, "--of=out0", "--depth=3", **limit).stdout
    assert f"%sum@0 = {n + 5}" in why and "%first@0 = 5" in why
    assert f"gives {5 - n} in place of {5 + n}" in run("diff", good, bad, n, **limit).stderr


def test_a_window_around_a_token_has_the_occupancy(tmp_path):
    wave, case = tmp_path / "w.vcd", OWN / "reports/norace-queued-move-up.json"
    options = ["--case", case, "--vcd", wave]
    for event in ("%nextY@1", "%nextY=21"):
        run("simulate", *GCD, "--vcd", wave, f"--vcd-around={event}", "--vcd-span=1")
        assert [(e["cycle"], e["vnextY_tokens"]) for e in read_vcd(wave)] == [
            (1, 1),
            (2, 1),
            (3, 1),
        ]
    levels = ask("profile", case.with_suffix(".mlir"), *options, "--vcd-occupancy")["occupancy"]
    edges = read_vcd(wave)
    assert {level["of"] for level in levels} == {"tokens", "loads", "stores"}
    for level in levels:
        assert (
            max(edge[f"{level['unit']['name']}_{level['of']}"] for edge in edges)
            == level["highest"]
        )


def test_a_window_around_a_deadlock_ends_with_it(tmp_path):
    wave = tmp_path / "w.vcd"
    options = [
        "--case",
        EXAMPLES / "hang.json",
        "--vcd",
        wave,
        "--vcd-around=deadlock",
        "--vcd-span=1",
    ]
    since = ask("simulate", EXAMPLES / "hang.mlir", *options)["cycles"]
    assert [edge["cycle"] for edge in read_vcd(wave)] == [since - 1, since]
