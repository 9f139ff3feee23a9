"""Times beamcam beside its peers, on this machine and in one run.

usage: compare.py BEAMCAM [PART...]
The parts are own, commands, large, acoular, volume, cmf, command, python, example, methods, long,
watch, talkers, limits, torch, scaling, window, stall and serve; and endurance and viewers, which
take ten minutes each and run only when named.
"""

import importlib.util
import json
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from commands import show_commands, show_large
from hunting import show_watch
from limits import show_limits
from live import show_endurance, show_stall, show_window
from package import show_example, show_overhead
from serve import show_serve, show_viewers
from talking import show_talkers

HERE = Path(__file__).parent
SPIRAL32 = ["--array", "spiral:32:0.3"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bench(beamcam: str, *options: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(output_of(beamcam, "bench", "--json", *options))
    return rows


def has_gpu(beamcam: str) -> bool:
    return "--backend cuda" in output_of(beamcam, "devices")


def time_process(*command: str | Path) -> tuple[float, float]:
    """Seconds from start to exit, and the peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def show_own(beamcam: str) -> None:
    """Every workload, stage and variant"""
    subprocess.run([beamcam, "bench"], check=True)
    if has_gpu(beamcam):
        took_ms, error = output_of(
            f"{beamcam}-volume", "64", "1", "128", "128", "128", "cuda"
        ).split()
        print(f"tunnel64, a volume of 128x128x128 on cuda: {took_ms} ms, error {error}")


def show_acoular(beamcam: str) -> None:
    """Steering spiral32 on the CPU, beside Acoular"""
    peer_ms = float(output_of(sys.executable, HERE / "peer_acoular.py", "steer").split()[-1])
    print(f"Acoular          {peer_ms:10.1f} ms")
    for row in bench(beamcam, "--workload", "spiral32", "--stage", "steer", "--backend", "cpu"):
        ratio = peer_ms / row["median_ms"]
        print(
            f"beamcam {row['variant']:12} {row['median_ms']:10.2f} ms  {ratio:7.1f} times as fast"
        )


def show_volume(beamcam: str) -> None:
    """Volumes and lists on the CPU, beside Acoular"""
    peer = [sys.executable, str(HERE / "peer_focus.py")]
    subprocess.run([*peer, "agree"], check=True)
    peer_ms = float(output_of(*peer, "volume").split()[-1])
    own_ms = float(output_of(f"{beamcam}-volume", "32", "0.3", "64", "48", "32", "cpu").split()[0])
    print(f"spiral32, 64x48x32: Acoular {peer_ms:.0f} ms; beamcam {own_ms:.1f} ms", end="")
    print(f", {peer_ms / own_ms:.0f} times as fast")


def show_cmf(beamcam: str) -> None:
    """CMF on airfoil54's four matrices at 49x49: Acoular's fits, and beamcam's whole process"""
    if "BEAMCAM_TEST_DATA" not in os.environ:
        print("skipped: BEAMCAM_TEST_DATA is not set")
        return
    folder = Path(os.environ["BEAMCAM_TEST_DATA"], "real", "airfoil54")
    *lines, last = output_of(sys.executable, HERE / "peer_focus.py", "cmf", folder).splitlines()
    print(*lines, sep="\n")
    options = "--frequencies 800,1600,3200,6400 --band 700:7k --speed 346.04 --method cmf"
    options += " --plane -0.6:0,-0.3:0.3,0.68 --size 49x49 --backend cpu"
    given = [folder / "csm.npy", "--array", folder / "array54.csv"]
    runs = [time_process(beamcam, "map", *map(str, given), *options.split()) for _ in range(7)]
    own_s, own_mb = statistics.median(s for s, _ in runs), max(mb for _, mb in runs)
    print(f"Acoular {float(last):.2f} s; beamcam {own_s:.3f} s and {own_mb:.0f} MB", end="")
    print(f", {float(last) / own_s:.0f} times as fast")


def show_command(beamcam: str) -> None:
    """A whole process on the CPU: 10 s of spiral32 to a third-octave PNG"""
    with tempfile.TemporaryDirectory() as folder:
        wav, png = Path(folder, "take.wav"), Path(folder, "map.png")
        scene = ["--source", "0.22,0.1,1", "--noise", "50", "--duration", "10"]
        output_of(beamcam, "simulate", *SPIRAL32, *scene, "-o", wav)
        peer = [sys.executable, str(HERE / "peer_acoular.py"), "map", str(wav), str(png)]
        time_process(*peer)  # lets it compile and store its kernels
        peer_s, peer_mb = time_process(*peer)
        view = ["--band", "third:5000", "--distance", "1", "--backend", "cpu"]
        runs = [time_process(beamcam, "map", wav, *SPIRAL32, *view, "-o", png) for _ in range(7)]
    own_s, own_mb = statistics.median(s for s, _ in runs), max(mb for _, mb in runs)
    print(f"Acoular {peer_s:7.3f} s {peer_mb:5.0f} MB")
    print(f"beamcam {own_s:7.3f} s {own_mb:5.0f} MB  {peer_s / own_s:.0f} times as fast")


def show_methods(beamcam: str) -> None:
    """The other methods on spiral32's 5 kHz third octave, beside Acoular"""
    with tempfile.TemporaryDirectory() as folder:
        wav = Path(folder, "take.wav")
        scene = ["--source", "0.22,0.1,1", "--source", "-0.3,-0.16,1,level=64", "--noise", "55"]
        output_of(beamcam, "simulate", *SPIRAL32, *scene, "-o", wav)
        for method in ("capon", "functional", "music", "orthogonal", "clean-sc"):
            chosen = ["--workload", "spiral32", "--method", method]
            steer, frame = bench(beamcam, *chosen, "--backend", "cpu")
            line = f"{method:11} cpu {1e3 / frame['median_ms']:6.0f} frames a second"
            if method != "orthogonal":
                peer = output_of(sys.executable, HERE / "peer_acoular.py", method, wav)
                peer_ms, own_ms = float(peer.split()[-1]), steer["median_ms"] / steer["bins"]
                line += f"; a bin {own_ms:.2f} ms, Acoular {peer_ms:.0f} ms"
                line += f": {peer_ms / own_ms:.0f} times as fast"
            print(line, flush=True)
            if has_gpu(beamcam):
                frame_ms = bench(beamcam, *chosen, "--stage", "frame")[0]["median_ms"]
                print(f"{method:11} cuda {1e3 / frame_ms:5.0f} frames a second")
        view = ["--band", "third:5000", "--distance", "1", "--backend", "cpu", "--method", "damas"]
        damas_s, damas_mb = time_process(beamcam, "map", wav, *SPIRAL32, *view)
        print(f"damas       cpu, the whole process: {damas_s:.2f} s, {damas_mb:.0f} MB")


def write_long_take(path: Path, minute: Path, duration_s: int) -> None:
    """A 16-bit WAV whose size may wrap, with a hole for all but a minute of sound at its end."""
    n_bytes = duration_s * 48000 * 64
    layout = struct.pack("<IHHIIHH", 16, 1, 32, 48000, 48000 * 64, 64, 16)
    with path.open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", (n_bytes + 36) % 2**32) + b"WAVEfmt " + layout)
        file.write(b"data" + struct.pack("<I", n_bytes % 2**32))
        file.seek(44 + n_bytes - 60 * 48000 * 64)
        decode = ["ffmpeg", "-v", "error", "-i", str(minute), "-f", "s16le", "-"]
        subprocess.run(decode, check=True, stdout=file)


def show_long(beamcam: str) -> None:
    """Long recordings of spiral32: whole processes against real time"""
    view = [*SPIRAL32, "--band", "2k:8k", "--distance", "1"]
    with tempfile.TemporaryDirectory() as folder:
        wav, long = Path(folder, "take.wav"), Path(folder, "long.wav")
        scene = ["--source", "-0.4,0.1,1,to=0.4:0.1:1", "--noise", "50", "--duration", "60"]
        output_of(beamcam, "simulate", *SPIRAL32, *scene, "-o", wav)
        for backend in ["cpu", "cuda"] if has_gpu(beamcam) else ["cpu"]:
            for duration_s in (60, 3600):
                write_long_take(long, wav, duration_s)
                options = [*view, "--backend", backend, "-o", str(Path(folder, "map.png"))]
                took_s, mb = time_process(beamcam, "map", long, *options)
                print(f"map   {backend:4} {duration_s:4} s: {duration_s / took_s:5.0f}x", end="")
                print(f" real time, {mb:.0f} MB, a file of {long.stat().st_size / 1e9:.1f} GB")
            options = [*view, "--backend", backend, "-o", str(Path(folder, "film.mp4"))]
            took_s, _ = time_process(beamcam, "video", wav, *options)
            print(f"video {backend:4}   60 s: {60 / took_s:5.1f}x real time", flush=True)


def show_torch(beamcam: str) -> None:
    """Steering spiral32 at every pixel on the GPU, beside PyTorch with cuBLAS"""
    if not has_gpu(beamcam) or not importlib.util.find_spec("torch"):
        print("skipped: this needs a GPU, and PyTorch installed for the system's Python")
        return
    for variant, peer_ms in json.loads(output_of(sys.executable, HERE / "peer_torch.py")).items():
        print(f"PyTorch {variant:32} {peer_ms:8.2f} ms")
    for row in bench(beamcam, "--workload", "spiral32", "--stage", "steer"):
        if row["variant"] != "lattice":
            print(f"beamcam {row['variant']:32} {row['median_ms']:8.2f} ms")


def show_scaling(beamcam: str) -> None:
    """Milliseconds as spiral32's microphones and pixels change"""
    cases = [(n_mics, "640x480") for n_mics in (8, 16, 32, 64, 128, 256, 512)]
    cases += [(32, size) for size in ("160x120", "320x240", "1280x720", "1920x1080")]
    print("microphones       size  lattice frame  lattice steer    exact steer")
    for n_mics, size in cases:
        shape = ["--array", f"spiral:{n_mics}:0.3", "--size", size]
        rows = bench(beamcam, *shape, "--stage", "frame", "--variant", "lattice")
        for variant in ("lattice", "exact"):
            rows += bench(beamcam, *shape, "--stage", "steer", "--variant", variant)
        times = [f"{row['median_ms']:.3f}" for row in rows]
        print(f"{n_mics:11} {size:>10}{times[0]:>15}{times[1]:>15}{times[2]:>15}", flush=True)


PARTS: dict[str, Callable[[str], None]] = {
    "own": show_own,
    "commands": show_commands,
    "large": show_large,
    "acoular": show_acoular,
    "volume": show_volume,
    "cmf": show_cmf,
    "command": show_command,
    "python": show_overhead,
    "example": show_example,
    "methods": show_methods,
    "long": show_long,
    "watch": show_watch,
    "talkers": show_talkers,
    "limits": show_limits,
    "torch": show_torch,
    "scaling": show_scaling,
    "window": show_window,
    "stall": show_stall,
    "serve": show_serve,
    "endurance": show_endurance,
    "viewers": show_viewers,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= PARTS.keys():
        sys.exit(__doc__)
    for name in sys.argv[2:] or list(PARTS)[:-2]:
        print(f"\n{PARTS[name].__doc__}", flush=True)
        PARTS[name](sys.argv[1])
        sys.stdout.flush()
