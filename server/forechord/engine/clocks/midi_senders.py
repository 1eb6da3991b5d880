"""Which of several MIDI inputs is listened to for the time. Many keyboards tick all day."""

from dataclasses import dataclass
from math import inf

_GONE = 1.0  # seconds without a tick: eight of them at the slowest tempo
_ONLY_STARTS = 0.5  # seconds after a Start by which its sender would have ticked, if it does
_MOST_SENDERS = 64


@dataclass(slots=True)
class _Sender:
    ticked_at: float = -inf
    overruled: bool = False  # this run of its ticks has lost to another clock
    passed_over: int = 0  # ticks since another sender's Start


class MidiSenders:
    def __init__(self) -> None:
        self._senders: dict[str, _Sender] = {}
        self.ticker: str | None = None  # whose ticks count
        self.starter: str | None = None  # whose Start or Continue is in force
        self._started_at = -inf

    def _sender(self, source: str) -> _Sender:
        if source not in self._senders:
            if len(self._senders) >= _MOST_SENDERS:
                self._senders.clear()
            self._senders[source] = _Sender()
        return self._senders[source]

    def _silence(self, time: float) -> float:
        """For how long the ticks that count have been missing."""
        if self.ticker is None:
            return inf
        return time - max(self._sender(self.ticker).ticked_at, self._started_at)

    def may_command(self, source: str, time: float) -> bool:
        """Whether its Start, Stop and song position count."""
        return self.starter is None or source in (self.starter, self.ticker) or self._gone(time)

    def _gone(self, time: float) -> bool:
        return self._silence(time) > _GONE

    def start(self, source: str, time: float) -> None:
        self.starter, self.ticker, self._started_at = source, source, time
        for sender in self._senders.values():
            sender.passed_over = 0

    def is_overruled(self, source: str, time: float) -> bool:
        sender = self._senders.get(source)
        return bool(sender and sender.overruled and time - sender.ticked_at < _GONE)

    def ticked(self, source: str, time: float, overruled: bool) -> None:
        overruled = overruled or self.is_overruled(source, time)
        sender = self._sender(source)
        sender.ticked_at, sender.overruled = time, overruled

    def ticks_for(self, source: str, time: float) -> int:
        """How many ticks this one counts for: none if another sender keeps the time."""
        if source == self.ticker:
            return 1
        if self.starter is None:
            if self._gone(time):
                self.ticker = source
            return int(self.ticker == source)
        # A foot switch may start a song whose ticks come from another device.
        sender = self._sender(source)
        sender.passed_over += 1
        never_ticked = self.ticker is not None and self._sender(self.ticker).ticked_at == -inf
        if never_ticked and self._silence(time) > _ONLY_STARTS:
            self.ticker = source
            return sender.passed_over
        return 0
