"""Sends each forecast to an agent as its scenario."""

import re
import socket
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

from forechord.engine import events
from forechord.errors import ForechordError, quoted
from forechord.ports import udp
from forechord.ports.dicy2.memory import Slice, sounds_of
from forechord.ports.dicy2.scenario import Vocabulary, query
from forechord.ports.dicy2.session import SERVER, Session
from forechord.ports.osc_packets import decode, encode
from forechord.ports.port import Port, Post

_EVERY_KEY = 7  # a range of 6 misses the tritone
_REMIND = 16  # beats: with no replies, we cannot tell when the agent was made anew
_QUERY_TIME = 0.04  # seconds that the server may need
_EVENT = re.compile(r"e(?P<index>\d{1,6})(?: (?P<shift>-?\d{1,2}))?")


class AgentOptions(NamedTuple):
    server: udp.Address
    name: str
    replies: udp.Address | None
    unsure: str
    unsure_below: float


class Agent(Port):
    def __init__(
        self,
        options: AgentOptions,
        vocabulary: Vocabulary,
        memory: Sequence[int],
        post: Post,
        slices: Sequence[Slice] = (),
    ) -> None:
        """`memory` has each event's label. Given `slices` too, it posts the partner's plans."""
        self._slices = slices
        self._address = "/" + options.name.removeprefix("/")
        if not re.fullmatch(r"/[\w.-]+", self._address, re.ASCII) or self._address == SERVER:
            raise ForechordError(
                f"cannot use the agent name {quoted(options.name)}; use letters and digits"
            )
        self._options, self._vocabulary, self._post = options, vocabulary, post
        self._sender = udp.Sender(options.server)
        self._sockets = udp.listen(options.replies, "--dicy2-replies") if options.replies else []
        self._session = (
            Session(self._address, vocabulary, memory, self._send, self._report)
            if self._sockets
            else None
        )
        self._must_wait = bool(memory)
        self._beat_time, self._period = 0.0, 0.5
        self._sent: list[str | int] = []
        self._queries = self._generation = 0
        self._beats: dict[str, int] = {}  # of the queries that may still be answered
        self.plan: dict[int, tuple[int, int] | None] = {}  # beat: event, transposition
        self.due = 0.0 if self._session else self.due

    def listeners(self) -> Mapping[type, Callable[[Any], None]]:
        return {
            events.Forecast: self._forecast,
            events.Heard: self._heard,
            events.Cleared: self._cleared,
        }

    def readers(self) -> Iterable[tuple[socket.socket, Callable[[], None]]]:
        return [(receiver, partial(self._read, receiver)) for receiver in self._sockets]

    def _send(self, *message: Any) -> None:
        self._sender.send(encode(*message))

    def _report(self, text: str) -> None:
        self._post(events.Problem(text), perf_counter())

    def _forecast(self, forecast: events.Forecast) -> None:
        session, now, beat = self._session, perf_counter(), forecast.beat
        if beat < 0 or (
            session and not session.ready and (self._must_wait or session.state == "no such agent")
        ):
            return
        address = session.address if session else self._address
        scenario = query(
            self._vocabulary, forecast, self._options.unsure, self._options.unsure_below
        )
        if forecast.revision == 0:
            self._beat_time = now
            generation = session.generation if session else 0
            if self._vocabulary.transposes and (
                beat % _REMIND == 0 or not self._queries or generation != self._generation
            ):
                self._send(address, "set_delta_transformation", _EVERY_KEY)
            self._generation = generation
            self._send(address, "set_performance_time", beat)
            self.plan = {at: event for at, event in self.plan.items() if at >= beat}
            self._beats = {name: at for name, at in self._beats.items() if at >= beat - 8}
        elif scenario == self._sent or now + _QUERY_TIME > self._beat_time + self._period:
            return
        self._queries += 1
        name, self._sent = f"beat{beat}_{self._queries}", scenario
        self._beats[name] = beat
        self._send(address, "query", name, 1, "relative", *scenario)

    def _heard(self, heard: events.Heard) -> None:
        self._period = heard.period

    def _cleared(self, cleared: events.Cleared) -> None:
        if cleared.cause is events.Cause.RESET:
            self.plan, self._beats = {}, {}

    def _read(self, receiver: socket.socket) -> None:
        assert self._session
        with suppress(ForechordError):
            for address, words in decode(udp.receive(receiver) or b""):
                if (
                    address == self._session.address
                    and words[:1] == ["query_result_iterative"]
                    and len(words) == 5
                ):
                    self._planned(*words[1:])
                self._session.reply(address, words, perf_counter())

    def _planned(self, name: Any, step: Any, _: Any, content: Any) -> None:
        if str(name) not in self._beats or not isinstance(step, int):
            return
        beat, found = self._beats[str(name)] + step, _EVENT.fullmatch(str(content))
        event = (int(found["index"]), int(found["shift"] or 0)) if found else None
        if self._slices and event != self.plan.get(beat):
            sounds = sounds_of(self._slices, *event) if event else ()
            self._post(events.Plan(beat, sounds), perf_counter())
        self.plan[beat] = event

    def wake(self, now: float) -> None:
        assert self._session
        self.due = now + 1
        self._session.poll(now)

    def health(self) -> Mapping[str, tuple[bool, str]]:
        return {
            "Agent": (self._session.ready, self._session.state)
            if self._session
            else (True, "send only")
        }

    def close(self) -> None:
        if self._session:
            self._session.close()
        for receiver in self._sockets:
            receiver.close()
        self._sender.close()
