"""A server on loopback and a headless browser, for the tests and the benchmarks."""

from __future__ import annotations

import array
import gzip
import http.client
import io
import json
import os
import shutil
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import numpy as np
from selenium import webdriver

API = "/api/v1/"
PATIENCE_S = 60
PHONE, LAPTOP = (390, 844), (1366, 768)
T = TypeVar("T")


def until(look: Callable[[], T | None]) -> T:
    """Waits for a value that is true."""
    end = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < end, "it did not come to pass"
        time.sleep(0.03)
    return found


def simulate(program: str, folder: Path, n_samples: int, *options: str) -> bytes:
    """Raw floats."""
    path = folder / "scene.wav"
    subprocess.run([program, "simulate", *options, "-o", path], check=True)
    return path.read_bytes()[-4 * n_samples :]


def plug_in(program: str, folder: Path, floats: bytes, rate_hz: int, loops: bool) -> dict[str, str]:
    """The stand-in card, with 16 channels. Gives the environment in which it is alsa:test."""
    samples = (int(x * 2**31) for x in array.array("f", floats))
    (folder / "card.raw").write_bytes(array.array("i", samples))
    (folder / "alsa.conf").write_text(
        f'pcm_type.paced {{ lib "{Path(program).resolve().parent}/paced-card.so" }}\n'
        f'pcm.test {{ type paced; file "{folder}/card.raw"; format S32_LE; channels 16; '
        f"rate {rate_hz}; loops {int(loops)} }}\n"
    )
    return {**os.environ, "ALSA_CONFIG_PATH": f"{folder}/alsa.conf"}


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


def unpack_frame(body: bytes) -> dict[str, Any]:
    """Its header, with the parts' bytes in place of their sizes."""
    message = io.BytesIO(gzip.decompress(body))
    header: dict[str, Any] = json.loads(message.read(*struct.unpack("<I", message.read(4))))
    header["parts"] = {name: message.read(size) for name, size in header["parts"]}
    return header


class Server:
    def __init__(self, program: str, *arguments: str, **popen: Any) -> None:
        command = [program, "serve", "--port", "0", *arguments]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, **popen)
        assert self.process.stdout
        with self.process.stdout:
            self.url = self.process.stdout.readline().decode().strip()
        address = urlsplit(self.url)
        assert address.hostname == "127.0.0.1" and address.port, "the server did not start"
        self.port, self.token = address.port, address.query.removeprefix("token=")
        self.bearer = {"Authorization": f"Bearer {self.token}"}

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def open_socket(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)

    def stall(self, route: str, n_times: int = 1) -> socket.socket:
        """Asks, and never reads."""
        link = socket.socket()
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        link.connect(("127.0.0.1", self.port))
        line = f"GET {API}{route} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {self.token}\r\n\r\n"
        link.sendall(n_times * line.encode())
        return link

    def ask(
        self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None
    ) -> Reply:
        """With the token, unless headers are given."""
        text = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with closing(self.connect()) as link:
            link.request(method, path, text, self.bearer if headers is None else headers)
            with link.getresponse() as reply:
                is_endless = reply.headers["Content-Type"] == "text/event-stream"
                return Reply(reply.status, reply.headers, b"" if is_endless else reply.read())

    def use(self, method: str, route: str, body: Any = None) -> Reply:
        reply = self.ask(method, API + route, body)
        assert reply.status == 200, reply.body
        return reply

    def state(self) -> Any:
        return self.use("GET", "state").json()

    def change(self, settings: dict[str, Any]) -> Any:
        return self.use("PATCH", "settings", settings).json()

    def control(self, name: str, **more: Any) -> Any:
        return self.use("POST", "control", {"name": name, **more}).json()

    def frames(self, viewer: int, listens: bool = False) -> Iterator[dict[str, Any]]:
        """As a page asks for them."""
        after = 0
        with closing(self.connect()) as link:
            while True:
                query = f"viewer={viewer}&after={after}&listen={int(listens)}"
                link.request("GET", f"{API}frame?{query}", headers=self.bearer)
                frame = unpack_frame(link.getresponse().read())
                after = frame["frame"]
                yield frame


def has_browser() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


@contextmanager
def open_browser() -> Iterator[Any]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    # As root it has no sandbox. It finds no host but this one.
    for flag in "headless=new", "no-sandbox", "disable-gpu", "hide-scrollbars", "mute-audio":
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        yield browser


def show_page(browser: Any, url: str, size: tuple[int, int], theme: str = "light") -> None:
    screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size == PHONE}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": size == PHONE})
    media = {"features": [{"name": "prefers-color-scheme", "value": theme}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
    browser.get(url)
    until(lambda: browser.execute_script("return !document.body.classList.contains('offline')"))


def find_page_error_db(browser: Any, server: Server) -> float:
    """The largest difference between the page's map and the board's, over the colour range. The
    picture must be frozen."""
    frames = server.frames(0)
    for _ in range(4):
        next(frames)
    state = server.state()
    range_db, top_db = state["settings"]["range"], state["top_db"]
    script = "import('./main.js').then((page) => arguments[0](Array.from(page.map.places)))"
    places = np.array(browser.execute_async_script(script))
    power = np.load(io.BytesIO(server.use("GET", "map.npy").body)).ravel()
    board_db = 10 * np.log10(np.maximum(power / power.max(), 10 ** (-range_db / 10)))
    page_db = range_db * (np.maximum(places, 1) - 255) / 254
    assert abs(top_db - state["peaks"][0]["level_db"]) < 0.01
    return float(np.abs(page_db - board_db).max())
