"""Vectors, arrays, structs, f16 and bf16, held to NumPy and to exact fractions."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from harness import ask, engines, read_vcd, run

RANDOM = np.random.default_rng(7)
HALVES = np.arange(1 << 16, dtype=np.uint16)


def function(arguments, results, body):
    signature = ", ".join(f"%{name}: {kind}" for name, kind in arguments.items())
    names, kinds = ", ".join(f"%{name}" for name in results), ", ".join(results.values())
    return (
        f"handshake.func @f({signature}) -> ({kinds}) "
        f"attributes {{resNames = {json.dumps(list(results))}}} {{\n"
        f"{body}\n  return {names} : {kinds}\n}}\n"
    )


def through_files(folder, text, inputs, outputs, *options):
    for name, array in inputs.items():
        np.save(folder / f"{name}.npy", array)
    done = run(
        "simulate",
        *(f"--in={name}=@{folder}/{name}.npy" for name in inputs),
        *(f"--out={name}={folder}/{name}.out.npy" for name in outputs),
        *options,
        text=text,
    )
    assert done.returncode == 0, done.stderr
    return [np.load(folder / f"{name}.out.npy") for name in outputs]


def same_floats(ours, theirs):
    """Bit for bit, but that any NaN matches any other."""
    bits = f"u{ours.itemsize}"
    differ = (ours.view(bits) != theirs.view(bits)) & ~(np.isnan(ours) & np.isnan(theirs))
    return ours.dtype == theirs.dtype and not differ.any()


@pytest.mark.parametrize("engine", engines())
def test_f16_is_numpys(engine, tmp_path):
    a, b = HALVES.view(np.float16), RANDOM.permutation(HALVES).view(np.float16)
    b[::3] = (
        (HALVES[::3] ^ RANDOM.integers(0, 1 << 16, HALVES[::3].size) & 0x87FF)
        .astype("u2")
        .view("f2")
    )
    with np.errstate(all="ignore"):
        wanted = {
            "arith.addf %a, %b : f16": a + b,
            "arith.subf %a, %b : f16": a - b,
            "arith.mulf %a, %b : f16": a * b,
            "arith.divf %a, %b : f16": a / b,
            "arith.remf %a, %b : f16": np.fmod(a, b),
            "arith.negf %a : f16": -a,
            "math.sqrt %a : f16": np.sqrt(a),
            "math.floor %a : f16": np.floor(a),
            "arith.extf %a : f16 to f32": a.astype(np.float32),
            "arith.extf %a : f16 to f64": a.astype(np.float64),
            "arith.cmpf olt, %a, %b : f16": a < b,
            "math.isnormal %a : f16": np.isfinite(a) & (abs(a) >= 2.0**-14),
        }
    results = {
        f"y{i}": "i1" if y.dtype == bool else f"f{8 * y.itemsize}"
        for i, y in enumerate(wanted.values())
    }
    body = "\n".join(f"  %y{i} = {op}" for i, op in enumerate(wanted))
    text = function({"a": "f16", "b": "f16"}, results, body)
    got = through_files(tmp_path, text, {"a": a, "b": b}, results, "--engine", engine)
    for ours, (op, theirs) in zip(got, wanted.items(), strict=True):
        assert same_floats(ours, theirs), op


@pytest.mark.parametrize("source", ["f32", "f64", "i32"])
def test_conversions_to_f16_round_once(source, tmp_path):
    steps = HALVES[:0x7C00].view(np.float16).astype(np.float64)
    ties = (steps + np.append(steps[1:], 65536)) / 2
    if source == "i32":
        x = np.arange(-70_000, 70_000, dtype=np.int32)
    else:
        ties = ties.astype(f"f{int(source[1:]) // 8}")
        x = np.concatenate([ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf), ties * 1e9])
        x = x.astype(ties.dtype)
    op = "sitofp" if source == "i32" else "truncf"
    text = function({"x": source}, {"y": "f16"}, f"%y = arith.{op} %x : {source} to f16")
    with np.errstate(over="ignore"):
        assert same_floats(*through_files(tmp_path, text, {"x": x}, ["y"]), x.astype(np.float16))


def nearest_bfloat(exact):
    """From the definition: 8 bits of precision, and the exponents of f32."""
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, -126) - 7)
    rounded = round(size / unit) * unit
    return math.copysign(math.inf if rounded >= 2**128 else rounded, 1 if exact >= 0 else -1)


def test_bf16_rounds_the_exact_result(tmp_path):
    bits = RANDOM.integers(1, 0x7F80, (3, 3000), dtype=np.uint32)
    bits[1, ::2] = np.clip(bits[0, ::2] + RANDOM.integers(-1100, 1100, 1500), 1, 0x7F7F)
    bits[0, :300], bits[1, :300] = 0x3F81, 0x3FC0  # their product is a tie, which c decides
    a, b, c = ((bits | RANDOM.integers(0, 2, bits.shape, np.uint32) << 15) << 16).view(np.float32)
    ops = {
        "arith.addf %a, %b": lambda a, b, c: a + b,
        "arith.mulf %a, %b": lambda a, b, c: a * b,
        "arith.divf %a, %b": lambda a, b, c: a / b,
        "math.fma %a, %b, %c": lambda a, b, c: a * b + c,
    }
    results = {f"y{i}": "bf16" for i in range(len(ops))}
    body = "\n".join(f"  %y{i} = {op} : bf16" for i, op in enumerate(ops))
    text = function(dict.fromkeys("abc", "bf16"), results, body)
    got = through_files(tmp_path, text, {"a": a, "b": b, "c": c}, results)
    rows = [[Fraction(float(x)) for x in row] for row in zip(a, b, c, strict=True)]
    for ours, (op, exact) in zip(got, ops.items(), strict=True):
        assert same_floats(ours, np.float32([nearest_bfloat(exact(*row)) for row in rows])), op


def test_narrow_floats_are_printed_so_that_they_read_back():
    text = function({"x": "f16", "z": "bf16"}, {"x": "f16", "z": "bf16"}, "")
    answer = ask("simulate", "--in=x=0.1,65504,6e-8,-inf", "--in=z=0.1,3.14159,1e38,-0", text=text)
    assert answer["results"] == [[0.1, 65500, 6e-8, "-inf"], [0.1, 3.14, 1e38, 0]]
    assert "does not fit in f16" in run("simulate", "--in=x=65520", text=text).stderr


V = "vector<4xi8>"
VECTORS = function(
    {"a": V, "b": V, "i": "index"},
    {
        "sum": V,
        "least": V,
        "picked": "i8",
        "changed": V,
        "reals": "vector<2x4xf32>",
        "made": "vector<2xi8>",
    },
    f"""  %k = arith.constant dense<[1, -2, 3, 4]> : {V}
  %product = arith.muli %a, %k : {V}
  %sum = arith.addi %product, %b : {V}
  %less = arith.cmpi slt, %a, %b : {V}
  %least = arith.select %less, %a, %b : vector<4xi1>, {V}
  %picked = vector.extract %a[%i] : i8 from {V}
  %last = "vector.extract"(%b) <{{static_position = array<i64: 3>}}> : ({V}) -> i8
  %changed = vector.insert %last, %a [%i] : i8 into {V}
  %wide = arith.sitofp %a : {V} to vector<4xf32>
  %reals = vector.broadcast %wide : vector<4xf32> to vector<2x4xf32>
  %made = vector.from_elements %last, %picked : vector<2xi8>""",
)


@pytest.mark.parametrize("engine", engines())
def test_vectors_are_numpys_last_axis(engine, tmp_path):
    a, b = RANDOM.integers(-128, 128, (2, 3000, 4), dtype=np.int8)
    i, rows = RANDOM.integers(0, 4, 3000), np.arange(3000)
    changed = a.copy()
    changed[rows, i] = b[:, 3]
    wanted = {
        "sum": a * np.int8([1, -2, 3, 4]) + b,
        "least": np.minimum(a, b),
        "picked": a[rows, i],
        "changed": changed,
        "reals": np.stack([a, a], 1).astype(np.float32),
        "made": np.stack([b[:, 3], a[rows, i]], 1),
    }
    inputs = {"a": a.reshape(30, 100, 4), "b": b, "i": i}
    got = through_files(tmp_path, VECTORS, inputs, wanted, "--engine", engine, "--latency=muli=3")
    for ours, theirs in zip(got, wanted.values(), strict=True):
        assert ours.dtype == theirs.dtype and np.array_equal(ours, theirs)


PASS = function(
    {"x": "vector<3xf16>"}, {"y": "vector<3xf16>"}, "%y = buffer [1] seq %x : vector<3xf16>"
)


@pytest.mark.parametrize("given", ["[[1,2,3],[4,5,0.5]]", "(1,2,3),(4,5,0.5)", "1,2,3,4,5,0.5"])
def test_vectors_on_the_command_line(given):
    assert ask("simulate", f"--in=x={given}", text=PASS)["results"] == [[[1, 2, 3], [4, 5, 0.5]]]


def test_vectors_go_through_tables_and_cases(tmp_path):
    (tmp_path / "v.mlir").write_text(PASS)
    first = ("simulate", tmp_path / "v.mlir", "--in=x=[[1,2,nan],[4,5,0.1]]")
    run(*first, f"--out=y={tmp_path}/y.csv", "--save-case", tmp_path / "v.json")
    assert (tmp_path / "y.csv").read_text() == "1,2,nan\n4,5,0.1\n"
    assert ask(*first[:2], f"--in=x=@{tmp_path}/y.csv")["results"] == ask(*first)["results"]
    assert run("test", tmp_path).returncode == 0
    case = json.loads((tmp_path / "v.json").read_text())
    case["expect"]["results"][0][1][2] = 0.2
    (tmp_path / "v.json").write_text(json.dumps(case))
    assert "(4, 5, 0.1)" in run("test", tmp_path).stdout


def test_rows_of_another_length_are_no_vectors(tmp_path):
    np.save(tmp_path / "planes.npy", np.zeros((3, 6, 6), np.float16))
    for given, said in [
        ("[[1,2],[3,4],[5,6]]", "rows of 2"),
        ("[[1,2,3,4],[5,6]]", "rows of different lengths"),
        ("1,2,3,4", "rows of 3 numbers"),
        (f"@{tmp_path}/planes.npy", "3x6x6 float16"),
    ]:
        done = run("simulate", f"--in=x={given}", text=PASS)
        assert done.returncode == 2 and said in done.stderr


STRUCT = "!hw.struct<tag: i4, words: !hw.array<2xi8>>"
HARDWARE = function(
    {"a": "i8", "b": "i8", "i": "i1", "t": "i4"},
    {"word": "i8", "whole": STRUCT, "tag": "i4"},
    f"""  %array = hw.array_create %a, %b : i8
  %whole = hw.struct_create (%t, %array) : {STRUCT}
  %words = hw.struct_extract %whole["words"] : {STRUCT}
  %word = hw.array_get %words[%i] : !hw.array<2xi8>, i1
  %tag = "hw.struct_extract"(%whole) <{{fieldIndex = 0 : i32}}> : ({STRUCT}) -> i4""",
)


def test_arrays_and_structs_have_circts_order(tmp_path):
    given = ("--in=a=1,1", "--in=b=2,2", "--in=i=0,1", "--in=t=3,3")
    answer = ask("simulate", *given, "--vcd", tmp_path / "w.vcd", text=HARDWARE)
    assert answer["results"] == [
        [2, 1],
        ["(3, (2, 1))"] * 2,
        [3, 3],
    ]  # the last operand is element 0
    assert read_vcd(tmp_path / "w.vcd")[0]["vwhole"] == 0x30102
    assert "(2, 1)" in run("why", *given, "--of=%word@1", text=HARDWARE).stdout


def test_a_position_outside_a_vector_is_a_warning():
    answer = ask("simulate", "--in=a=1,2,3,4", "--in=b=1,2,3,4", "--in=i=4", text=VECTORS)
    assert answer["outputs"]["picked"] == [0] and "outside its operand" in answer["messages"]


def test_a_vector_warns_once_for_all_its_elements():
    text = function({"a": V}, {"y": V}, f"%y = arith.remui %a, %a : {V}")
    assert len(ask("simulate", "--in=a=0,0,0,0", text=text)["diagnostics"]) == 1


def test_verify_finds_the_one_f16_that_tells_two_circuits_apart(tmp_path):
    kind = "vector<2xf16>"
    (tmp_path / "good.mlir").write_text(function({"x": kind}, {"x": kind}, ""))
    bad = f"%z = arith.constant dense<0.0> : {kind}\n%y = arith.addf %x, %z : {kind}"
    (tmp_path / "bad.mlir").write_text(
        function({"x": kind}, {"y": kind}, bad).replace('"y"', '"x"')
    )
    answer = ask(
        "verify", tmp_path / "bad.mlir", "--against", tmp_path / "good.mlir", "--trials=500"
    )
    assert answer["verdict"] == "failed" and "-0" in " ".join(answer["finding"]["options"])


@pytest.mark.parametrize(
    "kind, op, status, said",
    [
        ("vector<[4]xf32>", "", "unsupported", "vector<[4]xf32>"),
        ("vector<f32>", "", "unsupported", "vector<f32>"),
        ("vector<2000xi8>", "", "error", "at most 1,024"),
        ("vector<99999999999x99999999999xi8>", "", "error", "at most 1,024"),
        ("vector<4xf8E4M3FN>", "", "unsupported", "f8E4M3FN"),
        (V, f"%y = vector.reduction <add>, %x : {V} into i8", "unsupported", "vector.reduction"),
        (V, f"%y = vector.extract %x[4] : i8 from {V}", "error", "no part 4"),
        (V, f"%y = vector.extract %x[0] : i16 from {V}", "error", "i16"),
        (V, f"%y = vector.broadcast %x : {V} to vector<4x2xi8>", "error", "cannot take"),
        (V, f"%y = arith.extsi %x : {V} to vector<2xi16>", "error", "cannot take"),
        (V, f"%y = arith.addf %x, %x : {V}", "error", "cannot take"),
        (V, f"%y = arith.constant dense<[1, 2]> : {V}", "error", "4 words"),
        (V, f"%y = buffer [1] seq %x {{initValues = [1]}} : {V}", "unsupported", "but 0"),
        (STRUCT, f'%y = hw.struct_extract %x["tog"] : {STRUCT}', "error", "tag"),
        ("bf16", "%y = arith.extf %x : bf16 to f16", "error", "cannot take"),
    ],
)
def test_what_is_wrong_or_not_modelled_is_named(kind, op, status, said):
    answer = ask("check", text=function({"x": kind}, {"x": kind}, op))
    assert answer["status"] == status and said in answer["messages"]


def test_dynamatic_has_none_of_them():
    half = "!handshake.channel<f16>"
    text = f"handshake.func @f(%x: {half}) -> {half} {{ end %x : <f16> }}"
    assert ask("check", text=text)["status"] == "unsupported"
