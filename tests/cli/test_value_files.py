"""Values from files and into files. NumPy writes and reads the other end."""

import os
import resource
import subprocess

import numpy as np
import pytest
from harness import EXAMPLES, SLUICE, ask, run
from numpy.lib.format import write_array

TABLE = [[1, -2, 30], [400, 5, -6]]
FLAT = [1, -2, 30, 400, 5, -6]


def holder(element, shape="2x3"):
    """A circuit that leaves a memory as it is. Only legacy files have more than one dimension."""
    return f"""handshake.func @f(%go: none, ...) -> none {{
      "handshake.memory"() {{id = 0 : i32, ld_count = 0 : i32, st_count = 0 : i32, lsq = false,
                            type = memref<{shape}x{element}>}} : () -> ()
      handshake.return %go : none
    }}"""


def load(path, element="i32", shape="2x3"):
    return ask("simulate", "--in", f"mem:0=@{path}", text=holder(element, shape))


def saved(folder, array, version=None):
    with open(folder / "a.npy", "wb") as file:
        write_array(file, array, version)
    return folder / "a.npy"


def written(folder, content):
    path = folder / "données.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("layout", ["C", "F"])
@pytest.mark.parametrize("order", "<>")
def test_npy_in_every_version_layout_and_byte_order(version, layout, order, tmp_path):
    array = np.arange(-5, 19).reshape(2, 3, 4).astype(order + "i4", order=layout)
    answer = load(saved(tmp_path, array, version), shape="2x3x4")
    assert answer["memories"]["mem:0"] == list(range(-5, 19))


