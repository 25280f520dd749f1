"""Each option of each command is obeyed or refused, and no output replaces an input."""

import json
import re
import shutil

import numpy as np
import pytest
from harness import EXAMPLES, OWN, TRAPS, run
from own_units import ADDER, SLOW_ADDER

PORTS = (TRAPS / "load-done-port.mlir", "--in=at=1", "--in=v=9")
LOADS, STORES = "--load-port=m=rd_addr,rd_data,rd_done", "--store-port=m=wr_addr,wr_data,wr_done"
MEMORY = (*PORTS, "--in=m=1,2,3")
CURVE = (EXAMPLES / "curve.mlir", "--in=x=1,2,3,4,5,6,7,8,-9")
QUEUE = (
    OWN / "dynamatic/unit-lsq.mlir",
    "--in=feed=-1690536463",
    "--in=other=-974579589",
    "--in=drain=1829741511",
    "--random",
)
SORTED = (EXAMPLES / "sorter.mlir", "--in=x=1,2", "--unordered=y")
WAVE = (*CURVE, "--vcd=w.vcd")
PAGE = (*CURVE, "--html=p.html")
RACE = (OWN / "reports/race-two-writers.mlir", "--in=urgent=0,1", "--in=k=2,2", "--in=x=5,6")

# For each option of the table: a run, and a value that makes a difference to it.
TRIES = {
    "top": ((CURVE[0], "--in=0=1,2,3,4,5,6"), "square"),
    "top-level-function": ((CURVE[0],), "nothing"),
    "part": (("parts.mlir", "--in=x=1,2"), "2"),
    "link": ((TRAPS / "two-files.mlir", "--in=x=3"), TRAPS / "two-files-body.mlir"),
    "rtl": ((EXAMPLES / "units/peak.mlir", "--in=x=3"), EXAMPLES / "units/peak.v"),
    "units": (("slow.mlir", "--in=x=3", "--in=y=4", "--rtl=addi.v"), "builtin"),
    "sim-out": (CURVE, "."),
    "dialect": (CURVE, "circt-legacy"),
    "channel-depth": (CURVE, "4"),
    "buffer-all": (CURVE, None),
    "latency": (CURVE, "addi=5"),
    "slots": (CURVE, "%waiting=4"),
    "room": (CURVE, "%waiting=3"),
    "fifo": (("fifo.mlir", "--in=x=1,2,3"), "transparent"),
    "hdl": ((OWN / "speculation/prog-seek.mlir", "--random"), "verilog"),
    "hardware-faults": ((TRAPS / "div.mlir", "--in=a=-6", "--in=b=2"), None),
    "unsigned": (("fifo.mlir", "--in=x=-1"), None),
    "lsq-depth": (QUEUE, "1,1"),
    "in": (CURVE, "x=5,6"),
    "vectors": (
        (EXAMPLES / "dynamatic/out/comp/handshake_export.mlir",),
        EXAMPLES / "dynamatic/out/sim",
    ),
    "out": (CURVE, "y=y.csv"),
    "random": ((EXAMPLES / "gcd.mlir",), None),
    "seed": ((*CURVE, "--stall=y=random:0.1"), "5"),
    "tokens": (CURVE, "y=2"),
    "stall": (CURVE, "y=1000"),
    "pause": (CURVE, "y=5..20"),
    "unordered": (CURVE, "nothing"),
    "drain": ((TRAPS / "surplus.mlir", "--in=x=1,2,3"), None),
    "memory-latency": ((*MEMORY, LOADS, STORES), "m=9"),
    "memory": ((*MEMORY, LOADS, STORES), "m=banks:1,interval:9"),
    "load-port": ((*MEMORY, STORES), LOADS.split("=", 1)[1]),
    "store-port": ((*MEMORY, LOADS), STORES.split("=", 1)[1]),
    "max-cycles": (CURVE, "3"),
    "engine": (CURVE, "event"),
    "transfers": (CURVE, None),
    "races": (RACE, None),
    "expect": (CURVE, "values"),
    "fail-on": ((*CURVE, "--hdl=vhdl"), "warning"),
    "runner": ((CURVE[0], "1,2"), None),
    "save-case": (CURVE, "saved.json"),
    "vcd": (CURVE, "w.vcd"),
    "vcd-channels": (WAVE, "%y"),
    "vcd-cycles": (WAVE, "2..3"),
    "vcd-around": (WAVE, "end"),
    "vcd-span": ((*WAVE, "--vcd-around=end"), "1"),
    "vcd-occupancy": (WAVE, None),
    "html": (CURVE, "p.html"),
    "html-cycles": (PAGE, "2..3"),
    "html-around": (PAGE, "%y@3"),
    "html-span": ((*PAGE, "--html-around=end"), "1"),
    "queues": (QUEUE, None),
    "pareto": (CURVE, None),
    "pareto-out": (CURVE, "."),
    "keep": (CURVE, "*late"),
    "vary": (SORTED, "inputs"),
    "against": (CURVE, "fifo.mlir"),
    "range": ((CURVE[0],), "x=9..1"),
    "trials": (SORTED, "7"),
    "seconds": (SORTED, "1e-9"),
    "jobs": (SORTED, "0"),
    "shard": ((SORTED[0], "--in=x=1,2,3,4,5,6,7,8,9,10,11,12,13,14"), "2/2"),
    "verify": (CURVE, None),
}
COMMANDS = [
    "simulate",
    "profile",
    "trace",
    "why",
    "state",
    "debug",
    "bench",
    "size",
    "diff",
    "test",
    "check",
    "verify",
]
OWN_OPTIONS = {"case", "json", "verbose", "log-code", "quiet", "help", "output", "target-cycles"}
OWN_OPTIONS |= {"junit", "timeout", "baseline", "csv"}
FIFO = "handshake.func @f(%x: i8) -> i8 {\n %y = buffer [3] fifo %x : i8\n return %y : i8\n}\n"


