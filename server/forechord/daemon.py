"""The daemon's loop: one thread that waits on every port, runs the engine, and works ahead."""

import ctypes
import gc
import signal
import socket
import sys
from collections import defaultdict
from collections.abc import Callable
from math import inf
from select import select
from time import perf_counter
from typing import Any, TypeVar

from forechord.assembly import Parts
from forechord.engine.events import Input, Output, Problem, Wake
from forechord.engine.settings import Settings
from forechord.ports.mailbox import Mailbox
from forechord.ports.port import Port

P = TypeVar("P", bound=Port)
_STATUS_EVERY = 1.0
_LULL = 0.004  # seconds of quiet before working ahead: a sender in a hurry is not helped by it
_LAST_CALL = 0.003  # seconds before a beat: one more answer then also warms the caches for it
_SETTLING_IN = 0.05
_ERRORS_AT_ONCE, _ERRORS_A_SECOND = 20, 5
_WAKE = Wake()


def _return_spare_memory() -> None:
    """Unpacking the models leaves a third as much again in glibc's free lists."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Daemon:
    def __init__(self, parts: Parts, settings: Settings) -> None:
        self._listeners: defaultdict[type, list[Callable[[Any], None]]] = defaultdict(list)
        self._readers: dict[socket.socket, Callable[[], None]] = {}
        self.ports: list[Port] = []
        self.engine = parts.engine(settings, self._emit)
        self.mailbox = self.add(Mailbox())
        self.record: Callable[[Input, float], None] | None = None
        self._prepare_at, self._status_at = inf, 0.0
        self._errors_left, self._errors_dropped = _ERRORS_AT_ONCE, 0
        self._running = True
        # Done in the first idle moments, so that start-up does not wait for them.
        self._chores: list[Callable[[], object]] = [
            gc.freeze,
            _return_spare_memory,
            parts.melody,
            parts.keys,
        ]

    def add(self, port: P) -> P:
        """Ports hear each output in the order in which they were added."""
        self.ports.append(port)
        for kind, listener in port.listeners().items():
            self._listeners[kind].append(listener)
        self._readers.update(port.readers())
        return port

    def health(self) -> dict[str, tuple[bool, str]]:
        return {name: state for port in self.ports for name, state in port.health().items()}

    def post(self, event: Input | Problem, time: float) -> None:
        if isinstance(event, Problem):
            self._emit(event)
            return
        try:
            self.engine.handle(event, time)
        finally:
            self._prepare_at = time + _LULL
            if self.record:
                self.record(event, time)

    def _emit(self, output: Output) -> None:
        kind = type(output)
        if kind is Problem:
            if not self._errors_left:
                self._errors_dropped += 1
                return
            self._errors_left -= 1
        for listener in self._listeners[kind]:
            try:
                listener(output)
            except Exception as error:  # nothing stops the beat
                if kind is not Problem:
                    self._fault(error)

    def _fault(self, error: Exception) -> None:
        self._emit(Problem(f"internal error, please report it: {error!r}"))

    def stop(self, *_: object) -> None:
        self._running = False

    def stop_on_signals(self) -> None:
        signal.set_wakeup_fd(self.mailbox.bell.fileno(), warn_on_full_buffer=False)
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
            if number := getattr(signal, name, None):
                under_nohup = name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
                signal.signal(number, signal.SIG_IGN if under_nohup else self.stop)

    def run(self) -> None:
        # Reference counts free all that a beat makes. Cycles are rare, and swept in `_each_second`.
        gc.freeze()
        gc.disable()
        self.post(_WAKE, perf_counter())
        self._prepare_at += _SETTLING_IN
        readers, sockets = self._readers, list(self._readers)
        while self._running:
            due = min(
                self.engine.due,
                self._prepare_at,
                self._status_at,
                *[port.due for port in self.ports],
            )
            ready = select(sockets, (), (), max(due - perf_counter(), 0))[0]
            try:
                for receiver in ready:
                    readers[receiver]()
                if (now := perf_counter()) >= due:
                    self._run_timers(now, idle=not ready)
            except Exception as error:  # nothing stops the beat
                self._fault(error)

    def _run_timers(self, now: float, idle: bool) -> None:
        if self.engine.due <= now:
            self.post(_WAKE, now)
            return
        for port in self.ports:
            if port.due <= now:
                port.due = inf
                port.wake(now)
        if self._status_at <= now:
            self._each_second(now)
        if idle and self._prepare_at <= now:
            self._prepare_at = inf
            last_call = self.engine.next_beat - _LAST_CALL
            if self.engine.prepare(now >= last_call):
                self._prepare_at = now
            elif self._chores:
                self._chores.pop()()
                self._prepare_at = now
            elif now < last_call:
                self._prepare_at = last_call

    def _each_second(self, now: float) -> None:
        self._status_at = now + _STATUS_EVERY
        self._errors_left = min(self._errors_left + _ERRORS_A_SECOND, _ERRORS_AT_ONCE)
        if dropped := self._errors_dropped:
            self._errors_dropped = 0
            self._emit(Problem(f"{dropped} more errors were not shown"))
        self._emit(self.engine.status)
        gc.collect()

    def close(self) -> None:
        for port in reversed(self.ports):
            port.close()