@pytest.mark.parametrize("code", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_npy_integers_keep_their_extremes(code, tmp_path):
    ends = [np.iinfo(code).min, np.iinfo(code).max]
    answer = load(saved(tmp_path, np.array(ends, code)), "i70", "2")
    assert answer["memories"]["mem:0"] == [str(end) for end in ends]


@pytest.mark.parametrize("code", ["f2", ">f2", "f4", "f8"])
def test_npy_floats_keep_their_extremes(code, tmp_path):
    limits = np.finfo(code)
    array = np.array([limits.min, limits.smallest_subnormal, 0.1, -np.inf], code)
    answer = load(saved(tmp_path, array), "f64", "4")
    assert [float(value) for value in answer["memories"]["mem:0"]] == array.tolist()


def test_npy_bools(tmp_path):
    assert load(saved(tmp_path, np.array([True, False])), "i1", "2")["memories"]["mem:0"] == [1, 0]


def test_doubles_are_rounded_to_floats_with_a_warning(tmp_path):
    answer = load(saved(tmp_path, np.array([0.1, 0.5])), "f32", "2")
    assert answer["memories"]["mem:0"] == [0.1, 0.5]
    assert "1 value rounded from float64 to f32" in answer["messages"]


@pytest.mark.parametrize(
    "array, element, words",
    [
        (np.zeros((3, 2), "i4"), "i32", ["2x3", "3x2"]),
        (np.zeros((2, 4), "i4"), "i32", ["2x3", "2x4"]),
        (np.zeros((2, 3), "f4"), "i32", ["i32", "float32"]),
        (np.zeros((2, 3), "c8"), "f32", ["complex"]),
        (np.array(TABLE), "i8", ["mem:0[3]", "400", "i8"]),
        (np.full((2, 3), 2**24 + 1), "f32", ["16777217", "f32"]),
        (np.full((2, 3), 1e300), "f32", ["1e+300", "f32"]),
    ],
)
def test_an_array_that_does_not_fit_is_an_error_that_gives_both(array, element, words, tmp_path):
    answer = load(saved(tmp_path, array), element)
    assert answer["exit"] == 2
    assert [word for word in words if word not in answer["messages"]] == []


@pytest.mark.parametrize(
    "content",
    [
        "1,-2,30\n400,5,-6\n",
        "\ufeff1,-2,30\r\n400,5,-6",
        "1\t-2\t30\r400\t5\t-6\r",
        "\n1 -2  30\n\n,,\n400 5 -6\n\n",
        "Relevé du mois,,\n\nx,y,z\n1,-2,30\n400,5,-6\n",
        "sep=;\nx;y;z\n1;-2;30;\n400;5;-6;\n",
        '"1","-2","30"\n"400","5","-6"\n',
        "0x1, -2, 3e1,\n4.0E+02, +5, -6.0,\n",
        "# côté gauche\n1,-2,30 # é\n400,5,-6 // ü\n",
        "# côté\n1,-2,30\n400,5,-6\n".encode("latin-1"),
        "[[1, -2, 30],\n [400, 5, -6]]\n",
        "1\n-2\n30\n400\n5\n-6\n",
        ",1,-2,30\n,400,5,-6\n",
    ],
)
def test_a_table_as_people_save_it(content, tmp_path):
    assert load(written(tmp_path, content))["memories"]["mem:0"] == FLAT


def test_decimal_commas(tmp_path):
    answer = load(written(tmp_path, "1,5;-0,25\n1,250;2\n"), "f32", "2x2")
    assert answer["memories"]["mem:0"] == [1.5, -0.25, 1.25, 2]


@pytest.mark.parametrize(
    "content, line, cause",
    [
        ("1,2,3\n4,,6\n", 2, "empty"),
        ("1,2,3\n4,5,6.5\n", 2, "6.5"),
        ("1,2,3\n4,5,4294967296\n", 2, "does not fit"),
        ("1,2,3\n4,#N/A,6\n", 2, "#N/A"),
        ("l,2,3\n4,5,6\n", 1, "'l'"),
        ("1;2;3\n4;5;6,000\n", 2, "thousands"),
        ("1;2;3\n4;5;6.000\n", 2, "thousands"),
        ("1,0\t2.0\t3\n4\t5\t6.000\n", 2, "thousands"),
        ("1,2\n3,4\n5,6\n", 1, "3x2"),
        ("0,1,2,3\n1,4,5,6\n", 1, "2x4"),
        ("x,y,z\n", 1, "no row"),
        ("1,2,3\n4,5,6\n".encode("utf-16"), 1, "UTF-8"),
    ],
)
def test_a_doubtful_table_is_an_error_at_its_cause(content, line, cause, tmp_path):
    answer = load(written(tmp_path, content))
    error = answer["diagnostics"][-1]
    assert (answer["exit"], error["line"]) == (2, line)
    assert cause in error["message"]


def test_a_file_gives_a_stream_of_calls(tmp_path):
    arguments = [
        f"@{written(tmp_path, '1071,17,48')}",
        f"@{saved(tmp_path, np.array([462, 5, 18]))}",
    ]
    out = tmp_path / "gcd.npy"
    run("simulate", EXAMPLES / "gcd.mlir", *arguments, "--out", f"gcd={out}", check=True)
    assert np.load(out).tolist() == [21, 1, 6]


@pytest.mark.parametrize("element, code", [("i13", "i2"), ("index", "i8"), ("f32", "f4")])
def test_outputs_are_read_by_numpy(element, code, tmp_path):
    outputs = [f"--out=mem:0={tmp_path}/a.{extension}" for extension in ["npy", "csv", "txt"]]
    run("simulate", f"--in=mem:0={TABLE}", *outputs, text=holder(element), check=True)
    array = np.load(tmp_path / "a.npy")
    assert (array.tolist(), array.dtype) == (TABLE, np.dtype(code))
    assert np.loadtxt(tmp_path / "a.csv", delimiter=",").tolist() == TABLE
    assert np.loadtxt(tmp_path / "a.txt").tolist() == TABLE


@pytest.mark.parametrize(
    "options, status",
    [
        (["--max-cycles", 1], 4),
        (["--out", "gcd=/dev/full"], 2),
        (["--out", "gcd=missing/b.csv"], 2),
        (["--out", "gcd=b.xlsx"], 2),
    ],
)
def test_a_failed_run_leaves_an_older_output_alone(options, status, tmp_path):
    (tmp_path / "a.csv").write_text("older")
    arguments = [EXAMPLES / "gcd.mlir", 1071, 462, "--out", "gcd=a.csv", *options]
    assert run("simulate", *arguments, cwd=tmp_path).returncode == status
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": "older"}


def test_a_write_that_runs_out_of_room_leaves_no_part_of_a_file(tmp_path):
    done = run(
        *["simulate", "--random", "--out", f"mem:0={tmp_path}/a.npy"],
        text=holder("i32", "100000"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert done.returncode == 2 and "cannot write" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_closed_pipe_is_an_error():
    reader, writer = os.pipe()
    os.close(reader)
    command = [SLUICE, "simulate", EXAMPLES / "gcd.mlir", "4", "6"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 2 and "cannot write to standard output" in done.stderr