def options_of(command):
    return set(re.findall(r"^\s+(?:-\w,)?--([\w-]+)", run(command, "--help").stdout, re.M))


def test_the_walk_knows_every_option():
    assert set().union(*map(options_of, ("verify", "size", "test"))) - OWN_OPTIONS == set(TRIES)


def words_for(command, circuit, folder):
    if command != "test":
        more = {
            "why": ["--of=0"],
            "size": ["-o", "sized.mlir"],
            "diff": [circuit],
            "state": ["--at=0"],
        }
        return [command, circuit, *more.get(command, [])]
    # Its message shows the cycles and the values, since this case cannot hold.
    shutil.copy(folder / circuit, folder / "c.mlir")
    (folder / "c.json").write_text('{"expect": {"status": "limit", "cycles": 0}}')
    return [command, "c.json"]


def observed(words, folder):
    """All that a run says and writes, but for its times."""
    before = set(folder.iterdir())
    done = run(*words, "--json", cwd=folder, text="state *\ngoto end\nstate *\nstep\nprint 0\n")
    written = {
        path.name: re.sub(r"\([\d.]+ ms.*?\)", "", path.read_text())
        for path in set(folder.iterdir()) - before
    }
    for name in written:
        (folder / name).unlink()
    said = re.sub(r'[\d.]+ ms|(?<=second":)[\d.e+]+|(?<=seconds":)[\d.e+-]+', "", done.stdout)
    return done.returncode, said, written


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_obeyed_or_refused(command, tmp_path):
    (tmp_path / "fifo.mlir").write_text(FIFO)
    (tmp_path / "parts.mlir").write_text(f"{FIFO}// -----\n{FIFO}")
    (tmp_path / "slow.mlir").write_text(ADDER)
    (tmp_path / "addi.v").write_text(SLOW_ADDER)
    (tmp_path / "slow.json").write_text('{"expect": {"cycles": 1, "results": [[0]]}}')
    taken, ignored, without = options_of(command), [], {}
    for option, ((circuit, *others), value) in TRIES.items():
        word = f"--{option}" + ("" if value is None else f"={value}")
        words = words_for(command, circuit, tmp_path)
        if option not in taken:
            code, said, written = observed([*words, word], tmp_path)
            assert (code, written) == (2, {}) and option in said, word
            continue
        words += [w for w in others if not w.startswith("--") or w[2:].split("=")[0] in taken]
        words += ["--case=slow.json"] if option == "expect" and command != "test" else []
        words += ["--trials=50"] if command == "verify" else []
        words += ["--max-cycles=40"] if command == "bench" else []
        if command == "bench" and option != "engine":
            words += ["--engine=event"]
        if tuple(words) not in without:
            without[tuple(words)] = observed(words, tmp_path)
        if without[tuple(words)] == observed([*words, word], tmp_path):
            ignored.append(option)
    assert set(ignored) <= {"engine", *UNSEEN.get(command, [])}, ignored


# No engine changes an outcome. These others change only what that command does not show: values,
# or for `check` the inside of a unit. `size` and `verify` check nothing but values in any case, and
# a case that has failed is not verified.
UNSEEN = {
    "size": ["unsigned", "expect"],
    "verify": ["expect"],
    "diff": ["unsigned", "hardware-faults"],
    "test": ["unsigned", "hardware-faults", "verify"],
    "check": ["unsigned", "hardware-faults", "latency", "slots", "lsq-depth"],
}


def test_a_case_cannot_bring_in_what_a_command_refuses(tmp_path):
    (tmp_path / "c.json").write_text('{"options": {"vcd": "w.vcd"}}')
    done = run("size", *CURVE, "--case", tmp_path / "c.json", "--pareto")
    assert done.returncode == 2 and "c.json:1" in done.stderr


