"""Voices in a box-shaped room, by the image method, with none of the product."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
SPEED_M_S, OVERSAMPLING, STEP_S = 343, 16, 0.125


def toward(azimuth_deg: float, elevation_deg: float = 0) -> Floats:
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    level = np.cos(elevation)
    return np.array([level * np.sin(azimuth), np.sin(elevation), level * np.cos(azimuth)])


def ring(n_mics: int, radius_m: float) -> Floats:
    """It lies level."""
    return np.array([radius_m * toward(360 * m / n_mics) for m in range(n_mics)])


def square(n_across: int, pitch_m: float) -> Floats:
    """It stands upright."""
    places = pitch_m * (np.arange(n_across) - (n_across - 1) / 2)
    return np.array([(x, y, 0) for y in places for x in places])


def hiss(rng: np.random.Generator, count: int, rate_hz: int, corner_hz: float) -> Floats:
    """Noise of unit level that falls off above a frequency."""
    hz = np.fft.rfftfreq(count, 1 / rate_hz)
    sound = np.fft.irfft(
        np.fft.rfft(rng.standard_normal(count)) / np.hypot(1, hz / corner_hz), count
    )
    return np.asarray(sound / sound.std())


def syllable(rng: np.random.Generator, rate_hz: int, pitch_hz: float) -> Floats:
    """A hiss, and then a gliding buzz with three formants."""
    count = round(rng.uniform(0.14, 0.3) * rate_hz)
    share = np.arange(count) / count
    hz = pitch_hz * rng.uniform(0.85, 1.2) * (1 + rng.uniform(-0.15, 0.15) * share)
    formants_hz = rng.uniform([300, 900, 2300], [800, 2200, 3500])
    phase, buzz = 2 * np.pi * np.cumsum(hz) / rate_hz, np.zeros(count)
    for number in range(1, int(min(7000, 0.45 * rate_hz) / hz.max())):
        peaks = 1 / np.hypot(1, (number * hz[0] - formants_hz) / 120)
        buzz += peaks @ [1, 0.5, 0.25] * np.sin(number * phase + rng.uniform(0, 7))
    onset = rng.uniform(0, 0.4) * hiss(rng, count, rate_hz, 5000) * np.exp(-8 * share)
    return np.asarray(buzz / buzz.std() * np.sin(np.pi * share) ** 2 + onset)


def speak(
    rng: np.random.Generator, rate_hz: int, length_s: float, spans_s: list[tuple[float, float]]
) -> Floats:
    """A made-up voice of about unit level, which talks within the spans."""
    sound, pitch_hz = np.zeros(round(length_s * rate_hz)), rng.uniform(100, 220)
    for start_s, end_s in spans_s:
        at, end = round(start_s * rate_hz), round(end_s * rate_hz)
        while at < end:
            piece = syllable(rng, rate_hz, pitch_hz)[: end - at]
            sound[at : at + len(piece)] = rng.uniform(0.8, 2) * piece
            at += len(piece) + round(rng.uniform(0, 0.06) * rate_hz)
    return sound


class Room(NamedTuple):
    mics_m: Floats
    rate_hz: int = 16000
    size_m: tuple[float, float, float] = (6.2, 2.9, 5.4)
    middle_m: tuple[float, float, float] = (2.7, 1.1, 2.3)  # of the array
    rt60_s: float = 0.4

    def respond(self, source_m: Floats) -> Floats:
        """The impulse responses for as long as the echoes take to fall by 30 dB: (taps, mics)."""
        size, length_s = np.array(self.size_m), self.rt60_s / 2
        walls_m2 = 2 * (size @ np.roll(size, 1))
        reflection = np.sqrt(1 - 0.161 * size.prod() / (walls_m2 * self.rt60_s))
        reach = np.ceil(SPEED_M_S * length_s / size).astype(int)
        cells = np.array(list(itertools.product(*(range(-n, n + 1) for n in reach))))
        source = source_m + self.middle_m
        images = cells * size + np.where(cells % 2, size - source, source) - self.middle_m
        is_near = np.linalg.norm(images, axis=1) < SPEED_M_S * length_s
        images, gains = images[is_near], reflection ** np.abs(cells[is_near]).sum(axis=1)
        n_taps = 2 * round((length_s + 0.01) * self.rate_hz / 2)
        spectra = []
        for mic in self.mics_m:
            paths_m = np.linalg.norm(images - mic, axis=1)
            taps = np.rint(paths_m / SPEED_M_S * self.rate_hz * OVERSAMPLING).astype(int)
            fine = np.bincount(taps, gains / paths_m, n_taps * OVERSAMPLING)
            spectra.append(np.fft.rfft(fine)[: n_taps // 2 + 1])
        # Echoes that all have one sign pile up at the lowest frequencies, which no voice has.
        hz = np.fft.rfftfreq(n_taps, 1 / self.rate_hz)
        return np.fft.irfft(np.array(spectra) * np.minimum(hz / 80, 1), n_taps).T

    def ring_out(self, sound: Floats, source_m: Floats) -> Floats:
        responses = self.respond(source_m)
        count = 1 << (len(sound) + len(responses)).bit_length()
        spectra = np.fft.rfft(sound, count)[:, None] * np.fft.rfft(responses, count, axis=0)
        return np.fft.irfft(spectra, count, axis=0)[: len(sound) + len(responses)]

    def hear(self, sound: Floats, source_m: Floats) -> Floats:
        return self.ring_out(sound, source_m)[: len(sound)]

    def hear_walk(self, sound: Floats, place: Callable[[float], Floats]) -> Floats:
        """`place` gives the source at a time. Overlapping pieces sound from one place each."""
        step = round(STEP_S * self.rate_hz)
        padded = np.pad(sound, (step, 2 * step))
        heard = np.zeros((len(padded) + self.rate_hz, len(self.mics_m)))
        for at in range(0, len(sound) + step, step):
            piece = padded[at : at + 2 * step] * np.hanning(2 * step + 1)[:-1]
            echoing = self.ring_out(piece, place(at / self.rate_hz))
            heard[at : at + len(echoing)] += echoing
        return heard[step : step + len(sound)]


def record(rng: np.random.Generator, heard: Floats, noise: float = 0.03) -> NDArray[np.float32]:
    """With each microphone's own noise, and well below full scale."""
    return np.asarray(0.02 * (heard + noise * rng.standard_normal(heard.shape)), np.float32)
