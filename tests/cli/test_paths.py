"""The critical path, on circuits whose timing can be worked out by hand."""

import pytest
from claims import check_figures, check_slowed
from harness import EXAMPLES, OWN, ROOT, ask, run

RUNNING_SUM = """handshake.func @f(%x: i32) -> i32 attributes {resNames = ["y"]} {
    %sum = buffer [1] seq %next {initValues = [0]} : i32
    %next = arith.addi %sum, %x : i32
    return %next : i32 }"""
BYPASS = """handshake.func @f(%x: i32) -> i32 {
    %square = arith.muli %x, %x : i32
    %y = arith.addi %square, %x : i32
    return %y : i32 }"""


def costs(hops):
    ops = {hop["unit"]["op"] for hop in hops if hop["cycles"]}
    return {op: sum(hop["cycles"] for hop in hops if hop["unit"]["op"] == op) for op in ops}


def test_a_counter_that_runs_ahead_is_not_blamed():
    options = ["--random", "--latency=addf=4", "--channel-depth=8"]
    (loop,) = ask("profile", EXAMPLES / "dot.mlir", *options)["loops"]
    assert (loop["ii"], costs(loop["limit"]["hops"])) == (5, {"addf": 4, "buffer": 1})


@pytest.mark.parametrize(("port", "op"), [("y", "return"), ("x", "argument")])
def test_a_slow_port_is_the_environment(port, op):
    options = ["--in=x=random", "--tokens=x=500", "--tokens=y=500", f"--stall={port}=1000"]
    answer = ask("profile", *options, text=RUNNING_SUM)
    limit = answer["loops"][0]["limit"]
    assert (limit["kind"], costs(limit["hops"])) == ("environment", {op: 4})


def test_a_port_that_stalls_less_than_the_loop_is_not_blamed():
    options = ["--in=x=random", "--tokens=x=500", "--tokens=y=500", "--stall=x=100"]
    limit = ask("profile", *options, "--latency=addi=9", text=RUNNING_SUM)["loops"][0]["limit"]
    assert (limit["kind"], costs(limit["hops"])) == ("recurrence", {"addi": 9, "buffer": 1})


def test_a_circuit_without_a_loop_gets_a_path_and_a_remedy():
    options = ["--in=x=random", "--tokens=x=200", "--tokens=out0=200", "--latency=muli=6"]
    answer = ask("profile", *options, text=BYPASS)
    check_figures(answer)
    assert answer["loops"] == [] and answer["critical"][0]["unit"]["op"] == "muli"
    cured = ask("simulate", *options, *answer["remedy"]["options"], text=BYPASS)
    assert cured["cycles"] == answer["remedy"]["cycles"] < 210


def test_a_memory_behind_ports_is_charged_its_latency():
    case = OWN / "spellings/circt-ports-count.json"
    options = ["--case", case, "--memory-latency=in1=40"]
    answer = ask("profile", case.with_suffix(".mlir"), *options)
    # Each of the 8 keys loads a count, and stores it.
    assert (answer["critical"][0]["unit"]["name"], answer["critical"][0]["cycles"]) == ("in1", 640)


def test_slowed_programs(tmp_path):
    assert {"latency", "buffer"} <= set(check_slowed(OWN / "dynamatic/prog-saxpy.json", tmp_path))


def test_a_long_run_is_sampled_and_says_so():
    case = ROOT / "bench/circuits/collatz.long.json"
    answer = ask("profile", case.with_name("collatz.mlir"), "--case", case)
    check_figures(answer)
    assert "scaled up from samples" in answer["messages"]


def test_no_ring_is_cut_short_and_constants_are_left_out():
    done = run("profile", ROOT / "bench/circuits/fir.mlir", 9, 1)
    assert " more" not in done.stdout[done.stdout.index("loops") :] and "source" not in done.stdout
