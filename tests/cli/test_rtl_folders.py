"""Dynamatic's output folders with their `hdl/`, and the script that stands in for `simulate.sh`."""

import json
import os
import re
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from harness import EXAMPLES, RTL, SLUICE, ask, engines, replace, run

SAME = ("--case", RTL / "folder-same.json")


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(RTL / "folder-same/out", tmp_path / "a kernel")


def imported(answer):
    return {unit["unit"]["name"]: unit["why"] for unit in answer["imported"]}


def test_other_text_with_the_same_behaviour_is_not_reported(out):
    answer = ask("simulate", out, *SAME)
    assert (answer["exit"], answer["imported"], answer["unchecked"], answer["messages"]) == (
        0,
        [],
        [],
        "",
    )


@pytest.mark.parametrize("name", ["folder-same", "folder-store-done"])
@pytest.mark.parametrize("units", ["checked", "rtl"])
def test_each_tier_gives_what_the_rtl_did(name, units):
    for engine in engines():
        answer = ask(
            "simulate",
            RTL / name / "out",
            "--case",
            RTL / f"{name}.json",
            "--units",
            units,
            "--engine",
            engine,
        )
        assert answer["exit"] == 0 and answer["checked"] > 30
        assert ("asked" in imported(answer).values()) == (units == "rtl")


def test_a_changed_buffer_is_followed(out):
    replace(out / "hdl/my_buffer.vhd", "outs_ready or not outs_valid;", "not outs_valid;")
    answer = ask("simulate", out, "--case", RTL / "folder-buffer.json")
    assert answer["exit"] == 0 and imported(answer) == {f"buffer{i}": "differs" for i in range(4)}
    assert ask("simulate", out, *SAME, "--units=builtin")["exit"] == 0


@pytest.mark.parametrize("stages", [3, 7])
def test_rtl_of_another_latency_gives_the_cycles_of_that_latency(out, stages):
    replace(out / "hdl/my_mul.vhd", ":= 4;", f":= {stages};")
    own = ask("simulate", out, 5, "--transfers")
    stated = ask(
        "simulate", out / "comp/handshake_export.mlir", 5, "--transfers", f"--latency=muli={stages}"
    )
    assert imported(own) == {"muli0": "differs"} and own["transfers"] == stated["transfers"]
    assert own["results"] == [5 + sum(i * i for i in range(20))]


def test_rtl_with_other_values_gives_those(out):
    replace(
        out / "hdl/my_mul.vhd", "unsigned(lhs) * unsigned(rhs)", "unsigned(lhs) + unsigned(rhs)"
    )
    assert ask("simulate", out, 5)["results"] == [5 + sum(i + i for i in range(20))]


def test_a_broken_file_spoils_only_its_own_unit(out):
    replace(out / "hdl/my_mul.vhd", "both <= lhs_valid", "both <= nothing")
    answer = ask("simulate", out, *SAME)
    assert [unit["name"] for unit in answer["unchecked"]] == ["muli0"]
    assert "my_mul.vhd:28" in answer["messages"]


@pytest.mark.parametrize(
    ("old", "new"), [('"addi1"', '"addi7"'), ("%i_f#1, %i_f#2", "%i_f#1, %i_f#0")]
)
def test_rtl_of_another_circuit_is_named_as_stale(out, old, new):
    circuit = out / "comp/handshake_export.mlir"
    replace(circuit, old, new)
    if "%i_f#0" in new:
        replace(circuit, "addi %i_f#0", "addi %i_f#2")
    assert "stale" in ask("simulate", out, 5)["messages"]


TWICE = """handshake.func @f(%x: !handshake.channel<i8>) -> !handshake.channel<i8>
    attributes {argNames = ["x"]} {
  %y:2 = fork [2] %x {handshake.name = "fork0"} : <i8>
  %z = addi %y#0, %y#1 {handshake.name = "addi0"} : <i8>
  end %z : <i8>
}"""
VERILOG_UNITS = """module my_fork #(parameter SIZE = 1) (input [7:0] ins, input ins_valid,
    output ins_ready, output [15:0] outs, output [1:0] outs_valid, input [1:0] outs_ready);
  assign outs = {ins, ins + 8'd1}, outs_valid = {SIZE{ins_valid}}, ins_ready = &outs_ready;
endmodule
module my_add (input [7:0] lhs, rhs, input lhs_valid, rhs_valid, result_ready,
    output lhs_ready, rhs_ready, result_valid, output [7:0] result);
  assign result = lhs - rhs, result_valid = lhs_valid && rhs_valid;
  assign lhs_ready = rhs_valid && result_ready, rhs_ready = lhs_valid && result_ready;
endmodule"""


