"""Files that are no circuits, or too much of one."""

import resource
from pathlib import Path

import pytest
from harness import EXAMPLES, SLUICE, ask, run

SANITIZED = b"__asan_init" in Path(SLUICE).read_bytes()


def cap_memory():
    if not SANITIZED:  # AddressSanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def function(body, name="f"):
    return f"handshake.func @{name}(%a: i32) -> i32 {{\n{body}\n return %b : i32\n}}\n"


def calling(name, callee):
    calls = (
        f"%m = instance @{callee}(%a) : (i32) -> i32\n%b = instance @{callee}(%m) : (i32) -> i32"
    )
    return function(calls, name)


def memory(shape):
    port = (
        f"memory[ld = 0, st = 0] () {{id = 0 : i32, lsq = false}} : memref<{shape}xi32>, () -> ()"
    )
    return function(f"{port}\n%b = br %a : i32")


def chain(length, op):
    links = "\n".join(f"%v{i + 1} = {op.format(f'%v{i}')}" for i in range(length))
    return function(f"%v0 = br %a : i32\n{links}\n%b = br %v{length} : i32")


TOO_MUCH = {
    "types": ("handshake.func @f(%a: " + "tuple<" * 100_000, "nest"),
    "attributes": (
        function(
            "%b = buffer [1] seq %a {initValues = " + "[" * 100_000 + "]" * 100_000 + "} : i32"
        ),
        "a number",
    ),
    "regions": ("module {" * 100_000 + function("%b = br %a : i32"), "nest"),
    "width": ("handshake.func @f(%a: i1000000)", "limit"),
    "memory": (memory(4_000_000_000), "limit"),
    "overflow": (memory(2**62), "limit"),
    "buffer": (function("%b = buffer [2000000000] seq %a : i32"), "65,536"),
    "buffers": (chain(3000, "buffer [60000] seq {} : i32"), "limit"),
    "fork": (function("%b:2000000000 = fork [2000000000] %a : i32"), "65,536"),
    "recursion": (calling("f", "g") + calling("g", "f") + calling("main", "f"), "itself"),
    "inlining": (
        "".join(calling(f"f{i}", f"f{i + 1}") for i in range(60))
        + function("%b = br %a : i32", "f60"),
        "500,000",
    ),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_what_is_past_a_limit_is_refused_in_little_memory(name):
    text, cause = TOO_MUCH[name]
    done = run("simulate", "--random", text=text, preexec_fn=cap_memory)
    assert done.returncode == 2
    assert done.stderr.startswith("<stdin>:") and cause in done.stderr.splitlines()[0]


def test_an_endless_file_is_refused():
    done = run("check", "/dev/zero", preexec_fn=cap_memory)
    assert done.returncode == 2 and "256 MB" in done.stderr


@pytest.mark.parametrize(
    "op, cycles, result",
    [("arith.addi {}, %a : i32", 1, 100_001), ("buffer [1] seq {} : i32", 100_001, 1)],
)
def test_a_long_chain_runs(op, cycles, result):
    answer = ask("simulate", "-", 1, text=chain(100_000, op))
    assert (answer["cycles"], answer["results"]) == (cycles, [result])


def test_a_deadlock_behind_a_long_chain_is_explained():
    text = chain(100_000, "br {} : i32")
    answer = ask("profile", "-", 1, "--tokens", "out0=2", text=text)
    assert answer["exit"] == 3 and answer["deadlock"]["waits"]


@pytest.mark.parametrize(
    "content, advice",
    [
        (b"ML\xefR\x0dMLIR19\x00", "circt-opt"),
        (b"func.func @f() {\n  return\n}\n", "--lower-cf-to-handshake"),
        (b"func.func @f() {\n  affine.for %i = 0 to 4 {}\n  return\n}\n", "--lower-affine"),
        (b"hw.module @f(in %a: i1) {}\n", "--lower-handshake-to-hw"),
        (b"; ModuleID = 'f'\ndefine i32 @f() {\n  ret i32 0\n}\n", "LLVM IR"),
        (b"\t.text\n\t.globl f\nf:\tret\n", "assembly"),
        (b"int main() { return 0; }\n", "sluice kernel"),
        (b'{"inputs": {"a": 1}}', "--case"),
    ],
)
def test_another_kind_of_file_gets_the_way_on(content, advice, tmp_path):
    (tmp_path / "f").write_bytes(content)
    done = run("simulate", tmp_path / "f")
    assert done.returncode in (2, 6) and advice in done.stderr


def test_a_circuit_as_an_editor_saves_it(tmp_path):
    text = "\ufeff// déjà vu\n" + (EXAMPLES / "gcd.mlir").read_text().replace("  ", "\t")
    (tmp_path / "é x.mlir").write_bytes(text.replace("\n", "\r\n").encode())
    assert ask("simulate", tmp_path / "é x.mlir", 1071, 462)["results"] == [21]


@pytest.mark.parametrize(
    "options, nearest",
    [
        (["--max-cycle", "3"], "--max-cycles"),
        (["--top", "gdc"], "gcd"),
        (["--out", "gdc=x.csv"], "gcd"),
        (["--latency", "remiu=3"], "remui"),
    ],
)
def test_a_mistyped_name_gets_the_nearest(options, nearest):
    done = run("simulate", EXAMPLES / "gcd.mlir", 4, 6, *options)
    assert done.returncode == 2 and f"did you mean '{nearest}'" in done.stderr
