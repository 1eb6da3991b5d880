"""What the daemon asks of anything that it is connected to."""

import socket
from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import Any

from forechord.engine.events import Input, Problem

Post = Callable[[Input | Problem, float], None]
Health = Callable[[], Mapping[str, tuple[bool, str]]]


class Port:
    """Every part is optional. All run on the engine's thread, so none may block."""

    due = inf  # when it wants `wake`

    def listeners(self) -> Mapping[type, Callable[[Any], None]]:
        """What to call for each kind of engine output."""
        return {}

    def readers(self) -> Iterable[tuple[socket.socket, Callable[[], None]]]:
        return ()

    def wake(self, now: float) -> None:
        pass

    def health(self) -> Mapping[str, tuple[bool, str]]:
        """Whether each thing that it looks after is well, and a few words on it."""
        return {}

    def close(self) -> None:
        pass
