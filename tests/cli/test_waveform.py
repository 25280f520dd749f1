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
