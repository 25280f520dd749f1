"""Outstanding requests, banks and intervals, held to a plain model of the manual's rules."""

import random
from collections import deque

import pytest
from harness import ask, engines, run


def readers(ports):
    arguments = [f"%at{i}: index, %word{i}: i32" for i in range(ports)]
    names = [name for i in range(ports) for name in (f"at{i}", f"m_ld{i}.data")]
    results = [name for i in range(ports) for name in (f"m_ld{i}.addr", f"y{i}")]
    values = ", ".join(f"%at{i}, %word{i}" for i in range(ports))
    kinds = ", ".join(["index, i32"] * ports)
    return (
        f"handshake.func @f({', '.join(arguments)}) -> ({kinds}) "
        f"attributes {{argNames = {names}, resNames = {results}}} {{ return {values} : {kinds} }}"
    ).replace("'", '"')


def cycles_of(addresses, latency, outstanding=None, banks=None, interval=1):
    waiting, due, free, cycle, last = [deque(port) for port in addresses], [], {}, 0, 0
    while any(waiting):
        due = [time for time in due if time > cycle]
        for port in filter(None, waiting):
            bank = port[0] % banks if banks else object()
            if len(due) != outstanding and free.get(bank, 0) <= cycle:
                port.popleft()
                free[bank], last = cycle + interval, cycle + latency
                due.append(last)
        cycle += 1
    return last + 1


def given(addresses):
    lists = [f"--in=at{i}=[{','.join(map(str, port))}]" for i, port in enumerate(addresses)]
    return [*lists, "--in=m=" + ",".join(str(3 * i) for i in range(64))]


def test_800_reads_with_8_outstanding():
    reads = given([[i % 64 for i in range(800)]])
    limits = ("--memory-latency=m=100", "--memory=m=outstanding:8")
    assert ask("simulate", *reads, *limits, text=readers(1))["cycles"] == 100 * 100 + 8


@pytest.mark.parametrize("engine", engines())
def test_random_memories_take_the_models_cycles(engine):
    dice = random.Random(engine)
    for _ in range(12):
        ports, latency = dice.randint(1, 5), dice.choice([1, 2, 7, 30])
        limits = {
            "outstanding": dice.choice([1, 2, 3, 8, 20]),
            "banks": dice.choice([1, 2, 3, 8, 100]),
        }
        limits.pop(dice.choice([*limits, None]), None)
        limits |= {"interval": dice.randint(1, 4)} if "banks" in limits else {}
        addresses = [[dice.randrange(64) for _ in range(300)] for _ in range(ports)]
        option = ",".join(f"{key}:{number}" for key, number in limits.items())
        timing = (f"--memory-latency=m={latency}", f"--memory=m={option}", "--engine", engine)
        answer = ask("simulate", *given(addresses), *timing, text=readers(ports))
        assert answer["cycles"] == cycles_of(addresses, latency, **limits), (ports, timing)
        assert answer["results"] == [[3 * at for at in port] for port in addresses]


@pytest.mark.parametrize(
    "stride, limits, waits, key",
    [
        (1, "outstanding:4", "outstanding requests", "outstanding"),
        (1, "outstanding:64,banks:2,interval:8", "a bank", "banks"),
        (0, "banks:2,interval:8", "a bank", "interval"),
    ],
)
def test_profile_names_the_memory_and_tries_more_of_it(stride, limits, waits, key):
    reads = given([[i * stride % 64 for i in range(400)]])
    slow = (*reads, "--memory-latency=m=30", f"--memory=m={limits}")
    answer = ask("profile", *slow, text=readers(1))
    assert answer["critical"][0]["unit"]["name"] == "m" and waits in answer["critical"][0]["waits"]
    options = answer["remedy"]["options"]
    assert options[0] == "--memory" and options[1].startswith(f"m={key}:") and len(options) == 2
    again = ask("simulate", *slow, *options, text=readers(1))
    assert again["cycles"] == answer["remedy"]["cycles"] == 430


def test_a_stalled_port_does_not_use_up_the_requests_of_another():
    options = ("--memory=m=outstanding:1", "--memory-latency=m=5..9", "--pause=y0=0..2000")
    answer = ask("simulate", *given([range(40)] * 2), *options, "--transfers", text=readers(2))
    assert answer["status"] == "finished" and answer["transfers"]["%word1"][2] < 50 * 9


@pytest.mark.parametrize(
    "option, said",
    [
        ("m=outstanding:0", "from 1 to 65,536"),
        ("m=banks:2000", "from 1 to 1,024"),
        ("m=depth:2", "outstanding or banks or interval"),
        ("m=8", "KEY:N"),
        ("m=", "KEY:N"),
        ("n=banks:2", "no memory 'n'"),
    ],
)
def test_a_bad_limit_is_refused(option, said):
    done = run("simulate", *given([[1]]), f"--memory={option}", text=readers(1))
    assert done.returncode == 2 and said in done.stderr
