"""What `size` does beyond the buffers of one run."""

from explanations import inputs_only
from harness import OWN, ask

QUEUED = OWN / "reports/norace-queued-move-up.json"
# Words over 100 take a slow way round. The bypass needs room only while those come.
SOMETIMES_SLOW = """handshake.func @f(%x: i32) -> i32 {
    %limit = arith.constant 100 : i32
    %big = arith.cmpi sgt, %x, %limit : i32
    %which = buffer [8] %big {sequential = false} : i1
    %slow, %fast = cond_br %big, %x : i32
    %square = arith.muli %slow, %slow : i32
    %waiting = buffer [8] %fast {sequential = false} : i32
    %y = mux %which [%waiting, %square] : i1, i32
    return %y : i32 }"""
DELAY_LINE = """handshake.func @f(%x: i32) -> i32 {
    %one = arith.constant 1 : i32
    %skipped = arith.constant 300 : i32
    %count = buffer [1] seq %next {initValues = [0]} : i32
    %next = arith.addi %count, %one : i32
    %past = arith.cmpi uge, %count, %skipped : i32
    %later, %dropped = cond_br %past, %x : i32
    %sum = arith.addi %x, %later : i32
    return %sum : i32 }"""


def test_queues_change_only_when_asked(tmp_path):
    out, options = tmp_path / "out.mlir", inputs_only(QUEUED, tmp_path)
    plain = ask("size", QUEUED.with_suffix(".mlir"), *options, "-o", out)
    assert plain["after"]["entries"] == plain["before"]["entries"] > 0
    sized = ask("size", QUEUED.with_suffix(".mlir"), *options, "-o", out, "--queues")["after"]
    assert (
        sized["entries"] < plain["before"]["entries"]
        and sized["cycles"] <= plain["after"]["cycles"]
    )
    again = ask("profile", out, *options)
    depths = [level["capacity"] for level in again["occupancy"] if level["of"] != "tokens"]
    assert (again["cycles"], sum(depths)) == (sized["cycles"], sized["entries"])
    assert again["memories"] == ask("simulate", QUEUED.with_suffix(".mlir"), *options)["memories"]


def test_the_front_trades_cycles_for_slots(tmp_path):
    case = OWN / "dynamatic/prog-saxpy.json"
    answer = ask("size", case.with_suffix(".mlir"), *inputs_only(case, tmp_path), "--pareto")
    cycles, slots = ([point[key] for point in answer["pareto"]] for key in ("cycles", "slots"))
    assert len(cycles) > 2 and cycles == sorted(set(cycles)) and slots == sorted(set(slots))[::-1]
    assert (cycles[0], slots[0]) == (answer["after"]["cycles"], answer["after"]["slots"])


def test_the_result_is_no_slower_on_other_data(tmp_path):
    # In this order no room helps: the slow words come last.
    out, words = tmp_path / "out.mlir", [1] * 30 + [200] * 10
    options = ["--latency=muli=6", f"--in=x={','.join(map(str, words))}"]
    answer = ask("size", *options, "-o", out, text=SOMETIMES_SLOW)
    assert answer["shuffled"] and "shuffle" in answer["sized_for"]
    options[1] = "--in=x=" + ",".join(["200,1,1,1"] * 10)
    assert (
        ask("simulate", out, *options)["cycles"]
        <= ask("simulate", *options, text=SOMETIMES_SLOW)["cycles"]
    )


def test_a_long_stream_is_sized_as_a_short_one(tmp_path):
    def sized(tokens):
        options = ["--in=x=random", f"--tokens=x={tokens + 300}", f"--tokens=out0={tokens}"]
        after = ask("size", *options, "-o", tmp_path / "out.mlir", text=DELAY_LINE)["after"]
        assert ask("simulate", tmp_path / "out.mlir", *options)["cycles"] == after["cycles"]
        return after["cycles"] - tokens, after["slots"]

    assert sized(500_000) == sized(5000)
