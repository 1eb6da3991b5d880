"""Keeps the tracebacks of internal errors in a file that a user can send."""

import os
import platform
import sys
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from traceback import format_exception, walk_tb
from typing import BinaryIO

from forechord.ports.port import Port
from forechord.ports.writer import BackgroundWriter

_LARGEST = 2**20  # bytes, after which the file is begun again: small enough to send
_MOST_KINDS = 50  # of fault in one run; the later ones are only consequences


def usual_path() -> Path:
    """In the folder where the system keeps a user's logs."""
    home = Path(os.path.expanduser("~"))
    if sys.platform == "win32":
        folder = Path(os.environ.get("LOCALAPPDATA") or home)
    elif sys.platform == "darwin":
        folder = home / "Library" / "Logs"
    else:
        folder = Path(os.environ.get("XDG_STATE_HOME") or home / ".local" / "state")
    return folder / "forechord" / "errors.log"


class FaultLog(Port):
    """Nothing is opened until the first fault. One that recurs on every beat is written once."""

    def __init__(self) -> None:
        self._path = usual_path()
        self._file: BinaryIO | None = None
        self._writer: BackgroundWriter | None = None
        self._seen: set[object] = set()

    def report(self, error: Exception) -> str:
        """Log it, and return what to tell the user."""
        lines = tuple((frame.f_code, line) for frame, line in walk_tb(error.__traceback__))
        if (kind := (type(error), lines)) not in self._seen and len(self._seen) < _MOST_KINDS:
            self._seen.add(kind)
            if writer := self._writer or self._open():
                writer.write(_entry(error).encode(errors="backslashreplace"))
        if not self._writer or self._writer.failure:
            return f"internal error, please report it: {error!r}"
        return f"internal error, please report it and send {self._path}: {error!r}"

    def _open(self) -> BackgroundWriter | None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            full = self._path.exists() and self._path.stat().st_size > _LARGEST
            self._file = self._path.open("wb" if full else "ab", buffering=0)
        except OSError:
            with suppress(OSError):
                descriptor, name = tempfile.mkstemp(".log", "forechord-errors-")
                self._file, self._path = os.fdopen(descriptor, "ab", buffering=0), Path(name)
        if self._file:
            self._writer = BackgroundWriter(self._file.fileno(), backlog=_MOST_KINDS)
        return self._writer

    def close(self) -> None:
        if self._writer and self._file:
            self._writer.close(1)
            self._file.close()


def _entry(error: Exception) -> str:
    from importlib.metadata import PackageNotFoundError, version  # slow, and seldom needed

    try:
        ours = version("forechord")
    except PackageNotFoundError:
        ours = "from source"
    heading = (
        f"{datetime.now():%Y-%m-%d %H:%M:%S} forechord {ours}, "
        f"Python {platform.python_version()} on {sys.platform}"
    )
    return f"{heading}\n{''.join(format_exception(error))}\n"
