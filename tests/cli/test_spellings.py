"""What other front ends and other dates write, and what CIRCT's hardware makes of it."""

import math

import pytest
from harness import OWN, ask, cases_in, circuit_of, over

FOLDER = OWN / "spellings"


@pytest.mark.parametrize(
    ("name", "arguments", "status", "words"),
    [
        ("loop-before-buffers", [7, "--buffer-all"], 0, ["the cycles are not those"]),
        ("one-of-two-outputs", [3, 9], 3, ["every token has left", "--tokens high=0", "--drain"]),
        ("ring-breaks-only-ready", [7], 2, ["buffer0 breaks only ready", "ONE_SLOT_BREAK_DV"]),
        ("select-as-join", [], 6, ["antitokenDepth"]),
        ("store-with-done", [], 6, ["store with a done signal"]),
    ],
)
def test_the_message_is_true_of_the_file(name, arguments, status, words):
    answer = ask("simulate", FOLDER / f"{name}.mlir", *arguments)
    said = str(answer["diagnostics"])
    assert answer["exit"] == status and [word for word in words if word not in said] == []
    assert "handshake_export" not in said


@over("case", cases_in(FOLDER))
def test_check_accepts_them(case):
    assert ask("check", circuit_of(case))["exit"] == 0


@over("case", cases_in(OWN / "hardware"))
def test_a_fault_of_the_hardware_warns_either_way(case):
    for flag, status in (("true", 0), ("false", 1)):
        answer = ask("simulate", circuit_of(case), "--case", case, f"--hardware-faults={flag}")
        assert answer["exit"] == status and "--hardware-faults" in answer["messages"]


def function(arguments, result, *ops):
    body = "\n".join(ops)
    return f"handshake.func @f({arguments}) -> {result} {{\n{body}\nreturn %r : {result} }}"


def test_a_wide_mux_hangs_in_hardware():
    text = function(
        "%s: i2, %a: i8", "i8", "%n = never : i8", "%r = mux %s [%a, %n, %n, %n] : i2, i8"
    )
    defined = ask("simulate", "-", 0, 5, text=text)
    assert defined["results"] == [5] and "reverse order" in defined["messages"]
    built = ask("simulate", "-", 0, 5, "--hardware-faults", text=text)
    assert built["exit"] == 3 and "looks at input 3" in str(built["diagnostics"])


@pytest.mark.parametrize(("other", "warns"), [(2**64 + 1, True), (1, False), (2, False)])
def test_wide_constants_that_share_a_module(other, warns):
    constants = [
        f"%c{i} = constant %go {{value = {v} : i80}} : i80" for i, v in enumerate([1, other])
    ]
    answer = ask(
        "simulate", text=function("%go: none", "i80", *constants, "%r = arith.addi %c0, %c1 : i80")
    )
    assert answer["results"] == [str(1 + other)] and ("one module" in answer["messages"]) == warns


@pytest.mark.parametrize(("size", "number", "warns"), [(8, 0, True), (4, 0, False), (8, 1, False)])
def test_local_arrays_that_share_a_module(size, number, warns):
    def array(size, number):
        port = f"%r, %done = memory[ld = 1, st = 0] (%i) {{id = {number} : i32, lsq = false}}"
        return function("%i: index", "i8", f"{port} : memref<{size}xi8>, (index) -> (i8, none)")

    answer = ask("simulate", "--top=f", text=array(4, 0) + array(size, number).replace("@f", "@g"))
    assert ("one module" in answer["messages"]) == warns


A, B = 0b1011_0010, 0b0000_0011


