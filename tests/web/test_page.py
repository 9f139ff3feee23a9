"""The page in a real browser."""

import io
import json
import subprocess
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from rooms import Room, record, ring, speak, toward
from serving import (
    API,
    LAPTOP,
    PHONE,
    Server,
    find_page_error_db,
    has_browser,
    open_browser,
    show_page,
    until,
)

pytestmark = pytest.mark.skipif(not has_browser(), reason="chromium or chromedriver is missing")
HALF_VIEW_M = 2 * np.tan(np.radians(30))


@pytest.fixture(scope="module")
def chromium():
    with open_browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium, serve, tmp_path):
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path / "downloads")}
    chromium.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    yield chromium
    log = chromium.get_log("browser")
    chromium.get("about:blank")
    assert log == []


def find(browser, name):
    return browser.find_element("id", name)


def read_pixels(browser, name):
    return matplotlib.image.imread(io.BytesIO(find(browser, name).screenshot_as_png))[..., :3]


def is_hot_at(browser, x_m, y_m):
    """By the screen's own pixels: the middle of those that are light yellow."""
    red, green, blue = np.moveaxis(pixels := read_pixels(browser, "view"), 2, 0)
    rows, cols = np.nonzero((red > 0.9) & (green > 0.85) & (blue < 0.7))
    if len(rows) == 0:
        return False
    metres = 2 * HALF_VIEW_M / pixels.shape[1]
    at = (cols.mean() - pixels.shape[1] / 2) * metres, (pixels.shape[0] / 2 - rows.mean()) * metres
    return np.hypot(at[0] - x_m, at[1] - y_m) < 0.06


def drag(browser, name, points, size):
    """Through shares of an element from its top left, by a finger on a phone."""
    box = browser.execute_script(
        "arguments[0].scrollIntoView({block: 'nearest'});"
        "return arguments[0].getBoundingClientRect().toJSON()",
        find(browser, name),
    )
    kinds = ["touchStart", "touchMove", "touchEnd"]
    if size != PHONE:
        kinds = ["mousePressed", "mouseMoved", "mouseReleased"]
    for step, (across, down) in zip([0, *[1] * (len(points) - 1), 2], [*points, points[-1]]):
        at = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        if size == PHONE:
            touch = {"type": kinds[step], "touchPoints": [at] if step < 2 else []}
            browser.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        else:
            mouse = {"type": kinds[step], "button": "left", "clickCount": 1, **at}
            browser.execute_cdp_cmd("Input.dispatchMouseEvent", mouse)


def download(browser, pattern):
    until(lambda: browser.find_elements("css selector", f"#files a[href$='{pattern}']"))[0].click()
    return until(lambda: list(Path("downloads").glob(f"*{pattern}")))[0]


@pytest.mark.parametrize("size, theme", [(PHONE, "dark"), (LAPTOP, "light")])
def test_a_hunt_from_the_hot_spot_to_a_recording(browser, serve, program, size, theme):
    server = serve("-o", "saved")
    show_page(browser, server.url, size, theme)
    until(lambda: is_hot_at(browser, 0.5, 0.2))
    assert (read_pixels(browser, "title").mean() < 0.5) == (theme == "dark")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= size[0]
    buttons = [b for b in browser.find_elements("tag name", "button") if b.is_displayed()]
    assert min(min(button.size.values()) for button in buttons) >= 44

    top_hz = server.state()["top_hz"]
    drag(browser, "spectrogram", [(0.5, 1 - hz / top_hz) for hz in (6800, 6000, 4500)], size)
    until(lambda: is_hot_at(browser, -0.6, -0.3))
    assert np.allclose(server.state()["band_hz"], (4500, 6800), atol=100)
    assert abs(float(find(browser, "band-low").get_property("value")) - 4500) < 100

    drag(browser, "spectrogram", [(0.5, 0.97)], size)
    state = until(lambda: (now := server.state())["band_hz"][1] < 500 and now)
    assert not state["on"]

    drag(browser, "view", [(0.25, 0.75)], size)
    aim = until(lambda: server.state()["aim"])
    assert abs(aim["col"] - 40) <= 1 and abs(aim["row"] - 90) <= 1
    find(browser, "listen").click()
    until(lambda: "listen" in server.state()["on"])

    find(browser, "record").click()
    until(lambda: "recording 1 s" in find(browser, "status").text)
    find(browser, "record").click()
    command = [program, "map", download(browser, ".wav"), "--band", "2k:3.8k", "--json"]
    peak = json.loads(subprocess.check_output(command))["peaks"][0]
    assert np.hypot(peak["x_m"] - 0.5, peak["y_m"] - 0.2) < 0.05


