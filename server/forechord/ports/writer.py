"""Writes to a file or terminal from another thread, so that a stalled one never delays a beat."""

import os
import threading
from queue import Full, Queue


class BackgroundWriter:
    """The thread only sleeps or waits on the system, so it never holds the interpreter."""

    def __init__(self, descriptor: int, backlog: int) -> None:
        self._descriptor = descriptor
        self._queue: Queue[bytes | None] = Queue(backlog)
        self.failure = ""
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def write(self, data: bytes) -> bool:
        """False if the backlog is full, and this was dropped."""
        try:
            self._queue.put_nowait(data)
        except Full:
            return False
        return True

    def _drain(self) -> None:
        while (data := self._queue.get()) is not None:
            try:
                while data and not self.failure:
                    data = data[os.write(self._descriptor, data) :]
            except OSError as error:
                self.failure = error.strerror or str(error)

    def close(self, patience: float) -> None:
        try:
            self._queue.put(None, timeout=patience)
        except Full:
            return
        self._thread.join(patience)
