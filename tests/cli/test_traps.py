"""Inputs on which it is easy to give a wrong value, a false cause, or a needless refusal."""

import csv
import json
import shutil

import numpy as np
import pytest
from harness import EXAMPLES, OWN, TRAPS, ask, run

GCD = EXAMPLES / "gcd.mlir"


def on(command, *words):
    """A word that names a trap stands for its path."""
    return ask(command, *(TRAPS / w if (TRAPS / str(w)).exists() else w for w in words))


def passing(kind):
    return f"handshake.func @f(%x: {kind}) -> {kind} {{ return %x : {kind} }}"


@pytest.mark.parametrize(
    ("words", "results"),
    [
        ("ui.mlir 200,255", [[200, 255]]),
        ("constant-attributes.mlir 1", [43]),
        ("truth-table.mlir 0,0,1,1 0,1,0,1", [[0, 1, 1, 0]]),
        ("ftd.mlir", [40425]),
        ("two-files.mlir 3 --link two-files-body.mlir", [28]),
        ("drain-control.mlir 1,2,3 --drain", [[1, 2, 3]]),
        ("vivado-out", ["inf"]),
    ],
)
def test_what_runs_without_a_word(words, results):
    answer = on("simulate", *words.split())
    assert (answer["exit"], answer["results"], answer["messages"]) == (0, results, "")


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("queue-second-call.mlir 1,2 11,22 0,0,0,0", 6, "lsq0 can be called only once"),
        ("queue-second-call.mlir 1 11 0,0,0,0", 0, ""),
        ("cmpf64-no-latency.mlir 1,5,1 3,3,3 --hardware-faults", 0, "cmpf0 has latency 0"),
        ("load-done-port.mlir --case load-done-port.json", 1, "m=rd_addr,rd_data,rd_done"),
        ("one-of-two-dynamatic.mlir 7 9", 3, "--tokens high=0, or --drain"),
        ("one-of-two-dynamatic.mlir 7 9 --tokens=high=0", 0, ""),
        ("one-of-two-dynamatic.mlir 7,12,3 9 --drain", 0, ""),
        ("other-format.dot 21", 6, "DOT"),
        ("typo.mlir 1", 2, "did you mean 'arith.addi'"),
        ("two-files.mlir 3", 6, "--link"),
        ("ui.mlir 1 --latency=addf=3", 0, "--latency addf applies to nothing"),
        ("ui.mlir 1 --hdl=verilog", 0, "--hdl applies to nothing"),
        ("ui.mlir 1 --lsq-depth=4,4", 0, "--lsq-depth applies to nothing"),
        ("ui.mlir 1 --link two-files-body.mlir", 0, "applies to nothing"),
        ("ii1.mlir --fifo=transparent", 0, "--fifo applies to nothing"),
    ],
)
def test_what_is_said(words, code, message):
    answer = on("simulate", *words.split())
    assert answer["exit"] == code and message in answer["messages"]


def test_a_load_port_gives_its_done_signal_with_the_word():
    ports = ["--load-port=m=rd_addr,rd_data,rd_done", "--store-port=m=wr_addr,wr_data,wr_done"]
    for latency in (1, 7):
        inputs = ["--in=at=1", "--in=v=99", "--in=m=10,20,30", f"--memory-latency=m={latency}"]
        answer = on("simulate", "load-done-port.mlir", *ports, *inputs)
        assert (answer["results"], answer["memories"]["m"]) == ([20], [10, 99, 30])
        assert answer["messages"] == ""


def test_a_truth_table_has_its_first_operand_highest():
    text = """handshake.func @f(%a: i1, %b: i1) -> i1 {
        %r = "comb.truth_table"(%a, %b) {lookupTable = [false, false, true, false]} : (i1, i1) -> i1
        return %r : i1
    }"""
    assert ask("simulate", "-", "0,0,1,1", "0,1,0,1", text=text)["results"] == [[0, 0, 1, 0]]
    assert ask("check", "-", text=text.replace("false, false", "false"))["exit"] == 2


def test_the_cast_reads_numbers_as_a_float16_file_has_them(tmp_path):
    bits = np.arange(0, 0x7C01, 7, dtype=np.uint16)
    halves = np.concatenate([bits, bits | 0x8000]).view(np.float16)
    np.save(tmp_path / "halves.npy", halves)
    np.save(tmp_path / "near.npy", halves.astype(float) * (1 + 2**-13))
    np.savetxt(tmp_path / "halves.txt", halves)
    (tmp_path / "bits.txt").write_text(" ".join(map(hex, halves.view(np.uint16))))
    outputs = [ask("kernel", "cast", f"--in=src=@{file}")["outputs"] for file in tmp_path.iterdir()]
    assert outputs == outputs[:1] * 4
    for text in ("1.0,2.0,-0.5", "1,2,-0.5"):
        assert ask("kernel", "cast", f"--in=src={text}")["outputs"]["dst"] == "40 48 b8"
    assert "does not fit" in ask("kernel", "cast", "--in=src=1e6")["messages"]


