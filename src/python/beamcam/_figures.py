"""A result's files, which the library draws and writes."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from beamcam._library import Error, SettingError, ffi, lib, to_bytes
from beamcam._session import FileName, Session

PICTURES = (".png", ".svg", ".pdf")


class Files:
    """Those of a session's present result. They can be made until it has a newer one."""

    def __init__(self, session: Session, pickled_formats: tuple[str, ...] = ()) -> None:
        self.session, self.frame, self.pickled_formats = session, session.frame, pickled_formats

    def is_present(self) -> bool:
        return self.frame == self.session.frame

    def call(self, function: Any, *arguments: Any) -> Any:
        if not self.is_present():
            raise Error(
                "the library keeps only its newest frame, and this is an older one; save a frame, "
                "or read its power, before the next is made"
            )
        return self.session.call(function, *arguments)

    def save(self, path: FileName) -> None:
        with self.session.lock:
            self.call(lib.bc_session_save, to_bytes(path))

    def to_bytes(self, extension: str) -> bytes:
        size = ffi.new("size_t *")
        with self.session.lock:
            return bytes(
                ffi.buffer(self.call(lib.bc_session_bytes, to_bytes(extension), size), size[0])
            )

    def draw(self) -> bytes | None:
        return (
            self.to_bytes(".png") if self.is_present() and ".png" in self.pickled_formats else None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        formats = self.pickled_formats if self.is_present() else ()
        return StoredFiles, ({extension: self.to_bytes(extension) for extension in formats},)


class StoredFiles:
    """What a pickle keeps of them, so that a worker's result can be saved by another process."""

    def __init__(self, contents: dict[str, bytes]) -> None:
        self.contents = contents

    def save(self, path: FileName) -> None:
        content = self.to_bytes(os.path.splitext(path)[1])
        try:
            Path(path).write_bytes(content)
        except OSError as error:
            raise Error(f"cannot write {path}: {error.strerror}") from None

    def to_bytes(self, extension: str) -> bytes:
        if extension.lower() not in self.contents:
            kept = ", ".join(self.contents)
            raise SettingError(
                f"this pickled result has no '{extension}'; it has {kept}"
                if kept
                else "a band, or a pickled frame, has no files of its own; save the whole result, "
                'map the band alone as with band="third:5000", or use plot() or power'
            )
        return self.contents[extension.lower()]

    def draw(self) -> bytes | None:
        return self.contents.get(".png")


class Figure:
    """A result that can be saved, and shows itself in a notebook."""

    _files: Files | StoredFiles

    def save(self, path: FileName) -> None:
        """Writes the file that the program's -o would. The extension is the format."""
        self._files.save(path)

    def to_bytes(self, extension: str) -> bytes:
        """The same file in memory, for an extension such as ".svg"."""
        return self._files.to_bytes("." + extension.lstrip("."))

    def _repr_png_(self) -> bytes | None:
        return self._files.draw()
