"""What the edges cost: refusing input past a limit, and ten times the usual work."""

import subprocess
import tempfile
import time
import wave
from pathlib import Path

CAP = ["prlimit", f"--as={10**9}"]
SMALL = "4.wav --array ring:4:0.1"
PAST_LIMITS = {
    "1025 microphones": "4.wav --array many.csv",
    "1 microphone": "4.wav --array ring:1:0.1",
    "768,001 Hz": "fast.wav --array ring:4:0.1",
    "a block of 31": f"{SMALL} --block 31",
    "a block of 65,537": f"{SMALL} --block 65537",
    "4097x4096 pixels": f"{SMALL} --size 4097x4096",
    "an array file over 1 MiB": "4.wav --array large.txt",
    "an option file over 1 MiB": f"{SMALL} @large.txt",
    "option files 9 deep": f"{SMALL} @1.txt",
    "a plan over the memory": "1024.wav --array grid:32x32:0.01 --band 1k:20k",
}
# The case, and how much its dearest step grows: matrices and steering grow with the pairs.
GROWTHS = {
    "usual": (16, "640x480", 10, 1),
    "microphones": (160, "640x480", 10, 100),
    "pixels": (16, "2024x1518", 10, 10),
    "length": (16, "640x480", 100, 10),
}


def write_silence(path: Path, n_channels: int, rate_hz: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((n_channels, 2, rate_hz, 0, "NONE", ""))
        file.writeframes(bytes(2 * n_channels * 2048))


def time_map(command: list[str], folder: Path, statuses: tuple[int, ...]) -> float:
    start = time.perf_counter()
    done = subprocess.run([*command, "--backend", "cpu"], cwd=folder, capture_output=True)
    if done.returncode not in statuses:
        raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr.decode()}")
    return time.perf_counter() - start


def time_refusals(beamcam: str, folder: Path) -> None:
    for name, n_channels, rate_hz in (("4", 4, 48000), ("fast", 4, 768001), ("1024", 1024, 48000)):
        write_silence(folder / f"{name}.wav", n_channels, rate_hz)
    (folder / "many.csv").write_text("".join(f"{m / 1e4:.4f},0.0\n" for m in range(1025)))
    (folder / "large.txt").write_text("#\n" * (2**19 + 1))
    for depth in range(1, 10):
        (folder / f"{depth}.txt").write_text(f"@{depth + 1}.txt\n")
    for name, options in PAST_LIMITS.items():
        took_s = time_map([*CAP, beamcam, "map", *options.split()], folder, (1, 2))
        print(f"{name:26} is refused in {took_s:.2f} s within 1 GB")


def time_growths(beamcam: str, folder: Path) -> None:
    usual_s = 0.0
    for name, (n_mics, size, duration_s, allowed) in GROWTHS.items():
        array = ["--array", f"spiral:{n_mics}:0.3"]
        scene = ["--source", "0.2,0.1,1", "--duration", str(duration_s), "-o", "take.wav"]
        subprocess.run([beamcam, "simulate", *array, *scene], cwd=folder, check=True)
        view = ["--band", "2k:8k", "--distance", "1", "--size", size, "-o", "map.npy"]
        command = [beamcam, "map", "take.wav", *array, *view]
        took_s = min(time_map(command, folder, (0,)) for _ in range(3))
        usual_s = usual_s or took_s
        if allowed > 1:
            print(f"ten times the {name:12} costs {took_s / usual_s:5.1f}x; arithmetic {allowed}x")


def show_limits(beamcam: str) -> None:
    """Input past each limit, and ten times the usual work: whole processes on the CPU"""
    with tempfile.TemporaryDirectory() as folder:
        for part in (time_refusals, time_growths):
            part(str(Path(beamcam).resolve()), Path(folder))
