"""One recording, and the program that Python's results are compared with."""

import os
import subprocess

import pytest

import beamcam


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def take(tmp_path_factory):
    return tmp_path_factory.mktemp("sound") / "take.wav"


@pytest.fixture(scope="session", autouse=True)
def sound(take):
    sources = [(0.5, 0.2, 2), "-0.6,-0.3,2,level=66"]
    return beamcam.simulate(array="uma16", source=sources, noise=45, duration=0.5, output=take)


@pytest.fixture(scope="session")
def rig():
    return {"array": "uma16", "band": (4000, 6000), "size": (80, 60), "gain": 1}


@pytest.fixture(scope="session")
def program():
    def run(line, status=0):
        done = subprocess.run(
            [os.environ["BEAMCAM_PROGRAM"], *line.split()], capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stdout if status in (0, 3) else done.stderr

    return run
