"""The figures that go into a paper: bits, fronts, baselines, medians and histograms."""

import csv
import json
import re
import shutil
import statistics
from collections import Counter
from itertools import pairwise

import pytest
from harness import CORPUS, EXAMPLES, OWN, ask, circuit_of, needs_shared, read_vcd, run

STREAM = "--in=x=" + ",".join(map(str, range(40)))
CURVE = (EXAMPLES / "curve.mlir", STREAM)
# The short way needs room, which is 8 times as wide behind the extension as before it.
WIDENING = """handshake.func @f(%x: i8) -> i64 attributes {resNames = ["y"]} {
  %copy:2 = fork [2] %x : i8
  %slow = arith.extsi %copy#0 : i8 to i64
  %square = arith.muli %slow, %slow : i64
  %quick = arith.extsi %copy#1 : i8 to i64
  %y = arith.addi %square, %quick : i64
  return %y : i64
}"""


def bits_in(text):
    return sum(int(n) * int(w) for n, w in re.findall(r"buffer \[(\d+)\].* : i(\d+)", text))


@pytest.mark.parametrize("fifo, slots", [("seq", 6), ("transparent", 7)])
def test_room_goes_where_it_is_narrow(fifo, slots, tmp_path):
    (tmp_path / "w.mlir").write_text(WIDENING)
    options = (STREAM, "--latency=muli=6", f"--fifo={fifo}")
    answer = ask("size", tmp_path / "w.mlir", *options, "-o", tmp_path / "out.mlir")
    assert answer["after"]["cycles"] == 46
    assert answer["after"]["bits"] == bits_in((tmp_path / "out.mlir").read_text()) == slots * 8
    assert answer["changes"] == [{"channel": "%copy#1", "from": 0, "to": slots}]


def test_latency_that_is_taken_out_is_named_and_can_be_kept(tmp_path):
    out = ("-o", tmp_path / "out.mlir")
    assert (
        "takes 3 cycles of latency out of square.0/%late" in ask("size", *CURVE, *out)["messages"]
    )
    for pattern in ("square.0/%late", "*late", "%squared"):
        answer = ask("size", *CURVE, *out, "--keep", pattern)
        assert answer["changes"] == [{"channel": "%waiting", "from": 1, "to": 4}]
        assert answer["messages"] == "" and "buffer [4] seq %product" in out[1].read_text()
    assert "names no buffer" in run("size", *CURVE, *out, "--keep=%y").stderr


def test_each_point_of_the_front_is_written_and_is_as_it_says(tmp_path):
    front = ask("size", *CURVE, "--keep=*late", "--pareto-out", tmp_path)["pareto"]
    assert len(front) == len(list(tmp_path.iterdir())) >= 3
    assert [point["bits"] for point in front] == sorted({p["bits"] for p in front}, reverse=True)
    for point in front:
        assert ask("simulate", point["file"], STREAM)["cycles"] == point["cycles"]
        with open(point["file"]) as file:
            assert bits_in(file.read()) == point["bits"]


def test_queues_are_listed_with_their_depths(tmp_path):
    case = OWN / "dynamatic/unit-lsq.json"
    sizing = ("size", circuit_of(case), "--case", case, "--queues", "-o", tmp_path / "q.mlir")
    (queue,) = ask(*sizing)["after"]["queues"]
    assert "lsqDepth[{}, {}]".format(*queue["to"]) in (tmp_path / "q.mlir").read_text()
    (kept,) = ask(*sizing, "--keep", queue["unit"])["after"]["queues"]
    assert kept["to"] == kept["from"] == queue["from"] != queue["to"]


def test_a_long_stream_that_drains_is_sized_on_its_start(tmp_path):
    long = ("--in=x=random", "--tokens=x=300000", "--drain", "--keep=*late")
    answer = ask("size", CURVE[0], *long, "-o", tmp_path / "out.mlir")
    assert (
        answer["after"]["cycles"] == 300_004 and answer["shuffled"][0]["after"]["cycles"] < 10_000
    )


@pytest.fixture
def flows(tmp_path):
    """The same suite twice. The second flow has a longer FIFO in one circuit."""
    for flow, slots in (("old", 1), ("new", 4)):
        (tmp_path / flow).mkdir()
        for name in ("gcd.mlir", "gcd.json"):
            shutil.copy(EXAMPLES / name, tmp_path / flow)
        text = CURVE[0].read_text().replace("buffer [1]", f"buffer [{slots}]")
        (tmp_path / flow / "=curve.mlir").write_text(text)
        case = {"inputs": {"x": list(range(1, 13))}, "expect": {"status": "finished"}}
        (tmp_path / flow / "=curve.json").write_text(json.dumps(case))
        (tmp_path / f"{flow}.json").write_text(run("test", tmp_path / flow, "--json").stdout)
    return tmp_path


