"""The builder, held to NumPy."""

import inspect
import operator
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from harness import EXAMPLES, ROOT, ask, is_long, run

sluice = pytest.importorskip("sluice", reason="this build has no Python module")
build = sluice.build
RANDOM = np.random.default_rng(3)
TYPES = {"i8": "i1", "ui8": "u1", "i32": "i4", "ui64": "u8", "f16": "f2", "f32": "f4"}


def start(dialect="circt"):
    module = build.Module(dialect)
    return module, module.function("f")


def here():
    return inspect.currentframe().f_back.f_lineno


@pytest.mark.parametrize("lanes", [0, 3])
@pytest.mark.parametrize("kind", TYPES)
def test_operators_mean_what_the_type_says(kind, lanes):
    shape = (2, 200, lanes) if lanes else (2, 200)
    a, b = RANDOM.integers(-127, 128, shape).astype(TYPES[kind])
    ops = [operator.add, operator.sub, operator.mul, operator.lt, operator.ge, operator.ne]
    ops += [lambda a, b: -a, lambda a, b: abs(a), lambda a, b: 100 - a, lambda a, b: a == 7]
    if kind[0] != "f":
        ops += [
            operator.and_,
            operator.xor,
            lambda a, b: ~a,
            lambda a, b: a >> 3,
            lambda a, b: a << 2,
        ]
    module, f = start()
    x, y = (f.input(name, f"vector<{lanes}x{kind}>" if lanes else kind) for name in "ab")
    built = [op(x, y) for op in ops]
    built += [build.minimum(x, y), build.select(x > y, x, 5), x.to("f64"), (x < y).to("i16")]
    for i, channel in enumerate(built):
        f.output(f"y{i}", channel)
    wanted = [op(a, b) for op in ops]
    wanted += [np.minimum(a, b), np.where(a > b, a, 5), a.astype("f8"), (a < b).astype("i2")]
    results = module.design().simulate({"a": a, "b": b}).results
    for ours, theirs in zip(results.values(), wanted, strict=True):
        assert ours.dtype == theirs.dtype and np.array_equal(ours, theirs)


@pytest.mark.parametrize("dialect", ["circt", "dynamatic"])
def test_feedback_loops_and_delay_lines(dialect):
    module, f = start(dialect)
    x, total = f.input("x", "i32"), f.feedback("i32")
    total.connect(x + total.delayed())
    f.output("y", (total - total.delayed(3)).fifo(2).repeated(2).every(4).buffered())
    values = RANDOM.integers(-99, 99, 40)
    out = module.design().simulate({"x": values}, tokens={"y": 20})
    assert np.array_equal(out.results["y"], np.convolve(values, [1, 1, 1])[1:40:2])


def test_memories_and_instances():
    module, f = start()
    twice = module.function("twice")
    twice.output("y", twice.input("x", "ui8") * 2)
    source, local, target = f.outside("a", "ui8"), f.memory(6, "ui8"), f.array("b", 6, "ui8")
    i = build.loop(f.input("start", "none"), [6]).index[0]
    filled = local.store(i.buffered(3), f.instance(twice, [source.load(i)])[0]).every(6)
    j = build.loop(filled, [6]).index[0]
    f.output("done", target.store(j, local.load(5 - j)).every(6))
    out = module.design().simulate({"a": [1, 2, 3, 4, 5, 100]}, memory_latency={"a": 20})
    assert out.memories["b"].tolist() == [200, 10, 8, 6, 4, 2] and out.cycles > 20


def test_tuples_vectors_and_externals():
    module, f = start()
    number, vector = f.input("x", "tuple<i8, vector<2xf32>>")
    (scaled,) = f.instance(module.external("scale", ["f32"], ["f32"]), [vector[number & 1]])
    f.output("y", build.tuple_of([vector.replaced(0, scaled) + 1, build.vector_of([number] * 2)]))
    design = module.design(externals={"scale": lambda x: 10 * x})
    y = design.simulate({"x": [(0, [1.5, 2.5]), (1, [1.5, 2.5])]}).results["y"]
    assert y["f0"].tolist() == [[16, 3.5], [26, 3.5]] and y["f1"].tolist() == [[0, 0], [1, 1]]


def test_each_value_has_one_use_and_each_use_its_own_constant():
    module, f = start()
    x, one = f.input("x", "i32"), f.constant(1, "i32")
    f.input("unused", "f32")
    f.output("y", (x + one).buffered(3) + one + x.buffered(3))
    text = module.text()
    assert text.count("= constant") == 2 and text == module.text()
    body = re.sub(r"(?m)^ *%.*? = ", "", text[text.index("} {") :])
    assert set(Counter(re.findall(r"%[\w#]+", body)).values()) == {1} and "sink %unused" in body
    assert module.design().simulate({"x": range(50), "unused": 0.0}).cycles == 53


