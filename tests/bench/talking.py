"""What following talkers costs, and whether it lasts."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hunting import read_resident_mb
from rooms import Room, record, ring, speak, square, toward

ARRAYS = {"ring6": ring(6, 0.0465), "uma16": square(4, 0.042)}
PLACES_DEG, TALK_S, PAUSE_S = (-35, 30), 30, 60


def make_talk(rng: np.random.Generator, room: Room) -> NDArray[np.float64]:
    """Two voices that overlap for most of the time."""
    spans_s = [(0.5, TALK_S - 3.0)], [(3.0, TALK_S - 1.0)]
    voices = [speak(rng, room.rate_hz, TALK_S, spans) for spans in spans_s]
    return np.add(*(room.hear(v, 1.5 * toward(deg, 12)) for v, deg in zip(voices, PLACES_DEG)))


def start(beamcam: str, folder: str, room: Room) -> subprocess.Popen[bytes]:
    """On one core, with its sound through a pipe."""
    np.savetxt(f"{folder}/mics.csv", room.mics_m, delimiter=",")
    rig = ["--raw", f"f32le:{len(room.mics_m)}:{room.rate_hz}", "--array", f"{folder}/mics.csv"]
    command = [beamcam, "track", "-", *rig, "--talkers", "--sounds", f"{folder}/voices"]
    with open(f"{folder}/lines", "w") as lines:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=lines)
    os.sched_setaffinity(process.pid, {min(os.sched_getaffinity(0))})
    return process


def list_ids(folder: str) -> list[int]:
    lines = map(json.loads, Path(folder, "lines").read_text().splitlines())
    return sorted({peak["id"] for line in lines for peak in line["peaks"]})


def show_talkers(beamcam: str) -> None:
    """track --talkers --sounds on one core, with two made-up voices in a room"""
    rng = np.random.default_rng(1)
    for name, rate_hz in ("ring6", 16000), ("uma16", 16000), ("uma16", 48000):
        room = Room(ARRAYS[name], rate_hz)
        sound = record(rng, make_talk(rng, room)).tobytes()
        with tempfile.TemporaryDirectory() as folder:
            start_s = time.perf_counter()
            with start(beamcam, folder, room) as process:
                assert process.stdin
                process.stdin.write(sound)
                size_mb = read_resident_mb(process.pid)
            speed = TALK_S / (time.perf_counter() - start_s)
            ids = list_ids(folder)
        print(f"{name}, {rate_hz} Hz: {speed:.0f}x real time, {size_mb:.0f} MB, ids {ids}")

    room, sizes_mb = Room(ARRAYS["ring6"]), []
    talks = [make_talk(rng, room) for _ in range(8)]
    with tempfile.TemporaryDirectory() as folder:
        with start(beamcam, folder, room) as process:
            assert process.stdin
            for turn in range(3600 // (TALK_S + PAUSE_S)):
                heard = np.pad(talks[turn % len(talks)], ((0, PAUSE_S * room.rate_hz), (0, 0)))
                process.stdin.write(record(rng, heard).tobytes())
                sizes_mb.append(read_resident_mb(process.pid))
        print(f"ring6 for an hour, with pauses of a minute: ids {list_ids(folder)}")
    print("MB of memory after 6, 30 and 60 minutes:", *(f"{sizes_mb[i]:.1f}" for i in (3, 19, 39)))
