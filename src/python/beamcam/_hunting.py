"""The commands watch and report."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from beamcam._commands import follow, start
from beamcam._figures import Files
from beamcam._library import ffi, lib, to_bytes, to_text, walk
from beamcam._maps import Map, Peak
from beamcam._monitor import Progress
from beamcam._session import FileName, Input, Session
from beamcam._settings import is_text


class Event(NamedTuple):
    """`time_s` is its onset, and `clock` that as the time of day, or None for a file.

    `place` is one number for the events from one spot. `files` are its take and its picture.
    `map` has its power and its figure until the next event.
    """

    number: int
    time_s: float
    clock: datetime | None
    duration_s: float
    rise_db: float
    peak: Peak | None
    place: int
    files: list[str]
    map: Map


def read_event(found: Any, session: Session) -> Event:
    heard = Map(found.map, Files(session), None)
    return Event(
        found.number,
        found.time_s,
        datetime.fromisoformat(to_text(found.clock)) if found.clock else None,
        found.duration_s,
        found.rise_db,
        heard.peaks[0] if heard.peaks else None,
        found.place,
        [os.fsdecode(ffi.string(path)) for path in walk(found.files)],
        heard,
    )


def watch(
    sound: Input, /, *, progress: Progress = None, **keywords: Any
) -> Generator[Event, None, None]:
    """An Event for each click or rattle. With `output`, a folder, each is saved there too."""
    session = start("watch", sound, None, progress, keywords)
    session.call(lib.bc_session_watch)
    return follow(session, lib.bc_watch_next, read_event)


def report(
    findings: FileName | Sequence[FileName], /, *, progress: Progress = None, **keywords: Any
) -> None:
    """Writes PNGs of maps, and the folders of watches, as one PDF: output="report.pdf"."""
    session = start("report", None, None, progress, keywords)
    paths: Any = [findings] if is_text(findings) else findings
    for path in paths:
        session.call(lib.bc_session_add_input, to_bytes(path))
    session.call(lib.bc_session_report)
