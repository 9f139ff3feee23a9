"""The results that are no maps."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from beamcam._figures import Figure, Files
from beamcam._library import copy_array, to_text
from beamcam._notices import Notice, read_notices

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Spectrum(Figure):
    """The level of each region and point against frequency.

    levels_db   (names, frequencies), and -inf where there is no power; `spectrum[name]` is one row
    """

    __module__ = "beamcam"

    def __init__(self, result: Any, files: Files) -> None:
        self._files = files
        self.names = [to_text(result.names[i]) for i in range(result.n_columns)]
        self.frequencies_hz: NDArray[np.float64] = copy_array(
            result.frequencies_hz, (result.n_rows,), np.float64
        )
        self.levels_db: NDArray[np.float64] = copy_array(
            result.levels_db, (result.n_columns, result.n_rows), np.float64
        )
        self.unit, self.summary = to_text(result.map.unit), to_text(result.map.summary)
        self.notices = read_notices(result.map.notices)

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        if name not in self.names:
            raise KeyError(f"the spectrum has no {name!r}; it has {self.names}")
        return np.asarray(self.levels_db[self.names.index(name)])

    def plot(self, ax: Axes | None = None, **line_keywords: Any) -> Axes:
        """Draws a line for each name with matplotlib, whose plot gets the keywords."""
        from beamcam._plots import plot_spectrum

        return plot_spectrum(self, ax, line_keywords)

    def __repr__(self) -> str:
        return f"<beamcam.Spectrum of {', '.join(self.names)}: {self.summary}>"


@dataclass(frozen=True)
class Check:
    """`notices` say what could not be judged. It is true only if the set-up has passed."""

    summary: str
    faults: list[Notice]
    notices: list[Notice]
    judged: bool

    def __bool__(self) -> bool:
        return self.judged and not self.faults


class Sound(np.ndarray[Any, np.dtype[np.float32]]):
    """Samples that know their rate, so they need no `rate` as an input.

    Only the array that was returned knows it. A slice or a sum is a plain array again.
    """

    __module__ = "beamcam"
    rate_hz: float | None = None

    def __getitem__(self, index: Any) -> Any:
        return self.view(np.ndarray)[index]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array.view(np.ndarray)

    def __reduce__(self) -> tuple[Any, ...]:
        return make_sound, (self.view(np.ndarray), self.rate_hz)


def make_sound(samples: NDArray[np.float32], rate_hz: float | None) -> Sound:
    sound = samples.view(Sound)
    sound.rate_hz = rate_hz
    return sound