def test_the_page_s_map_is_the_board_s(browser, serve):
    server = serve("--size", "333x250")
    show_page(browser, server.url, LAPTOP)
    server.control("freeze")
    for range_db in 3, 10, 40, 120:
        for method in "das", "functional":
            server.change({"range": range_db, "method": method, "band": "2k:7k"})
            assert find_page_error_db(browser, server) <= 0.5, (range_db, method)


def test_the_keyboard_reaches_the_instrument(browser, serve):
    server = serve("--title", "<img src=x>&amp;")
    show_page(browser, server.url, LAPTOP)
    assert find(browser, "title").text == "<img src=x>&amp;"

    def press(*keys):
        ActionChains(browser).send_keys(*keys).perform()

    def tab_to(name):
        until(lambda: press(Keys.TAB) or browser.switch_to.active_element == find(browser, name))

    until(lambda: server.state()["time_s"] > 1)
    press("z")
    until(lambda: find(browser, "badge").text == "less the baseline")
    press("z", " ")
    until(lambda: find(browser, "mode").text == "Frozen" and server.state()["on"] == ["freeze"])
    tab_to("view")
    press(Keys.RIGHT)
    assert until(lambda: server.state()["aim"])["col"] == 84
    tab_to("time")
    press(Keys.LEFT * 3)
    until(lambda: server.state()["time_bar"]["position_s"] < -0.1)
    tab_to("distance")
    press("0", Keys.ENTER)
    until(lambda: "distance" in find(browser, "message").text)
    until(lambda: find(browser, "distance").get_property("value") == "2")
    assert [entry["source"] for entry in browser.get_log("browser")] == ["network"]
    tab_to("range")
    press("25", Keys.ENTER)
    tab_to("method")
    press(Keys.DOWN)
    until(lambda: [server.state()["settings"][n] for n in ("range", "method")] == [25, "capon"])
    tab_to("hold")
    press("s")
    until(lambda: Path("downloads/beamcam.png").exists())


def test_the_map_lies_over_the_photo(browser, serve):
    photo = np.zeros((120, 160, 3))
    photo[:, :80, 1] = photo[:, 80:, 2] = 1
    matplotlib.image.imsave("photo.png", photo)
    server = serve("--background", "photo.png", "--range", "2", "-o", "saved")
    show_page(browser, server.url, PHONE)
    until(
        lambda: np.allclose(read_pixels(browser, "view")[-20, [20, -20]], photo[0, ::159], 0, 0.1)
    )
    assert read_pixels(browser, "view")[112, 240, 0] > 0.5
    find(browser, "snapshot").click()
    snapshot = matplotlib.image.imread(download(browser, ".png"))[..., :3]
    assert np.all(snapshot == (0, 1, 0), axis=2).mean() > 0.05


def test_talkers_stand_on_the_compass_and_one_can_be_chosen(browser, program):
    rng, room = np.random.default_rng(1), Room(ring(6, 0.0465))
    turns = [(90, [(0.3, 1.4)]), (-135, [(1.6, 3)])]
    voices = [room.hear(speak(rng, 16000, 3, spans), toward(deg, 10)) for deg, spans in turns]
    np.save("talk.npy", record(rng, sum(voices)))
    np.save("mics.npy", room.mics_m)
    rig = "talk.npy --rate 16000 --array mics.npy --size 120x60 --talkers --loop"
    server = Server(program, *rig.split())
    show_page(browser, server.url, PHONE)
    until(lambda: len(browser.find_elements("css selector", "#compass div")) == 2)
    dial = find(browser, "compass").rect
    for dot, (deg, _) in zip(browser.find_elements("css selector", "#compass div"), turns):
        right = dot.rect["x"] + dot.rect["width"] / 2 - dial["x"] - dial["width"] / 2
        ahead = dial["y"] + dial["height"] / 2 - dot.rect["y"] - dot.rect["height"] / 2
        assert abs(np.degrees(np.arctan2(right, ahead)) - deg) < 8
    browser.find_elements("css selector", "#talker-list button")[1].click()
    find(browser, "listen").click()
    until(lambda: "hearing talker 2" in find(browser, "status").text)
    drag(browser, "view", [(0.75, 0.4)], PHONE)
    until(lambda: "hearing talker 1" in find(browser, "status").text)
    assert server.ask("POST", API + "talker", {"id": 3}).status == 400
    assert browser.get_log("browser") == []
    browser.get("about:blank")
    assert server.stop() == 0


def test_the_page_recovers_when_the_server_restarts(browser, serve):
    server = serve("--token-file", "token")
    show_page(browser, server.url, PHONE)
    assert server.stop() == 0
    until(lambda: "does not answer" in find(browser, "trouble").text)
    serve("--token-file", "token", "--port", str(server.port), "--band", "4.2k:6k")
    until(lambda: is_hot_at(browser, -0.6, -0.3))
    assert find(browser, "mode").text == "Live"
    # The browser itself logs each request that finds no server.
    assert {entry["source"] for entry in browser.get_log("browser")} <= {"network"}
