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


def plot_map(m: Map, ax: Axes | None, image_keywords: dict[str, Any]) -> Axes:
    if m.bands:
        raise SettingError("this map has several bands; plot one of them, such as m.bands[0]")
    has_power = bool(m.power.any())
    ax = ax or plt.subplots(layout="constrained")[1]
    (left, right), (top, bottom) = find_edges(m.across), find_edges(m.up)
    top_db = image_keywords.get("vmax", float(m.level_db.max()) if has_power else 0.0)
    keywords: dict[str, Any] = {
        "cmap": "inferno",
        "extent": (left, right, bottom, top),
        "vmin": top_db - m.range_db,
        "vmax": top_db,
        **image_keywords,
    }
    # matplotlib would leave -inf blank.
    image = ax.imshow(np.maximum(m.level_db, keywords["vmin"]), **keywords)
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label=m.unit)
    for number, peak in enumerate(m.peaks, 1):
        place = m.across[peak.col], m.up[peak.row]
        ax.plot(*place, "o", markersize=14, markerfacecolor="none", markeredgecolor="cyan")
        ax.annotate(
            f"{number}{'?' * (peak.ghost_of > 0)}",
            place,
            (7, 7),
            textcoords="offset points",
            color="cyan",
        )
    ax.set_xlabel("azimuth (°)" if m.is_angular else "x (m)")
    ax.set_ylabel("elevation (°)" if m.is_angular else "y (m)")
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
