"""Keywords, records, warnings, sweeps, snapshots and external functions of the Python module."""

import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from harness import EXAMPLES, run

sluice = pytest.importorskip("sluice", reason="this build has no Python module")

CURVE = sluice.load(EXAMPLES / "curve.mlir")
X = {"x": range(1, 13)}


def passing(kind):
    return sluice.parse(f"handshake.func @f(%x: {kind}) -> {kind} {{ return %x : {kind} }}")


@pytest.mark.parametrize(
    "command",
    [
        "simulate",
        "profile",
        "size",
        "trace",
        "why",
        "state",
        "debug",
        "verify",
        "diff",
        "check",
        "test",
    ],
)
def test_a_command_has_the_programs_options_as_keywords(command):
    function = getattr(sluice, command, None) or getattr(CURVE, command)
    parameters = inspect.signature(function).parameters
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
    options = set(
        re.findall(
            r"--([\w-]+)", " ".join(re.findall(r"(?m)^ +(-\S+)", run(command, "--help").stdout))
        )
    )
    of_the_program = {"help", "json", "quiet", "verbose", "log-code", "in", "csv", "junit"}
    of_the_program |= {"timeout", "baseline"}
    assert {name.replace("-", "_") for name in options - of_the_program} <= set(parameters)


def test_a_wrong_keyword_gets_a_short_message():
    with pytest.raises(TypeError, match="max-cycles"):
        CURVE.simulate(X, max_cycle=3)
    with pytest.raises(sluice.Error, match="an option of 'size'"):
        CURVE.simulate(X, keep="%waiting")
    with pytest.raises(TypeError, match=r"^why\(\) missing .*'of'"):
        CURVE.why(X)


def test_results_are_typed():
    profile = sluice.load(EXAMPLES / "dot.mlir").profile(random=True)
    assert isinstance(profile.loops[0].header, sluice.records.Unit)
    assert profile.loops[0]["limit"] is profile.loops[0].limit and profile.deadlock is None
    assert not hasattr(profile, "lopos") and not hasattr(profile.loops[0], "iii")
    reports = [profile, CURVE.size(X, pareto=True), CURVE.verify(X, trials=2), CURVE.state(X, at=3)]
    for report in [*reports, CURVE.why(X, of="%y@1"), sluice.diff(CURVE, CURVE, X)]:
        assert set(report.json) <= set(dir(type(report)))
        assert report._repr_html_() and repr(pickle.loads(pickle.dumps(report))) == repr(report)


def test_warnings_are_pythons_and_point_at_the_caller():
    with pytest.warns(sluice.CircuitWarning, match="has no value") as caught:
        CURVE.simulate()
    assert caught[0].filename == __file__
    with pytest.warns(sluice.CircuitWarning, match="has no value"):
        CURVE.start(open=[]).finish()


def test_a_sweep_keeps_options_and_survives_a_bad_point():
    pandas, told = pytest.importorskip("pandas"), []
    points = {"slots": [{"%waiting": 1}, {"%waiting": 4}, {"%nothing": 1}], "seed": [1, 2]}
    sweep = CURVE.sweep(X, points, progress=lambda *counts: told.append(counts))
    table = pandas.DataFrame(sweep)
    assert table["cycles"].tolist()[:4] == [25, 25, 16, 16] and table["seed"].tolist() == [1, 2] * 3
    assert table["slots.%waiting"][2] == 4 and table["bits"][2] == 256
    assert sweep[4].status == "error" and "%nothing" in sweep[4].error
    assert sweep[2].options == {"slots": {"%waiting": 4}, "seed": 1}
    assert sweep[2].report.results["y"][-1] == 156 and told[-1] == (6, 6)
    assert pickle.loads(pickle.dumps(sweep))[2].options == sweep[2].options
    assert "&lt;b&gt;" in sluice.sweep(lambda name: {"area": 1}, [{"name": "<b>"}])._repr_html_()


def test_a_pickled_snapshot_goes_on_as_its_run_does():
    first = CURVE.start({"x": [7, 8]}, stall={"y": "110"})
    for x in range(5):
        first.push("x", x)
        first.step(2)
    first.pull("y")
    first.hold("y")
    first.step(3)
    snapshot = pickle.dumps(first.snapshot())
    second = pickle.loads(pickle.dumps(CURVE)).start(stall={"y": "110"})
    second.restore(pickle.loads(snapshot))
    assert second.cycles == first.cycles and second.state().json == first.state().json
    for each in (first, second):
        each.hold("y", False)
    assert [second.pull("y") for _ in range(6)] == [first.pull("y") for _ in range(6)]
    assert second.cycles == first.cycles
    with pytest.raises(ValueError, match="another design"):
        passing("i32").start().restore(pickle.loads(snapshot))


