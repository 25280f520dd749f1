"""Tries what `profile`, `diff` and `why` claim, on circuits that were changed in a known place."""

import collections
import json
import operator
import random
import re

import edits
import numpy as np
from explanations import inputs_only
from harness import ask, circuit_of


def slowdowns(text, options, choose):
    """The kind, the line that is to blame, the text and the options of each slowed circuit."""
    for n, line, _ in choose(edits.ops(text, "addi", "muli", "addf", "mulf", "cmpi"), 3):
        if "/" not in edits.unit_name(line) and text.count("handshake.func") == 1:
            yield "latency", n, text, [*options, f"--latency={edits.unit_name(line)}=25"]
    for n, _, _ in edits.ops(text, "lsq"):
        yield "queue", n, text, [*options, "--lsq-depth=1,1"]
    roomy = [
        op for op in edits.ops(text, "buffer") if re.search(r"NONE, numSlots = ([3-9]|\d\d)", op[1])
    ]
    for n, _, _ in choose(roomy, 3):
        yield "buffer", n, edits.without_buffer(text, n), options
    if returns := re.search(
        r"^ *(?:handshake\.)?(?:return|end) .*%", text[text.rindex("handshake.func") :], re.M
    ):
        line = text.count("\n", 0, text.rindex("handshake.func") + returns.start()) + 1
        yield "stall", line, text, [*options, "--stall=0=" + "0" * 20_000 + "1"]


def check_figures(answer):
    assert sum(hop["cycles"] for hop in answer["critical"]) == answer["cycles"]
    for loop in answer["loops"]:
        assert abs(sum(hop["cycles"] for hop in loop["limit"]["hops"]) / loop["ii"] - 1) < 0.05
        assert loop["ii"] * (loop["iterations"] - loop["entries"]) <= answer["cycles"] + 1e-6


def neighbours(text, number):
    """The lines that make the operand of a buffer, and that use its result."""
    result, operand = re.findall(r"%\w+", text.splitlines()[number - 1])[:2]
    pattern = rf"{operand}\b[^=]* = |= .*{result}\b"
    return {n for n, line in enumerate(text.splitlines(), 1) if re.search(pattern, line)}


def check_slowed(case, folder):
    """Gives the kinds of slowing that cost half as many cycles again."""
    text, options = circuit_of(case).read_text(), inputs_only(case, folder)
    plain = ask("profile", "-", *options, text=text)
    check_figures(plain)
    dice, costly = random.Random(1), []
    for kind, line, slowed, more in slowdowns(
        text, options, lambda x, n: dice.sample(x, min(n, len(x)))
    ):
        answer = ask("profile", "-", *more, text=slowed)
        if answer["status"] != "finished" or answer["cycles"] < 1.5 * plain["cycles"]:
            continue
        costly.append(kind)
        check_figures(answer)
        limits = [loop["limit"] for loop in answer["loops"]]
        hops = answer["critical"] + [hop for limit in limits for hop in limit["hops"]]
        # A buffer that is gone is on the path by the units on either side of it.
        places = neighbours(text, line) if kind == "buffer" else {line}
        queues = {n for n, _, _ in edits.ops(text, "lsq")} if kind == "queue" else set()
        assert (places | queues) & {hop["unit"]["line"] for hop in hops}, (kind, line)

        remedies = [r for r in (answer["remedy"], *(limit["remedy"] for limit in limits)) if r]
        assert remedies or kind in ("latency", "stall"), (kind, line, answer["messages"])
        for remedy in remedies:
            cured = ask("simulate", "-", *more, *remedy["options"], text=slowed)
            assert cured["cycles"] == remedy["cycles"] < answer["cycles"]
    return costly


def outcome(answer):
    return answer["status"], answer["results"], list(answer["memories"].values())


Trial = collections.namedtuple("Trial", "kind case line right sure")


