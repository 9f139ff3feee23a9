"""What a night's watch costs."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE, CHANNELS, MINUTE = 48000, 16, 60


def simulate(beamcam: str, path: Path, *scene: str) -> NDArray[np.float32]:
    subprocess.run([beamcam, "simulate", "--array", "uma16", *scene, "-o", path], check=True)
    data = path.read_bytes()
    return np.frombuffer(data, "<f4", offset=data.index(b"data") + 8).reshape(-1, CHANNELS).copy()


def read_resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1000


def show_watch(beamcam: str) -> None:
    """An hour of uma16 through a pipe into watch, with a fan and 12 clicks a minute"""
    with tempfile.TemporaryDirectory() as folder:
        part = Path(folder, "part.wav")
        fan = ["--source", "-0.6,0,2", "--noise", "40", "--duration", str(MINUTE)]
        minute = simulate(beamcam, part, *fan)
        click = simulate(beamcam, part, "--source", "0.6,0.3,2", "--duration", "0.005")
        for first in range(2 * RATE, MINUTE * RATE, 5 * RATE):
            minute[first : first + len(click)] += click
        command = [beamcam, "watch", "-", "--raw", f"f32le:{CHANNELS}:{RATE}", "--array", "uma16"]
        command += ["--backend", "cpu", "--keep", "100M", "-o", f"{folder}/night"]
        start, sizes_mb = time.perf_counter(), []
        with (
            open(Path(folder, "lines"), "w") as lines,
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=lines) as process,
        ):
            assert process.stdin
            for _ in range(60):
                process.stdin.write(minute.tobytes())
                sizes_mb.append(read_resident_mb(process.pid))
        took_s = time.perf_counter() - start
        n_events = len(Path(folder, "lines").read_text().splitlines())
        kept_mb = sum(path.stat().st_size for path in Path(folder, "night").iterdir()) / 1e6
    print(f"{3600 / took_s:.0f}x real time; {kept_mb:.0f} MB kept of 100")
    print(f"{n_events} events, of 720 clicks and 59 seams where the minute repeats")
    print("MB of memory after 5, 30 and 60 minutes:", *(f"{sizes_mb[i]:.0f}" for i in (4, 29, 59)))
