"""`state`, and what `trace` and a deadlock's notes say of values."""

import pytest
from harness import EXAMPLES, OWN, ask, cases_in, engines, over, read_vcd, run
from states import check_states

ENGINES = engines()
CURVE = (EXAMPLES / "curve.mlir", "1,2,3,4,5,6,7,8")
HANG = (EXAMPLES / "hang.mlir", "7,8,9")
DOT = (EXAMPLES / "dot.mlir", "1,2,3,4,5,6,7,8", "1,1,1,1,2,2,2,2")
FOLDER = (EXAMPLES / "dynamatic/out", "--units=builtin")


def of_case(name):
    return OWN / f"{name}.mlir", "--case", OWN / f"{name}.json"


def holds(state):
    return {entry["unit"]["name"]: entry["tokens"] for entry in state["holds"]}


@over("case", cases_in(OWN / "dynamatic", OWN / "speculation")[::3] + cases_in(OWN / "circt")[::6])
def test_states_agree_with_the_waveform_and_with_rtl_on_every_tier(case, tmp_path):
    check_states(case, ENGINES, tmp_path)


def test_buffers_and_pipelines_give_their_oldest_token_first():
    state = ask("state", *CURVE, "--slots=%waiting=4", "--at=3")
    assert holds(state) == {"square.0/%late": [1, 4, 9], "%waiting": [1, 2, 3]}
    state = ask("state", *CURVE, "--slots=%waiting=9", "--latency=muli=3", "--at=5")
    assert holds(state)["square.0/%product"] == [9, 16, 25]
    assert holds(state)["square.0/%late"] == [1, 4]


@pytest.mark.parametrize(
    "name", ["dynamatic/unit-buffer-shift", "dynamatic/unit-buffer-counter", "dynamatic/prog-saxpy"]
)
def test_a_buffer_holds_the_tokens_that_are_to_leave_it_next(name, tmp_path):
    tokens = ask("trace", *of_case(name), "--vcd", tmp_path / "w.vcd", "--vcd-occupancy")["tokens"]
    edges, seen = read_vcd(tmp_path / "w.vcd")[1:], 0
    for edge in edges[:: len(edges) // 8]:
        state = ask("state", *of_case(name), "--at", edge["cycle"])
        levels = {key[:-7]: count for key, count in edge.items() if key.endswith("_tokens")}
        assert {unit: len(holds(state).get(unit, [])) for unit in levels} == levels
        for held in state["holds"]:
            own = [token for token in tokens if token["channel"] == held["channel"]]
            later = [token["value"] for token in own if token["cycle"] >= edge["cycle"]]
            assert held["tokens"][: len(later)] == later[: len(held["tokens"])]
            seen += len(later) > 0
    assert seen > 8


@pytest.mark.parametrize("engine", ["event", "replay", "tables"])
def test_a_queue_shows_the_accesses_that_it_then_makes(engine):
    lsq = (*of_case("dynamatic/unit-lsq"), "--engine", engine)
    accesses = ask("trace", *lsq, "--accesses=a")["accesses"]
    stores = [access for access in accesses if access["kind"] == "store"]
    assert len(stores) > 4
    for store in stores[:5]:
        (queue,) = ask("state", *lsq, "--at", store["cycle"])["queues"]
        due = [entry for entry in queue["stores"] if entry["waits"] == "its turn at the memory"]
        assert [(e["address"], e["value"]) for e in due] == [(store["address"], store["value"])]


def test_a_queue_that_hangs_says_what_each_entry_lacks():
    (queue,) = ask("state", *of_case("dynamatic/deadlock-lsq-order"), "--at=deadlock")["queues"]
    entries = queue["loads"] + queue["stores"]
    assert entries and any(entry["address"] is None or entry["value"] is None for entry in entries)
    assert all(("its address" in e["waits"]) == (e["address"] is None) for e in entries)


def test_the_registers_of_an_imported_unit_are_those_of_the_waveform(tmp_path):
    peak = (EXAMPLES / "units/peak.mlir", "3,9,4", "--rtl", EXAMPLES / "units/peak.v")
    state = ask("state", *peak, "--at=2", "--vcd", tmp_path / "w.vcd")
    edge = read_vcd(tmp_path / "w.vcd")[2]
    shown = {register["name"]: register["value"] for register in state["registers"]}
    assert 9 in shown.values()
    assert shown == {
        name: next(v for k, v in edge.items() if k.endswith(f"_{name}")) for name in shown
    }


@pytest.mark.parametrize(
    "event, cycle", [("%i@5", 5), ("%added=46", 6), ("end", 7), ("line 11", 0), ("8", 8)]
)
def test_events_name_cycles(event, cycle):
    assert ask("state", *DOT, "--at", event)["cycle"] == cycle


@pytest.mark.parametrize(
    "event, message",
    [
        ("9", "before cycle 9"),
        ("-1", "first cycle is 0"),
        ("fault", "no fault"),
        ("%i=99", "never comes"),
        ("%j", "no result or channel"),
        ("", "needs"),
    ],
)
def test_a_moment_that_is_not_there_is_refused_and_no_file_is_written(event, message, tmp_path):
    answer = ask("state", *DOT, f"--at={event}" if event else "--at= ", "--vcd", tmp_path / "w.vcd")
    assert answer["exit"] == 2 and message in answer["messages"] and not list(tmp_path.iterdir())


def test_channels_narrow_it():
    state = ask("state", *CURVE, "--at=3", "--channels=%waiting")
    assert state["channels"] == [{"name": "%waiting", "state": "stall", "value": 1}]
    assert holds(state) == {"%waiting": [1, 2]}


def test_a_hang_has_values_in_its_notes_its_state_and_its_trace():
    assert "fork %copy holds %x = 7, and waits" in run("simulate", *HANG).stderr
    assert "is full with" in run("simulate", *of_case("circt/deadlock-full-ring")).stderr
    for cycle in (100, 10**9):
        state = ask("state", *HANG, "--at", cycle, "--channels=%x")
        assert (state["cycle"], state["channels"][0]["value"]) == (cycle, 7)
        stalls = ask("trace", *HANG, "--stalls", f"--cycles={cycle}..", "--channels=%x,%sum")
        assert stalls["tokens"] == [
            {"channel": "%x", "token": 0, "cycle": cycle, "value": 7, "state": "stall"}
        ]
    assert "--stalls" in ask("trace", *HANG, "--cycles=100..")["messages"]


def test_stalls_start_where_the_waveform_has_them(tmp_path):
    tokens = ask("trace", *CURVE, "--stalls", "--channels=%x", "--vcd", tmp_path / "w.vcd")[
        "tokens"
    ]
    stalled = [e["vx_valid"] and not e["vx_ready"] for e in read_vcd(tmp_path / "w.vcd")]
    starts = [i for i, stalls in enumerate(stalled) if stalls and not (i and stalled[i - 1])]
    assert starts and [token["cycle"] for token in tokens if token["state"] == "stall"] == starts


def test_the_accesses_of_an_array_lead_to_its_end():
    answer = ask("trace", *FOLDER, "--accesses=b")
    words = {a["address"]: a["value"] for a in answer["accesses"] if a["kind"] == "store"}
    assert [words[i] for i in range(len(words))] == answer["memories"]["b"]
    rows = run("trace", *DOT, "--accesses=a", "--csv").stdout.splitlines()
    assert rows[0] == "cycle,op,address,value,access"
    assert [row.split(",")[2:] for row in rows[1:]] == [
        [str(i), str(i + 1), "load"] for i in range(8)
    ]
    assert ask("trace", *DOT, "--accesses=a", "--stalls")["exit"] == 2
