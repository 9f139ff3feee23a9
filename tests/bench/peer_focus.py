"""Acoular beside beamcam on volumes, lists of points and CMF, with its cache off.

peer_focus.py volume        prints the milliseconds that spiral32's 64x48x32 volume takes
peer_focus.py agree         compares delay and sum and CLEAN-SC on Acoular's 3-D example
peer_focus.py cmf FOLDER    compares CMF on airfoil54, and prints the seconds that Acoular takes
"""

import sys
import time
import warnings
from pathlib import Path
from typing import Any

import acoular  # before numpy, or it runs on one thread
import numpy as np
from numpy.typing import NDArray

import beamcam
from peer_acoular import make_steering, time_steering

SOURCES = [((-0.1, -0.1, 0.3), 1.0), ((0.15, 0.0, 0.17), 0.7), ((0.0, 0.1, 0.25), 0.5)]
RATE_HZ = 51200
AIRFOIL_HZ = [800, 1600, 3200, 6400]


def report(name: str, error: float, limit: float) -> None:
    print(f"{name:46} {error:.2g} (limit {limit:g})", flush=True)
    if not error <= limit:
        sys.exit("that is over the limit")


def time_volume() -> None:
    time_steering(make_steering(8, 6))
    steering = make_steering(8, 6)
    axes = np.linspace(1, 2, 32), np.linspace(0.433, -0.433, 48), np.linspace(-0.577, 0.577, 64)
    z, y, x = (values.ravel() for values in np.meshgrid(*axes, indexing="ij"))
    steering.grid = acoular.ImportGrid(pos=np.stack([x, y, z]))
    print(time_steering(steering))


def record(mics: Any) -> NDArray[np.float64]:
    sources = [
        acoular.PointSource(
            signal=acoular.WNoiseGenerator(
                sample_freq=RATE_HZ, num_samples=RATE_HZ, seed=seed, rms=rms
            ),
            mics=mics,
            loc=place,
        )
        for seed, (place, rms) in enumerate(SOURCES, 1)
    ]
    return np.concatenate(list(acoular.SourceMixer(sources=sources).result(4096)))


def sum_boxes(volume: NDArray[Any]) -> NDArray[Any]:
    padded = np.pad(volume, 1)
    return np.asarray(np.lib.stride_tricks.sliding_window_view(padded, (3, 3, 3)).sum((3, 4, 5)))


def compare_example() -> None:
    mics = acoular.MicGeom(file=Path(acoular.__path__[0], "xml", "array_64.xml"))
    samples = record(mics)
    sound = acoular.TimeSamples(data=samples, sample_freq=RATE_HZ)
    spectra = acoular.PowerSpectra(source=sound, block_size=128, window="Hanning")
    box = acoular.RectGrid3D(
        x_min=-0.2, x_max=0.2, y_min=-0.2, y_max=0.2, z_min=0.1, z_max=0.36, increment=0.02
    )
    points = np.random.default_rng(1).uniform((-0.2, -0.2, 0.1), (0.2, 0.2, 0.36), (5000, 3))

    def by_acoular(kind: Any, grid: Any) -> Any:
        steering = acoular.SteeringVector(grid=grid, mics=mics, steer_type="true location")
        return kind(freq_data=spectra, steer=steering).synthetic(4000, 1)

    def by_beamcam(**keywords: Any) -> beamcam.Map:
        rig = {"array": mics.pos.T, "rate": RATE_HZ, "gain": 1, "block": 128, "overlap": 0}
        how = {"band": "octave:4000", "steering": "location", "clip": "bin"}
        return beamcam.map(samples, **rig, **how, **keywords)  # type: ignore[arg-type]

    volume = {"volume": (-0.2, 0.2, -0.2, 0.2, 0.1, 0.36), "size": (21, 21, 14)}
    wanted = by_acoular(acoular.BeamformerBase, box).T[:, ::-1]
    error = abs(by_beamcam(**volume).power - wanted).max() / wanted.max()
    report("delay and sum in a volume, of the peak", error, 1e-4)
    wanted = by_acoular(acoular.BeamformerBase, acoular.ImportGrid(pos=points.T))
    error = abs(by_beamcam(points=points).power - wanted).max() / wanted.max()
    report("delay and sum at points, of the peak", error, 1e-4)
    wanted = sum_boxes(by_acoular(acoular.BeamformerCleansc, box).T[:, ::-1])
    found = by_beamcam(**volume, method="clean-sc")
    error = abs(sum_boxes(found.power) - wanted).sum() / wanted.sum()
    report("CLEAN-SC in a volume, of the total", error, 0.05)
    places = np.array([(peak.x_m, peak.y_m, peak.z_m) for peak in found.peaks[:3]])
    miss_m = max(abs(places - place).max(axis=1).min() for place, _ in SOURCES)
    report("its peaks from the sources, metres on an axis", round(miss_m, 9), 0.01)


def compare_cmf(folder: Path) -> None:
    matrices, positions = np.load(folder / "csm.npy"), beamcam.read_array(folder / "array54.csv")
    region = (-0.3, -0.2, -0.15, 0.15)
    for side in (25, 49):
        y, x = np.mgrid[0.3 : -0.3 : side * 1j, -0.6 : 0 : side * 1j].reshape(2, -1)  # type: ignore[misc]
        steering = acoular.SteeringVector(
            grid=acoular.ImportGrid(pos=np.stack([x, y, np.full_like(x, 0.68)])),
            mics=acoular.MicGeom(pos_total=positions.T),
            env=acoular.Environment(c=346.04),
        )
        given = acoular.PowerSpectraImport(csm=matrices.astype(complex), frequencies=AIRFOIL_HZ)
        peer = acoular.BeamformerCMF(freq_data=given, steer=steering, method="NNLS")
        start = time.perf_counter()
        powers = peer.result[:]
        elapsed_s = time.perf_counter() - start
        is_inside = (abs(x + 0.25) <= 0.05 + 1e-9) & (abs(y) <= 0.15 + 1e-9)
        own = beamcam.spectrum(
            csm=matrices,
            frequencies=AIRFOIL_HZ,
            array=positions,
            gain=1,
            speed=346.04,
            band=(700, 7000),
            plane=(-0.6, 0, -0.3, 0.3, 0.68),
            size=(side, side),
            method="cmf",
            region=region,
        )
        error_db = abs(own.levels_db[0] - acoular.L_p(powers[:, is_inside].sum(axis=1))).max()
        report(f"CMF's region sums at {side}x{side}, dB", error_db, 0.25)
    print(elapsed_s)


if __name__ == "__main__":
    acoular.config.global_caching = "none"
    warnings.simplefilter("ignore")
    if sys.argv[1] == "volume":
        time_volume()
    elif sys.argv[1] == "agree":
        compare_example()
    else:
        compare_cmf(Path(sys.argv[2]))
