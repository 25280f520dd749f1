"""Simulates a Dynamatic output folder under GHDL, in a testbench of our own."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTBENCH = """library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
entity folder_bench is end entity;
architecture driving of folder_bench is
{signals}
begin
  tested : entity work.{top} port map({ports});
  process
    variable cycles : natural := 0;
{arrays}
  begin
    for resetting in 1 to 3 loop
      clk <= '0'; wait for 1 ns; clk <= '1'; wait for 1 ns;
    end loop;
    rst <= '0';
{offers}
    loop
      clk <= '0'; wait for 1 ns;
      cycles := cycles + 1;
      exit when {done};
      clk <= '1';
      wait for 0 ns; -- the units see the edge before their inputs change
{edge}
      wait for 1 ns;
    end loop;
    report "cycles " & integer'image(cycles);
    std.env.finish;
  end process;
end architecture;
"""
# A read sees a write of the same cycle.
ARRAY_PORTS = """
      if {0}_storeEn then {0}(to_integer(unsigned({0}_storeAddr))) := {0}_storeData; end if;
      if {0}_loadEn then {0}_loadData <= {0}(to_integer(unsigned({0}_loadAddr))); end if;"""


def top_of(folder: Path) -> str:
    return str(re.findall(r"func @(\w+)", (folder / "comp/handshake_export.mlir").read_text())[0])


def hex_words_of(folder: Path, name: str) -> list[str]:
    return re.findall(r"0x(\w+)", (folder / f"sim/INPUT_VECTORS/input_{name}.dat").read_text())


def words_of(folder: Path, name: str, width: int) -> list[str]:
    return [f'{width}x"{word}"' for word in hex_words_of(folder, name)]


def ports_of(folder: Path) -> list[tuple[str, str, int]]:
    """The name, the mode and the width of each. That of a single bit is 0."""
    entity = (folder / f"hdl/{top_of(folder)}.vhd").read_text().split("end entity")[0]
    ports = re.findall(r"(\w+) : (in|out) std_logic(?:_vector\((\d+) downto 0\))?", entity)
    return [(name, mode, int(high) + 1 if high else 0) for name, mode, high in ports]


def write_testbench(folder: Path) -> str:
    ports = ports_of(folder)
    widths = {name: width for name, _, width in ports if width}
    signals, arrays, offers, edge, done = [], [], [], [], []
    for name, mode, width in ports:
        kind = f"std_logic_vector({width - 1} downto 0)" if width else "std_logic"
        stem = name.rpartition("_")[0]
        first = "(others => '0')" if name in widths else "'1'" if name == "rst" else "'0'"
        if name.endswith("_loadData"):
            words = ", ".join(
                f"{i} => {w}" for i, w in enumerate(words_of(folder, stem, widths[name]))
            )
            size = 2 ** widths[f"{stem}_loadAddr"]
            arrays.append(f"type {stem}_words is array (0 to {size - 1}) of {kind};")
            arrays.append(f"variable {stem} : {stem}_words := ({words}, others => {first});")
            edge.append(ARRAY_PORTS.format(stem))
        elif name in widths and mode == "in":
            first = words_of(folder, name, widths[name])[0]
        elif name.endswith("_valid") and mode == "in":
            offers.append(f"{name} <= '1';")
            edge.append(f"if {stem}_ready then {name} <= '0'; end if;")
        elif name.endswith("_valid"):
            done.append(f"{name} = '1'")
        signals.append(f"signal {name} : {kind} := {first};")
    return TESTBENCH.format(
        top=top_of(folder),
        signals="\n".join(signals),
        ports=", ".join(f"{name} => {name}" for name, *_ in ports),
        arrays="\n".join(arrays),
        offers="\n".join(offers),
        edge="\n".join(edge),
        done=" and ".join(done),
    )


def simulate_in_ghdl(folder: Path) -> tuple[float, int]:
    """The seconds from the folder to the answer, and the cycles."""
    flags = ["--std=08", "-fsynopsys", "-frelaxed"]
    files = [str(file) for file in sorted(folder.absolute().glob("hdl/*.vhd"))]
    with tempfile.TemporaryDirectory() as work:
        Path(work, "bench.vhd").write_text(write_testbench(folder))
        start = time.perf_counter()
        for action, *words in (
            ("-i", *files, "bench.vhd"),
            ("-m", "folder_bench"),
            ("-r", "folder_bench", "--ieee-asserts=disable"),
        ):
            done = subprocess.run(
                ["ghdl", action, *flags, *words], cwd=work, capture_output=True, text=True
            )
            if done.returncode != 0:
                sys.exit(f"GHDL cannot simulate {folder}:\n{done.stderr}{done.stdout}")
        return time.perf_counter() - start, int(re.findall(r"cycles (\d+)", done.stdout)[-1])