def test_a_hang_and_a_profile_point_at_the_program(tmp_path):
    module, f = start()
    x = f.input("x", "i32")
    y, line = x.every(4).repeated(4) + x, here()
    f.output("y", y)
    out = module.design().simulate({"x": range(8)})
    assert {(w.unit.line, w.unit.origin) for w in out.deadlock.waits} >= {
        (line, f"{__file__}:{line}")
    }
    assert {note.file for note in out.diagnostics[0].notes if note.file} == {__file__}
    (tmp_path / "f.mlir").write_text(module.text())
    assert (
        f"{__file__}:{line}:1: note: that comes from"
        in run("simulate", tmp_path / "f.mlir", "1,2,3,4").stderr
    )


@pytest.mark.parametrize(
    "mistake, said",
    [
        (lambda f, x: x + f.input("y", "i16"), r'\+ needs i8, but gets i16; to\("i8"\)'),
        (lambda f, x: x + 300, "300 does not fit in i8"),
        (lambda f, x: x < 200, "200 does not fit in i8"),
        (lambda f, x: x.to("ui8") > -1, "-1 does not fit in ui8"),
        (lambda f, x: x * 0.5, "not a value of type i8"),
        (lambda f, x: x.to("f32") & 1, "& cannot take f32"),
        (lambda f, x: f.input("x", "i8"), "called x already"),
        (lambda f, x: f.input('a"b', "i8"), "is no name"),
        (lambda f, x: f.input("y", "int"), "is no type"),
        (lambda f, x: x.connect(x), "only a channel of feedback"),
        (lambda f, x: f.feedback("i8"), "never connected"),
        (lambda f, x: start()[1].output("y", x), "cannot be used in"),
        (lambda f, x: x.delayed(10**6), "over the limit"),
        (lambda f, x: x.broadcast(4)[4], "has no part 4"),
        (lambda f, x: build.keep(x, x), "the condition needs i1"),
        (lambda f, x: f.counters([0]), "at least 1"),
        (lambda f, x: f.op("arith.addi $, $ : i8", [x], ["i8"]), r"needs a \$ for each"),
        (lambda f, x: f.op("arith.addf $, $ : i8", [x, x], ["i8"]), "cannot take i8"),
    ],
)
def test_a_mistake_is_reported_at_its_line(mistake, said):
    module, f = start()
    with pytest.raises(sluice.Error, match=said) as raised:
        mistake(f, f.input("x", "i8"))
        module.design()
    place = raised.value.diagnostic
    assert (place.file, place.line) == (__file__, mistake.__code__.co_firstlineno)


def test_a_channel_is_no_condition_of_python():
    x = start()[1].input("x", "i8")
    with pytest.raises(TypeError, match="no truth value"):
        max(x, 3)
    with pytest.raises(TypeError, match="a channel or a number, not str"):
        x + "1"
    assert (np.int8(3) * x).type == "i8"


def test_odd_file_names_and_comments_stay_text():
    module = build.Module()
    program = "f = module.function('f', '-----\\n// -----\\r}'); f.output('y', f.input('x', 'i8'))"
    exec(compile(program, 'a "b"\\ \n\u00e9.py', "exec"), {"module": module})
    assert ask("simulate", "-", "7", text=module.text())["results"] == [7]
    step = module.design().why({"x": 1}, of="y").steps[0]
    assert step.unit.origin == 'a "b"\\ \n\u00e9.py:1'


def test_a_circuit_of_twenty_thousand_ops():
    module, f = start()
    x = f.input("x", "ui32")
    for i in range(4000):
        x = (x * 3 + i).buffered()
    f.output("y", x)
    wanted = 5
    for i in range(4000):
        wanted = (wanted * 3 + i) % 2**32
    assert module.design().simulate({"x": 5}).results["y"] == wanted


def test_the_image_pipeline_of_the_manual():
    source = (EXAMPLES / "edges.py").read_text()
    assert len(source.splitlines()) < 60
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/streaming.md").read_text(), re.S):
        assert block in source
    done = subprocess.run([sys.executable, EXAMPLES / "edges.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for block in re.findall(r"```text\n(.*?)```", (ROOT / "docs/streaming.md").read_text(), re.S):
        assert all(line in done.stdout for line in block.splitlines() if line != "...")


def test_the_manuals_page_on_the_builder():
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/builder.md").read_text(), re.S):
        exec(block, {})


@is_long
def test_the_sweep_of_cgemm(tmp_path):
    command = [sys.executable, EXAMPLES / "cgemm_front.py", tmp_path / "front.png"]
    assert subprocess.run(command).returncode == 0 and (tmp_path / "front.png").exists()


@is_long
def test_the_benchmarks_circuits_give_their_models_checksums(tmp_path):
    subprocess.run([sys.executable, ROOT / "bench/stress.py", tmp_path], check=True)
    assert run("test", *tmp_path.glob("*.short.json")).returncode == 0
