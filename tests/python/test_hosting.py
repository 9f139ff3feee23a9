"""Threads, processes, Ctrl-C, progress and memory."""

import contextlib
import ctypes
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import beamcam

# Years of sound, in no memory.
ENDLESS = np.broadcast_to(np.float32(0), (10**13, 16))


def test_threads(sound, rig):
    def make(distance):
        return beamcam.map(sound, distance=distance, **rig).power

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(
            list(pool.map(make, range(1, 13))), [*map(make, range(1, 13))]
        )


def test_threads_share_an_imager_that_is_closed_under_them(sound, rig):
    imager, has_begun = beamcam.Imager(rate=48000, **rig), threading.Barrier(4)

    def use():
        has_begun.wait()
        with pytest.raises(beamcam.Error, match="closed"):
            while True:
                imager.push(sound[:2048])
                imager.update()

    with ThreadPoolExecutor(3) as pool:
        users = [pool.submit(use) for _ in range(3)]
        has_begun.wait()
        while imager.update().time_s < 1:
            pass
        imager.close()
    for user in users:
        user.result()


@pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_processes(start, take, sound, rig):
    rig = {**rig, "backend": "cpu"}
    wanted = beamcam.map(take, **rig)
    with (
        beamcam.Imager(rate=48000, **rig) as busy,
        multiprocessing.get_context(start).Pool(2) as pool,
    ):
        busy.push(sound)
        of_file, of_samples = pool.map(partial(beamcam.map, **rig), [take, sound])
        with pytest.raises(beamcam.SettingError, match="needs the microphones"):
            pool.apply(beamcam.map, [take])
    np.testing.assert_array_equal(of_samples.level_db, wanted.level_db)
    np.testing.assert_array_equal(of_samples.across, wanted.across)
    assert of_file.peaks == wanted.peaks and of_file.to_bytes(".png") == wanted.to_bytes(".png")
    of_file.save("a.npy")
    np.testing.assert_array_equal(np.load("a.npy"), wanted.power)


def test_the_gil_is_free_during_work(rig):
    """With no turns taken by the clock, the main thread runs only if the worker lets the GIL go."""
    in_job, has_run = threading.Event(), []

    def stop_once_seen(task, share):
        in_job.set()
        if has_run:
            raise StopIteration

    def work():
        with contextlib.suppress(StopIteration):
            beamcam.map(ENDLESS, rate=48000, progress=stop_once_seen, **rig)

    interval_s, worker = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(1e3)
    try:
        worker.start()
        in_job.wait()
        has_run.append(worker.is_alive())
        worker.join()
    finally:
        sys.setswitchinterval(interval_s)
    assert has_run == [True]


@pytest.mark.parametrize(
    "work",
    [
        "beamcam.map(endless, **rig)",
        "beamcam.check(endless, **rig)",
        "beamcam.listen(endless, at=(0, 0), output='a.wav', **rig)",
        "list(beamcam.track(endless, fps=1, **rig))",
        "beamcam.Imager(**rig).push(endless)",
    ],
)
def test_ctrl_c_and_the_progress_line(work):
    script = f"""
import beamcam, numpy as np, signal, warnings
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
signal.alarm(120)  # ends a job that would not stop
warnings.simplefilter("ignore")
endless = np.broadcast_to(np.float32(0), (10**13, 16))
rig = dict(array="uma16", rate=48000, progress=True)
try:
    {work}
except KeyboardInterrupt:
    print("stopped")
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        assert child.stderr.read(10) == b"\rbeamcam: "
        child.send_signal(signal.SIGINT)
        printed, progress = child.communicate(timeout=60)
    assert printed == b"stopped\n" and b"\n" not in progress and not os.listdir()


def test_a_progress_function_cannot_reenter(sound, rig):
    imager = beamcam.Imager(rate=48000, progress=lambda task, share: imager.close(), **rig)
    with pytest.raises(beamcam.Error, match="at work"):
        imager.push(ENDLESS)


def count_resources():
    return len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd"))


def test_results_hold_no_threads_or_files(take, rig):
    beamcam.map(take, **rig)
    gc.collect()
    before = count_resources()
    results = [beamcam.map(take, bands="third", **rig), beamcam.spectrum(take, at=(0, 0), **rig)]
    assert all(now <= then for now, then in zip(count_resources(), before))
    assert all(result.to_bytes(".svg") for result in results)


class HeapFacts(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def count_blocks():
    """Bytes that malloc has handed out, and Python's own blocks."""
    gc.collect()
    library = ctypes.CDLL(None)
    if not hasattr(library, "mallinfo2"):
        pytest.skip("this C library has no mallinfo2")
    library.mallinfo2.restype = HeapFacts
    counts = library.mallinfo2().counts
    return counts[4] + counts[7], sys.getallocatedblocks()


def test_ten_thousand_maps_leak_nothing():
    rig = {"array": [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [0.07, 0.07, 0]], "size": (8, 6)}
    rig.update(block=64, band="line:1500", backend="cpu", threads=1, rate=48000)
    samples = np.random.default_rng(1).normal(size=(256, 4))
    imager = beamcam.Imager(**rig)

    def make(count):
        for _ in range(count):
            beamcam.map(samples, **rig)
            imager.push(samples)
            imager.update()

    make(200)
    before = count_blocks()
    make(10000)
    # The smallest leak for each map would be 32 bytes, or one block.
    assert np.all(np.subtract(count_blocks(), before) < (10000 * 16, 1000))


def test_a_track_in_a_cycle_of_references(take):
    """glibc overwrites what is freed, so that using it again crashes."""
    script = f"""
import gc, beamcam
cycle = [beamcam.track({str(take)!r}, array="uma16", size=(32, 24))]
cycle.append(cycle)
next(cycle[0])
del cycle
gc.collect()
"""
    environment = {**os.environ, "MALLOC_PERTURB_": "165"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0
