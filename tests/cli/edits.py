"""Changes to a circuit's text, each in a known place."""

import re

OP = re.compile(r"^ *(%[^=]*?) = (?:arith\.|handshake\.)?([a-z_]+)\b")
OPERANDS = re.compile(r"(%[\w#]+), (%[\w#]+)")
OTHER_OP = {"addi": "subi", "subi": "addi", "muli": "addi", "andi": "ori", "ori": "andi"}
OTHER_OP |= {"xori": "ori", "shli": "shrui", "addf": "subf", "mulf": "addf"}
OTHER_PREDICATE = {"eq": "ne", "ne": "eq", "slt": "sle", "sle": "slt", "sgt": "sge", "sge": "sgt"}
OTHER_PREDICATE |= {"ult": "ule", "ule": "ult", "ugt": "uge", "uge": "ugt"}


def ops(text, *names):
    """The number, the text and the op of each line that has one of these ops."""
    found = ((n, line, OP.match(line)) for n, line in enumerate(text.splitlines(), 1))
    return [(n, line, op[2]) for n, line, op in found if op and op[2] in names]


def with_line(text, number, new):
    lines = text.splitlines()
    lines[number - 1] = new
    return "\n".join(lines) + "\n"


def unit_name(line):
    named = re.search(r'handshake.name = "(\w+)"', line)
    return named[1] if named else OP.match(line)[1]


def without_buffer(text, number):
    """Every line keeps its number."""
    result, operand = re.findall(r"%\w+(?:#\d+)?", text.splitlines()[number - 1])[:2]
    return re.sub(result + r"\b(?!#)", operand, with_line(text, number, ""))


def narrowed(line):
    """The op on 3 bits, between casts, and all on its own line."""
    result, a, b = re.findall(r"%\w+(?:#\d+)?", line)[:3]
    wide = line.split(" : ")[-1].strip()
    narrow, cast = ("<i3>", "") if wide.startswith("<") else ("i3", "arith.")
    op = re.sub(r"%[\w#]+, %[\w#]+", "%na, %nb", line.rsplit(" : ", 1)[0].split(" = ", 1)[1])
    casts = [f"%n{n} = {cast}trunci {v} : {wide} to {narrow}" for n, v in (("a", a), ("b", b))]
    return (
        f"{' '.join(casts)} %nr = {op} : {narrow} {result} = {cast}extui %nr : {narrow} to {wide}"
    )


def swapped(line):
    return OPERANDS.sub(r"\2, \1", line, 1)


def alike(one, other):
    """Whether two ops have one type, and lie in one basic block."""
    marks = [re.findall(r"bb = \d+| : [^:]*$", line) for line in (one, other)]
    return marks[0] == marks[1]


def mutations(text):
    """The kind, the line's number and its new text, for each way to spoil one op."""
    for n, line, op in ops(text, *OTHER_OP):
        yield "operator", n, line.replace(f"{op} ", f"{OTHER_OP[op]} ", 1)
        if re.search(r" : <?i(\d\d|[5-9])>?$", line):
            yield "width", n, narrowed(line)
    for n, line, _ in ops(text, "cmpi"):
        yield "predicate", n, re.sub(r"(?<=cmpi )\w+", lambda p: OTHER_PREDICATE[p[0]], line)
    for n, line, _ in ops(text, "constant"):
        if value := re.search(r"value = (-?\d+) : (i\d\d|i[3-9]|index)", line):
            yield "constant", n, line.replace(value[0], f"value = {int(value[1]) ^ 1} : {value[2]}")
    for n, line, _ in ops(text, "mux"):
        yield "arms", n, re.sub(r"\[(%[\w#]+), (%[\w#]+)\]", r"[\2, \1]", line)
    for n, line, _ in ops(text, "subi", "subf", "divf", "divsi", "shli", "shrsi", "shrui", "cmpi"):
        yield "operands", n, swapped(line)
    for n, line, op in ops(text, "extsi", "extui"):
        yield "extension", n, line.replace(f"{op} ", "extui " if op == "extsi" else "extsi ", 1)
    binary = ops(text, *OTHER_OP)
    for n, line, _ in binary:
        for other in [line] + [o for m, o, _ in binary if 0 < n - m < 12 and alike(o, line)]:
            yield "rewired", n, OPERANDS.sub(rf"\1, {OPERANDS.search(other)[1]}", line, 1)


def rewrites(text):
    """The number and the new text of a line, for each way to write an op otherwise, and rightly."""
    for n, line, op in ops(text, "addi", "muli", "andi", "ori", "xori"):
        yield n, swapped(line)
        if op == "addi":  # a + b as (a - b) + b + b
            head, tail = OPERANDS.split(line, 1)[::3]
            (a, b), adds = OPERANDS.search(line).groups(), head.split(" = ")[1]
            kind = " : " + line.rsplit(" : ", 1)[1]
            less = f"%less = {adds.replace('addi', 'subi')}{a}, {b}{kind}"
            yield n, f"{less} %same = {adds}%less, {b}{kind} {head}%same, {b}{tail}"
    for n, line, _ in ops(text, "cmpi"):
        mirror = str.maketrans("lg", "gl")
        yield n, re.sub(r"(?<=cmpi )\w+", lambda p, t=mirror: p[0].translate(t), swapped(line))


def rebuffered(text, random):
    """The same circuit with more slots in some buffers."""
    pattern = r"(?<=buffer \[)\d+(?=\] (?:seq|fifo) [^{\n]*$)|(?<=FIFO_BREAK_NONE, numSlots = )\d+"
    return re.sub(pattern, lambda n: str(int(n[0]) + random.randrange(3)), text, flags=re.M)


def renumbered(text, random):
    """Values get other names, and ops lose theirs."""
    names = sorted(set(re.findall(r"%\w+", text)))
    numbers = dict(zip(names, random.sample(range(len(names)), len(names)), strict=True))
    text = re.sub(r"%\w+", lambda name: f"%{numbers[name[0]]}", text)
    return re.sub(r', handshake.name = "\w+"|handshake.name = "\w+"(, )?', "", text)