def test_a_suite_is_compared_with_a_baseline(flows):
    against = ("--baseline", flows / "old.json", "--fail-on=slower")
    answer = ask("test", flows / "new", *against, "--csv", flows / "t.csv")
    curve = answer["cases"][0]
    assert answer["exit"] == 0 and curve["status"] == "finished"
    assert [curve[key] for key in ("cycles", "slots", "bits", "warnings")] == [16, 8, 256, 0]
    assert curve["baseline"] == {"cycles": 25, "slots": 5, "bits": 160}
    assert answer["geometric_mean"]["cycles"] == pytest.approx((16 / 25) ** 0.5)
    with open(flows / "t.csv") as file:
        rows = list(csv.DictReader(file))
    assert [(row["cycles"], row["cycles_ratio"]) for row in rows][0] == ("16", "0.64")

    loss = ("test", flows / "old", "--baseline", flows / "new.json")
    assert run(*loss).returncode == 0 and "(slower)" in run(*loss).stdout
    assert run(*loss, "--fail-on=warning,slower").returncode == 1


def test_a_name_in_the_table_is_no_formula(flows):
    run("test", "=curve.json", "--csv=t.csv", cwd=flows / "new")
    assert "\n'=curve.json,passed,finished,16," in (flows / "new/t.csv").read_text()


def test_a_baseline_that_compares_nothing_is_no_pass(flows):
    other = ("test", EXAMPLES / "dot.json", "--baseline", flows / "old.json")
    assert run(*other).returncode == 1
    assert run("test", flows / "new", "--fail-on=slower").returncode == 2
    assert run(*other, "--csv", flows / "old.json").returncode == 2  # it is an input
    for text in ("", "[]", '{"cases": [{"name": "a.json", "result": "passed"}]}'):
        (flows / "old.json").write_text(text)
        done = run(*other)
        assert done.returncode == 2 and "old.json:1" in done.stderr


@pytest.mark.parametrize("slots", [1, 5, 12])
def test_occupancy_is_the_waveforms(slots, tmp_path):
    wave = ("--vcd", tmp_path / "w.vcd", "--stall=y=random:0.4", f"--slots=%waiting={slots}")
    answer = ask("profile", *CURVE, *wave)
    level, levels = 0, Counter()
    for edge in read_vcd(tmp_path / "w.vcd")[: answer["cycles"]]:
        levels[level] += 1
        for name, change in (("vcopy_1", 1), ("vwaiting", -1)):
            level += change * (edge[f"{name}_valid"] and edge[f"{name}_ready"])
    (found,) = (each for each in answer["occupancy"] if each["unit"]["name"] == "%waiting")
    assert found["histogram"] == [levels[i] for i in range(found["highest"] + 1)]


def test_the_median_is_not_moved_by_one_long_wait():
    dot = (EXAMPLES / "dot.mlir", "--random")
    for latency in (4, 2000):
        (loop,) = ask("profile", *dot, f"--latency=addf={latency}")["loops"]
        assert loop["ii_median"] == latency + 1
    header = loop["header"]["name"].split("#")[0]
    (loop,) = ask("profile", *dot, "--latency=addf=4", f"--pause={header}=12..90")["loops"]
    assert loop["ii_median"] == 5 < loop["ii"]


@needs_shared
@pytest.mark.parametrize(
    "name", ["it-histogram-fpga20", "it-while-loop-1-fpga20", "it-gaussian-fpga20"]
)
def test_medians_and_plans_of_dynamatics_loops(name):
    circuit = CORPUS / "dynamatic" / f"{name}.mlir"
    given = (circuit, "--case", circuit.with_suffix(".json"))
    answer = ask("profile", *given)
    (outermost,) = (loop for loop in answer["loops"] if loop["entries"] == 1)
    tokens = ask("trace", *given, "--channels", outermost["header"]["name"])["tokens"]
    cycles = [token["cycle"] for token in tokens if token["channel"] == tokens[0]["channel"]]
    assert outermost["ii_median"] == statistics.median(b - a for a, b in pairwise(cycles))
    stated = re.search(r"<cfdfcThroughput {(.*?)}", circuit.read_text())[1]
    planned = [cycle["throughput"] for loop in answer["loops"] for cycle in loop["cfdfcs"]]
    assert sorted(planned) == sorted(map(float, re.findall(r"= (\S+) : f64", stated)))


@pytest.mark.parametrize("place", ['"top.py":7:3', "#loc1"])
def test_a_location_is_followed(place):
    text = f"""handshake.func @f(%x: i8) -> i8 {{
      %y = arith.divui %x, %x : i8 loc({place})
      return %y : i8 loc(unknown)
    }}\n#loc1 = loc("top.py":7:3)"""
    answer = ask("why", "-", "0", "--of=0", text=text)
    assert {step["unit"].get("origin") for step in answer["steps"]} == {"top.py:7", None}
    assert (
        answer["steps"][0]["unit"]["line"] == 2
        and answer["diagnostics"][0]["notes"][0]["line"] == 7
    )
