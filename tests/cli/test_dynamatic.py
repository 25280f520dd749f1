"""Output folders, vectors, and the places where Dynamatic's hardware has its own ways."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import EXAMPLES, OWN, SLUICE, ask, check_waveform, run

LATENCY = "Simulation done! Latency = 41 cycles"  # as Dynamatic's own simulation printed it


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(EXAMPLES / "dynamatic", tmp_path / "a kernel") / "out"


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_folder_passes_with_the_line_that_the_test_suite_looks_for(out):
    done = run("simulate", out)
    assert done.returncode == 0 and LATENCY in done.stdout and done.stderr == ""


def test_a_changed_word_is_shown_unless_it_is_within_the_tolerance(out):
    replace(out / "sim/C_OUT/output_b.dat", "0xc1400000", "0xc1400001")
    assert run("simulate", out).returncode == 0
    replace(out / "sim/C_OUT/output_b.dat", "0xc1400001", "0xc1500000")
    done = run("simulate", out)
    assert done.returncode == 1 and "b[0]: -12, expected -13" in done.stdout


def test_a_folder_without_vectors_is_an_error_with_two_ways_on(out, tmp_path):
    (out / "sim").rename(tmp_path / "kept")
    done = run("simulate", out)
    assert done.returncode == 2 and "--vectors" in done.stderr and "sluice-dynamatic" in done.stderr
    assert LATENCY in run("simulate", out, "--vectors", tmp_path / "kept").stdout

    script = Path(SLUICE).with_name("sluice-dynamatic")
    mock = Path(__file__).with_name("mock_dynamatic")
    command = [script, out.parent / "weigh.c", "--dynamatic", mock]
    assert LATENCY in subprocess.check_output(command, text=True)
    made, kept = (sim / "C_OUT/output_b.dat" for sim in (out / "sim", tmp_path / "kept"))
    assert made.read_text() == kept.read_text()


@pytest.mark.parametrize("file", ["INPUT_VECTORS/input_gain.dat", "C_OUT/output_out0.dat"])
def test_a_missing_vector_is_named(out, file):
    (out / "sim" / file).unlink()
    answer = ask("simulate", out)
    assert answer["exit"] == 2 and file in answer["messages"]


def test_dat_files_go_in_and_out(out, tmp_path):
    inputs = [f"--in={n}=@{out}/sim/INPUT_VECTORS/input_{n}.dat" for n in ("a", "gain")]
    file = tmp_path / "b.dat"
    assert run("simulate", out / "comp/handshake_export.mlir", *inputs, f"--out=b={file}").stdout
    assert file.read_text() == (out / "sim/C_OUT/output_b.dat").read_text()
    replace(out / "sim/INPUT_VECTORS/input_a.dat", "0xffffffd9", "0x1ffffffd9")
    error = ask("simulate", out)["diagnostics"][-1]
    assert error["line"] == 4 and "does not fit in i32" in error["message"]


def test_the_folder_says_which_back_end_it_has(tmp_path):
    case = OWN / "dynamatic" / "unit-mux-portable"
    for name in ("comp", "hdl"):
        (tmp_path / name).mkdir()
    shutil.copy(f"{case}.mlir", tmp_path / "comp/handshake_export.mlir")
    assert ask("simulate", tmp_path, "--case", f"{case}.json")["exit"] == 0
    (tmp_path / "hdl/top.v").touch()
    assert ask("simulate", tmp_path, "--case", f"{case}.json")["exit"] == 1


def test_a_waveform_starts_in_the_cycle_before_0(tmp_path):
    check_waveform(OWN / "dynamatic" / "unit-lsq.json", tmp_path)


def binary(op, operand, result=None):
    return f"""handshake.func @f(%a: <{operand}>, %b: <{operand}>) -> (<{result or operand}>) {{
        %r = {op}
        end %r : <{result or operand}> }}"""


ADD = binary("addf %a, %b {latency = 6} : <f32>", "f32")
MULTIPLY = binary("mulf %a, %b {latency = 2} : <f32>", "f32")


@pytest.mark.parametrize(
    ("text", "a", "b", "value", "warns"),
    [
        (binary("remsi %a, %b : <i8>", "i8"), -7, 2, -1, True),
        (binary("remsi %a, %b : <i8>", "i8"), -8, 2, 0, False),
        (binary("remsi %a, %b : <i8>", "i8"), -8, 0, -8, False),
        (binary("divui %a, %b : <i8>", "i8"), 5, 0, -1, False),
        (binary("divsi %a, %b : <i8>", "i8"), -5, 0, 1, False),
        (binary("shli %a, %b : <i8>", "i8"), 1, 129, 2, False),
        (binary("fptosi %a : <f32> to <i8>", "f32", "i8"), 2.7, 0, 2, True),
        (binary("fptosi %a : <f32> to <i8>", "f32", "i8"), 2.55, 0, 2, False),
        (binary("truncf %a : <f64> to <f32>", "f64", "f32"), "-0.0", 0, 0, True),
        (binary("cmpf ogt, %a, %b : <f32>", "f32", "i1"), 1e-44, 0, 1, True),
        (ADD, 1e-44, 0, 1e-44, True),
        (ADD, 1e-44, 1, 1, False),
        (ADD, 3e38, 3e38, "inf", True),
        (MULTIPLY, 3e38, 3e38, "inf", False),
        (MULTIPLY, 1e-20, 1e-20, 1e-40, True),
    ],
)
def test_a_warning_comes_just_where_the_hardware_would_differ(text, a, b, value, warns):
    answer = ask("simulate", "-", a, b, text=text)
    assert (answer["results"], "hardware" in answer["messages"]) == ([value], warns)


def test_older_spellings_get_one_note():
    text = """handshake.func @f(%a: f32, %start: none) -> f32 {
        %b = oehb [1] %a {bb = 0 : ui32} : f32
        %c = arith.addf %b, %b : f32
        %r = d_return %c : f32
        end %r : f32 }"""
    answer = ask("simulate", "-", 2, text=text)
    assert (answer["dialect"], answer["cycles"], answer["results"]) == ("dynamatic", 11, [4])
    assert len(answer["diagnostics"]) == 1 and "addf on f32 takes 9" in answer["messages"]


def test_what_is_not_modelled_is_named():
    answer = ask("simulate", text=binary("non_spec %a : <i8> to <i8, [spec: i1]>", "i8"))
    assert answer["exit"] == 6 and "'non_spec'" in answer["messages"]
    assert ask("check", "--hdl", "verilog", text=binary("init %a : <i8>", "i8"))["exit"] == 6