def try_mutants(case, folder, each=1):
    """Whether `diff` is right on mutants that change the outcome, and on correct rewrites."""
    good, options = circuit_of(case), inputs_only(case, folder)
    text, dice, bad = good.read_text(), random.Random(case.name), folder / "bad.mlir"
    plain = ask("simulate", good, *options)
    options.append(f"--max-cycles={20 * plain['cycles'] + 1000}")

    rebuffered = edits.rebuffered(text, dice)
    bad.write_text(edits.renumbered(rebuffered, dice))
    answer = ask("diff", good, bad, *options)
    hangs = answer["statuses"][1] == "deadlock"  # as where a store's two channels get out of step
    assert (answer["exit"], answer["first"]) == (0, None) or hangs, answer
    text = text if hangs else rebuffered  # a mutant must have only one fault

    by_kind, tried = {}, []
    for kind, line, new in edits.mutations(text):
        by_kind.setdefault(kind, []).append((line, new))
    for kind, all_of_kind in by_kind.items():
        for line, new in dice.sample(all_of_kind, min(each, len(all_of_kind))):
            mutant = edits.with_line(text, line, new)
            changed = ask("simulate", "-", *options, text=mutant)
            if changed["status"] == "error" or outcome(changed) == outcome(plain):
                continue
            bad.write_text(edits.renumbered(mutant, dice))
            answer = ask("diff", good, bad, *options)
            assert answer["exit"] == 1, (kind, line, answer)
            first = answer["first"] or {"unit": {"line": 0}, "sure": False}
            tried.append(Trial(kind, case.name, new, first["unit"]["line"] == line, first["sure"]))

    correct = list(edits.rewrites(text))
    for line, new in dice.sample(correct, min(each, len(correct))):
        bad.write_text(edits.renumbered(edits.with_line(text, line, new), dice))
        answer = ask("diff", good, bad, *options)
        right = (answer["exit"], answer["first"]) == (0, None)
        tried.append(Trial("correct", case.name, new, right, not right and answer["first"]["sure"]))
    return tried


ON_INTEGERS = {
    **{"addi": operator.add, "subi": operator.sub, "muli": operator.mul},
    **{"andi": operator.and_, "ori": operator.or_, "xori": operator.xor},
    **{"minsi": min, "maxsi": max, "absi": abs, "noti": operator.invert},
    **{"divsi": lambda a, b: int(a / b), "remsi": lambda a, b: a - int(a / b) * b},
    **{"shli": operator.lshift, "shrsi": operator.rshift, "fptosi": int},
}
ON_PATTERNS = {"shrui": operator.rshift, "divui": operator.floordiv, "remui": operator.mod}
ON_PATTERNS |= {"minui": min, "maxui": max, "extui": int, "trunci": int, "index_castui": int}
ON_REALS = {"addf": operator.add, "subf": operator.sub, "mulf": operator.mul}
ON_REALS |= {"divf": operator.truediv, "negf": operator.neg, "absf": abs, "sitofp": lambda a: a}
ON_REALS |= {"uitofp": lambda a: a}
ON_REALS |= {"extf": lambda a: a, "truncf": lambda a: a}


def types_of(line):
    return re.findall(
        r"\b(?:i\d+|index|f32|f64)\b", re.sub(r"\[spec: i1\]", "", line).rsplit(" : ", 1)[-1]
    )


def word_type(load):
    """Both dialects list a load's word last, but for the index that CIRCT's old form gives back."""
    return next((kind for kind in types_of(load)[::-1] if kind != "index"), "index")


def width_of(kind):
    return 64 if kind == "index" else int(kind[1:])


