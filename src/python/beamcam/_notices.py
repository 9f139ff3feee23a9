"""Reasons to doubt a result."""

from __future__ import annotations

import sys
import warnings
from typing import Any, NamedTuple

from beamcam._library import to_text, walk


class Notice(NamedTuple):
    """`code` is the same in every release. Channels count from 1, as in the keywords."""

    code: str
    text: str
    channels: tuple[int, ...]
    remedy: str


class NoticeWarning(UserWarning):
    """How a notice reaches `warnings`. Its text begins with the code, so a filter can name that."""

    __module__ = "beamcam"


def read_notice(notice: Any) -> Notice:
    channels = tuple(notice.channels[i] + 1 for i in range(notice.n_channels))
    return Notice(to_text(notice.code), to_text(notice.text), channels, to_text(notice.remedy))


def read_notices(notices: Any) -> list[Notice]:
    return [read_notice(notice) for notice in walk(notices)]


def warn_caller(text: str, category: type[Warning]) -> None:
    """Blames the first line outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, category, stacklevel=level)


def warn(notice: Notice) -> None:
    warn_caller(f"{notice.code}: {notice.text}", NoticeWarning)