def test_a_verilog_folder_has_its_first_channel_in_the_lowest_bits(tmp_path):
    for name in ("comp", "hdl"):
        (tmp_path / name).mkdir()
    (tmp_path / "comp/handshake_export.mlir").write_text(TWICE)
    (tmp_path / "hdl/units.v").write_text(VERILOG_UNITS)
    shutil.copy(RTL.with_name("fuzz") / "inputs/top/two-units.v", tmp_path / "hdl/f.v")
    answer = ask("simulate", tmp_path, 20)
    assert answer["results"] == [1] and imported(answer) == {"fork0": "differs", "addi0": "differs"}


def test_without_the_tools_it_stops_and_says_what_to_do(out, tmp_path):
    bare = os.environ | {"PATH": str(tmp_path)}
    done = run("simulate", out, *SAME, env=bare)
    assert done.returncode == 6 and "apt-get install ghdl yosys" in done.stderr
    assert "--units builtin" in done.stderr
    assert run("simulate", out, *SAME, "--units=builtin", env=bare).returncode == 0


def test_units_are_checked_once_for_all_kernels(out, tmp_path, monkeypatch):
    """Dynamatic numbers its generated modules anew for each kernel."""
    monkeypatch.setenv("SLUICE_CACHE", str(tmp_path / "cache"))
    entries = []
    for old, new in (("my_add", "handshake_addi_0"), ("handshake_addi_0", "handshake_addi_3")):
        for name in ("my_add.vhd", "squares.vhd"):
            replace(out / "hdl" / name, old, new)
        assert ask("simulate", out, *SAME)["exit"] == 0
        entries.append(set((tmp_path / "cache").iterdir()))
    assert entries[0] and entries[0] == entries[1]


# Only the statements of Dynamatic's monitor that hold its parameters.
MONITOR = """entity watcher is end entity;
architecture a of watcher is begin
  entered <= '1' when unsigned(sel0) = 0 else '0';
  process begin report ", ""depth"": 2" & ", ""max_depth"": 3"; end process;
end architecture;"""


def test_a_monitor_reports_each_iteration_as_its_slowest_select_is_taken(out, tmp_path):
    (out / "hdl/watcher.vhd").write_text(MONITOR)
    instance = """ii_monitor_a : entity work.watcher(a) port map(
        sel0_valid => buffer0_outs_valid, sel1_valid => muli0_result_valid);
    """
    replace(out / "hdl/squares.vhd", "  buffer0 : entity", instance + "buffer0 : entity")
    assert run("simulate", out, *SAME, "--sim-out", tmp_path).returncode == 0
    lines = (tmp_path / "intervals.txt").read_text().splitlines()
    reports = [json.loads(line.removeprefix("II_INSTRUMENT: ")) for line in lines]

    traced = ask("trace", out, *SAME, "--channels=muli0#0")
    cycles = [token["cycle"] for token in traced["tokens"]]
    intervals = [None, *(b - a for a, b in pairwise(cycles))]
    assert len(cycles) == 20 and reports == [
        {"loop": "ii_monitor_a", "depth": 2, "max_depth": 3, "iter": i, "interval": interval}
        for i, interval in enumerate(intervals)
    ]


def test_the_script_takes_the_place_of_simulate_sh(tmp_path):
    kernel = shutil.copytree(EXAMPLES / "dynamatic", tmp_path / 'a "kernel", here')
    sim, source = kernel / "out/sim", kernel / "weigh.c"
    expected = (sim / "C_OUT/output_b.dat").read_text()
    replace(source, "  CALL_KERNEL", '  fclose(fopen("ran here", "w"));\n  CALL_KERNEL')

    def simulate(timeout):
        script, dynamatic = (
            Path(SLUICE).with_name("sluice-simulate.sh"),
            Path(__file__).with_name("mock_dynamatic"),
        )
        words = [
            script,
            dynamatic,
            kernel,
            kernel / "out",
            "weigh",
            "",
            "false",
            "vsim",
            "vhdl",
            timeout,
        ]
        status = subprocess.run(words, cwd=tmp_path).returncode
        report = (sim / "report.txt").read_text() if (sim / "report.txt").exists() else ""
        return status, re.findall(r"Simulation done! Latency = (\d+) cycles", report)

    assert simulate("0") == (0, ["41"]) and (tmp_path / "ran here").exists()
    assert (sim / "HDL_OUT/output_b.dat").read_text() == expected
    assert simulate("20") == (4, [])
    assert simulate("100") == (0, ["41"])
    source.write_text("broken")
    assert simulate("0") == (2, [])
