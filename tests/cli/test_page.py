"""The profile's page, in headless Chromium and Firefox."""

import os
import shutil
import subprocess

import pytest
from harness import EXAMPLES, ROOT, ask, run
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

NAME = """<img src=x onerror=alert(1)> &amp; "a" 'b' \\N"""
# How far the picked element is from the middle of the canvas, the height of its label, and whether
# the picked line can be seen.
LOOK = """
const box = (element) => element.getBoundingClientRect();
const picked = document.querySelector('.view:not([hidden]) .picked');
if (!picked) return null;
const [canvas, aside, line] = ['#canvas', 'aside', 'aside .picked']
  .map((s) => box(document.querySelector(s)));
const own = box(picked.matches('.edge') ? picked.querySelector('polygon') : picked);
const label = document.querySelector('.view:not([hidden]) .node text');
return {
  off: Math.hypot(own.x + own.width / 2 - canvas.x - canvas.width / 2,
                  own.y + own.height / 2 - canvas.y - canvas.height / 2),
  label: box(label).height, text: picked.textContent,
  line: document.querySelector('aside .picked').dataset.n,
  seen: line.top >= aside.top && line.bottom <= aside.bottom && aside.bottom <= innerHeight + 1 };
"""


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    for flag in f"{flags} disable-component-update disable-sync".split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(
        service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options
    )


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    driver = shutil.which("geckodriver", path=f"{ROOT}/.cache/geckodriver/bin:{os.environ['PATH']}")
    if not driver:
        pytest.skip("geckodriver is absent")
    return webdriver.Firefox(
        service=webdriver.firefox.service.Service(driver, log_path=os.devnull), options=options
    )


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        driver.set_window_size(1400, 900)
        yield driver


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    page = tmp_path_factory.mktemp("page") / "large.html"
    assert (
        run(
            "profile", ROOT / "bench/circuits/stream.mlir", 9, 1, "--latency=muli=9", "--html", page
        ).returncode
        == 0
    )
    return page


def visit(browser, page, width):
    """Browsers have no window as narrow as a telephone, so the page gets a frame of that width."""
    frame = page.with_name(f"frame{width}.html")
    frame.write_text(
        f'<body style="margin:0"><iframe src="{page.name}" '
        f'style="border:0" width={width} height=700>'
    )
    browser.get(frame.as_uri())
    browser.switch_to.frame(0)


def look(browser, line):
    def arrived(_):
        seen = browser.execute_script(LOOK)
        return seen and seen["line"] == line and seen["off"] < 20 and seen

    return WebDriverWait(browser, 5).until(arrived)


def odd_circuit():
    """The example that hangs, with markup in a unit's name and in a comment."""
    spelled = NAME.replace("\\", "\\\\").replace('"', '\\"')
    text = (EXAMPLES / "hang.mlir").read_text() + "// </aside><script>alert(1)</script>\n"
    return text.replace("fork [2] %x", f'fork [2] %x {{handshake.name = "{spelled}"}}')


def test_a_hang_shows_as_one_and_names_stay_text(browser, tmp_path):
    page = tmp_path / "p.html"
    assert run("profile", "-", "1,2,3", "--html", page, text=odd_circuit()).returncode == 3
    browser.get(page.as_uri())
    assert browser.find_elements(By.TAG_NAME, "img") == []
    assert len(browser.find_elements(By.TAG_NAME, "script")) == 1
    assert "deadlock from cycle" in browser.find_element(By.ID, "timeline").text
    assert len(browser.find_elements(By.CSS_SELECTOR, ".view:not([hidden]) .edge.path")) >= 3
    browser.find_element(
        By.XPATH, "//li[contains(., 'waits for room')][not(ul/li)]/a[.='line 4']"
    ).click()
    assert NAME in look(browser, "4")["text"]


@pytest.mark.parametrize("width", [1300, 400])
def test_every_row_leads_to_its_drawing_and_its_line(browser, large, width):
    visit(browser, large, width)
    browser.execute_script("document.querySelectorAll('details').forEach((d) => (d.open = true))")
    assert (
        browser.execute_script(
            "const m = document.querySelector('main'); return m.scrollWidth - m.clientWidth"
        )
        <= 0
    )
    undrawn = """return [...document.querySelectorAll('td a')]
        .map((a) => a.hash.slice(1).split('-')[0])
        .filter((name) => !document.querySelector(`.view .${name}.own`))"""
    assert browser.execute_script(undrawn) == []
    links = browser.find_elements(By.CSS_SELECTOR, "td a:not([tabindex])")
    for link in links[:: len(links) // 6]:
        link.send_keys(Keys.ENTER)
        seen = look(browser, link.get_attribute("hash").split("-L")[1])
        assert seen["label"] >= 11 and seen["seen"]


def test_it_zooms_by_keyboard_and_keeps_its_place(browser, large):
    browser.get(large.as_uri())
    ids = browser.execute_script("return [...document.querySelectorAll('[id]')].map((e) => e.id)")
    assert len(ids) == len(set(ids)) and len(browser.find_elements(By.CLASS_NAME, "view")) > 2
    browser.find_elements(By.TAG_NAME, "summary")[-3].send_keys(Keys.ENTER)
    link = [a for a in browser.find_elements(By.CSS_SELECTOR, "td a[href^='#c']:not([tabindex])")][
        -1
    ]
    link.send_keys(Keys.ENTER)
    line = link.get_attribute("hash").split("-L")[1]
    before = look(browser, line)
    browser.find_element(By.ID, "canvas").send_keys("+")
    zoomed = look(browser, line)
    assert zoomed["label"] > 1.2 * before["label"]

    scrolled = "return document.querySelector('main').scrollTop"
    place = browser.execute_script(scrolled)
    WebDriverWait(browser, 5).until(
        lambda _: browser.execute_script("return history.state?.zoom > 1.5")
    )
    browser.refresh()
    assert look(browser, line)["label"] == zoomed["label"]
    assert abs(browser.execute_script(scrolled) - place) < 2 < place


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
