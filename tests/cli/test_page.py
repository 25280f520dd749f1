"""The page, in headless Chromium and Firefox."""

import base64
import os
import re
import shutil
import subprocess

import pytest
from harness import EXAMPLES, OWN, ROOT, ask, run
from selenium import webdriver
from selenium.webdriver import ActionChains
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
    browser.find_elements(By.CSS_SELECTOR, "main summary")[-3].send_keys(Keys.ENTER)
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


SIGNS = {"transfer": "▶", "stall": "■", "accept": "▽", "idle": ""}
ARROWS = """return Object.fromEntries([...document.querySelectorAll('.view:not([hidden]) .edge')]
  .map((edge) => ['title', 'text'].map((part) => edge.querySelector(part).textContent)))"""
NAMES = """return [...document.querySelectorAll('.view:not([hidden]) .edge title')]
  .map((title) => title.textContent)"""
PLACE = """const [canvas, chooser] = ['canvas', 'chooser'].map((id) => document.getElementById(id));
  return [canvas.scrollLeft, canvas.scrollTop, chooser.selectedIndex]"""
CURVE = (EXAMPLES / "curve.mlir", "1,-2,3,4,50000,6,7,8")


def cycle_of(browser):
    return int(browser.find_element(By.ID, "cycle").text.split()[1])


def wait_for(browser, holds):
    WebDriverWait(browser, 5, 0.05).until(lambda _: holds())


def press(browser, keys):
    ActionChains(browser).send_keys(keys).perform()


def choose_last_view(browser):
    browser.execute_script(
        "const c = document.getElementById('chooser'); c.selectedIndex = c.length - 1; c.onchange()"
    )


@pytest.mark.parametrize(
    "words",
    [
        (EXAMPLES / "dot.mlir", "0.1,-2,3e20,4,5,6,7,8", "1,1,1,1,2,2,2,2", "--latency=addf=2"),
        (OWN / "dynamatic/unit-lsq.mlir", "--case", OWN / "dynamatic/unit-lsq.json"),
    ],
)
def test_it_plays_what_state_says_in_both_directions(browser, words, tmp_path):
    assert (
        run("simulate", *words, "--html", tmp_path / "p.html", "--html-cycles=2..17").returncode
        == 0
    )
    browser.get((tmp_path / "p.html").as_uri())
    choose_last_view(browser)
    for keys, cycle in [("", 2), (">.", 13), (",,", 11), (">>", 17), ("<<<.", 3)]:
        press(browser, keys)
        arrows = browser.execute_script(ARROWS)
        assert cycle_of(browser) == cycle
        state = ask("state", *words, "--at", cycle)
        names = [channel["name"] for channel in state["channels"]]
        shown = [channel for channel in state["channels"] if channel["name"] in arrows]
        assert len(shown) > len(names) / 2
        # A fork that sluice has added gives its name to all its arrows.
        once = browser.execute_script(NAMES)
        for channel in (channel for channel in shown if once.count(channel["name"]) == 1):
            sign, text = arrows[channel["name"]][:1], arrows[channel["name"]][1:]
            assert sign == SIGNS[channel["state"]]
            assert text.endswith("…") or (float(text) if text else None) == channel["value"]


def test_buffers_show_their_tokens_and_the_address_keeps_cycle_and_waveform(browser, tmp_path):
    run("simulate", *CURVE, "--html", tmp_path / "p.html")
    browser.get((tmp_path / "p.html").as_uri())
    choose_last_view(browser)
    browser.find_element(By.ID, "slider").send_keys(Keys.RIGHT * 3)
    held = [
        label.text for label in browser.find_elements(By.CSS_SELECTOR, ".view:not([hidden]) .held")
    ]
    assert sorted(held) == ["●1 ●-2", "●1 ●4 ●9"]
    arrow = "//*[@class='view' and not(@hidden)]//*[*[local-name()='title' and .='%waiting']]"
    browser.find_element(By.XPATH, f"{arrow}/*[local-name()='text']").click()
    wait_for(browser, lambda: re.search(r"#c\d+-L11&cycle=3&waves=\d+$", browser.current_url))
    assert (
        browser.find_element(By.ID, "status").text
        == "%waiting: stall 1, from buffer %waiting to addi %y"
    )

    address = browser.current_url
    browser.get("about:blank")
    browser.get(address)
    cells = browser.find_elements(By.CSS_SELECTOR, "#waves td")
    assert cycle_of(browser) == 3
    assert [cell.get_attribute("textContent") for cell in cells[:6]] == [
        "",
        "■1",
        "■1",
        "■1",
        "▶1",
        "▶-2",
    ]
    cells[5].click()
    assert cycle_of(browser) == 5