def test_unsigned_types_stay_unsigned(tmp_path):
    on("simulate", "ui.mlir", "200,255", f"--out=out0={tmp_path / 'y.npy'}")
    assert np.load(tmp_path / "y.npy").tolist() == [200, 255]
    pair = passing("tuple<ui8, si8>")
    assert ask("simulate", "-", "(200, 200)", text=pair)["results"] == ["(200, -56)"]


def test_vivado_cores_take_subnormal_numbers_for_zero():
    circuit = TRAPS / "vivado-out/comp/handshake_export.mlir"
    for a, b in (("1e-38", "2"), ("1e-30", "1e-8")):
        answer = ask("simulate", circuit, a, b, "--hardware-faults")
        assert answer["results"] == [0] and "Vivado" in answer["messages"]


def test_a_folder_has_the_verdict_of_dynamatic_on_infinities(tmp_path):
    folder = shutil.copytree(TRAPS / "vivado-out", tmp_path / "out")
    vector = folder / "sim/C_OUT/output_out0.dat"
    vector.write_text(vector.read_text().lower().replace("0x7f800000", "0xff800000"))
    answer = ask("simulate", folder)
    assert answer["exit"] == 0 and "-inf is expected" in answer["messages"]


def test_noti_runs_under_verilog():
    text = """handshake.func @f(%x: !handshake.channel<i8>) -> !handshake.channel<i8> {
        %y = noti %x : <i8>
        end %y : <i8>
    }"""
    assert ask("simulate", "-", 5, "--hdl=verilog", text=text)["results"] == [-6]


@pytest.mark.parametrize("mark", ["NA", "N/A", "null", "None", '"NA"'])
def test_a_missing_value_is_no_heading(mark, tmp_path):
    (tmp_path / "x.csv").write_text(f"level\n{mark}\n2\n3\n")
    answer = ask("simulate", "-", f"@{tmp_path / 'x.csv'}", text=passing("i32"))
    assert answer["exit"] == 2 and answer["diagnostics"][-1]["line"] == 2


def test_a_stream_takes_two_columns_unless_they_could_be_one(tmp_path):
    def stream(table, kind="i32"):
        (tmp_path / "x.csv").write_text(table)
        return ask("simulate", "-", f"@{tmp_path / 'x.csv'}", text=passing(kind))

    assert stream("1,2\n3,4\n5,6\n")["results"] == [[1, 2, 3, 4, 5, 6]]
    assert stream("1.5,2\n3,4\n5,6\n", "f32")["results"] == [[1.5, 2, 3, 4, 5, 6]]
    assert "number the rows" in stream("0,7\n1,7\n2,9\n")["messages"]
    assert "decimal" in stream("1,5\n3,25\n5,6\n", "f32")["messages"]


def test_two_dashes_end_the_options(tmp_path):
    assert run("simulate", "--runner", GCD, "--", 4, 6).stdout == "2 \n"
    shutil.copy(GCD, tmp_path / "--gcd.mlir")
    assert run("check", "--", "--gcd.mlir", cwd=tmp_path).returncode == 0


def test_linked_files(tmp_path):
    main, body = (shutil.copy(TRAPS / f"two-files{n}.mlir", tmp_path) for n in ("", "-body"))
    joined = (TRAPS / "two-files.mlir").read_text() + (TRAPS / "two-files-body.mlir").read_text()
    assert ask("simulate", "-", 3, text=joined)["results"] == [28]
    assert "twice" in ask("simulate", "-", 3, "--link", body, text=joined)["messages"]

    (tmp_path / "wide.mlir").write_text(
        joined.split("module")[-1].strip(" {}\n").replace("32", "64") + "}"
    )
    assert "two types" in ask("simulate", main, 3, "--link", tmp_path / "wide.mlir")["messages"]

    saved = tmp_path / "two-files.json"
    ask("simulate", main, 3, "--link", body, "--save-case", saved)
    assert json.loads(saved.read_text())["options"]["link"] == ["two-files-body.mlir"]
    assert ask("test", saved)["passed"] == 1
    for more in (["size", "-o", tmp_path / "o.mlir"], ["profile", "--html", tmp_path / "p.html"]):
        assert ask(*more, main, "3,4,5", "--link", body, "--latency=muli=3")["exit"] == 0


def test_the_dc_dialect_is_named():
    text = "hw.module @f(in %a: !dc.token, out b: !dc.token) {\n  hw.output %a : !dc.token\n}"
    answer = ask("simulate", "-", text=text)
    assert answer["exit"] == 6 and "dc dialect" in answer["messages"]