@pytest.mark.parametrize("pattern", [[1, 0, 0], (True, False, False), np.arange(3) == 0])
def test_a_stall_pattern_may_be_a_list(pattern):
    assert (
        CURVE.simulate(X, stall={"y": pattern}).cycles
        == CURVE.simulate(X, stall={"y": "100"}).cycles
        > 30
    )
    with pytest.raises(ValueError, match="a row of 0 and 1"):
        CURVE.simulate(X, stall={"y": [0, 2]})


@pytest.mark.parametrize(
    "kind, token",
    [
        ("tuple<i8, i64>", (-1, 2**62 + 1)),
        ("tuple<i64, f32>", (2**62 + 1, 0.5)),
        ("tuple<i8, tuple<f64, i1>>", (3, (0.1, True))),
        ("tuple<tuple<i8, i8>, tuple<i8, f32>>", ((1, 2), (3, 4.5))),
        ("tuple<i100, f16>", (2**90, 1.5)),
    ],
)
def test_tuples_are_tuples_or_structured_arrays(kind, token):
    design = passing(kind)
    assert design.simulate({"x": token}).results["out0"] == token
    stream = design.simulate({"x": [token] * 3}).results["out0"]
    assert stream.tolist() == [token] * 3
    assert design.simulate({"x": stream}).results["out0"].tolist() == [token] * 3


def test_vectors_are_a_last_axis_and_structs_have_names():
    image = np.arange(24, dtype=np.float32).reshape(2, 4, 3)
    out = passing("vector<3xbf16>").simulate({"x": image}).results["out0"]
    assert out.dtype == np.float32 and np.array_equal(out, image.reshape(8, 3))
    assert passing("vector<2xindex>").simulate({"x": [4, 5]}).results["out0"].tolist() == [4, 5]
    pairs = passing("!hw.struct<re: i8, im: i8>").simulate({"x": [(1, 2), (3, 4)]}).results["out0"]
    assert pairs["im"].tolist() == [2, 4]
    assert passing("f32").simulate({"x": (1.5, 2.5)}).results["out0"].tolist() == [1.5, 2.5]


def test_a_4k_image_takes_its_own_width():
    program = """
import numpy, sluice
image = numpy.ones((2160, 3840, 3), numpy.uint8)
text = "handshake.func @f(%x: vector<3xi8>) -> vector<3xi8> { return %x : vector<3xi8> }"
assert sluice.parse(text).simulate({"x": image}).results["out0"].shape == (2160 * 3840, 3)
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert int(done.stdout) < 150 * 1024


CALLER = """handshake.func private @g(i32) -> i32
handshake.func @f(%x: i32) -> i32 attributes {resNames = ["y"]} {
  %y = instance @g(%x) : (i32) -> i32
  return %y : i32
}"""


class Summer:
    total = 0

    def __call__(self, x):
        self.total += x
        return self.total


def copies(x):
    yield from [x] * x


def test_an_external_has_a_state_for_each_run_and_an_interval():
    design = sluice.parse(CALLER, externals={"g": sluice.External(Summer, 2, interval=3)})
    for out in design.simulate_many([{"x": [1, 2, 3, 4]}] * 4):
        assert out.results["y"].tolist() == [1, 3, 6, 10] and out.cycles == 3 * 3 + 2 + 1


@pytest.mark.parametrize("stall", ["1", "100"])
def test_a_generator_gives_any_number_of_tokens(stall):
    design = sluice.parse(CALLER, externals={"g": (copies, 3)}, drain=True, stall={"y": stall})
    out = design.profile({"x": [2, 0, 0, 3, 1, 0]})
    assert out.results["y"].tolist() == [2, 2, 3, 3, 3, 1]
    assert stall != "1" or out.cycles == 2 + 1 + 1 + 3 + 1 + 3


@pytest.mark.parametrize("external", [3, (abs, "2"), ("abs", 2), (abs, 1, 2), (abs, -1)])
def test_a_wrong_external_gets_a_short_message(external):
    with pytest.raises(TypeError, match="^.{10,80}$"):
        sluice.parse(CALLER, externals={"g": external})


def test_a_suite_is_measured():
    (case,) = sluice.measure(EXAMPLES / "gcd.json")
    assert (case.result, case.status, case.cycles) == (
        "passed",
        "finished",
        sluice.load(EXAMPLES / "gcd.mlir", case=EXAMPLES / "gcd.json").simulate().cycles,
    )
