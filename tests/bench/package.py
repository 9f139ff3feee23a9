"""The Python package: what it adds to a frame, and Acoular's three-sources example in both."""

import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

N_FRAMES = 2000

WRITE_SOURCES = """\
import shutil, acoular.demo
shutil.copy(acoular.__path__[0] + "/xml/array_64.xml", ".")
acoular.demo.create_three_sources(acoular.MicGeom(file="array_64.xml"))
"""
WITH_ACOULAR = """\
import acoular as ac
ac.config.global_caching = "none"
spectra = ac.PowerSpectra(source=ac.TimeSamples(file="three_sources.h5"), block_size=128,
                          window="Hanning")
grid = ac.RectGrid(x_min=-0.2, x_max=0.2, y_min=-0.2, y_max=0.2, z=-0.3, increment=0.01)
steering = ac.SteeringVector(grid=grid, mics=ac.MicGeom(file="array_64.xml"))
power = ac.BeamformerBase(freq_data=spectra, steer=steering).synthetic(8000, 3).T[::-1]
"""
WITH_BEAMCAM = """\
import beamcam
m = beamcam.map("three_sources.h5", array="array_64.xml", gain=1, block=128, overlap=0,
                plane=(-0.2, 0.2, -0.2, 0.2, -0.3), size=(41, 41), band="third:8000", clip="bin")
power = m.power
"""


def show_frames(backend: str, keep: bool) -> None:
    """Frames take turns: through the package, and by the library's two calls alone."""
    import beamcam
    from beamcam._library import ffi, lib
    from beamcam._numbers import describe

    array = "spiral:32:0.3"
    sources = [(0.22, 0.1, 1), "-0.3,-0.16,1,level=64"]
    blocks = beamcam.simulate(array=array, source=sources, noise=55)[: 64 * 1024].reshape(
        64, 1024, 32
    )
    imager = beamcam.Imager(array=array, rate=48000, band=(2000, 8000), distance=1, backend=backend)
    session, error = imager._session.pointer, ffi.new("bc_error *")
    own_s, library_s = [], []
    for frame in range(N_FRAMES):
        block = blocks[2 * frame % len(blocks)]
        start = time.perf_counter()
        imager.push(block)
        m = imager.update(keep)
        own_s.append(time.perf_counter() - start)
        numbers = describe(blocks[(2 * frame + 1) % len(blocks)])
        start = time.perf_counter()
        is_made = lib.bc_session_push(session, numbers, error) and lib.bc_session_update(
            session, error
        )
        library_s.append(time.perf_counter() - start)
        if not is_made:
            sys.exit(ffi.string(error.message))
    own_ms, library_ms = (1e3 * statistics.median(times) for times in (own_s, library_s))
    print(
        f"{backend} spiral32, {len(m.peaks)} peaks, keep={keep}: {own_ms:.3f} ms; "
        f"the library alone {library_ms:.3f} ms; added {own_ms - library_ms:.3f} ms"
    )


def show_overhead(beamcam: str) -> None:
    """What the Python package adds to a frame"""
    warnings.simplefilter("ignore")
    has_gpu = "--backend cuda" in subprocess.check_output([beamcam, "devices"], text=True)
    for backend in ("cpu", "cuda") if has_gpu else ("cpu",):
        show_frames(backend, keep=True)
        show_frames(backend, keep=False)


def time_script(script: str, folder: str) -> tuple[float, "np.typing.NDArray[np.float64]"]:
    """The least of three runs, of which the first lets Acoular compile and store its kernels."""
    command = [sys.executable, "-c", script + "import numpy; numpy.save('power.npy', power)"]
    times_s = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times_s.append(time.perf_counter() - start)
    return min(times_s), np.load(Path(folder, "power.npy"))


def show_example(beamcam: str) -> None:
    """Acoular's three-sources example, as a whole Python process"""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-c", WRITE_SOURCES], cwd=folder, check=True, capture_output=True
        )
        peer_s, wanted = time_script(WITH_ACOULAR, folder)
        own_s, power = time_script(WITH_BEAMCAM, folder)
    error = abs(power - wanted).max() / wanted.max()
    print(f"Acoular {peer_s:.2f} s; beamcam {own_s:.2f} s; they differ by {error:.1e} of the peak")
    if not error <= 1e-4:
        sys.exit("that is over the limit of 1e-4")
