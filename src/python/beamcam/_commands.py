"""The program's commands as functions.

Each takes that command's options as keywords. Two more are Python's own: `options` names option
files, and `progress` is True, False, or a function of the task and the share that is done.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beamcam._figures import PICTURES, Files
from beamcam._library import SettingError, copy_array, lib, to_text
from beamcam._maps import Map, add_voices, read_map
from beamcam._monitor import Progress
from beamcam._notices import read_notices
from beamcam._results import Check, Sound, Spectrum, make_sound
from beamcam._session import FileName, Input, Session

Item = TypeVar("Item")


def start(
    command: str,
    sound: Input | None,
    csm: ArrayLike | None,
    progress: Progress,
    keywords: dict[str, Any],
) -> Session:
    session = Session(command, progress)
    session.configure(keywords)
    if sound is not None and csm is not None:
        raise SettingError("there are both a sound and csm; give one of them")
    if sound is not None:
        session.set_input(sound, keywords.get("rate"))
    if csm is not None:
        session.set_matrices(csm)
    return session


def map(
    sound: Input | None = None,
    /,
    *,
    csm: ArrayLike | None = None,
    progress: Progress = None,
    **keywords: Any,
) -> Map:
    """One map, averaged over the sound.

    The sound is a file, a list of files whose channels are joined, or samples of the shape
    (frames, channels) with `rate`. In its place, `csm` takes cross-spectral matrices of the shape
    (F, M, M), with `frequencies`. `array` is a preset, a file, or positions of the shape (M, 3).
    `points`, `travel_times` and `subtract` take numbers too, in place of their files.
    """
    session = start("map", sound, csm, progress, keywords)
    result = session.call(lib.bc_session_map)
    session.forget_input()
    return read_map(result, Files(session, (*PICTURES, ".npy", ".json")))


def spectrum(
    sound: Input | None = None,
    /,
    *,
    csm: ArrayLike | None = None,
    progress: Progress = None,
    **keywords: Any,
) -> Spectrum:
    """The levels of `region` and `at` against frequency: region={"fan": (0, 0.3, 0, 0.2)}."""
    session = start("spectrum", sound, csm, progress, keywords)
    result = session.call(lib.bc_session_spectrum)
    session.forget_input()
    return Spectrum(result, Files(session, (*PICTURES, ".csv")))


def check(sound: Input, /, *, progress: Progress = None, **keywords: Any) -> Check:
    """Finds dead, inverted and swapped channels and, with `aim`, a mirrored or turned array."""
    session = start("check", sound, None, progress, keywords)
    result = session.call(lib.bc_session_check)
    notices = read_notices(lib.bc_session_notices(session.pointer)) + read_notices(result.doubts)
    return Check(to_text(result.summary), read_notices(result.faults), notices, result.is_judged)


def track(
    sound: Input, /, *, progress: Progress = None, **keywords: Any
) -> Generator[Map, None, None]:
    """A Map for each frame of a running average. The sound may be live, such as "alsa:auto".

    With talkers=True, its peaks are those who speak, and it has their `voices` in place of a map.
    """
    session = start("track", sound, None, progress, keywords)
    session.call(lib.bc_session_track)

    def read(frame: Any, _: Session) -> Map:
        return add_voices(Map(frame, Files(session), None), session.take_sound())

    return follow(session, lib.bc_track_next, read)


def follow(
    session: Session, next_result: Any, read: Callable[[Any, Session], Item]
) -> Generator[Item, None, None]:
    session.display.spans_calls = True
    try:
        while True:
            with session.lock:
                session.frame += 1
                result = session.call(next_result)
                if not result:
                    return
                item = read(result, session)
            yield item
    finally:
        with session.lock:
            session.frame += 1
            session.display.clear()
            session.stop()
            session.forget_input()


def gather_sound(session: Session, function: Any) -> tuple[NDArray[np.float32], float]:
    call = session.watch(function)[1]
    samples = np.frombuffer(session.take_sound(), np.float32)
    return samples.reshape(-1, call.n_channels), call.rate_hz


def listen(sound: Input, /, *, progress: Progress = None, **keywords: Any) -> Sound:
    """The sound of the point `at`, of the shape (frames,)."""
    samples, rate_hz = gather_sound(
        start("listen", sound, None, progress, keywords), lib.bc_session_listen
    )
    return make_sound(samples[:, 0], rate_hz)


def simulate(*, progress: Progress = None, **keywords: Any) -> Sound:
    """What `array` hears of `source` and `noise`, in pascals, of the shape (frames, channels)."""
    return make_sound(
        *gather_sound(start("simulate", None, None, progress, keywords), lib.bc_session_simulate)
    )


def read_array(array: FileName | ArrayLike, /, **keywords: Any) -> NDArray[np.float64]:
    """The microphones' positions in metres, (M, 3), after `unit`, `mirror` and so on."""
    session = start("array", None, None, False, {**keywords, "array": array})
    result = session.call(lib.bc_session_array)
    return copy_array(result.positions_m, (result.info.n_mics, 3), np.float64)
