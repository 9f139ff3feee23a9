"""Results on matplotlib's axes, for users who want to draw on them."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from beamcam._library import SettingError
from beamcam._maps import Map
from beamcam._results import Spectrum


def find_edges(middles: NDArray[np.float64]) -> tuple[float, float]:
    half = (middles[1] - middles[0]) / 2 if len(middles) > 1 else 0.5
    return float(middles[0] - half), float(middles[-1] + half)


def name_axes(m: Map) -> tuple[str, str]:
    if m.is_angular or m.power.ndim == 1:
        return "azimuth (°)", "elevation (°)"
    return ("across (m)", "up (m)") if m._is_slanted else ("x (m)", "y (m)")


def find_front(m: Map) -> NDArray[np.float32]:
    return np.asarray(m.level_db.max(axis=0)) if m.power.ndim == 3 else m.level_db


def plot_scan(m: Map, ax: Axes, bottom_db: float, top_db: float) -> list[tuple[float, float]]:
    """A map of one row or column, as a curve. Returns where its peaks are."""
    is_row = len(m.up) == 1
    places = m.across if is_row else m.up
    ax.plot(places, np.maximum(find_front(m).ravel(), bottom_db))
    ax.set_ylim(bottom_db, top_db + (top_db - bottom_db) / 10)
    ax.set_xlabel(name_axes(m)[0 if is_row else 1])
    ax.set_ylabel(m.unit)
    return [(places[peak.col if is_row else peak.row], peak.level_db) for peak in m.peaks]


def plot_image(m: Map, ax: Axes, keywords: dict[str, Any]) -> list[tuple[float, float]]:
    """Returns where its peaks are."""
    (left, right), (top, bottom) = find_edges(m.across), find_edges(m.up)
    keywords = {"cmap": "inferno", "extent": (left, right, bottom, top), **keywords}
    # matplotlib would leave -inf blank.
    image = ax.imshow(np.maximum(find_front(m), keywords["vmin"]), **keywords)
    ax.figure.colorbar(image, ax=ax, label=m.unit)
    places = [(m.across[peak.col], m.up[peak.row]) for peak in m.peaks]
    # Each peak's level fills a disc, since a method such as CLEAN-SC gives it single pixels.
    colours = image.to_rgba(np.array([peak.level_db for peak in m.peaks]))
    for place, colour in zip(places, colours):
        ax.plot(*place, "o", color=colour, markeredgecolor="cyan")
    ax.set_xlabel(name_axes(m)[0])
    ax.set_ylabel(name_axes(m)[1])
    return places


def plot_points(m: Map, ax: Axes, keywords: dict[str, Any]) -> list[tuple[float, float]]:
    """The loudest come last. Returns where the peaks are."""
    order = np.argsort(m.power)
    x, y, z = m.positions_m[order].T
    directions = np.degrees([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))])
    levels = np.maximum(m.level_db[order], keywords["vmin"])
    style: dict[str, Any] = {"cmap": "inferno", "s": 12, **keywords}
    dots = ax.scatter(directions[0], directions[1], c=levels, **style)
    ax.figure.colorbar(dots, ax=ax, label=m.unit)
    ax.set_aspect("equal")
    ax.set_xlabel(name_axes(m)[0])
    ax.set_ylabel(name_axes(m)[1])
    return [(peak.azimuth_deg, peak.elevation_deg) for peak in m.peaks]


def plot_map(m: Map, ax: Axes | None, image_keywords: dict[str, Any]) -> Axes:
    if m.bands:
        raise SettingError("this map has several bands; plot one of them, such as m.bands[0]")
    ax = ax or plt.subplots(layout="compressed")[1]
    loudest_db = max([float(m.level_db.max()), *(peak.level_db for peak in m.peaks)])
    top_db = image_keywords.get("vmax", loudest_db if m.power.any() else 0.0)
    keywords = {"vmin": top_db - m.range_db, "vmax": top_db, **image_keywords}
    is_scan = m.power.ndim > 1 and 1 in m.power.shape[-2:]
    if is_scan:
        places = plot_scan(m, ax, keywords["vmin"], top_db)
    else:
        places = (plot_points if m.power.ndim == 1 else plot_image)(m, ax, keywords)
    for number, (place, peak) in enumerate(zip(places, m.peaks), 1):
        label = f"{number}{'?' * (peak.ghost_of > 0)}"
        color = "black" if is_scan else "cyan"
        ax.annotate(label, place, (5, 5), textcoords="offset points", color=color)
    ax.set_title(f"{m.band_hz[0]:.0f} to {m.band_hz[1]:.0f} Hz")
    return ax


def plot_spectrum(spectrum: Spectrum, ax: Axes | None, line_keywords: dict[str, Any]) -> Axes:
    ax = ax or plt.subplots(layout="constrained")[1]
    lines = ax.plot(spectrum.frequencies_hz, spectrum.levels_db.T, **line_keywords)
    for text in ax.legend(lines, spectrum.names).get_texts():
        text.set_parse_math(False)
    ax.set_xlabel("frequency (Hz)")
    ax.set_ylabel(spectrum.unit)
    ax.grid(True)
    return ax