def test_types_nest_as_deep_as_the_limit_says():
    for depth, code in ((50, 0), (100, 0), (101, 2)):
        kind = "tuple<" * depth + "i8" + ">" * depth
        assert ask("check", "-", text=passing(kind))["exit"] == code


def test_a_name_is_no_formula_in_csv():
    text = """handshake.func @f(%x: !handshake.channel<i8>) -> !handshake.channel<i8> {
        %y = noti %x {handshake.name = "=cmd"} : <i8>
        end %y : <i8>
    }"""
    rows = list(csv.reader(run("trace", "-", 5, "--csv", text=text).stdout.splitlines()))
    assert ["0", "'=cmd#0", "0", "-6"] in rows


def test_why_follows_the_input_that_the_hardware_takes():
    steps = on("why", "mux3.mlir", 0, 10, 20, 30, "--hardware-faults", "--of=out0")["steps"]
    assert [(step["channel"], step["value"]) for step in steps] == [
        ("%y", 30),
        ("%s", 0),
        ("%c", 30),
    ]


@pytest.mark.parametrize(
    ("words", "unit", "cause"),
    [
        ("swap-good.mlir swap-bad.mlir 12", "%y", "wiring"),
        ("mux-good.mlir mux-bad.mlir 1 0 1 5", "extsi1", "width"),
        ("mul-good.mlir mul-bad.mlir 200 200", "extsi0", "width"),
        ("late-good.mlir late-bad.mlir --in=a=0,0 --in=x=1 --in=y=3", "store1", "late"),
        ("diff-blames-timing-good.mlir diff-blames-timing-bad.mlir 1", "%done", "wiring"),
        ("ports-ab.mlir ports-ba.mlir --in=a=9 --in=b=2", "%y", "wiring"),
    ],
)
def test_what_diff_blames(words, unit, cause):
    answer = on("diff", *words.split())
    first = answer["first"]
    assert (answer["exit"], first["unit"]["name"], first["cause"]) == (1, unit, cause)
    assert first["sure"]


def test_equal_outputs_are_no_difference():
    tree = ("diff", "tree-good.mlir", "tree-ok.mlir", 1, 2, 3, 4)
    answer = on(*tree)
    assert (answer["exit"], answer["first"], answer["inner"]["unit"]["name"]) == (0, None, "addi1")
    assert on(*tree, "--fail-on=inner")["exit"] == 1
    streams = ("3,4,90,8", "1,0,0,0", "0,1,0", "--drain", "--fail-on=inner")
    assert on("diff", "diff-equal-good.mlir", "diff-equal-bad.mlir", *streams)["exit"] == 0


@pytest.mark.parametrize(
    "words", ["ii1.mlir", "ii1.mlir --latency=muli=7", "select-run-ahead-cured.mlir 3"]
)
def test_filling_a_pipeline_is_no_limit(words):
    loop = on("profile", *words.split())["loops"][0]
    assert (loop["ii"], loop["limit"]["kind"]) == (1, "none")


def test_a_select_that_owes_a_token_is_the_limit():
    limit = on("profile", "select-run-ahead.mlir", 3)["loops"][0]["limit"]
    assert limit["kind"] == "select" and "select0" in [unit["name"] for unit in limit["units"]]


def test_a_remedy_can_have_several_channels():
    slow = [TRAPS / "unbalanced-sum.mlir", "--in=n=200", "--latency=mulf=4", "--latency=addf=6"]
    answer = ask("profile", *slow)
    remedy = answer["loops"][0]["limit"]["remedy"]
    assert len(remedy["options"]) > 2 and remedy["cycles"] < answer["cycles"] / 3
    assert ask("simulate", *slow, *remedy["options"])["cycles"] == remedy["cycles"]


def test_size_explains_a_hang_by_the_lines_of_the_file(tmp_path):
    answer = on("size", "size-lines.mlir", "1,2", "10,20", "0,1", "-o", tmp_path / "o.mlir")
    notes = answer["diagnostics"][-1]["notes"]
    assert [note["line"] for note in notes] == [6, 5, 3, 2]
    assert not any("buffer" in note["message"] for note in notes)


def test_size_fails_on_a_race_if_it_is_asked_to(tmp_path):
    case = OWN / "reports/race-two-writers.json"
    sizing = ("size", case.with_suffix(".mlir"), "--case", case, "-o", tmp_path / "o.mlir")
    assert [ask(*sizing, *more)["exit"] for more in ([], ["--fail-on=race"])] == [0, 1]


def test_the_figures_of_a_summary_agree():
    line = run("simulate", EXAMPLES / "hang.mlir", "--case", EXAMPLES / "hang.json").stdout
    time, _, rate, *prefix, _ = line.split("(")[1].split(")")[0].split()
    speed = float(rate) * {"k": 1e3, "M": 1e6}.get("".join(prefix), 1)
    assert abs(2e3 / speed - float(time)) <= 0.006 + 0.01 * float(time)
