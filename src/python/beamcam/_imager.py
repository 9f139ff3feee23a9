"""A moving map of samples that the caller brings."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from beamcam._figures import PICTURES, Files
from beamcam._library import Error, SettingError, lib
from beamcam._maps import Map, add_voices, read_map
from beamcam._monitor import Progress
from beamcam._numbers import check_rate, describe, to_samples
from beamcam._session import Session

FORMATS = (*PICTURES, ".npy", ".json")


class Imager:
    """A running average over `average` seconds. It needs `array` and `rate`.

    Threads may share one, and then take turns.
    """

    __module__ = "beamcam"

    def __init__(self, *, progress: Progress = False, **keywords: Any) -> None:
        self._is_closed = False
        self._session = Session("imager", progress)
        self._session.configure(keywords)
        self._session.call(lib.bc_session_imager)
        self._rate_hz = self._session.get_rate()

    def push(self, block: ArrayLike) -> None:
        """Takes the next samples, of the shape (frames, channels). Any count of frames will do."""
        samples = to_samples(block, "the block")
        check_rate(block, self._rate_hz)
        with self._session.lock:
            self._check_open()
            self._session.call(lib.bc_session_push, describe(samples))

    def update(self, keep: bool = True) -> Map:
        """The map of all that has been pushed. It can be saved until the next update or `set`.

        With keep=False its `power` is not copied unless it is read before then, which is faster.
        """
        session = self._session
        with session.lock:
            self._check_open()
            session.frame += 1
            result = session.call(lib.bc_session_update)
            files = Files(session, FORMATS)
            frame = read_map(result, files) if keep else Map(result, files, None)
            return add_voices(frame, session.take_sound())

    def set(self, **keywords: Any) -> None:
        """Changes settings such as `band` or `distance`: all, or none. None gives the default."""
        with self._session.lock:
            self._check_open()
            self._session.set(keywords)
            self._session.frame += 1

    def close(self) -> None:
        """Lets the threads and the GPU go. The last map can still be saved."""
        with self._session.lock:
            if not self._is_closed:
                self._session.call(lib.bc_session_finish)
                self._is_closed = True

    def _check_open(self) -> None:
        if self._is_closed:
            raise Error("the imager is closed; make a new one")

    def __enter__(self) -> Imager:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise SettingError("an imager cannot be copied or pickled; make one in each process")
