"""The Python module, held to the program, to NumPy and to measured cases."""

import json
import os
import pickle
import re
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import EXAMPLES, OWN, ROOT, TRAPS, ask, cases_in, circuit_of, over

sluice = pytest.importorskip("sluice", reason="this build has no Python module")

ENDLESS = """handshake.func @f(%x: i64) -> i64 {
  %i = merge %x, %back : i64
  %one = arith.constant 1 : i64
  %next = arith.addi %i, %one : i64
  %held = buffer [2] seq %next : i64
  %end = arith.constant 0 : i64
  %done = arith.cmpi eq, %held, %end : i64
  %out, %back = cond_br %done, %held : i64
  return %out : i64
}"""


def passing(element):
    return sluice.parse(
        f"handshake.func @f(%x: {element}) -> {element} {{ return %x : {element} }}"
    )


@over("case", cases_in(OWN / "dynamatic"))
def test_measured_cases(case):
    expected = json.loads(case.read_text())["expect"]
    out = sluice.load(circuit_of(case), case=case).simulate()
    assert out.status == expected["status"] and not out.failed
    if "cycles" in expected:
        assert out.cycles == expected["cycles"]
    assert out.cycles == ask("simulate", circuit_of(case), "--case", case)["cycles"]


@pytest.mark.parametrize(
    "element, values",
    [
        ("i1", np.array([True, False])),
        ("i8", np.array([-128, 127], "i1")),
        ("i12", np.array([-2048, 2047], "i2")),
        ("i64", np.array([-(2**63), 2**63 - 1])),
        ("f32", np.array([1e-45, np.inf], ">f4")),
        ("f64", np.arange(6.0)[::-2]),
        ("i100", [-(2**99), 2**99 - 1]),
        ("i65", (-1, 2**63 + 1)),
    ],
)
def test_values_keep_their_extremes(element, values):
    assert list(passing(element).simulate({"x": values}).results["out0"]) == list(values)


def test_bad_input_raises_with_its_place():
    with pytest.raises(sluice.Error) as raised:
        sluice.parse("handshake.func @f(%x: i8) -> i8 {\n  return %y : i8\n}")
    assert raised.value.diagnostic.line == 2 and "%y" in str(raised.value)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    for inputs, options in [({"x": 256}, {}), ({"x": 0.5}, {}), ({"z": 1}, {}), ({}, {"cycle": 1})]:
        with pytest.raises(sluice.Error):
            passing("i8").simulate(inputs, **options)


def test_what_cannot_be_obeyed_is_refused(tmp_path):
    design, wave = passing("i8"), tmp_path / "run.vcd"
    with pytest.raises(TypeError, match="masked"):
        design.simulate({"x": np.ma.array([1, 2], mask=[0, 1])})
    with pytest.raises(TypeError, match="dict"):
        design.simulate([1])
    with pytest.raises(ValueError, match="steps of 1"):
        design.simulate({"x": 1}, vcd=wave, vcd_cycles=range(0, 4, 2))
    with pytest.raises(ValueError, match="same file"):
        design.simulate_many([{"x": 1}] * 2, vcd=wave)
    with pytest.raises(sluice.Error, match="3 dimensions: 4x4x3"):
        sluice.kernels.laplacian(np.ones((4, 4, 3)))
    with pytest.raises(sluice.Error, match="give height and width"):
        sluice.kernels.laplacian(np.ones(9))
    assert not wave.exists()


def test_a_report_shows_its_warnings_and_keys():
    out = passing("i8").simulate()
    assert "has no value" in repr(out) and "slots" in dir(out)


def test_suites_and_graphs(tmp_path):
    for name in ("gcd.mlir", "gcd.json"):
        shutil.copy(EXAMPLES / name, tmp_path)
    wrong = json.loads((EXAMPLES / "gcd.json").read_text())
    wrong["expect"]["cycles"] += 1
    (tmp_path / "gcd.wrong.json").write_text(json.dumps(wrong))
    found = sluice.test(tmp_path)
    assert found[str(tmp_path / "gcd.json")] == ""
    assert found[str(tmp_path / "gcd.wrong.json")].startswith("cycles")
    sluice.check(tmp_path / "gcd.mlir", dot=tmp_path / "gcd.dot")
    assert "digraph" in (tmp_path / "gcd.dot").read_text()


def test_a_deadlock_is_a_status_and_size_cures_it():
    design, inputs = sluice.load(EXAMPLES / "hang.mlir"), {"x": [1, 2, 3, 4]}
    out = design.simulate(inputs, tokens={"sums": 3})
    assert out.status == "deadlock" and "%copy#0" in str(out.diagnostics)
    cured = sluice.parse(design.size(inputs, tokens={"sums": 3}).circuit)
    assert list(cured.simulate(inputs, tokens={"sums": 3}).results["sums"]) == [3, 5, 7]


