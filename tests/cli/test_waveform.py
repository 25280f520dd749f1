import csv
import re
import subprocess

from harness import (
    EXAMPLES,
    OWN,
    ROOT,
    ask,
    cases_in,
    check_waveform,
    engines,
    over,
    read_vcd,
    recount,
    run,
    with_transfers,
)

GCD = ("simulate", EXAMPLES / "gcd.mlir", "--case", EXAMPLES / "gcd.json")
NESTED = OWN / "circt" / "unit-instance"


@over("case", with_transfers(cases_in(OWN / "circt")))
def test_transfers_equal_the_goldens(case, tmp_path):
    check_waveform(case, tmp_path)


def test_data_is_shown_only_while_valid(tmp_path):
    run(*GCD, "--vcd", tmp_path / "w.vcd")
    results = [edge["vresult"] for edge in read_vcd(tmp_path / "w.vcd")]
    assert results == [None, None, None, 21, None, None, None, 1, None, None, None, 6]


def test_instances_are_scopes_and_gtkwave_reads_them(tmp_path):
    wave = tmp_path / "w.vcd"
    answer = ask(
        "simulate", f"{NESTED}.mlir", f"--case={NESTED}.json", "--vcd", wave, "--transfers"
    )
    name = "twice.0/accumulate.1/%2#0"
    assert recount(read_vcd(wave), name) == answer["transfers"][name]
    subprocess.run(["vcd2fst", wave, tmp_path / "w.fst"], check=True)
    subprocess.run(["fst2vcd", tmp_path / "w.fst", "-o", tmp_path / "back.vcd"], check=True)
    assert "v2_0_valid" in (tmp_path / "back.vcd").read_text()


def test_a_window_of_some_channels_is_part_of_the_whole(tmp_path):
    run(*GCD, "--vcd", tmp_path / "all.vcd")
    run(*GCD, "--vcd", tmp_path / "part.vcd", "--vcd-channels", "%next*,%x", "--vcd-cycles", "3..8")
    part = read_vcd(tmp_path / "part.vcd")
    assert {name.split("_")[0] for name in part[0]} == {"clock", "cycle", "vnextX", "vnextY", "vx"}
    assert part == [
        {name: e[name] for name in part[0]} for e in read_vcd(tmp_path / "all.vcd")[3:9]
    ]


def test_all_engines_write_the_same_file_on_a_long_irregular_run(tmp_path):
    circuit = ROOT / "bench" / "circuits" / "coupled.mlir"
    case = circuit.with_suffix(".long.json")
    files = set()
    for engine in engines():
        options = ["--max-cycles", 8000, "--vcd", tmp_path / "w.vcd", "--engine", engine, "-v"]
        log = run("simulate", circuit, "--case", case, *options).stderr
        # Token order has no cycles to show, so it leaves a waveform to events.
        is_native = "native" in engine and "tokens" not in engine
        assert ("native: 0 cycles" not in log) == is_native or engine == "auto"
        files.add((tmp_path / "w.vcd").read_text())
    assert len(files) == 1 and len(read_vcd(tmp_path / "w.vcd")) == 8000


def test_a_failed_run_leaves_the_old_file(tmp_path):
    wave = tmp_path / "w.vcd"
    wave.write_text("old")
    assert run(*GCD, "--vcd", wave, "--vcd-channels", "%nothing").returncode == 2
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("w.vcd", "old")]


def test_a_full_disk_is_an_error():
    answer = ask(*GCD, "--vcd", "/dev/full")
    assert answer["exit"] == 2 and "No space left" in answer["messages"]


PEAK = ("simulate", EXAMPLES / "units/peak.mlir", "3,9,4", "--rtl", EXAMPLES / "units/peak.v")


def test_fst_has_what_vcd_has_and_a_save_file_of_its_signals(tmp_path):
    for words in (PEAK, ("simulate", f"{NESTED}.mlir", f"--case={NESTED}.json", "--vcd-occupancy")):
        for name in ("w.vcd", "w.fst"):
            assert run(*words, "--vcd", tmp_path / name).returncode == 0
        subprocess.run(["fst2vcd", tmp_path / "w.fst", "-o", tmp_path / "back.vcd"], check=True)
        edges = read_vcd(tmp_path / "w.vcd")
        assert read_vcd(tmp_path / "back.vcd") == edges

        lines = (tmp_path / "w.gtkw").read_text().splitlines()
        saved = {line.split(".", 1)[1].split("[")[0] for line in lines if line[0] not in "[@-"}
        signals = {name.replace("/", ".") for name in edges[0]}
        valids = {
            name for name in signals if name.endswith("_valid") and f"{name[:-6]}_ready" in signals
        }
        assert valids < saved <= signals and lines.count("@800200") == len(valids)


def test_fst_leaves_a_users_save_file_and_names_its_converter(tmp_path):
    (tmp_path / "w.gtkw").write_text("[*] mine\n")
    assert run(*GCD, "--vcd", tmp_path / "w.fst").returncode == 0
    assert (tmp_path / "w.gtkw").read_text() == "[*] mine\n"
    before = (tmp_path / "w.fst").read_bytes()
    done = run(*GCD, "--vcd", tmp_path / "w.fst", env={"PATH": ""})
    assert done.returncode == 2 and "gtkwave" in done.stderr
    assert (tmp_path / "w.fst").read_bytes() == before


def test_the_visualizers_csv_has_the_edges_of_the_file_and_the_measured_transfers(tmp_path):
    case = OWN / "dynamatic/unit-lsq.json"
    options = (case.with_suffix(".mlir"), "--case", case, "--transfers")
    answer = ask("simulate", *options, "--vcd", tmp_path / "w.csv")
    assert answer["exit"] == 0
    heading, *rows = csv.reader((tmp_path / "w.csv").open(), skipinitialspace=True)
    assert heading == [
        "cycle",
        "src_component",
        "src_port",
        "dst_component",
        "dst_port",
        "state",
        "data",
    ]
    edges = {tuple(row[1:5]) for row in rows}
    # An argument has its position, and the array is the queue's operand 0.
    assert {("a_start", "4", "lsq0", "1"), ("lsq0", "1", "a_end", "1")} <= edges

    for channel, (count, first, last) in answer["transfers"].items():
        if (end := re.fullmatch(r"(\w+)#(\d+)", channel)) and first >= 0:
            changes = {int(row[0]): row[5] for row in rows if tuple(row[1:3]) == end.groups()}
            state, cycles = None, []
            for cycle in range(answer["cycles"]):
                state = changes.get(cycle, state)
                cycles += [cycle] * (state == "transfer")
            assert [len(cycles), *(cycles or [0])[:1], *(cycles or [0])[-1:]] == [
                count,
                first,
                last,
            ]
