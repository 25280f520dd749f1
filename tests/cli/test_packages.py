"""Each way to get sluice, tried from outside the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import EXAMPLES, ROOT, SLUICE

BUILD = Path(SLUICE).parent


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_library(project, folder, *options):
    call("cmake", "-S", project, "-B", folder / "user", "-GNinja", *options)
    call("cmake", "--build", folder / "user", "--parallel", 2)
    assert "with 21" in call(folder / "user" / "watch", EXAMPLES / "gcd.mlir")


def check_prefix(prefix, folder):
    examples = prefix / "share/doc/sluice/examples"
    assert "gcd = 21" in call(prefix / "bin/sluice", "simulate", examples / "gcd.mlir", 1071, 462)
    assert "--dynamatic" in call(prefix / "bin/sluice-dynamatic", "--help")
    assert "--max-cycles" in call("man", "-M", prefix / "share/man", "sluice")
    check_library(examples / "library", folder, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_an_installation_can_be_moved(tmp_path):
    call("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    check_prefix((tmp_path / "first").rename(tmp_path / "second"), tmp_path)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="this is no Debian system")
def test_the_debian_package(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", cwd=tmp_path)
    [package] = tmp_path.glob("sluice_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("libc6", "ghdl", "yosys"))
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    check_prefix(tmp_path / "root/usr", tmp_path)


def foreign_asmjit(folder):
    """A package of that name in which, as in later releases, the functions have other names."""
    (folder / "asmjit").mkdir(parents=True)
    (folder / "asmjit" / "x86.h").write_text(
        "namespace asmjit { struct CodeHolder { void set_error_handler(void*); }; }"
    )
    (folder / "asmjit-config.cmake").write_text(
        """add_library(asmjit::asmjit INTERFACE IMPORTED)
        target_compile_options(asmjit::asmjit INTERFACE -I${CMAKE_CURRENT_LIST_DIR})"""
    )
    return folder


@pytest.mark.skipif(
    "SLUICE_LONG" not in os.environ, reason="it builds all again; see the preset long"
)
def test_fetch_content_from_git_beside_an_asmjit_that_does_not_fit(tmp_path):
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in [["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "All of it"]]:
        call("git", *step, cwd=origin)

    project = shutil.copytree(EXAMPLES / "library", tmp_path / "project")
    lists = project / "CMakeLists.txt"
    fetch = f"""include(FetchContent)
        FetchContent_Declare(sluice GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(sluice)"""
    lists.write_text(lists.read_text().replace("find_package(sluice REQUIRED)", fetch))
    check_library(project, tmp_path, f"-Dasmjit_DIR={foreign_asmjit(tmp_path / 'foreign')}")
    assert "absent.cpp" in "".join(
        p.read_text() for p in tmp_path.glob("user/**/unity_native*.cxx")
    )
