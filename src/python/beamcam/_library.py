"""The toolkit library, which lies beside this file, and its values in Python's forms."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

ffi: Any = import_module("beamcam._ffi").ffi
lib: Any = ffi.dlopen(str(Path(__file__).with_name("libbeamcam-toolkit.so.1")))


class Error(Exception):
    """A failure, with the program's message."""

    __module__ = "beamcam"


class SettingError(Error, ValueError):
    """A wrong keyword, value or shape."""

    __module__ = "beamcam"


def make_error(error: Any) -> Error:
    kind = SettingError if error.status == lib.BC_ERROR_SETTING else Error
    return kind(to_text(error.message))


def to_text(text: Any) -> str:
    return str(ffi.string(text), "utf-8", "replace") if text else ""


def to_bytes(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise SettingError(f"{text!r} holds a null character, which no name or value may")
    return encoded


def walk(items: Any) -> list[Any]:
    """A list that ends with NULL, or is NULL."""
    found: list[Any] = []
    while items and (item := items[len(found)]):
        found.append(item)
    return found


def copy_array(values: Any, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    array = np.empty(shape, dtype)
    ffi.memmove(array, values, array.nbytes)
    return array


VERSION = to_text(lib.bc_version())