@pytest.mark.parametrize(
    ("op", "width", "value"),
    [
        ("add bin %a, %b, %a : i8", 8, A + B + A),
        ("mul %a, %b, %b : i8", 8, A * B * B),
        ("and %a, %b : i8", 8, A & B),
        ("or %a : i8", 8, A),
        ("xor %a, %b : i8", 8, A ^ B),
        ("sub %b, %a : i8", 8, B - A),
        ("divu %a, %b : i8", 8, A // B),
        ("divs %a, %b : i8", 8, -26),
        ("modu %a, %b : i8", 8, A % B),
        ("mods %a, %b : i8", 8, 0),
        ("shl %a, %b : i8", 8, A << B),
        ("shru %a, %b : i8", 8, A >> B),
        ("shrs %a, %b : i8", 8, A - 256 >> B),
        ("shl %b, %a : i8", 8, 0),
        ("icmp bin slt %a, %b : i8", 1, 1),
        ("icmp ceq %a, %b : i8", 1, 0),
        ("icmp wne %a, %b : i8", 1, 1),
        ("mux %yes, %b, %a : i8", 8, B),
        ("parity %b : i8", 1, 0),
        ("parity %yes : i1", 1, 1),
        ("reverse %a : i8", 8, 0b0100_1101),
        ("extract %a from 4 : (i8) -> i3", 3, 0b011),
        ("replicate %a : (i8) -> i72", 72, int(f"{A:08b}" * 9, 2)),
        ("concat %yes, %b, %a : i1, i8, i8", 17, 1 << 16 | B << 8 | A),
    ],
)
def test_comb_ops(op, width, value):
    text = function("%a: i8, %b: i8", f"i{width}", "%yes = hw.constant true", f"%r = comb.{op}")
    answer = ask("simulate", "-", A, B, "--hardware-faults", text=text)
    assert (int(answer["results"][0]) - value) % 2**width == 0 and "hardware" not in answer[
        "messages"
    ]


@pytest.mark.parametrize(
    ("op", "result", "x", "value"),
    [
        ("asinh %x : f64", "f64", 0.7, math.asinh(0.7)),
        ("acosh %x : f64", "f64", 1.7, math.acosh(1.7)),
        ("atanh %x : f64", "f64", 0.7, math.atanh(0.7)),
        ("erfc %x : f64", "f64", 0.7, math.erfc(0.7)),
        ("fpowi %x, %minus3 : f64, i32", "f64", -2, -0.125),
        ("clampf %x to [%one, %two] : f64", "f64", 2.5, 2),
        ("clampf %x to [%one, %two] : f64", "f64", -7, 1),
        ("isnan %x : f64", "i1", "nan", 1),
        ("isinf %x : f64", "i1", "-inf", 1),
        ("isfinite %x : f64", "i1", "nan", 0),
        ("isnormal %x : f64", "i1", 1e-310, 0),
        ("ipowi %minus3, %five : i32", "i32", 0, -243),
        ("ipowi %five, %minus3 : i32", "i32", 0, 0),
    ],
)
def test_math_ops(op, result, x, value):
    known = {"minus3": "-3 : i32", "five": "5 : i32", "one": "1.0 : f64", "two": "2.0 : f64"}
    constants = [f"%{name} = arith.constant {literal}" for name, literal in known.items()]
    text = function("%x: f64", result, *constants, f"%r = math.{op}")
    assert ask("simulate", f"--in=x={x}", text=text)["results"] == [pytest.approx(value, rel=1e-15)]


@pytest.mark.parametrize(
    ("layout", "status"),
    [
        ("strided<[1]>", 0),
        ("strided<[1], offset: 3>, 2 : i32", 0),
        ("affine_map<(d0) -> (d0)>", 0),
        ("#gpu.address_space<workgroup>", 0),
        ("strided<[2]>", 6),
        ("strided<[?], offset: ?>", 6),
        ("affine_map<(d0) -> (d0 * 2)>", 6),
    ],
)
def test_layouts(layout, status):
    text = (FOLDER / "strided-array.mlir").read_text().replace("strided<[1], offset: ?>", layout)
    assert ask("simulate", "-", "5,6,7", 1, text=text)["exit"] == status


def test_an_array_goes_through_two_instances():
    array = "memref<4xi8>"
    call = "%r = instance @{}(%i, %m, %go) : (index, " + array + ", none) -> none"
    arguments = f"%i: index, %m: {array}, %go: none"
    store = (
        "%x = constant %go {value = 9 : i8} : i8",
        "%d, %at = store [%i] %x, %go : index, i8",
        f"%r = extmemory[ld = 0, st = 1] (%m : {array}) (%d, %at) {{id = 0 : i32}}"
        " : (i8, index) -> none",
    )
    text = function(arguments, "none", call.format("g"))
    text += function(arguments, "none", call.format("h")).replace("@f", "@g")
    text += function(arguments, "none", *store).replace("@f", "@h")
    assert ask("simulate", "-", 2, "1,2,3,4", text=text)["memories"] == {"m": [1, 2, 9, 4]}
