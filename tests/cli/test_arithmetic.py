"""Every arithmetic op against Python's integers and numpy's floats, at edge widths and values."""

import itertools
import json
import math
import operator
import random

import numpy as np
import pytest
from harness import ask

WIDTHS = [1, 7, 32, 33, 64, 65, 100, 128, 200, 512, 577]
REALS = [0.0, -0.0, 1.0, -2.5, 0.5, 3.5, 1e-45, 16777216.0, 3e38, math.inf, -math.inf, math.nan]


def signed(value, width):
    value %= 1 << width
    return value - (value >> (width - 1) << width)


def edges(width):
    noise = random.Random(width)
    half = 1 << (width - 1)
    values = [0, 1, 2, -1, -3, width - 1, width, half, half - 1, noise.getrandbits(width)]
    return sorted({value % (1 << width) for value in values})


def toward_zero(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def unless_zero(function):
    return lambda a, b: function(a, b) if b else 0


def simulate(tmp_path, operand_type, ops, columns):
    """Runs each (result type, op) on streams %a and %b, and gives the results of each."""
    types = ", ".join(result for result, _ in ops)
    lines = [f"%r{i} = {op}" for i, (_, op) in enumerate(ops)]
    text = f"""handshake.func @f(%a: {operand_type}, %b: {operand_type}) -> ({types}) {{
        {chr(10).join(lines)}
        return {", ".join(f"%r{i}" for i in range(len(ops)))} : {types} }}"""
    inputs = {name: [str(v) for v in column] for name, column in zip("ab", columns, strict=True)}
    (tmp_path / "c.json").write_text(json.dumps({"inputs": inputs}))
    answer = ask("simulate", "--case", tmp_path / "c.json", text=text)
    assert answer["exit"] == 0, answer["messages"]
    return answer["results"]


@pytest.mark.parametrize("width", WIDTHS)
def test_integers(width, tmp_path):
    t = f"i{width}"

    def as_signed(function):
        return lambda a, b: function(signed(a, width), signed(b, width))

    binary = {
        **{"addi": operator.add, "subi": operator.sub, "muli": operator.mul},
        **{"andi": operator.and_, "ori": operator.or_, "xori": operator.xor},
        **{"minui": min, "maxui": max, "minsi": as_signed(min), "maxsi": as_signed(max)},
        "divui": unless_zero(operator.floordiv),
        "remui": unless_zero(operator.mod),
        "divsi": as_signed(unless_zero(toward_zero)),
        "remsi": as_signed(unless_zero(lambda a, b: a - b * toward_zero(a, b))),
        "floordivsi": as_signed(unless_zero(operator.floordiv)),
        "ceildivsi": as_signed(unless_zero(lambda a, b: -(-a // b))),
        "ceildivui": unless_zero(lambda a, b: -(-a // b)),
        "shli": lambda a, b: a << min(b, width),
        "shrui": lambda a, b: a >> min(b, width),
        "shrsi": lambda a, b: signed(a, width) >> min(b, width),
    }
    rows = [(width, f"arith.{name} %a, %b : {t}", f) for name, f in binary.items()]
    for name in ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"):
        compare = getattr(operator, name[-2:])
        function = as_signed(compare) if name[0] == "s" else compare
        rows.append((1, f"arith.cmpi {name}, %a, %b : {t}", function))
    rows += [
        (640, f"arith.extsi %a : {t} to i640", lambda a, _: signed(a, width)),
        (640, f"arith.extui %a : {t} to i640", lambda a, _: a),
        (1, f"arith.trunci %a : {t} to i1", lambda a, _: a),
        (width, f"math.absi %a : {t}", lambda a, _: abs(signed(a, width))),
        (width, f"math.ctlz %a : {t}", lambda a, _: width - a.bit_length()),
        (width, f"math.cttz %a : {t}", lambda a, _: (a & -a).bit_length() - 1 if a else width),
        (width, f"math.ctpop %a : {t}", lambda a, _: a.bit_count()),
    ]
    pairs = list(itertools.product(edges(width), repeat=2))
    ops = [(f"i{bits}", op) for bits, op, _ in rows]
    results = simulate(tmp_path, t, ops, zip(*pairs, strict=True))
    for (bits, op, function), got in zip(rows, results, strict=True):
        assert [int(v) % (1 << bits) for v in got] == [function(*p) % (1 << bits) for p in pairs], (
            op
        )


@pytest.mark.parametrize("width", [8, 64, 100])
def test_ops_with_two_results(width):
    t, a, b = f"i{width}", -77, (1 << width - 1) - 5
    text = f"""handshake.func @f(%a: {t}, %b: {t}) -> (i1, {t}, {t}) {{
        %sum:2 = arith.addui_extended %a, %b : {t}, i1
        %s:2 = arith.mulsi_extended %a, %b : {t}
        %u:2 = arith.mului_extended %a, %b : {t}
        return %sum#1, %s#1, %u#1 : i1, {t}, {t} }}"""
    results = [int(value) for value in ask("simulate", "-", a, b, text=text)["results"]]
    assert results == [1, a * b >> width, a % (1 << width) * b >> width]


def spelled(values, dtype):
    return [repr(float(dtype(float(value)))) for value in values]


def extreme(function, a, b):
    """numpy leaves the order of the two zeros open; arith has -0 below +0."""
    if a == b == 0:
        return a if np.signbit(a) == (function in (np.minimum, np.fmin)) else b
    return function(a, b)


@pytest.mark.parametrize(("t", "dtype"), [("f32", np.float32), ("f64", np.float64)])
def test_floats(t, dtype, tmp_path):
    exact = {
        **{"arith.addf": np.add, "arith.subf": np.subtract, "arith.mulf": np.multiply},
        **{"arith.divf": np.divide, "arith.remf": np.fmod, "math.copysign": np.copysign},
        **{"arith.negf": np.negative, "math.absf": np.abs, "math.sqrt": np.sqrt},
        **{"math.floor": np.floor, "math.ceil": np.ceil, "math.trunc": np.trunc},
        "math.roundeven": np.rint,
    }
    rows = [
        (t, f"{name} {'%a, %b' if f.nin == 2 else '%a'} : {t}", lambda *v, f=f: f(*v[: f.nin]))
        for name, f in exact.items()
    ]
    extremes = {"minimumf": np.minimum, "maximumf": np.maximum}
    for name, f in {**extremes, "minnumf": np.fmin, "maxnumf": np.fmax}.items():
        rows.append((t, f"arith.{name} %a, %b : {t}", lambda a, b, f=f: extreme(f, a, b)))
    for kind, name in itertools.product("ou", ["eq", "gt", "ge", "lt", "le", "ne"]):

        def compare(a, b, kind=kind, name=name):
            return kind == "u" if np.isnan(a) or np.isnan(b) else getattr(operator, name)(a, b)

        rows.append(("i1", f"arith.cmpf {kind}{name}, %a, %b : {t}", compare))
    rows.append(("i1", f"arith.cmpf uno, %a, %b : {t}", lambda a, b: np.isnan(a) or np.isnan(b)))

    pairs = list(itertools.product(map(dtype, REALS), repeat=2))
    results = simulate(tmp_path, t, [row[:2] for row in rows], zip(*pairs, strict=True))
    with np.errstate(all="ignore"):
        for (_, op, function), got in zip(rows, results, strict=True):
            assert spelled(got, dtype) == spelled([function(*p) for p in pairs], dtype), op


def test_library_functions(tmp_path):
    names = ["exp", "expm1", "log", "log2", "log10", "log1p", "erf"]
    names += ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
    ops = [("f64", f"math.{name} %a : f64") for name in names]
    ops += [("f64", f"math.{name} %a, %b : f64") for name in ("powf", "atan2")]
    expected = [getattr(math, name)(0.7) for name in names] + [0.7**3, math.atan2(0.7, 3)]
    results = simulate(tmp_path, "f64", ops, [[0.7], [3]])
    assert [result[0] for result in results] == pytest.approx(expected, rel=1e-15)


def test_conversions(tmp_path):
    ops = [(t, f"arith.{op} %a : f64 to {t}") for op, t in [("fptosi", "i8"), ("fptoui", "i100")]]
    reals = [-2.7, 2.7, 2.0**80, math.nan]
    got = simulate(tmp_path, "f64", ops, [reals, reals])
    assert got == [[-2, 2, 127, 0], ["0", "2", str(2**80), "0"]]

    # The last two lie on and just above a tie, so rounding twice would show.
    integers = [0, -1, -(2**99), 2**90 + 2**66, 2**90 + 2**66 + 1]
    ops = [("f32", "arith.sitofp %a : i100 to f32"), ("f64", "arith.uitofp %a : i100 to f64")]
    single, double = simulate(tmp_path, "i100", ops, [integers, integers])
    assert np.float32(single).tolist() == [0, -1, -(2.0**99), 2.0**90, 2.0**90 + 2.0**67]
    assert double == [float(value % 2**100) for value in integers]


def test_an_undefined_value_warns_once():
    text = "handshake.func @f(%a: i8) -> i8 {\n%q = arith.divui %a, %a : i8\nreturn %q : i8 }"
    answer = ask("simulate", "-", "3,0,0", text=text)
    assert answer["results"] == [[1, 0, 0]]
    assert [(d["line"], "cycle 1" in d["message"]) for d in answer["diagnostics"]] == [(2, True)]