RUN_OUTPUTS = ["--out=y={}", "--vcd={}", "--save-case={}", "--html={}"]
OUTPUTS = {
    "simulate": RUN_OUTPUTS,
    "profile": RUN_OUTPUTS,
    "trace": RUN_OUTPUTS,
    "why --of=y": RUN_OUTPUTS,
    "state --at=0": RUN_OUTPUTS,
    "bench": RUN_OUTPUTS,
    "verify": RUN_OUTPUTS,
    "size": ["--output={}"],
}


def refuses(words, victim, folder):
    """By its own name, and by a link that has the extension of an output."""
    before = (folder / victim).read_bytes()
    (folder / "link.txt").unlink(missing_ok=True)
    (folder / "link.txt").symlink_to(folder / victim)
    for name in ("link.txt", victim):
        done = run(*(str(word).format(name) for word in words), cwd=folder)
        assert done.returncode == 2 and (folder / victim).read_bytes() == before, (words, name)
        assert name == victim or "overwrite" in done.stderr, (words, done.stderr)


@pytest.mark.parametrize("command", OUTPUTS)
def test_no_output_of_a_run_replaces_an_input(command, tmp_path):
    (tmp_path / "c.mlir").write_text(
        (TRAPS / "two-files.mlir")
        .read_text()
        .replace("-> i32 {", '-> i32 attributes {resNames = ["y"]} {')
    )
    shutil.copy(TRAPS / "two-files-body.mlir", tmp_path / "body.mlir")
    (tmp_path / "c.json").write_text(
        '{"inputs": {"x": "@x.txt"}, "expect": {"results": ["@y.txt"]}}'
    )
    for name, text in (("x.txt", "3"), ("y.txt", "28"), ("word.txt", "3"), ("in.txt", "3")):
        (tmp_path / name).write_text(text)
    inputs = sorted(path.name for path in tmp_path.iterdir())
    words = [
        *command.split(),
        "c.mlir",
        "@word.txt",
        "--in=x=@in.txt",
        "--link=body.mlir",
        "--case=c.json",
    ]
    for output in OUTPUTS[command]:
        for victim in inputs:
            if (output, victim) != ("--save-case={}", "c.json"):
                refuses([*words, output], victim, tmp_path)


def test_no_other_output_replaces_an_input(tmp_path):
    shutil.copytree(EXAMPLES / "dynamatic/out", tmp_path / "out")
    for name in ("hang.mlir", "hang.json", "dot.json"):
        shutil.copy(EXAMPLES / name, tmp_path)
    shutil.copy(OWN.with_name("vectors") / "linear-short.json", tmp_path / "v.json")
    (tmp_path / "hang.long.json").write_text('{"inputs": {"x": "@x.npy"}}')
    np.save(tmp_path / "x.npy", np.arange(8, dtype=np.int16))
    cases = ("--case=hang.long.json", "--case=hang.json")
    for words, victims in [
        (["size", "hang.mlir", *cases, "--output={}"], ["hang.long.json", "x.npy"]),
        (["check", "hang.mlir", "--dot={}"], ["hang.mlir"]),
        (["simulate", "out", "--vcd={}"], ["out/sim/C_OUT/output_out0.dat"]),
        (
            ["test", ".", "--junit={}"],
            ["hang.mlir", "hang.json", "x.npy", "out/comp/handshake_export.mlir"],
        ),
        (["kernel", "cast", "--in=src=@x.npy", "--out=dst={}"], ["x.npy"]),
        (["kernel", "cast", "--in=src=@x.npy", "--circuit", "--vcd={}"], ["x.npy"]),
        (["kernel", "--case=v.json", "--out=dst={}"], ["v.json"]),
        (["model", "--case=v.json", "--output={}"], ["v.json"]),
    ]:
        for victim in victims:
            refuses(words, victim, tmp_path)


def test_model_replaces_only_its_own_case(tmp_path):
    shutil.copy(EXAMPLES / "dot.json", tmp_path)
    assert run("model", "cast", "-o", tmp_path / "dot.mlir").returncode == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == [
        (EXAMPLES / "dot.json").read_text()
    ]
    for size in (8, 16):
        assert (
            run("model", "cast", "-p", f"elements={size}", "-o", tmp_path / "m.mlir").returncode
            == 0
        )
    assert len(json.loads((tmp_path / "m.json").read_text())["inputs"]["src"]) == 16


def test_a_case_and_its_arrays_can_be_renewed(tmp_path):
    case = tmp_path / "c.json"
    assert (
        run(
            "simulate",
            CURVE[0],
            "--in=x=random",
            "--tokens=x=20000",
            "--tokens=y=20000",
            "--save-case",
            case,
        ).returncode
        == 0
    )
    assert run("simulate", CURVE[0], "--case", case, "--save-case", case).returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "c.expect.y.npy",
        "c.in.x.npy",
        "c.json",
    ]
