"""serve over loopback, with the real page in a headless browser."""

import mmap
import os
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from live import (
    CHUNK_FRAMES,
    CHUNKS_PER_CLICK,
    N_CLICKS,
    RATE_HZ,
    SOURCES_X_M,
    VIEW,
    feed_clicks,
    make_clicks,
)
from serving import PHONE, Server, find_page_error_db, open_browser, plug_in, show_page, simulate

RIG = ["--array", "uma16", *VIEW]
SPAN_S = 20
# Notes when the browser is about to paint each frame, and the map's places at two pixels.
PROBE = """
const [pixels, done] = arguments;
import("./main.js").then(({ map }) => {
  const show = map.show.bind(map);
  window.shown = [];
  map.show = (frame) => {
    show(frame);
    const places = pixels.map((pixel) => map.places[pixel] || 0);
    requestAnimationFrame(() => window.shown.push([Date.now() / 1000, map.photoFrame, ...places]));
  };
  done();
});
"""


def watch_page(browser: Any, server: Server) -> None:
    show_page(browser, server.url, PHONE)
    pixels = [240 * 640 + round(319.5 + 553.4 * x) for x in SOURCES_X_M]
    browser.execute_async_script(PROBE, pixels)


def start_on_card(beamcam: str, folder: Path, *more: str) -> Server:
    sources = ["--source", "0.3,0.1,1", "--source", "-0.3,-0.2,1,level=67", "--noise", "50"]
    floats = simulate(beamcam, folder, 32 * RATE_HZ, "--array", "uma16", *sources)
    environment = plug_in(beamcam, folder, floats, RATE_HZ, loops=True)
    return Server(beamcam, "alsa:test", *RIG, *more, env=environment)


def start_camera(folder: Path) -> subprocess.Popen[bytes]:
    """Motion JPEG at 30 pictures a second, with much detail and a sensor's noise."""
    film, ffmpeg = folder / "film.mkv", ["ffmpeg", "-v", "fatal", "-y"]
    scene = "mandelbrot=s=640x480:r=30:start_scale=0.02,noise=alls=12:allf=t"
    coding = ["-t", "2", "-c:v", "mjpeg", "-q:v", "3"]
    subprocess.run([*ffmpeg, "-f", "lavfi", "-i", scene, *coding, film], check=True)
    os.mkfifo(folder / "camera")
    source = ["-re", "-stream_loop", "-1", "-i", str(film)]
    return subprocess.Popen([*ffmpeg, *source, "-c", "copy", "-f", "matroska", folder / "camera"])


def count_loopback_bits() -> int:
    """Both ways, with the headers of TCP and IP."""
    lines = Path("/proc/net/dev").read_text().splitlines()
    return 8 * next(int(line.split()[1]) for line in lines if line.split()[0] == "lo:")


def count_cpu_s(pid: int) -> float:
    """With its children, such as the camera's ffmpeg."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    of_children = sum(count_cpu_s(int(one)) for task in tasks for one in task.read_text().split())
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") + of_children


def measure_stream(browser: Any, server: Server) -> str:
    watch_page(browser, server)
    time.sleep(3)
    start_s, bits, cpu_s = time.time(), count_loopback_bits(), count_cpu_s(server.process.pid)
    time.sleep(SPAN_S)
    bits, cpu_s = count_loopback_bits() - bits, count_cpu_s(server.process.pid) - cpu_s
    rows = browser.execute_script("return window.shown")
    shown = [row for row in rows if start_s <= row[0] < start_s + SPAN_S]
    gaps_ms = sorted(1e3 * (late[0] - early[0]) for early, late in zip(shown, shown[1:]))
    server.control("freeze")
    return (
        f"{len(shown) / SPAN_S:.1f} frames and {(len({row[1] for row in shown}) - 1) / SPAN_S:.1f} "
        f"photos a second in {bits / SPAN_S / 1e6:.2f} Mbit/s; {cpu_s / SPAN_S:.2f} of a core; "
        f"95 % of the frames follow within {gaps_ms[len(gaps_ms) * 95 // 100]:.0f} ms; "
        f"the page's map is within {find_page_error_db(browser, server):.2f} dB"
    )


def measure_clicks(browser: Any, beamcam: str, folder: Path) -> str:
    quiet, clicks = make_clicks(beamcam, folder, "uma16", 16)
    server = Server(beamcam, "-", "--raw", f"f32le:16:{RATE_HZ}", *RIG, stdin=subprocess.PIPE)
    watch_page(browser, server)
    sent: list[float] = []
    assert server.process.stdin
    feed_clicks(server.process.stdin, quiet, clicks, sent)
    server.process.wait()
    zero_s, shown = time.time() - time.perf_counter(), browser.execute_script("return window.shown")
    delays_ms = []
    for number, at_s in enumerate(sent):
        after_s = [row[0] - zero_s - at_s for row in shown if row[2 + (number + 1) % 2] > 240]
        gap_s = CHUNKS_PER_CLICK * CHUNK_FRAMES / RATE_HZ
        delays_ms += [1e3 * delay_s for delay_s in after_s if 0 < delay_s < gap_s][:1]
    median, worst = statistics.median(delays_ms), max(delays_ms)
    return f"{len(delays_ms)} of {N_CLICKS} clicks: median {median:.0f} ms, worst {worst:.0f} ms"


def show_serve(beamcam: str) -> None:
    """serve, uma16 on the CPU, with its page in a browser on the same machine"""
    with tempfile.TemporaryDirectory() as name, open_browser() as browser:
        folder = Path(name)
        server = start_on_card(beamcam, folder)
        print("no camera:", measure_stream(browser, server), flush=True)
        server.stop()
        with start_camera(folder) as camera:
            server = start_on_card(beamcam, folder, "--camera", f"{folder}/camera")
            print("a camera:", measure_stream(browser, server), flush=True)
            server.stop()
            camera.kill()
        print(measure_clicks(browser, beamcam, folder))


def show_viewers(beamcam: str) -> None:
    """Ten minutes of serve with eight viewers, one of them stalled: each minute"""
    counts, is_over = [0] * 7, threading.Event()

    def view(number: int) -> None:
        for _ in server.frames(number, listens=number == 0):
            counts[number] += 1
            if is_over.is_set():
                return

    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        server = start_on_card(beamcam, Path(name))
        viewers = [threading.Thread(target=view, args=(number,)) for number in range(len(counts))]
        for viewer in viewers:
            viewer.start()
        for _ in range(10):
            before = counts.copy()
            # The server gives a stalled reader up, so that one comes back.
            for _ in range(6):
                stack.close()
                stack.enter_context(server.stall("frame?viewer=8", 100))
                time.sleep(10)
            n_pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
            slowest = min(now - was for now, was in zip(counts, before)) / 60
            print(
                f"{n_pages * mmap.PAGESIZE / 1e6:.1f} MB; {slowest:.1f} frames a second for the "
                f"slowest of seven; {server.state()['dropped_s']:.2f} s dropped",
                flush=True,
            )
        is_over.set()
        for viewer in viewers:
            viewer.join()
        server.stop()
