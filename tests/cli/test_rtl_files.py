"""Units that `--rtl` brings."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import (
    EXAMPLES,
    EXIT,
    RTL,
    SLUICE,
    ask,
    cases_in,
    check_waveform,
    circuit_of,
    engines,
    over,
    read_vcd,
    run,
)
from own_units import ADDER, FLOAT_ADDER, SLOW_ADDER, around, verilog, vhdl

CASES = [case for case in cases_in(RTL) if not case.name.startswith("folder-")]
PEAK = (EXAMPLES / "units/peak.mlir", "--rtl", EXAMPLES / "units/peak.v", "--in=x=3,1,4,1,5")


@over("case", CASES)
def test_each_tier_gives_what_the_rtl_did(case):
    status = json.loads(case.read_text())["expect"]["status"]
    for engine in engines():
        answer = ask("simulate", circuit_of(case), "--case", case, "--engine", engine)
        assert (answer["exit"], answer["mismatches"]) == (EXIT[status], [])
        assert answer["checked"] and {unit["why"] for unit in answer["imported"]} == {"unknown"}


def through(folder, text, values, *options, **widths):
    file = folder / ("unit.v" if text.startswith("module") else "unit.vhd")
    file.write_text(text)
    given = "--in=x=" + ",".join(map(str, values))
    return ask("simulate", "-", "--rtl", file, given, "--unsigned", *options, text=around(**widths))


COUNTERS = [
    verilog("""reg [15:0] seen [3:18]; integer i; initial for (i = 3; i < 19; i++) seen[i] = 0;
      assign y = seen[x[3:0] + 3];
      always @(posedge clk) if (fires) seen[x[3:0] + 3] <= y + 1;"""),
    vhdl(
        """y <= std_logic_vector(seen(to_integer(unsigned(x(3 downto 0)))));
        process (clk) begin if rising_edge(clk) and x_valid = '1' and y_ready = '1' then
          seen(to_integer(unsigned(x(3 downto 0)))) <= unsigned(y) + 1; end if; end process;""",
        """type counts is array (0 to 15) of unsigned(15 downto 0);
        signal seen : counts := (others => (others => '0'));""",
    ),
]


@pytest.mark.parametrize("text", COUNTERS, ids=["verilog", "vhdl"])
def test_a_unit_with_a_memory_inside(text, tmp_path):
    values = random.Random(1).choices(range(16), k=3000)
    seen, expected = Counter(), []
    for value in values:
        expected.append(seen[value])
        seen[value] += 1
    for engine in engines():
        answer = through(tmp_path, text, values, "--stall=out0=random:0.7", "--engine", engine)
        assert answer["results"] == [expected]


def signed(value, width):
    return value - (value >> (width - 1) << width)


def toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# `a` and `b` are signed, `u` and `v` the same bits without a sign, and `b` is odd.
OPERATORS = [
    ("a * b", "resize(unsigned(a * b), W)", lambda a, b, u, v: a * b),
    ("a / b", "a / b", lambda a, b, u, v: toward_zero(a, b)),
    ("a % b", "a rem b", lambda a, b, u, v: a - b * toward_zero(a, b)),
    ("(a % b) + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)", "a mod b", lambda a, b, u, v: a % b),
    ("u / v", "u / v", lambda a, b, u, v: u // v),
    ("a >>> v[6:0]", "shift_right(a, to_integer(v(6 downto 0)))", lambda a, b, u, v: a >> v % 128),
    ("u << v[6:0]", "shift_left(u, to_integer(v(6 downto 0)))", lambda a, b, u, v: u << v % 128),
    ("a < 0 ? -a : a", "abs a", lambda a, b, u, v: abs(a)),
    ("a < b ? a : b", "minimum(a, b)", lambda a, b, u, v: min(a, b)),
    ("u >= v ? u : v", "maximum(u, v)", lambda a, b, u, v: max(u, v)),
    (
        "u[v[1:0] +: 3]",
        "resize(shift_right(u, to_integer(v(1 downto 0)))(2 downto 0), W)",
        lambda a, b, u, v: u >> v % 4 & 7,
    ),
    ("u ~^ v", "u xnor v", lambda a, b, u, v: ~(u ^ v)),
]


@pytest.mark.parametrize("width", [9, 64, 75])
@pytest.mark.parametrize("language", ["verilog", "vhdl"])
def test_operators_give_what_python_does(language, width, tmp_path):
    widths = {"width": 2 * width, "result": width * len(OPERATORS)}
    spans = [(width * (i + 1) - 1, width * i) for i in range(len(OPERATORS))]
    if language == "verilog":
        body = f"""wire [{width - 1}:0] u = x, v = x >> {width} | 1;
            wire signed [{width - 1}:0] a = u, b = v;"""
        body += "".join(
            f"assign y[{h}:{lo}] = {op[0]};\n" for (h, lo), op in zip(spans, OPERATORS, strict=True)
        )
        text = verilog(body, **widths)
    else:
        body = """u <= unsigned(x(W - 1 downto 0)); a <= signed(u); b <= signed(v);
            v <= unsigned(x(2 * W - 1 downto W + 1)) & '1';"""
        for (high, low), op in zip(spans, OPERATORS, strict=True):
            body += f"y({high} downto {low}) <= std_logic_vector({op[1]});\n"
        declarations = f"""constant W : natural := {width};
            signal u, v : unsigned(W - 1 downto 0) := (others => '1');
            signal a, b : signed(W - 1 downto 0) := (others => '1');"""
        text = vhdl(body, declarations, **widths)

    draw, values, expected = random.Random(width), [], []
    for _ in range(200):
        u, v = (
            (draw.choice([1, -1]) * draw.getrandbits(draw.randint(1, width))) % 2**width
            for _ in "uv"
        )
        values.append(u | (v | 1) << width)
        results = [op[2](signed(u, width), signed(v | 1, width), u, v | 1) for op in OPERATORS]
        expected.append(sum(r % 2**width << width * i for i, r in enumerate(results)))
    answer = through(tmp_path, text, values, **widths)
    assert answer["exit"] == 0, answer["messages"]
    assert [int(str(value), 0) for value in answer["results"][0]] == expected


def test_a_range_in_an_aggregate_fills_a_slice(tmp_path):
    text = vhdl(
        "y(23 downto 16) <= (top downto 0 => x(15)); y(15 downto 0) <= x;",
        "function top return natural is begin return 7; end function;",
        result=24,
    )
    assert through(tmp_path, text, [0x7001, 0x8001], result=24)["results"] == [[0x7001, 0xFF8001]]


BAD = {
    "latch": (
        verilog("reg [15:0] r; assign y = r; always @* if (x[0]) r = x;"),
        "latch",
        "unit.v:4",
    ),
    "second clock": (
        verilog("reg r; assign y = r; always @(posedge x[0]) r <= !r;"),
        "clock",
        "unit.v:4",
    ),
    "falling edge": (
        verilog("reg r; assign y = r; always @(negedge clk) r <= x;"),
        "clock",
        "unit.v:4",
    ),
    "odd port": (
        verilog("assign y = x + mode;", ports=", input mode"),
        "mode fits no rule",
        "unit.v",
    ),
    "odd cell": (verilog("assign y = x ** x;"), "$pow", "unit.v:4"),
    "loop": (verilog("assign y = x + y;"), "loop", "unit.v"),
    "syntax": (verilog("assign y = ;"), "syntax error", "unit.v:4"),
    "missing module": (verilog("gone g(.a(x), .b(y));"), "gone", "unit.v"),
    "other width": (verilog("assign y = x;", width=8, result=16), "8 bits", "unit.v"),
    "VHDL syntax": (vhdl("y <= z;"), 'no declaration for "z"', "unit.vhd:9"),
    "VHDL latch": (
        vhdl("process (all) begin if x(0) then y <= x; end if; end process;"),
        "latch",
        "unit.vhd",
    ),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_rtl_is_refused_with_its_cause_and_place(name, tmp_path):
    text, cause, place = BAD[name]
    for _ in ("from the tools", "from the cache"):
        answer = through(tmp_path, text, [1])
        said = str(answer["diagnostics"])
        assert answer["exit"] == 6 and cause in said and f"{tmp_path}/{place}" in said


def test_a_known_op_follows_rtl_that_differs(tmp_path):
    (tmp_path / "addi.v").write_text(SLOW_ADDER)
    words = ("simulate", "-", 3, 4, "--rtl", tmp_path / "addi.v")
    own, plain = ask(*words, text=ADDER), ask(*words, "--units=builtin", text=ADDER)
    assert own["results"] == plain["results"] == [7] and own["cycles"] == plain["cycles"] + 1
    assert [unit["why"] for unit in own["imported"]] == ["differs"]


def test_a_float_unit_without_its_core_gets_the_timing_of_its_handshake(tmp_path):
    circuit = ADDER.replace("addi", "addf").replace("i8", "f32")
    (tmp_path / "addf.v").write_text(FLOAT_ADDER)
    words = (
        "simulate",
        "-",
        "--in=x=1.5,2,3",
        "--in=y=4,5,6.25",
        "--stall=out0=0110",
        "--transfers",
    )
    own = ask(*words, "--rtl", tmp_path / "addf.v", text=circuit)
    assert own["results"] == [[5.5, 7, 9.25]] and "values are still sluice's own" in own["messages"]
    assert own["transfers"] == ask(*words, "--latency=addf=1", text=circuit)["transfers"]


def test_names_stay_text(tmp_path):
    folder = tmp_path / "-a b; !touch made; $(touch made) 'é\"\n"
    folder.mkdir()
    for name in ("scale.vhd", "peak.v"):
        file = shutil.copy(EXAMPLES / "units" / name, folder / f"; !touch made {name}")
        circuit = (EXAMPLES / "units" / name).with_suffix(".mlir")
        assert run("simulate", circuit, 5, "--rtl", file, cwd=tmp_path).returncode == 0
    text = (EXAMPLES / "units/scale.mlir").read_text().replace("3 : i32", '"3; !touch made"')
    answer = ask("simulate", "-", 5, "--rtl", EXAMPLES / "units/scale.vhd", text=text)
    assert answer["exit"] == 6 and "FACTOR must be" in str(answer["diagnostics"])
    assert not list(tmp_path.rglob("made"))


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_other_line_endings_and_a_byte_order_mark(ending, tmp_path):
    (tmp_path / "peak.v").write_text(PEAK[2].read_text(), encoding="utf-8-sig", newline=ending)
    assert ask("simulate", PEAK[0], 7, "--rtl", tmp_path / "peak.v")["results"] == [7]


def test_rtl_is_an_input_that_no_output_replaces(tmp_path):
    file = shutil.copy(PEAK[2], tmp_path)
    assert run("simulate", PEAK[0], 1, "--rtl", file, "--vcd", file).returncode == 2
    assert Path(file).read_text() == PEAK[2].read_text()


def test_a_saved_case_finds_its_rtl(tmp_path):
    units = shutil.copytree(EXAMPLES / "units", tmp_path / "units")
    run(
        "simulate",
        "units/peak.mlir",
        9,
        "--rtl=units/peak.v",
        "--save-case=units/peak.json",
        cwd=tmp_path,
    )
    assert run("test", units.rename(tmp_path / "moved") / "peak.json").returncode == 0


def test_a_waveform_has_the_registers(tmp_path):
    check_waveform(RTL / "op-machine.json", tmp_path)
    words = ("--rtl", EXAMPLES / "units/scale.vhd", "--vcd", tmp_path / "w.vcd")
    run("simulate", EXAMPLES / "units/scale.mlir", 14, *words)
    assert [edge["scale0_sum"] for edge in read_vcd(tmp_path / "w.vcd")] == [0, 0, 14, 28, 42]


def test_the_analyses_work_around_an_imported_unit(tmp_path):
    circuit, case = RTL / "op-gate.mlir", RTL / "op-gate.json"
    starved = ask("simulate", circuit, "--case", RTL / "op-gate.starved.json")
    assert "turnstile0" in str(starved["diagnostics"][-1])
    assert ask("profile", circuit, "--case", case, "--html", tmp_path / "p.html")["loops"]
    sized = ask("size", circuit, "--case", case, "-o", tmp_path / "sized.mlir")
    again = ask("simulate", tmp_path / "sized.mlir", "--case", case, "--expect=values")
    assert (again["exit"], again["cycles"]) == (0, sized["after"]["cycles"])

    assert "cannot see through" in str(ask("why", *PEAK, "--of=y"))
    wrong = tmp_path / "wrong.mlir"
    wrong.write_text((EXAMPLES / "units/scale.mlir").read_text().replace("= 3", "= 4"))
    answer = ask(
        "diff", EXAMPLES / "units/scale.mlir", wrong, 5, "--rtl", EXAMPLES / "units/scale.vhd"
    )
    assert answer["exit"] == 1 and "scale0" in str(answer["first"])


def test_the_cache_survives_parallel_runs_and_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_CACHE", str(tmp_path))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: ask("simulate", *PEAK)["results"], range(4)))
    assert answers == [[[3, 3, 4, 4, 5]]] * 4 and list(tmp_path.iterdir())
    for entry in tmp_path.iterdir():
        entry.write_bytes(entry.read_bytes()[:40])
    assert ask("simulate", *PEAK)["results"] == answers[0]


def test_the_tools_end_with_sluice(tmp_path):
    (tmp_path / "yosys").write_text(f"#!/bin/sh\necho $$ >{tmp_path}/pid\nexec sleep 60\n")
    (tmp_path / "yosys").chmod(0o755)
    (tmp_path / "work").mkdir()
    environment = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "TMPDIR": str(tmp_path / "work"),
    }
    with subprocess.Popen([SLUICE, "simulate", *PEAK], env=environment) as process:
        while process.poll() is None and not (
            (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()
        ):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()
    assert not list((tmp_path / "work").iterdir())


def test_no_output_replaces_a_file_that_verilog_pulls_in(tmp_path):
    module = (EXAMPLES / "units/peak.v").read_text()
    (tmp_path / "peak.v").write_text('`include "outer.vh"\n' + module)
    (tmp_path / "outer.vh").write_text('`include "inner.vh"\n')
    (tmp_path / "inner.vh").write_text("// mine\n")
    words = (PEAK[0], "--rtl", tmp_path / "peak.v", PEAK[-1])
    assert ask("simulate", *words, "--vcd", tmp_path / "inner.vh")["exit"] == 2
    assert (tmp_path / "inner.vh").read_text() == "// mine\n"
    assert ask("simulate", *words, "--vcd", tmp_path / "other.vcd")["exit"] == 0
