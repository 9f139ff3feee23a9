"""Keywords as the texts of options. All that is known of them comes from the library's table."""

from __future__ import annotations

import difflib
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from beamcam._library import SettingError, lib, to_bytes, to_text


class Setting(NamedTuple):
    """`form` is that of the option's text, and is empty for a switch."""

    keyword: str
    form: str
    default: str
    help: str
    repeats: bool


def read_table() -> Iterator[Setting]:
    for row in itertools.takewhile(bool, map(lib.bc_setting_describe, itertools.count())):
        if row.name:
            keyword = to_text(row.name).replace("-", "_")
            form, default = to_text(row.form), to_text(row.fallback)
            yield Setting(keyword, form, default, to_text(row.help), row.repeats)


TABLE = {row.keyword: row for row in read_table()}


def to_option(keyword: str) -> bytes:
    return to_bytes(keyword.replace("_", "-"))


def settings(command: str | Callable[..., object]) -> list[Setting]:
    """The keywords of a function, such as `beamcam.map`, or of its name."""
    command = command if isinstance(command, str) else command.__name__
    name = to_bytes("array" if command == "read_array" else command.lower())
    rows = [row for row in TABLE.values() if lib.bc_setting_applies(to_option(row.keyword), name)]
    if not rows:
        raise SettingError(f"'{command}' has no settings; give a name such as map or Imager")
    return rows


def is_text(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not is_text(value)


def flatten(value: Any) -> list[str]:
    if is_sequence(value):
        return [text for item in value for text in flatten(item)]
    return [os.fsdecode(value) if is_text(value) else str(value)]


def find_separators(row: Setting) -> list[str]:
    """Those between the numbers of a form such as [NAME=]X0:X1,Y0:Y1 or WxH."""
    return re.findall(r"[:,]|x(?=[A-Z])", row.form.split("|")[0])


def count_numbers(row: Setting) -> set[int]:
    """A form such as X,Y[,Z] has two counts."""
    needed = row._replace(form=re.sub(r"\[[,x][^]]*\]$", "", row.form))
    return {len(find_separators(row)) + 1, len(find_separators(needed)) + 1}


def is_shape(items: list[Any]) -> bool:
    """Such as ("circle", x, y, r) or ("poly", corners)."""
    return len(items) > 1 and isinstance(items[0], str) and items[0] in ("circle", "poly")


def write_value(row: Setting, value: Any) -> str:
    if not row.form and isinstance(value, (bool, np.bool_)):
        return "on" if value else "off"
    parts, separators = flatten(value), find_separators(row)
    if is_shape(parts):
        separators = [":", *([",", ":"] if parts[0] == "poly" else [","]) * len(parts)]
    elif len(parts) not in count_numbers(row):
        return ",".join(parts) if parts else "none"
    return "".join(a + b for a, b in zip(["", *separators], parts))


def write_values(row: Setting, value: Any) -> list[str]:
    """One text, or several for a setting that repeats."""
    if row.repeats and isinstance(value, Mapping):
        return [f"{name}={write_value(row, item)}" for name, item in value.items()]
    if not row.repeats or not is_sequence(value):
        return [write_value(row, value)]
    items = list(value)
    has_texts = any(is_text(item) for item in items)
    is_one = (
        is_shape(items)
        or not all(is_text(item) or is_sequence(item) for item in items)
        or (not has_texts and len(flatten(items)) in count_numbers(row))
    )
    return [write_value(row, item) for item in ([items] if is_one else items)]


def write_options(row: Setting, value: Any) -> list[bytes]:
    """The words of a command line."""
    name, texts = to_option(row.keyword), write_values(row, value)
    if row.form:
        return [b"--" + name + b"=" + to_bytes(text) for text in texts]
    if texts[0] not in ("on", "off"):
        raise SettingError(f"{row.keyword} is {value!r}; give True or False")
    return [(b"--" if texts[0] == "on" else b"--no-") + name]


def find_row(command: str, keyword: str) -> Setting:
    if keyword in TABLE and lib.bc_setting_applies(to_option(keyword), command.encode()):
        return TABLE[keyword]
    known = [row.keyword for row in settings(command)]
    close = difflib.get_close_matches(keyword, known, 1, cutoff=0.75)
    close = close or [word for word in keyword.split("_") if word in known]
    hint = f"did you mean {close[0]}?" if close else f'beamcam.settings("{command}") lists them'
    raise SettingError(f"{command} has no keyword {keyword}; {hint}")


def write_pairs(command: str, keywords: Mapping[str, Any]) -> list[tuple[bytes, bytes | None]]:
    """For bc_session_set_all. No text brings the default back."""
    pairs: list[tuple[bytes, bytes | None]] = []
    for keyword, value in keywords.items():
        row = find_row(command, keyword)
        texts = [] if value is None else write_values(row, value)
        pairs += [(to_option(keyword), to_bytes(text)) for text in texts] or [
            (to_option(keyword), None)
        ]
    return pairs