def computes(step, sources, line):
    """Whether a step's value follows from those of its sources, by the op on its line."""
    op, value, operands = step["unit"]["op"], step["value"], [s["value"] for s in sources]
    before, after = width_of(types_of(line)[0]), width_of(types_of(line)[-1])
    operands = [int(v) if isinstance(v, str) and v.lstrip("-").isdigit() else v for v in operands]
    patterns = [v % 2**before for v in operands if isinstance(v, int)]
    if op in ("cmpi", "cmpf"):
        predicate = re.search(r"cmp[if] (\w+)", line)[1]
        unsigned = op == "cmpi" and predicate[0] == "u"
        return getattr(operator, predicate[-2:])(*(patterns if unsigned else operands)) == value
    if op in ON_REALS:
        real, given = (np.float32 if width == 32 else np.float64 for width in (after, before))
        operands = patterns if op == "uitofp" else operands
        result = real(ON_REALS[op](*(v if op.endswith("itofp") else given(v) for v in operands)))
        return np.array_equal(result, real(value), equal_nan=True)
    if op in ("extsi", "index_cast"):
        return (int(value) - (-operands[0] if before == 1 else operands[0])) % 2**after == 0
    result = ON_INTEGERS[op](*operands) if op in ON_INTEGERS else ON_PATTERNS[op](*patterns)
    return (result - int(value)) % 2**after == 0


def check_step(step, sources, line, inputs):
    op, value, operands = step["unit"]["op"], step["value"], [s["value"] for s in sources]
    remark = step.get("remark", "")
    if op == "constant":
        given = re.search(r"(?:value = |constant )(-?[\d.eE+-]+|true|false)", line)[1]
        given = {"true": 1, "false": 0}.get(given, given)
        return not sources and same(given, value, types_of(line)[-1])
    if op in ("argument", "buffer", "init"):
        given = inputs.get(step["unit"]["name"], value)
        return not sources and value in (given if isinstance(given, list) else [given])
    if op == "load":
        name, offset = re.match(r"(.*)\[(\d+)\]", remark).groups()
        if len(sources) == 1:
            words = np.ravel(inputs.get(name, [0] * (int(offset) + 1))).tolist()
            return (
                int(offset) >= len(words)
                or name.startswith("mem:")
                or same(words[int(offset)], value, word_type(line))
            )
        return sources[1]["unit"]["op"] == "store" and operands[1] == value
    if op == "control_merge" and re.search("#1$|index", step["channel"]):
        return value % 2 == int(remark.split()[1]) % 2
    if op in ("store", "spec_commit", "spec_save_commit", "speculator"):
        return operands[-1:] == [value] or (op == "speculator" and remark == "a guess")
    if op in ("mux", "cond_br", "conditional_branch", "select", "merge", "control_merge"):
        return len(sources) == (1 if "merge" in op else 2) and operands[-1] == value
    return computes(step, sources, line)


def same(given, value, kind):
    """Whether two numbers are one token of that type."""
    if kind[0] == "f":
        real = np.float32 if kind == "f32" else np.float64
        return np.array_equal(real(given), real(value), equal_nan=True)
    return (int(given) - int(value)) % 2 ** width_of(kind) == 0


def check_why(case, folder):
    """Computes every step again, for the results and the last changed word of each array."""
    circuit, options = circuit_of(case), inputs_only(case, folder)
    lines, inputs = circuit.read_text().splitlines(), json.loads(case.read_text()).get("inputs", {})
    plain = ask("simulate", circuit, *options)
    subjects = {name: values[-1] for name, values in plain["outputs"].items() if values}
    for name, words in plain["memories"].items():
        before = np.ravel(inputs.get(name, [0] * len(words))).tolist()
        changed = [i for i, (a, b) in enumerate(zip(before, words, strict=False)) if a != b]
        for i in changed[-1:] or [0, len(words) // 2]:
            subjects[f"{name}[{i}]"] = words[i]

    checked = 0
    for what, value in subjects.items() if plain["status"] == "finished" else []:
        steps = ask("why", circuit, *options, "--of", what, "--depth=60")["steps"]
        assert not steps or steps[0]["value"] == value
        for step in steps:
            if step.get("remark") != "its sources are left out":
                sources = [steps[i] for i in step["from"]]
                with np.errstate(all="ignore"):
                    assert check_step(step, sources, lines[step["unit"]["line"] - 1], inputs), (
                        case,
                        what,
                        step,
                        sources,
                    )
                checked += 1
    return checked
