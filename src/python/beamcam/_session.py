"""A session of the toolkit: its settings, its input, and calls that raise."""

from __future__ import annotations

import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike

from beamcam._library import Error, SettingError, ffi, lib, make_error, to_bytes
from beamcam._monitor import MONITOR, Call, Display, Progress, current
from beamcam._notices import warn
from beamcam._numbers import check_rate, describe, to_array, to_samples
from beamcam._settings import find_row, is_sequence, is_text, write_options, write_pairs

FileName = Union[str, os.PathLike[str]]
Input = Union[FileName, Sequence[FileName], ArrayLike]


class Session:
    pointer: Any = None

    def __init__(self, command: str, progress: Progress) -> None:
        error = ffi.new("bc_error *")
        self.pointer = lib.bc_session_create(command.encode(), error)
        if not self.pointer:
            raise make_error(error)
        self.command, self.display = command, Display(progress)
        self.lock = threading.RLock()
        self.is_busy = False
        self.borrowed: object = None  # the input, which the library reads where it lies
        self.sound = bytearray()  # that the library has given, and nobody has taken yet
        self.frame = 0  # counts the results, of which the library keeps only the last
        self.call(lib.bc_session_monitor, MONITOR)

    def __del__(self, destroy: Any = lib.bc_session_destroy) -> None:
        """In a cycle of references, other objects may still use the session after this."""
        pointer, self.pointer = self.pointer, None
        if pointer:
            destroy(pointer)

    def stop(self) -> None:
        if self.pointer:
            lib.bc_session_stop(self.pointer)

    def call(self, function: Any, *arguments: Any) -> Any:
        return self.watch(function, *arguments)[0]

    def watch(self, function: Any, *arguments: Any) -> tuple[Any, Call]:
        """Calls a function that takes the session first and an error last, without the GIL."""
        error, call, outer = ffi.new("bc_error *"), Call(self.display, self.sound), current.call
        with self.lock:
            if not self.pointer:
                raise Error("this object has been collected as garbage; make a new one")
            if self.is_busy:
                raise Error(
                    "the imager is at work; a progress function or a signal handler must not use it"
                )
            try:
                self.is_busy, current.call = True, call
                result = function(self.pointer, *arguments, error)
            finally:
                self.is_busy, current.call = False, outer
                if call.notices or not self.display.spans_calls:
                    self.display.clear()
        if call.failure:
            raise call.failure
        for notice in call.notices:
            warn(notice)
        if error.status != lib.BC_OK and (not result or result == -1):
            raise make_error(error)
        return result, call

    def take_sound(self) -> bytearray:
        sound, self.sound = self.sound, bytearray()
        return sound

    def set(self, keywords: Mapping[str, Any]) -> None:
        """All apply, or none does."""
        texts = [
            ffi.NULL if text is None else ffi.new("char[]", text)
            for pair in write_pairs(self.command, keywords)
            for text in pair
        ]
        self.call(lib.bc_session_set_all, [*texts, ffi.NULL])

    def configure(self, keywords: Mapping[str, Any]) -> None:
        """Option files come first, so that keywords win."""
        keywords = dict(keywords)
        files: Any = keywords.pop("options", None) or []
        for path in [files] if is_text(files) else files:
            self.read_option(b"@" + to_bytes(path))
        if is_sequence(keywords.get("array")):
            positions = to_array(keywords.pop("array"), "array")
            self.call(lib.bc_session_set_positions, describe(positions))
        for keyword, value in keywords.items():
            row = find_row(self.command, keyword)
            if keyword in ("points", "travel_times") and is_sequence(value):
                keywords[keyword] = self.make_path(keyword + ".npy")
                np.save(keywords[keyword], to_array(value, keyword))
            elif keyword == "subtract" and is_sequence(value):
                keywords[keyword] = self.make_path("subtract.npy")
                np.save(keywords[keyword], to_array(value, keyword, "biufc"))
            elif row.form == "FILE" and not row.repeats and is_sequence(value):
                keywords[keyword] = self.write_table(keyword, value)
        for keyword, value in keywords.items():
            if value is not None:
                self.type_keyword(keyword, value)

    def type_keyword(self, keyword: str, value: Any) -> None:
        """As on the command line, so that one with no effect gets its notice."""
        row = find_row(self.command, keyword)
        if row.repeats:
            self.set({keyword: None})
        for word in write_options(row, value):
            self.read_option(word)

    def read_option(self, word: bytes) -> None:
        self.call(lib.bc_session_read_option, 1, [ffi.new("char[]", word)])

    def make_path(self, name: str) -> str:
        """For a file that lasts as long as the session."""
        folder = tempfile.mkdtemp(prefix="beamcam-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return os.path.join(folder, name)

    def write_table(self, keyword: str, values: Any) -> str:
        """Numbers in place of a text file. An empty row parts several tables."""
        tables = list(values)
        if not tables or to_array(tables[0], keyword).ndim < 2:
            tables = [tables]
        with open(self.make_path(keyword), "w") as file:
            for table in tables:
                rows = to_array(table, keyword)
                if rows.ndim > 2:
                    raise SettingError(
                        f"{keyword} has the shape {rows.shape}; give rows of numbers"
                    )
                np.savetxt(file, rows, "%.17g", footer="\n", comments="")
        return file.name

    def set_input(self, sound: Input, rate: Any) -> None:
        if is_text(sound) or (
            isinstance(sound, (list, tuple)) and sound and all(map(is_text, sound))
        ):
            paths: Any = [sound] if is_text(sound) else sound
            for path in paths:
                self.call(lib.bc_session_add_input, to_bytes(path))
            return
        samples = to_samples(sound, "the sound")
        if rate is not None:
            check_rate(sound, self.get_rate())
        self.borrowed = samples
        own_rate_hz = getattr(sound, "rate_hz", None)
        self.call(lib.bc_session_set_samples, describe(samples), own_rate_hz or 0)

    def get_rate(self) -> float:
        return float(ffi.string(self.call(lib.bc_session_get, b"rate", 0)))

    def set_matrices(self, csm: ArrayLike) -> None:
        matrices = to_array(csm, "csm", "biufc")
        self.borrowed = matrices
        self.call(lib.bc_session_set_matrices, describe(matrices))

    def forget_input(self) -> None:
        """Once its job has ended, so that a result does not keep the samples alive."""
        self.borrowed = None
