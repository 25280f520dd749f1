"""Runs clang-tidy on every C++ file of a build.

Nearly all of clang-tidy's time goes into library headers. So the files of a folder are checked
together, as one translation unit that includes them all, and those headers are read once for it.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def write_batches(build: Path, folder: Path) -> list[Path]:
    """Writes the batches and their compilation database, and gives them, the largest first."""
    groups: dict[tuple[Path, str], list[str]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = entry["command"].split(" -o ")[0]
        groups[Path(entry["file"]).parent, command].append(entry["file"])

    database = []
    ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
    for number, ((_, command), files) in enumerate(ordered):
        batch = folder / f"batch{number}.cpp"
        batch.write_text("".join(f'#include "{file}" // NOLINT\n' for file in sorted(files)))
        command = f'{command} -c "{batch}"'
        database.append({"directory": str(build), "file": str(batch), "command": command})
    (folder / "compile_commands.json").write_text(json.dumps(database))
    return [Path(entry["file"]) for entry in database]


def check(batch: Path) -> bool:
    command = [
        "clang-tidy",
        "--quiet",
        f"--config-file={ROOT / '.clang-tidy'}",
        f"-p={batch.parent}",
        str(batch),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout, done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(check, write_batches(build, folder)))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} batches are clean")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
