"""An acoustic camera: shows where multichannel sound comes from.

    m = beamcam.map("take.wav", array="uma16", band=(2000, 8000))
    print(m.peaks[0])
    m.save("figure.pdf")

Keywords are the program's options, with _ for -. `beamcam.settings("map")` lists them.
Seen from behind the array, x is right, y is up and z is ahead, in metres.
"""

from beamcam._commands import check, listen, map, read_array, simulate, spectrum, track
from beamcam._hunting import Event, report, watch
from beamcam._imager import Imager
from beamcam._library import VERSION as __version__
from beamcam._library import Error, SettingError
from beamcam._maps import Map, Peak, Region
from beamcam._notices import Notice, NoticeWarning
from beamcam._results import Check, Sound, Spectrum
from beamcam._settings import Setting, settings

__all__ = [
    "Check",
    "Error",
    "Event",
    "Imager",
    "Map",
    "Notice",
    "NoticeWarning",
    "Peak",
    "Region",
    "Setting",
    "SettingError",
    "Sound",
    "Spectrum",
    "__version__",
    "check",
    "listen",
    "map",
    "read_array",
    "report",
    "settings",
    "simulate",
    "spectrum",
    "track",
    "watch",
]
