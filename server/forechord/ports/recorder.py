"""Records every input. Lines are made between beats, and written from another thread."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from math import inf
from pathlib import Path
from typing import Any, BinaryIO

from forechord.engine.events import Input, Problem
from forechord.errors import ForechordError
from forechord.formats.recording import event_line, header_line
from forechord.ports.port import Port, Post
from forechord.ports.writer import BackgroundWriter

_SOON = 0.025  # seconds: clear of the beat that has just been answered


class Recorder(Port):
    def __init__(self, path: Path, settings: Mapping[str, Any], post: Post) -> None:
        self.path, self._file = _new_take(path)
        self._writer, self._post = BackgroundWriter(self._file.fileno(), backlog=20_000), post
        self._header = header_line(settings)
        self._writer.write(self._header)
        self._pending: list[tuple[float, Input]] = []
        self._failure = ""

    def record(self, event: Input, time: float) -> None:
        if not self._pending:
            self.due = time + _SOON
        self._pending.append((time, event))

    def wake(self, now: float) -> None:
        pending, self._pending, self.due = self._pending, [], inf
        if self._failure:
            return
        taken = self._writer.write(b"".join(event_line(*item) for item in pending))
        if failure := self._writer.failure or ("" if taken else "the disk is not keeping up"):
            self._failure = failure
            self._post(Problem(f"recording to {self.path} has stopped: {failure}"), now)

    def health(self) -> Mapping[str, tuple[bool, str]]:
        return {"Recording": (not self._failure, self._failure or "on")}

    def close(self) -> None:
        self.wake(0)
        self._writer.close(5)
        has_header = self._file.tell() >= len(self._header)
        self._file.close()
        if not has_header:  # the disk was full from the start, so this is no recording
            self.path.unlink(missing_ok=True)


def _new_take(path: Path) -> tuple[Path, BinaryIO]:
    """`take.jsonl`, else `take-2.jsonl`: restarting at a gig must neither fail nor overwrite."""
    take, numbers = path, count(2)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        while True:
            with suppress(FileExistsError):
                return take, take.open("xb", buffering=0)
            take = path.with_stem(f"{path.stem}-{next(numbers)}")
    except OSError as error:
        raise ForechordError(
            f"cannot record to {take}: {error.strerror}; choose another file"
        ) from error
