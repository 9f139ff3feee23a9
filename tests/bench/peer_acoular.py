"""Acoular on the spiral32 workload, with its cache off and a thread on every core.

peer_acoular.py steer                prints the milliseconds that steering takes, once compiled
peer_acoular.py METHOD IN.wav        the same for one bin of a recording, by another method
peer_acoular.py map IN.wav OUT.png   does the whole job of `beamcam map --band third:5000`
"""

import sys
import time
from typing import Any

import acoular  # before numpy, or it runs on one thread
import numpy as np

WIDTH, HEIGHT, N_MICS = 640, 480, 32
BIN_HZ, FIRST_BIN, N_BINS = 48000 / 1024, 43, 128


def make_steering(width: int, height: int) -> Any:
    m = np.arange(N_MICS)
    radius, angle = 0.15 * np.sqrt((m + 0.5) / N_MICS), 2.39996 * m
    mics = np.stack([radius * np.cos(angle), radius * np.sin(angle), 0 * radius])
    pitch = 2 * np.tan(np.pi / 6) / (width - 1)
    row, col = np.mgrid[:height, :width].reshape(2, -1)
    x, y = (col - (width - 1) / 2) * pitch, ((height - 1) / 2 - row) * pitch
    return acoular.SteeringVector(
        grid=acoular.ImportGrid(pos=np.stack([x, y, np.ones_like(x)])),
        mics=acoular.MicGeom(pos_total=mics),
        steer_type="true level",
    )


def time_result(beamformer: Any) -> float:
    _ = beamformer.steer.rm, beamformer.steer.r0  # its distances are a plan, as ours are
    start = time.perf_counter()
    power = beamformer.result[:].sum(axis=0)
    elapsed_ms = 1e3 * (time.perf_counter() - start)
    if not power.max() > 0:
        sys.exit("Acoular made an empty map")
    return elapsed_ms


def time_steering(steering: Any) -> float:
    rng = np.random.default_rng(1)
    spectra = rng.normal(size=(N_BINS, N_MICS, 128)).view(np.complex128)
    matrices = acoular.PowerSpectraImport(
        csm=spectra @ spectra.conj().transpose(0, 2, 1),
        frequencies=BIN_HZ * (FIRST_BIN + np.arange(N_BINS)),
    )
    return time_result(acoular.BeamformerBase(freq_data=matrices, steer=steering, cached=False))


def read_matrices(wav_path: str) -> Any:
    from scipy.io import wavfile

    rate_hz, samples = wavfile.read(wav_path)
    sound = acoular.TimeSamples(data=samples, sample_freq=rate_hz)
    return acoular.PowerSpectra(
        source=sound, block_size=1024, window="Hanning", overlap="50%", cached=False
    )


def time_method(method: str, wav_path: str, width: int, height: int) -> float:
    kind, settings = {
        "capon": (acoular.BeamformerCapon, {}),
        "functional": (acoular.BeamformerFunctional, {"gamma": 8}),
        "music": (acoular.BeamformerMusic, {"n": 2}),
        "clean-sc": (acoular.BeamformerCleansc, {}),
    }[method]
    bins = np.arange(105, 108)
    matrices = acoular.PowerSpectraImport(
        csm=read_matrices(wav_path).csm[bins], frequencies=BIN_HZ * bins
    )
    steering = make_steering(width, height)
    beamformer = kind(freq_data=matrices, steer=steering, cached=False, **settings)
    return time_result(beamformer) / len(bins)


def make_picture(wav_path: str, png_path: str) -> None:
    from matplotlib.figure import Figure

    matrices = read_matrices(wav_path)
    steering = make_steering(WIDTH, HEIGHT)
    beamformer = acoular.BeamformerBase(freq_data=matrices, steer=steering, cached=False)
    level_db = acoular.L_p(beamformer.synthetic(5000, 3)).reshape(HEIGHT, WIDTH)
    figure = Figure()
    figure.colorbar(figure.subplots().imshow(level_db, vmin=level_db.max() - 10))
    figure.savefig(png_path)


if __name__ == "__main__":
    acoular.config.global_caching = "none"
    if sys.argv[1] == "steer":
        time_steering(make_steering(8, 6))
        print(time_steering(make_steering(WIDTH, HEIGHT)))
    elif sys.argv[1] == "map":
        make_picture(sys.argv[2], sys.argv[3])
    else:
        time_method(sys.argv[1], sys.argv[2], 8, 6)
        print(time_method(sys.argv[1], sys.argv[2], WIDTH, HEIGHT))