def window_of(page):
    return [
        int(re.search(rf'"{key}":(\d+)', page.read_text())[1])
        for key in ("first", "cycles", "start")
    ]


def test_the_window_is_round_the_trouble_or_in_the_slowest_loop(tmp_path):
    page = tmp_path / "p.html"
    run("simulate", EXAMPLES / "hang.mlir", "1,2,3", "--pause=x=0..999", "--html", page)
    assert window_of(page) == [812, 200, 1002]
    cycles = ask(
        "simulate", EXAMPLES / "dot.mlir", "--random", "--latency=addf=99", "--html", page
    )["cycles"]
    first, length, _ = window_of(page)
    assert 100 < first < cycles / 2 < first + length < cycles - 100
    run("simulate", *CURVE, "--html", page, "--html-around=%y@3", "--html-span=2")
    assert window_of(page) == [8, 5, 10]
    assert (
        "plays nothing" in ask("simulate", *CURVE, "--html", page, "--html-cycles=99..")["messages"]
    )
    assert (
        "can play 20,000"
        in ask("simulate", *CURVE, "--pause=x=0..30000", "--html", page, "--html-cycles=1..")[
            "messages"
        ]
    )

    answer = ask("verify", EXAMPLES / "sorter.mlir", "--in=x=1,2,3,4", "--html", page)
    assert answer["verdict"] == "failed" and window_of(page)[1] == answer["cycles"]
    assert answer["mismatches"][0]["what"] in page.read_text()


def test_a_drag_picks_nothing_and_back_restores_the_drawing(browser, large):
    browser.get(large.as_uri())
    choose_last_view(browser)
    unit = browser.find_element(By.CSS_SELECTOR, ".view:not([hidden]) .node.own a")
    unit.send_keys(Keys.ENTER)
    ActionChains(browser, 0).click_and_hold(unit).perform()
    before, address = browser.execute_script(PLACE), browser.current_url
    ActionChains(browser, 0).move_by_offset(30, 20).move_by_offset(30, 20).release().perform()
    dragged = browser.execute_script(PLACE)
    assert dragged[:2] == pytest.approx([before[0] - 60, before[1] - 40], abs=2)

    neighbour = browser.find_element(By.CSS_SELECTOR, ".view:not([hidden]) .node:not(.own) a")
    browser.execute_script("arguments[0].focus({preventScroll: true})", neighbour)
    press(browser, Keys.ENTER)
    assert browser.execute_script(PLACE)[2] != before[2]
    assert browser.execute_script("return document.activeElement.closest('.picked') !== null")
    browser.back()
    wait_for(browser, lambda: browser.execute_script(PLACE) == pytest.approx(dragged, abs=2))
    assert browser.current_url == address

    browser.find_element(By.ID, "canvas").send_keys("p")
    assert browser.switch_to.active_element.tag_name == "aside"
    press(browser, "p")
    assert browser.switch_to.active_element.tag_name == "main"


def test_the_timeline_the_links_the_legend_and_the_print_explain_themselves(browser, tmp_path):
    page = tmp_path / "p.html"
    run(
        "profile",
        OWN / "dynamatic/prog-saxpy.mlir",
        "--random",
        "--pause=start=0..500",
        "--html",
        page,
    )
    browser.get(page.as_uri())
    assert "each bar is the mean of 4 cycles" in browser.find_element(By.ID, "timeline").text
    assert len(browser.find_elements(By.CSS_SELECTOR, "#timeline .along span")) > 2
    assert (
        browser.find_element(By.CSS_SELECTOR, "#timeline title")
        .get_attribute("textContent")
        .endswith("cycles 0 to 2")
    )
    legend = browser.find_element(By.ID, "legend").get_attribute("textContent")
    assert all(word in legend for word in ("Blue", "grey", "dashed", "the ring"))

    browser.find_element(By.PARTIAL_LINK_TEXT, "channels").click()
    table = browser.find_element(By.XPATH, "//details[@open][starts-with(summary, 'channels')]")
    assert (
        0 < browser.execute_script("return arguments[0].getBoundingClientRect().top", table) < 200
    )
    (tmp_path / "p.pdf").write_bytes(base64.b64decode(browser.print_page()))
    info = subprocess.check_output(["pdfinfo", tmp_path / "p.pdf"], text=True)
    assert int(re.search(r"Pages: +(\d+)", info)[1]) > 3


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
