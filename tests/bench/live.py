"""The real window under Xvfb, watched from outside: its rate, its delay and its memory."""

import json
import mmap
import os
import signal
import statistics
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from serving import plug_in, simulate

RATE_HZ, CHUNK_FRAMES = 48000, 240
CHUNKS_PER_CLICK, N_CLICKS = 101, 24  # no multiple of the hop or of a frame, so all phases occur
ARRAYS = {"uma16": ("uma16", 16), "spiral32": ("spiral:32:0.3", 32)}
VIEW = ["--band", "2k:8k", "--distance", "1", "--backend", "cpu"]
SOURCES_X_M = (-0.3, 0.3)


@contextmanager
def virtual_screen(folder: str) -> Iterator[dict[str, str]]:
    """Its pixels lie in a file in the folder. Gives the environment that reaches it."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1000x24", "-fbdir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        try:
            yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


def simulate_frames(beamcam: str, folder: Path, n_mics: int, n_frames: int, *options: str) -> bytes:
    duration = ["--duration", str(n_frames / RATE_HZ)]
    return simulate(beamcam, folder, n_mics * n_frames, *options, *duration)


def make_clicks(beamcam: str, folder: Path, name: str, n_mics: int) -> tuple[bytes, list[bytes]]:
    """The quiet between two clicks, and a chunk that ends with a click from each source."""
    rig = (beamcam, folder, n_mics)
    quiet = simulate_frames(*rig, CHUNK_FRAMES * CHUNKS_PER_CLICK, "--array", name, "--noise", "40")
    return quiet, [
        bytes(4 * n_mics * (CHUNK_FRAMES - 96))
        + simulate_frames(*rig, 96, "--array", name, "--source", f"{x},0,1,level=80")
        for x in SOURCES_X_M
    ]


def feed_clicks(pipe: IO[bytes], quiet: bytes, clicks: list[bytes], sent: list[float]) -> None:
    """A click ends with its chunk, and `sent` gets the moment just before that is written."""
    size, start = len(clicks[0]), time.perf_counter()
    for index in range(CHUNKS_PER_CLICK * (N_CLICKS + 1)):
        number, place = divmod(index, CHUNKS_PER_CLICK)
        time.sleep(max(0.0, start + (index + 1) * CHUNK_FRAMES / RATE_HZ - time.perf_counter()))
        is_click = number > 0 and place == 0
        if is_click:
            sent.append(time.perf_counter())
        pipe.write(clicks[number % 2] if is_click else quiet[place * size : (place + 1) * size])
        pipe.flush()
    pipe.close()


def find_probes(screen: mmap.mmap, environment: dict[str, str]) -> list[int]:
    """Where in the screen's file each source's pixel lies: inside the ring that marks a peak."""
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "beamcam"]
    lines = subprocess.check_output([*search, "getwindowgeometry", "--shell"], env=environment)
    window = dict(line.split("=") for line in lines.decode().split())
    header = struct.unpack(">25I", screen[:100])
    row = header[0] + 12 * header[19] + header[12] * (int(window["Y"]) + 24 + 240)
    return [row + 4 * (int(window["X"]) + 46 + round(319.5 + 553.4 * x)) for x in SOURCES_X_M]


def watch_clicks(beamcam: str, folder: str, name: str, n_mics: int) -> tuple[list[float], str]:
    rig = ["--array", name]
    quiet, clicks = make_clicks(beamcam, Path(folder), name, n_mics)
    command = [beamcam, "view", "-", "--raw", f"f32le:{n_mics}:{RATE_HZ}", *rig, *VIEW]
    with (
        virtual_screen(folder) as environment,
        open(Path(folder, "Xvfb_screen0"), "rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as screen,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
        ) as view,
    ):
        assert view.stderr
        probes = find_probes(screen, environment)
        sent: list[float] = []
        feeder = threading.Thread(target=feed_clicks, args=(view.stdin, quiet, clicks, sent))
        feeder.start()
        delays_ms: list[float] = []
        while len(delays_ms) < N_CLICKS and feeder.is_alive():
            time.sleep(0.001)
            count = len(delays_ms)
            green = screen[probes[(count + 1) % 2] + 1]
            if len(sent) > count and green > 220:
                delays_ms.append(1e3 * (time.perf_counter() - sent[count]))
        feeder.join()
        return delays_ms, view.stderr.read().decode().splitlines()[-1]


def watch_stall(beamcam: str, folder: str) -> str:
    """Stops `track` for 2 s, and times its lines against the sound's own clock."""
    rig = ["--array", "uma16"]
    chunk = simulate_frames(beamcam, Path(folder), 16, CHUNK_FRAMES, *rig, "--source", "0.3,0,1")
    command = [beamcam, "track", "-", "--raw", f"f32le:16:{RATE_HZ}", *rig, *VIEW]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as track:
        assert track.stdout
        start = time.perf_counter()
        threading.Timer(2, track.send_signal, [signal.SIGSTOP]).start()
        threading.Timer(4, track.send_signal, [signal.SIGCONT]).start()
        sound = (chunk * CHUNKS_PER_CLICK, [chunk, chunk])
        threading.Thread(target=feed_clicks, args=(track.stdin, *sound, [])).start()
        lines = [(time.perf_counter() - start, json.loads(line)) for line in track.stdout]
    usual_s = max(at_s - line["time_s"] for at_s, line in lines if 1 < at_s < 2)
    back_s = next(at_s for at_s, line in lines if at_s > 4 and at_s - line["time_s"] <= usual_s)
    dropped_s = lines[-1][1]["dropped_s"]
    return f"back to its usual delay after {back_s - 4:.2f} s, with {dropped_s:.2f} s dropped"


def show_stall(beamcam: str) -> None:
    """A live pipe, with the program stopped for 2 s"""
    with tempfile.TemporaryDirectory() as folder:
        print(watch_stall(beamcam, folder))


def show_window(beamcam: str) -> None:
    """The window on the CPU, fed through a pipe: from a click's last sample to its pixels"""
    for workload, (name, n_mics) in ARRAYS.items():
        with tempfile.TemporaryDirectory() as folder:
            delays_ms, summary = watch_clicks(beamcam, folder, name, n_mics)
        print(f"{workload}: {summary.removeprefix('beamcam: ')}")
        median, worst = statistics.median(delays_ms), max(delays_ms)
        print(
            f"  {len(delays_ms)} of {N_CLICKS} clicks: median {median:.0f} ms, worst {worst:.0f} ms"
        )


def show_endurance(beamcam: str) -> None:
    """Ten minutes of uma16 from the stand-in sound card: memory at each minute"""
    with tempfile.TemporaryDirectory() as folder, virtual_screen(folder) as environment:
        scene = ["--array", "uma16", "--source", "0.3,0.1,1", "--noise", "50"]
        floats = simulate_frames(beamcam, Path(folder), 16, RATE_HZ, *scene)
        environment = {**environment, **plug_in(beamcam, Path(folder), floats, RATE_HZ, loops=True)}
        command = [beamcam, "view", "alsa:test", "--array", "uma16", *VIEW, "--duration", "602"]
        with subprocess.Popen(command, env=environment) as view:
            for _ in range(10):
                time.sleep(60)
                n_pages = int(Path(f"/proc/{view.pid}/statm").read_text().split()[1])
                print(f"{n_pages * mmap.PAGESIZE / 1e6:.1f} MB", flush=True)
