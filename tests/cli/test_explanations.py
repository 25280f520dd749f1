import json

from explanations import (
    check_finds,
    check_sized,
    check_slow_circuit,
    check_values,
    check_waits,
    containing,
    hanging,
    inputs_only,
)
from harness import EXAMPLES, OWN, ask, cases_in, circuit_of, over, read_vcd, run

CASES = cases_in(*sorted(OWN.iterdir()))
HANG = (EXAMPLES / "hang.mlir", "--case", EXAMPLES / "hang.json")


@over("case", containing('"finds"', CASES))
def test_finds(case):
    check_finds(case)


@over("case", hanging(CASES))
def test_each_wait_of_a_deadlock_is_true(case, tmp_path):
    check_waits(case, tmp_path)


def test_a_deadlock_is_told_in_the_terms_of_its_units():
    for name, words in [
        ("dynamatic/deadlock-missing-store", "is still owed 1 store"),
        ("dynamatic/deadlock-starved-mux", "has selected input"),
        ("dynamatic/deadlock-lsq-order", "is blocked by an entry of"),
    ]:
        assert words in run("simulate", OWN / f"{name}.mlir", "--case", OWN / f"{name}.json").stderr
    assert ask("simulate", *HANG)["deadlock"]["cure"]["channel"] == "%copy#0"


def test_the_profile_equals_a_count_of_the_waveform(tmp_path):
    case = OWN / "circt/unit-buffer.json"
    answer = ask("profile", circuit_of(case), "--case", case, "--vcd", tmp_path / "w.vcd")
    edges = read_vcd(tmp_path / "w.vcd")
    for channel in answer["channels"]:
        name = channel["name"].replace("%", "v").replace("#", "_")
        states = [(edge[name + "_valid"], edge[name + "_ready"]) for edge in edges]
        assert (channel["transfers"], channel["stalls"]) == (
            states.count((1, 1)),
            states.count((1, 0)),
        )
        assert channel["idle"] == len(edges) - channel["transfers"] - channel["stalls"]


def test_occupancy_and_tokens_left():
    text = """handshake.func @f(%x: i8) -> i8 {
        %small = buffer [2] seq %x : i8
        %large = buffer [30] seq %small : i8
        return %large : i8 }"""
    answer = ask("profile", "-", "1,2,3,4,5", "--tokens=out0=2", text=text)
    assert [level["highest"] for level in answer["occupancy"]] == [2, 5]
    assert [(left["unit"]["name"], left["tokens"]) for left in answer["left"]] == [("%large", 3)]


def test_a_wavering_offer_gets_a_warning_only_where_it_hurts():
    case = OWN / "reports/merge-changes-offer.json"
    assert "different tokens" in ask("simulate", circuit_of(case), "--case", case)["messages"]
    assert ask("simulate", circuit_of(case), "--case", case, "--buffer-all")["messages"] == ""


def test_size_reaches_the_solver(tmp_path):
    check_slow_circuit(OWN / "dynamatic/slow-prog-saxpy.json", tmp_path)


def test_size_cures_a_short_bypass(tmp_path):
    case = OWN / "circt/deadlock-short-bypass.json"
    _, rerun = check_sized(circuit_of(case), inputs_only(case, tmp_path), tmp_path)
    check_values(rerun, case.with_name("fixed-" + case.name))


def test_size_serves_every_case(tmp_path):
    # The first token is dropped `skip` times over, so the bypass must hold that many.
    (tmp_path / "c.mlir").write_text("""handshake.func @f(%x: i8, %keep: i1) -> i8 {
  %copy:2 = fork [2] %x : i8
  %late, %dropped = cond_br %keep, %copy#1 : i8
  %sum = arith.addi %copy#0, %late : i8
  return %sum : i8
}""")
    cases = []
    for skip in (6, 2):
        inputs = {"x": list(range(skip + 1)), "keep": [0] * skip + [1]}
        cases += ["--case", tmp_path / f"{skip}.json"]
        cases[-1].write_text(json.dumps({"options": {"tokens": "out0=1"}, "inputs": inputs}))
    out = tmp_path / "out.mlir"
    assert (
        ask("size", tmp_path / "c.mlir", *cases, "--fifo=transparent", "-o", out)["after"]["slots"]
        == 6
    )
    assert ask("simulate", out, *cases[:2], "--fifo=transparent")["results"] == [[6]]


def test_size_says_what_room_cannot_cure_and_keeps_the_old_file(tmp_path):
    case, out = OWN / "circt/deadlock-starved-join.json", tmp_path / "out.mlir"
    out.write_text("old")
    answer = ask("size", circuit_of(case), "--case", case, "-o", out)
    assert answer["exit"] == 3 and "cannot cure" in answer["messages"]
    assert out.read_text() == "old"