def test_the_analyses_are_those_of_the_program():
    dot, case = EXAMPLES / "dot.mlir", EXAMPLES / "dot.json"
    design = sluice.load(dot, case=case)
    profile = design.profile()
    assert profile.loops == ask("profile", dot, "--case", case)["loops"]
    assert "&lt;!doctype html" in profile._repr_html_().lower()
    assert design.why(of="sum").steps == ask("why", dot, "--case", case, "--of", "sum")["steps"]
    assert len(design.trace(channels="%product").tokens) == 8
    assert design.races() == []
    inputs = {"a": np.arange(8), "b": np.arange(8)}
    assert sluice.diff(dot, EXAMPLES / "dot-wrong.mlir", inputs).failed
    assert not sluice.diff(dot, dot, inputs).failed


def test_a_driven_run():
    run = sluice.load(EXAMPLES / "curve.mlir").start()
    run.hold("y")
    run.push("x", 3)
    assert run.step(20) is None and run.channel("%y") == (True, False, 12)
    saved = run.snapshot()
    run.hold("y", False)
    run.push("x", run.pull("y"))
    assert run.pull("y") == 156 and run.finish() == "finished"
    run.restore(saved)
    assert run.cycles == 20


def test_threads_take_turns_on_a_run():
    run, x = sluice.load(EXAMPLES / "curve.mlir").start(), np.full(50, 3)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: (run.push("x", x), run.step(60)), range(3000)))
    assert run.finish() == "finished" and run.result("y").tolist() == [12] * 150_000


