"""A map, copied out of the library."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beamcam._figures import Figure, Files, StoredFiles
from beamcam._library import Error, copy_array, ffi, lib, to_text, walk
from beamcam._notices import read_notices

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Peak(NamedTuple):
    """`id` stays with a moving source. `ghost_of` and `echo_of` count from 1. 0 is none.

    `slice` is that of a volume. Among `points`, `index` is the point's own.
    With `talkers`, `slot` is the column of the frame's `voices`, and `confidence` is above 0.
    """

    level_db: float
    x_m: float
    y_m: float
    z_m: float
    azimuth_deg: float
    elevation_deg: float
    col: int
    row: int
    edge: bool
    id: int
    ghost_of: int
    slice: int
    echo_of: int
    slot: int
    confidence: float

    @property
    def index(self) -> int:  # type: ignore[override]
        return self.col


class Region(NamedTuple):
    name: str
    level_db: float


def read_peak(p: Any) -> Peak:
    place = p.x_m, p.y_m, p.z_m, p.azimuth_deg, p.elevation_deg, p.col, p.row
    return Peak(
        p.level_db, *place, p.edge, p.id, p.ghost_of, p.slice, p.echo_of, p.slot, p.confidence
    )


def find_shape(info: Any) -> tuple[int, ...]:
    if info.focus == lib.BC_FOCUS_POINTS:
        return (info.width,)
    if info.focus == lib.BC_FOCUS_VOLUME:
        return info.depth, info.height, info.width
    return info.height, info.width


class Map(Figure):
    """The sound's power at each pixel, with row 0 at the top.

    power, level_db   (height, width); of a volume (depth, height, width); of points (points,).
                      With `bands`, those come first
    positions_m       x, y and z of each, along a further axis
    peaks             loudest first
    across, up        each column's and row's place: metres, or degrees if `is_angular`
    unit              of the levels; `reference_power` is the mean square at 0 dB
    frequencies_hz    of the bins within `band_hz`
    regions, bands    from the keywords `region` and `bands`; each band is a Map, with its
                      `frequency_hz`
    time_s, dropped_s of a frame
    voices            with `talkers`, the samples that are new in this frame: (frames, 4), a column
                      for each slot. Joined, they are in step with the input. An Imager holds the
                      newest 64 ms back: push so much silence to get them
    """

    __module__ = "beamcam"

    def __init__(
        self,
        result: Any,
        files: Files | StoredFiles,
        power: NDArray[np.float32] | None,
        points_m: NDArray[np.float64] | None = None,
    ) -> None:
        info = result.info
        self._files, self._power = files, power
        self._info = bytes(ffi.buffer(info))
        self.peaks = [read_peak(peak) for peak in walk(result.peaks)]
        self.notices = read_notices(result.notices)
        self.voices: NDArray[np.float32] = np.zeros((0, lib.BC_MAX_TALKERS), np.float32)
        self.regions = [Region(to_text(r.name), r.level_db) for r in walk(result.regions)]
        self.unit, self.summary = to_text(result.unit), to_text(result.summary)
        self.backend = to_text(info.backend)
        self.reference_power: float = result.reference_power
        self.range_db: float = result.range_db
        self.time_s: float = result.time_s
        self.dropped_s: float = result.dropped_s
        self.frequency_hz: float | None = result.frequency_hz or None
        self.band_hz: tuple[float, float] = info.band_hz[0], info.band_hz[1]
        self.frequencies_hz: NDArray[np.float64] = copy_array(
            info.frequencies_hz, (info.n_bins,), np.float64
        )
        self.distance_m: float = info.distance_m
        self.is_angular: bool = info.is_angular
        self._is_slanted: bool = info.focus == lib.BC_FOCUS_CORNERS
        self._shape = find_shape(info)
        self._points_m: NDArray[np.float64] | None = points_m
        if info.points_m and points_m is None:
            self._points_m = copy_array(info.points_m, (info.n_pixels, 3), np.float64)
        self.bands = [
            Map(band, StoredFiles({}), self.power[index], self._points_m)
            for index, band in enumerate(walk(result.bands))
        ]

    @property
    def power(self) -> NDArray[np.float32]:
        """Mean squares, as in the program's .npy. A frame may have them only until the next."""
        if self._power is None:
            if not isinstance(self._files, Files):
                raise Error("this copy of a frame has no map; read its power before it is copied")
            with self._files.session.lock:
                self._power = copy_array(
                    self._files.call(lib.bc_session_power), self._shape, np.float32
                )
        return self._power

    @cached_property
    def level_db(self) -> NDArray[np.float32]:
        """-inf where there is no power."""
        if self.bands:
            return np.stack([band.level_db for band in self.bands])
        levels = self.power.copy()
        lib.bc_levels_from_powers(
            ffi.from_buffer("float[]", levels), levels.size, self.reference_power
        )
        return levels

    def _restore_info(self) -> Any:
        """Its pointers are no longer valid."""
        info = ffi.new("bc_info *")
        ffi.memmove(info, self._info, min(len(self._info), ffi.sizeof("bc_info")))
        return info

    @cached_property
    def positions_m(self) -> NDArray[np.float64]:
        if self._points_m is not None:
            return self._points_m
        info, positions = self._restore_info(), np.empty((*self._shape, 3))
        lib.bc_info_pixels(info, 0, info.n_pixels, ffi.from_buffer("double[]", positions))
        return positions

    @cached_property
    def _axes(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        if self._points_m is not None:
            return self._points_m[:, 0], self._points_m[:, 1]
        info = self._restore_info()
        across, up = np.empty(info.width), np.empty(info.height)
        lib.bc_info_axes(info, ffi.from_buffer("double[]", across), ffi.from_buffer("double[]", up))
        return (np.degrees(across), np.degrees(up)) if self.is_angular else (across, up)

    @property
    def across(self) -> NDArray[np.float64]:
        return self._axes[0]

    @property
    def up(self) -> NDArray[np.float64]:
        return self._axes[1]

    def plot(self, ax: Axes | None = None, **image_keywords: Any) -> Axes:
        """Draws the levels with matplotlib. The keywords go to imshow, such as cmap or vmin.

        A volume is seen from the array, with the loudest of each line of sight. So are points, and
        the keywords then go to scatter.
        """
        from beamcam._plots import plot_map

        return plot_map(self, ax, image_keywords)

    def __repr__(self) -> str:
        top = "no peak"
        if self.peaks:
            p = self.peaks[0]
            top = f"peak {p.level_db:.1f} {self.unit} at {p.x_m:.3f}, {p.y_m:.3f}, {p.z_m:.3f} m"
        return f"<beamcam.Map: {self.summary}; {top}>"


def add_voices(frame: Map, sound: bytearray) -> Map:
    frame.voices = np.frombuffer(sound, np.float32).reshape(-1, lib.BC_MAX_TALKERS)
    return frame


def read_map(result: Any, files: Files) -> Map:
    """With its powers."""
    shape = find_shape(result.info)
    if result.bands:
        shape = (len(walk(result.bands)), *shape)
    return Map(result, files, copy_array(files.call(lib.bc_session_power), shape, np.float32))
