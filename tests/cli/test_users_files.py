"""Data of real size, and files that must come to no harm."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from harness import EXAMPLES, SLUICE, ask, run

GCD = EXAMPLES / "gcd.mlir"


def passing(element):
    return f"handshake.func @f(%x: {element}) -> {element} {{ return %x : {element} }}"


def laplacian(image):
    around = image[:-2, 1:-1] + image[2:, 1:-1] + image[1:-1, :-2] + image[1:-1, 2:]
    return around - 4 * image[1:-1, 1:-1]


@pytest.mark.parametrize("circuit", [[], ["--circuit"]])
def test_a_kernel_reads_and_writes_files(circuit, tmp_path):
    image = np.random.default_rng(1).integers(0, 256, (37, 53)).astype("f4")
    np.save(tmp_path / "in.npy", image)
    files = ["--in", "in=@in.npy", "--out", "out=out.npy"]
    assert run("kernel", "laplacian", *files, *circuit, cwd=tmp_path).returncode == 0
    assert np.array_equal(np.load(tmp_path / "out.npy"), laplacian(image))


@pytest.mark.parametrize("circuit", [[], ["--circuit"]])
def test_complex_matrices_in_either_order(circuit, tmp_path):
    parts = np.random.default_rng(1).integers(-9, 9, (3, 2, 16, 16))
    a, b, c = (parts[:, 0] + 1j * parts[:, 1]).astype("c8")
    for name, matrix in {"a": a, "b": np.asfortranarray(b), "c": c}.items():
        np.save(tmp_path / name, matrix)
    files = [f"--in={name}=@{name}.npy" for name in "abc"] + ["--out=c=out.npy"]
    done = run("kernel", "cgemm", "-palpha=1,0", "-pbeta=0,1", *files, *circuit, cwd=tmp_path)
    assert done.returncode == 0
    assert np.array_equal(np.load(tmp_path / "out.npy"), a @ b + 1j * c)


def test_an_image_is_a_stream_and_pixels_print_as_pixels(tmp_path):
    np.save(tmp_path / "i.npy", np.array([[0, 200, 3], [255, 5, 6]], "u1"))
    answer = ask("simulate", "--in", f"x=@{tmp_path}/i.npy", "--unsigned", text=passing("i8"))
    assert answer["results"] == [[0, 200, 3, 255, 5, 6]]


def test_an_empty_cell_is_an_error_and_a_heading_is_named(tmp_path):
    path = tmp_path / "x.csv"
    for content in ('1\n""\n3\n', 'x\n""\n3\n', '""\r\n3\r\n'):
        path.write_text(content)
        answer = ask("simulate", "--in", f"x=@{path}", text=passing("i32"))
        assert answer["exit"] == 2 and "empty" in answer["messages"]
    path.write_text("level\n2\n3\n")
    answer = ask("simulate", "--in", f"x=@{path}", text=passing("i32"))
    assert answer["results"] == [[2, 3]] and "level" in answer["messages"]


@pytest.mark.parametrize("option", ["--out=gcd=/dev/stdout", "--vcd=/dev/stdout"])
def test_a_log_is_appended_to(option, tmp_path):
    log = tmp_path / "log.txt"
    log.write_text("earlier\n")
    with log.open("a") as file:
        subprocess.run([SLUICE, "simulate", GCD, "4", "6", option], stdout=file, check=True)
    assert log.read_text().startswith("earlier\n") and "gcd = 2" in log.read_text()


@pytest.mark.parametrize(
    "command",
    [
        "simulate gcd.mlir --case gcd.json --vcd gcd.json",
        "simulate gcd.mlir @x.txt 6 --vcd ./x.txt",
        "test gcd.json --junit gcd.json",
    ],
)
def test_an_input_is_never_replaced(command, tmp_path):
    for name in ("gcd.mlir", "gcd.json"):
        shutil.copy(EXAMPLES / name, tmp_path)
    (tmp_path / "x.txt").write_text("4\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(*command.split(), cwd=tmp_path).returncode == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("types", [["24883200xi8"] * 2, ["16777216xf32"] * 3])
def test_memories_of_real_size(types):
    text = "handshake.func @f(%go: none, %i: index) -> none {\n"
    for n, shape in enumerate(types):
        text += f"""%m{n}:2 = memory[ld = 1, st = 0] (%i) {{id = {n} : i32, lsq = false}}
            : memref<{shape}>, (index) -> ({shape.split("x")[1]}, none)\n"""
    done = run("simulate", "-", 16777215, text=text + "return %go : none }")
    assert done.returncode == 0 and "finished" in done.stdout


def test_large_arrays_are_saved_beside_a_case_that_can_be_moved(tmp_path):
    (tmp_path / "a").mkdir()
    sizes = ["-pheight=600", "-pwidth=500"]
    assert run("model", "laplacian", *sizes, "-o", tmp_path / "a/l.mlir").returncode == 0
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert len(json.dumps(json.loads((moved / "l.json").read_text()))) < 1000
    assert run("test", moved).returncode == 0
    for path in (
        moved / "l.in.in.npy",
        moved / "l.expect.out.npy",
    ):  # each takes part in the verdict
        kept = np.load(path)
        np.save(path, -kept - 1)
        assert run("test", moved).returncode == 1
        np.save(path, kept)
