"""The profile's page, in headless Chromium."""

import os
import shutil
import subprocess

import pytest
from harness import EXAMPLES, ROOT, ask, run
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

NAME = """<img src=x onerror=alert(1)> &amp; "a" 'b' \\N"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    for flag in f"{flags} disable-component-update disable-sync window-size=1400,900".split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


def odd_circuit():
    """The example that hangs, with markup in a unit's name and in a comment."""
    spelled = NAME.replace("\\", "\\\\").replace('"', '\\"')
    text = (EXAMPLES / "hang.mlir").read_text() + "// </aside><script>alert(1)</script>\n"
    return text.replace("fork [2] %x", f'fork [2] %x {{handshake.name = "{spelled}"}}')


def test_names_stay_text_and_a_click_leads_to_the_line(browser, tmp_path):
    page = tmp_path / "p.html"
    assert run("profile", "-", "1,2,3", "--html", page, text=odd_circuit()).returncode == 3
    browser.get(page.as_uri())
    assert browser.find_elements(By.TAG_NAME, "img") == []
    assert len(browser.find_elements(By.TAG_NAME, "script")) == 1
    units = browser.find_elements(By.CSS_SELECTOR, ".view:not([hidden]) .culprit")
    next(unit for unit in units if NAME in unit.get_attribute("textContent")).click()
    assert "%copy:2 = fork" in browser.find_element(By.CSS_SELECTOR, "aside :target").text


def test_a_large_circuit_is_shown_a_part_at_a_time(browser, tmp_path):
    page = tmp_path / "p.html"
    assert run("profile", ROOT / "bench/circuits/stream.mlir", 9, 1, "--html", page).returncode == 0
    browser.get(page.as_uri())
    views = browser.find_elements(By.CLASS_NAME, "view")
    Select(browser.find_element(By.ID, "chooser")).select_by_index(len(views) - 1)
    assert [view.is_displayed() for view in views] == [False] * (len(views) - 1) + [True]
    assert len(views) > 2


def test_without_graphviz_the_page_has_the_tables_and_says_so(tmp_path):
    page = tmp_path / "p.html"
    done = run("profile", EXAMPLES / "gcd.mlir", 9, 6, "--html", page, env={"PATH": ""})
    assert done.returncode == 0 and "Graphviz" in done.stderr
    assert "Graphviz" in page.read_text() and "%nextX" in page.read_text()


def test_check_writes_the_plain_graph(tmp_path):
    answer = ask("check", "--dot", tmp_path / "g.dot", text=odd_circuit())
    lines = subprocess.check_output(["dot", "-Tplain", tmp_path / "g.dot"], text=True).splitlines()
    kinds = [line.split()[0] for line in lines]
    assert (kinds.count("node"), kinds.count("edge")) == (answer["units"], answer["channels"])
