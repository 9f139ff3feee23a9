"""What the library tells Python while it works: progress, notices, messages and sound.

It calls back on the caller's thread. That is also where Python runs its signal handlers, so Ctrl-C
arrives as an exception in a callback, which then stops the job.
"""

from __future__ import annotations

import logging
import math
import sys
import threading
import time
from typing import Any, Callable, Optional, Union

from beamcam._library import ffi, to_text
from beamcam._notices import Notice, read_notice

Progress = Union[bool, Callable[[str, Optional[float]], object], None]

QUIET_S = 0.5  # shorter work shows no progress
# Each call waits for the GIL, which another busy thread gives up only every 5 ms.
INTERVAL_S = 0.05


class Display:
    """A session's progress: for the user's function, or as a line that is written over."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.started_s = time.monotonic()
        self.width = 0
        self.spans_calls = False  # as a track's does

    def report(self, task: str, share: float) -> None:
        if callable(self.progress):
            self.progress(task, None if math.isnan(share) else share)
        elif time.monotonic() - self.started_s > QUIET_S and self.is_shown():
            self.show(f"beamcam: {task}" + ("" if math.isnan(share) else f" {share:.0%}"))

    def is_shown(self) -> bool:
        if self.progress is None:
            # On a terminal, the line would get between what the user prints of each frame.
            if self.spans_calls and sys.stdout is not None and sys.stdout.isatty():
                return False
            return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        return bool(self.progress)

    def show(self, line: str) -> None:
        print("\r" + line.ljust(self.width), end="" if line else "\r", file=sys.stderr, flush=True)
        self.width = len(line)

    def clear(self) -> None:
        if self.width > 0:
            self.show("")


class Call:
    """What one call into the library has been told."""

    def __init__(self, display: Display, sound: bytearray) -> None:
        self.display = display
        self.failure: BaseException | None = None
        self.notices: list[Notice] = []
        self.sound = sound
        self.n_channels, self.rate_hz = 1, 0.0
        if not display.spans_calls:
            display.started_s = time.monotonic()


class Current(threading.local):
    call: Call | None = None


current = Current()


def keep_failure(kind: object, failure: BaseException, traceback: object) -> None:
    if current.call:
        current.call.failure = failure


def hear_progress(context: Any, progress: Any) -> bool:
    if current.call and not current.call.failure:
        current.call.display.report(to_text(progress.task), progress.share)
    return not (current.call and current.call.failure)


def hear_notice(context: Any, notice: Any) -> None:
    if current.call:
        current.call.notices.append(read_notice(notice))


def hear_message(context: Any, text: Any) -> None:
    logging.getLogger("beamcam").info("%s", to_text(text))


def hear_sound(context: Any, samples: Any, n_frames: int, n_channels: int, rate_hz: float) -> bool:
    if current.call:
        current.call.sound += ffi.buffer(samples, n_frames * n_channels * ffi.sizeof("float"))
        current.call.n_channels, current.call.rate_hz = n_channels, rate_hz
    return not (current.call and current.call.failure)


FIELDS = dict(ffi.typeof("bc_monitor").fields)
HEARERS = {
    "progress": hear_progress,
    "notice": hear_notice,
    "message": hear_message,
    "sound": hear_sound,
}
# After an exception a callback returns false.
CALLBACKS = {
    name: ffi.callback(FIELDS[name].type, hearer, onerror=keep_failure)
    for name, hearer in HEARERS.items()
}
MONITOR = ffi.new(
    "bc_monitor *", {"size": ffi.sizeof("bc_monitor"), "interval_s": INTERVAL_S, **CALLBACKS}
)
