"""Whole commands, as users run them. BEAMCAM_BEFORE names another build to time beside this one."""

import os
import resource
import subprocess
import tempfile
import time
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np

SPIRAL32 = ["--array", "spiral:32:0.3"]
VIEW = [*SPIRAL32, "--band", "2k:8k", "--distance", "1"]
SCENE = ["--source", "0.22,0.1,1", "--source", "-0.3,-0.16,1,level=64", "--noise", "55"]
FPS = 46.875
LARGE_JOBS = [
    "map --method capon",
    "map --method clean-sc",
    "map --sphere",
    "map --distance auto",
    "spectrum --region -1:1,-0.8:0.8",
]


def run(*command: str | Path, n_runs: int = 3) -> tuple[float, float]:
    """The least seconds of some runs: on the clock, and of all the processors."""
    times = []
    for _ in range(n_runs):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        environment = {**os.environ, "SDL_VIDEODRIVER": "dummy"}
        subprocess.run(command, check=True, capture_output=True, env=environment)
        took_s = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append((took_s, sum(after[:2]) - sum(before[:2])))
    return min(times)


def write_take(beamcam: str, folder: str, duration_s: int) -> Path:
    """16 bits, with the same second over and over."""
    second, path = Path(folder, "second.wav"), Path(folder, f"{duration_s}.wav")
    run(beamcam, "simulate", *SPIRAL32, *SCENE, "--duration", "1", "-o", second, n_runs=1)
    floats = second.read_bytes()
    samples = np.frombuffer(floats, "<f4", 32 * 48000, floats.index(b"data") + 8)
    with wave.open(str(path), "wb") as file:
        file.setparams((32, 2, 48000, 0, "NONE", ""))
        for _ in range(duration_s):
            file.writeframesraw((30000 * samples).astype("<i2").tobytes())
    return path


def show(name: str, unit: str, beamcam: str, measure: Callable[[str], float]) -> None:
    own = measure(beamcam)
    line = f"{name:44} {own:7.3f} {unit}"
    if before := os.environ.get("BEAMCAM_BEFORE"):
        other = measure(before)
        line += f"; the other build {other:.3f}, which is {other / own:.1f} times as much"
    print(line, flush=True)


def show_moving(beamcam: str, folder: str, backend: str) -> None:
    short, long = write_take(beamcam, folder, 1), write_take(beamcam, folder, 61)
    view = [*VIEW, "--backend", backend]

    def track_ms(program: str) -> float:
        times_s = [run(program, "track", wav, *view, "--fps", str(FPS))[0] for wav in (short, long)]
        return 1e3 * (times_s[1] - times_s[0]) / (60 * FPS)

    def view_cores(program: str) -> float:
        took_s, busy_s = run(program, "view", long, *view, "--duration", "8", n_runs=1)
        return busy_s / took_s

    def video_s(program: str) -> float:
        return run(program, "video", long, *view, "--duration", "20", "-o", f"{folder}/a.mp4")[0]

    show(f"{backend} track, a frame", "ms", beamcam, track_ms)
    if backend == "cpu":
        show("cpu view, 60 frames a second", "cores", beamcam, view_cores)
        show("cpu video of 20 s", "s", beamcam, video_s)


def show_commands(beamcam: str) -> None:
    """Whole commands on spiral32: with the GPU if there is one, and else on the CPU"""
    devices = subprocess.run([beamcam, "devices"], check=True, capture_output=True, text=True)
    with tempfile.TemporaryDirectory() as folder:
        if "--backend cuda" not in devices.stdout:
            show_moving(beamcam, folder, "cpu")
            return
        show_moving(beamcam, folder, "cuda")
        cuda_s = []
        for duration_s in (1, 40, 120, 600):
            command = [beamcam, "map", str(write_take(beamcam, folder, duration_s)), *SPIRAL32]
            times_s = {
                name: run(*command, "--backend", name)[0] for name in ("cpu", "cuda", "auto")
            }
            cuda_s.append(times_s["cuda"])
            print(f"map of {duration_s:3} s:", *(f"{n} {s:.3f} s" for n, s in times_s.items()))
        print(f"cuda map, start-up aside: {599 / (cuda_s[-1] - cuda_s[0]):.0f} times real time")


def show_large(beamcam: str) -> None:
    """1.5 s of 256 microphones: processor time on one thread"""
    array = ["--array", "spiral:256:1"]
    with tempfile.TemporaryDirectory() as folder:
        wav = f"{folder}/take.wav"
        scene = ["--source", "0.5,0.3,2", "--noise", "50", "--duration", "1.5"]
        run(beamcam, "simulate", *array, *scene, "-o", wav, n_runs=1)
        for job in LARGE_JOBS:
            words = [*job.split(), wav, *array, "--backend", "cpu", "--threads", "1"]

            def busy_s(program: str, words: list[str] = words) -> float:
                return run(program, *words, n_runs=1)[1]

            show(job, "s", beamcam, busy_s)