def test_an_exception_in_a_callback_reaches_the_caller():
    text = """handshake.func private @g(i32) -> i32
    handshake.func @f(%x: i32) -> i32 { %y = instance @g(%x) : (i32) -> i32
    return %y : i32 }"""
    design = sluice.parse(text, externals={"g": (lambda x: 10**6 // x, 2)})
    stream = np.arange(50_000, -1, -1)
    with pytest.raises(ZeroDivisionError):
        design.simulate({"x": stream})
    assert np.array_equal(design.simulate({"x": stream[:-1]}).results["out0"], 10**6 // stream[:-1])


def test_many_runs():
    pairs = np.random.default_rng(1).integers(1, 10**6, (200, 2))
    outs = sluice.load(EXAMPLES / "gcd.mlir").simulate_many({0: a, 1: b} for a, b in pairs)
    assert [out.results["gcd"] for out in outs] == list(np.gcd(*pairs.T))


@pytest.mark.parametrize("how", ["simulate", "many", "finish"])
def test_ctrl_c_from_a_thread_that_runs_meanwhile(how):
    design = sluice.parse(ENDLESS)
    work = {
        "simulate": lambda: design.simulate({"x": 1}),
        "many": lambda: design.simulate_many([{"x": 1}] * 3),
        "finish": lambda: design.start({"x": 1}, open=[]).finish(),
    }[how]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt_once_it_works(start):
        while time.process_time() < start + 0.2:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt_once_it_works, args=[time.process_time()]).start()
        work()
    signal.signal(signal.SIGINT, before)


def test_a_sweep_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    design = sluice.load(EXAMPLES / "gcd.mlir")
    inputs = [{"0": 12 * n, "1": 18} for n in range(1, 9)]
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as c:
        outs = c.gather(c.map(design.simulate, inputs))
    assert [out.results["gcd"] for out in outs] == [np.gcd(12 * n, 18) for n in range(1, 9)]


def test_the_kernels_equal_numpy():
    rng = np.random.default_rng(2)

    def whole(*shape):  # sums of small whole numbers are exact in any order
        return rng.integers(-9, 9, shape).astype("f4")

    a, b, c, d = whole(3, 5), whole(4), whole(4), whole(4)
    assert np.array_equal(
        sluice.kernels.mul_maximum(a, b, c, d), np.maximum(a[..., None] * b, c) + d
    )
    x, y, z = (whole(*shape) + 1j * whole(*shape) for shape in [(16, 32), (32, 48), (16, 48)])
    assert np.array_equal(sluice.kernels.cgemm(x, y, z, 2j, -1), 2j * x @ y - z)
    assert np.array_equal(sluice.kernels.cgemm(x, y, np.zeros((16, 48))), x @ y)
    halves = np.array([[0, 1], [-2, 1.5]] * 16, "f2")
    codes = sluice.kernels.cast(halves, format="1.4.3")
    assert codes.tolist() == [[0, 0x40], [0xC8, 0x44]] * 16


@pytest.mark.parametrize("manual", ["docs/python.md", "tests/released/python.md"])
def test_the_manual_runs(manual, tmp_path, monkeypatch):
    for folder in ("examples", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    page = (ROOT / manual).read_text()
    exec("".join(re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)), {})
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")


def test_a_callback_that_keeps_a_state_is_called_once_for_each_token():
    calls = []

    def count(x):
        calls.append(x)
        return x + 10 * len(calls)

    design = sluice.load(TRAPS / "ext8.mlir", externals={"f": (count, 2)})
    assert design.why({"x": [1, 2, 3]}, of="y").steps[0].value == 33 and calls == [1, 2, 3]
    for command in (design.profile, design.size, design.races):
        calls.clear()
        command({"x": [1, 2, 3]})
        assert calls == [1, 2, 3], command


def test_unsigned_values_have_no_sign():
    halve = {"f": (lambda v: v // 2, 1)}
    design = sluice.load(TRAPS / "ext8.mlir", externals=halve, unsigned=True)
    assert design.simulate({"x": 200}).results["y"] == 100
    out = sluice.load(TRAPS / "ui.mlir").simulate({"x": [200, 255]}).results["out0"]
    assert (out.dtype, out.tolist()) == (np.uint8, [200, 255])


def test_a_model_gives_what_its_kernel_gives():
    dice = np.random.default_rng(1)
    a, b, c = (dice.integers(-4, 5, (*s, 2)) @ [1, 1j] for s in [(16, 32), (32, 48), (16, 48)])
    halves = dice.random((4, 8)).astype("f2")
    for name, arrays, output, wanted in [
        ("cgemm", {"a": a, "b": b, "c": c}, "c", (a @ b + c).astype("c8")),
        ("cast", {"src": halves}, "dst", sluice.kernels.cast(halves)),
    ]:
        design, inputs = sluice.kernels.model(name, arrays)
        made = pickle.loads(pickle.dumps(design)).simulate(inputs).memories[output]
        assert made.dtype == wanted.dtype and np.array_equal(made, wanted)


def test_each_design_of_a_diff_keeps_its_stalls():
    path, inputs = EXAMPLES / "curve.mlir", {"x": range(12)}
    designs = [sluice.load(path), sluice.load(path, stall={"y": "1000"})]
    cycles = [design.simulate(inputs).cycles for design in designs]
    assert sluice.diff(*designs, inputs).cycles == cycles != cycles[::-1]
    assert sluice.diff(*designs[::-1], inputs).cycles == cycles[::-1]
    with pytest.raises(sluice.Error, match="same inputs"):
        sluice.diff(designs[0], sluice.load(path, tokens={"y": 3}), inputs)


def test_a_suite_passes_its_warnings_on():
    with pytest.warns(UserWarning, match="unsigned divider"):
        assert list(sluice.test(TRAPS / "div.json").values()) == [""]


def test_an_array_that_was_read_from_a_file_is_not_replaced(tmp_path):
    np.save(tmp_path / "x.npy", [1, 2])
    with pytest.raises(sluice.Error, match="overwrite"):
        passing("i32").simulate({"x": tmp_path / "x.npy"}, out={"out0": tmp_path / "x.npy"})


def test_a_unit_comes_from_its_rtl():
    design = sluice.load(EXAMPLES / "units/peak.mlir", rtl=[EXAMPLES / "units/peak.v"])
    x = np.random.default_rng(1).integers(0, 30000, 500)
    assert np.array_equal(design.simulate({"x": x}).results["y"], np.maximum.accumulate(x))


def test_verify_fits_an_assertion():
    sorter, curve = (sluice.load(EXAMPLES / f"{name}.mlir") for name in ("sorter", "curve"))
    assert curve.verify({"x": [1, 2, 3]}, vary=["ports", "channels"]).verdict == "proved"
    assert curve.verify(against=curve, range={"x": range(-5, 6)}, trials=20)
    assert not curve.verify(against=EXAMPLES / "sorter.mlir")
    failed = sorter.verify({"x": [1, 2, 3, 4]})
    assert not failed and failed.finding.unit.op == "merge" and "--pause y=2" in repr(failed)
    paused = sorter.simulate({"x": [0, 1]}, pause={"y": [2, range(7, 9)]})
    assert list(paused.results["y"]) == [3, 0]


def test_a_run_has_the_moves_of_the_debugger():
    design = sluice.load(EXAMPLES / "curve.mlir")
    inputs = {"x": [1, 2, 3, 4, 5, 6]}
    cycles = [token.cycle for token in design.trace(inputs, channels="%y").tokens]
    run = design.debug(inputs)
    number = run.break_at("%y")
    assert [run.cycles for _ in iter(run.resume, None)] == cycles
    assert (run.reverse(), run.cycles, run.why("%y").steps[0].value) == (number, cycles[-1], 42)
    run.delete(number)
    run.goto("%x=3")
    run.back(2)
    assert run.state().json == {
        key: design.state(inputs, at=run.cycles).json[key] for key in run.state().json
    }
    assert "on the way" in run.waits("%y") and run.command("print %waiting").endswith(
        "holds 1, 2\n"
    )
    with pytest.warns(UserWarning, match="deadlock"):
        assert sluice.load(EXAMPLES / "hang.mlir").debug(inputs).cycles == 2
