"""The README and the manual tell the truth."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import EXAMPLES, ROOT, SLUICE, over, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PROMPTED = r"\(sluice\) (.*\n)"
FAILS = "first difference|failed in trial|FAIL |, expected"


def sessions(page):
    """Each command of the page's console blocks, with what it prints."""
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.S | re.M))
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.M)


def without_times(text):
    return re.sub(r"\([\d.]+ m?s, .*? cycles/s\)", "(TIME)", text).strip()


@over("page", [page for page in [*PAGES, ROOT / "tests/released/library.md"] if sessions(page)])
def test_the_commands_print_what_is_shown(page, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / "tests").symlink_to(EXAMPLES.with_name("tests"))
    (tmp_path / "build").symlink_to(Path(SLUICE).parent)
    for command, session in sessions(page):
        typed, shown = "".join(re.findall(PROMPTED, session)), re.sub(PROMPTED, "", session)
        done = subprocess.run(
            f"{command} 2>&1",
            shell=True,
            cwd=tmp_path,
            input=typed,
            stdout=subprocess.PIPE,
            text=True,
        )
        parts = re.split(r"\s*\.\.\.\s*", without_times(shown))
        pattern = ".*".join(map(re.escape, parts))
        assert re.fullmatch(pattern, without_times(done.stdout), re.S), done.stdout
        wanted = 3 if "error: deadlock" in shown else 1 if re.search(FAILS, shown) else 0
        assert done.returncode == (0 if typed else wanted)


@over("page", PAGES)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / file).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / file).read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "command",
    [
        "simulate",
        "check",
        "profile",
        "size",
        "trace",
        "why",
        "state",
        "debug",
        "diff",
        "verify",
        "test",
        "kernel",
    ],
)
def test_every_option_is_in_the_manual(command):
    manual = "".join(page.read_text() for page in PAGES)
    options = set(re.findall(r"^\s+(-\w|--[\w-]+)", run(command, "--help").stdout, re.M)) - {"-h"}
    assert options and [option for option in options if option not in manual] == []


def test_the_architecture_page_names_every_folder():
    named = re.findall(r"^\| `src/(\w+)`", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert sorted(named) == sorted(path.name for path in (ROOT / "src").iterdir() if path.is_dir())
