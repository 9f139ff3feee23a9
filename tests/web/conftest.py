"""Servers that hear one source in each of two bands."""

import os

import numpy as np
import pytest

from serving import Server, plug_in, simulate, until

RATE_HZ = 16000


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def program():
    return os.environ["BEAMCAM_PROGRAM"]


@pytest.fixture(scope="session")
def scene(program, tmp_path_factory):
    """A second of noise below 4 kHz from x = 0.5, y = 0.2, and of weaker noise above it from
    x = -0.6, y = -0.3."""
    folder, spectrum = tmp_path_factory.mktemp("scene"), 0
    for seed, (source, low_hz, high_hz) in enumerate(
        [("0.5,0.2,2", 0, 4000), ("-0.6,-0.3,2,level=64", 4000, 8000)]
    ):
        options = f"--array uma16 --rate {RATE_HZ} --duration 1 --seed {seed} --source {source}"
        samples = simulate(program, folder, 16 * RATE_HZ, *options.split(), "--noise", "30")
        part = np.fft.rfft(np.frombuffer(samples, "<f4").reshape(-1, 16), axis=0)
        part[:low_hz] = part[high_hz:] = 0
        spectrum = spectrum + part
    return np.fft.irfft(spectrum, axis=0).astype("<f4").tobytes()


@pytest.fixture
def serve(program, scene, tmp_path):
    """Starts servers on the stand-in card. Those that still run at the end must end well."""
    servers, environment = [], {}

    def start(*more, loops=True, **popen):
        rig = f"alsa:test --array uma16 --rate {RATE_HZ} --block 256 --gain 1 --band 2k:3.8k"
        if not servers:
            environment.update(plug_in(program, tmp_path, scene, RATE_HZ, loops))
        small = [] if "--size" in more else ["--size", "160x120"]
        servers.append(Server(program, *rig.split(), *small, *more, env=environment, **popen))
        until(lambda: servers[-1].state()["time_s"] > 0.3)
        return servers[-1]

    yield start
    assert not any([server.stop() for server in servers if server.process.poll() is None])
