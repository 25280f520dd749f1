"""Output folders, vectors, and the places where Dynamatic's hardware has its own ways."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import EXAMPLES, OWN, SLUICE, ask, check_waveform, circuit_of, over, replace, run

LATENCY = "Simulation done! Latency = 41 cycles"  # as Dynamatic's own simulation printed it


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(EXAMPLES / "dynamatic", tmp_path / "a kernel") / "out"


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

    assert LATENCY in make_and_run(out.parent / "weigh.c").stdout
    made, kept = (sim / "C_OUT/output_b.dat" for sim in (out / "sim", tmp_path / "kept"))
    assert made.read_text() == kept.read_text()


def make_and_run(kernel, **environment):
    script = Path(SLUICE).with_name("sluice-dynamatic")
    command = [script, kernel, "--dynamatic", Path(__file__).with_name("mock_dynamatic")]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_vectors_are_made_again_only_when_a_source_has_changed(out, tmp_path):
    kernel, header, calls = out.parent / "weigh.c", out.parent / "my $ #1.h", tmp_path / "calls"
    kernel.write_text(f'#include "{header.name}"\n' + kernel.read_text())
    header.write_text("#include <stdbool.h>\n_Bool unused;\n")
    compiler = tmp_path / "counting"
    compiler.write_text(f'#!/bin/sh\necho >>"{calls}"\nexec {os.environ.get("CXX", "c++")} "$@"\n')
    compiler.chmod(0o755)

    def builds():
        assert LATENCY in make_and_run(kernel, CXX=str(compiler)).stdout
        shutil.rmtree(out / "sim")
        return len(calls.read_text())

    assert (builds(), builds()) == (1, 1)
    header.write_text("// changed\n")
    assert (builds(), builds()) == (2, 2)


def test_the_script_does_not_advise_running_itself(out):
    (out.parent / "weigh.c").write_text("int main() {}")
    done = make_and_run(out.parent / "weigh.c")
    assert done.returncode == 2 and "CALL_KERNEL" in done.stderr
    assert "sluice-dynamatic" not in done.stderr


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
    answer = ask("simulate", text=binary("ndwire %a : <i8>", "i8"))
    assert answer["exit"] == 6 and "'ndwire'" in answer["messages"]
    assert ask("check", "--hdl", "verilog", text=binary("init %a : <i8>", "i8"))["exit"] == 6


def test_a_rigidified_folder_runs_the_file_that_becomes_hardware(tmp_path):
    (tmp_path / "comp").mkdir()
    (tmp_path / "comp/handshake_export.mlir").write_text(binary("addi %a, %b : <i8>", "i8"))
    (tmp_path / "comp/handshake_rigidified.mlir").write_text(binary("subi %a, %b : <i8>", "i8"))
    assert ask("simulate", tmp_path, 5, 3)["results"] == [2]


def test_a_folder_has_the_faults_of_its_hardware_unless_told_otherwise(tmp_path):
    (tmp_path / "comp").mkdir()
    (tmp_path / "comp/handshake_export.mlir").write_text(binary("remsi %a, %b : <i32>", "i32"))
    for options, value in (([], 4), (["--hardware-faults=false"], -2)):
        answer = ask("simulate", tmp_path, -7, 5, *options)
        assert answer["results"] == [value] and "unsigned remainder" in answer["messages"]


@pytest.mark.parametrize(
    ("text", "a", "b", "bits"),
    [
        (ADD, "0x00000003", "0x80000000", 0),  # the operand is read as zero
        (ADD, "0x00400001", "0x00400000", 0x00800001),  # from half the least normal on, it is not
        (ADD, "0x7f400000", "0x7f400000", 0x7FC00000),  # 1.5 times too large keeps its fraction
        (ADD, "0x7f000000", "0x7f000000", 0x7F800000),
        (ADD, "inf", "-inf", 0x7F800001),
        (MULTIPLY, "0x00800003", 0.5, 0x00400001),  # IEEE rounds up to ...02
        (MULTIPLY, "0x80800000", 0.25, 0x80000000),
        (MULTIPLY, 1.5, 2.5, 0x40700000),
        (binary("truncf %a : <f64> to <f32>", "f64", "f32"), "-0.0", 0, 0),
        (binary("fptosi %a : <f32> to <i32>", "f32", "i32"), -3.5, 0, 0xFFFFFFFC),
        (binary("fptosi %a : <f32> to <i32>", "f32", "i32"), 2.6, 0, 2),  # it is cut to 2.5 first
    ],
)
def test_the_bits_of_the_hardware(text, a, b, bits, tmp_path):
    file = tmp_path / "out.dat"
    run(
        "simulate",
        "-",
        f"--in=a={a}",
        f"--in=b={b}",
        "--hardware-faults",
        f"--out=out0={file}",
        text=text,
    )
    assert f"0x{bits:08x}" in file.read_text()


def test_an_unknown_attribute_is_never_passed_over_in_silence():
    for attribute, name in (("stages = 2", "stages"), ("hw.parameters = {STAGES = 2}", "STAGES")):
        answer = ask(
            "simulate", "-", 1, 2, text=binary(f"addi %a, %b {{{attribute}}} : <i8>", "i8")
        )
        assert answer["results"] == [3] and f"attribute '{name}'" in answer["messages"]
    answer = ask("check", text=binary("init %a {latency = 1} : <i8>", "i8"))
    assert "attribute 'latency' of 'init'" in answer["messages"]


def without_buffers(text):
    """A placed circuit, as it was before placement."""
    while found := re.search(r"^ *(%\w+) = buffer (%[\w#]+),.*\n", text, re.M):
        text = re.sub(found[1] + r"\b(?!#)", found[2], text.replace(found[0], ""))
    return text


@over("case", sorted([*OWN.glob("dynamatic/prog-*.json"), *OWN.glob("speculation/prog-*.json")]))
def test_a_file_from_before_placement_gives_its_values(case):
    text = without_buffers(circuit_of(case).read_text())
    refused = ask("check", text=text)
    assert refused["exit"] == 2 and "--buffer-all" in str(refused["diagnostics"])
    answer = ask("simulate", "-", "--case", case, "--buffer-all", "--expect=values", text=text)
    assert answer["exit"] == 0 and "not those of a placed circuit" in answer["messages"]
