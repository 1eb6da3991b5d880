"""Human timing: which beat a chord belongs to."""

from math import inf
from typing import NamedTuple

from forechord.engine.events import SILENCE
from forechord.engine.listening.beat_notes import CLOSE

PUSH = 0.42  # of a beat: a little before a straight "and", since players are not exact
SCRIPTED = 0.02  # seconds: beats closer than this are not being played by anyone
_MOST_CHANGES = 64


class Span(NamedTuple):
    start: float
    period: float  # as expected when the beat began
    position: int
    metre: int

    @property
    def push(self) -> float:
        return self.start + PUSH * self.period

    @property
    def closing(self) -> float:
        """Notes after this are the next beat's, played a little early."""
        return self.start + CLOSE * self.period

    def ended(self, time: float) -> "Span":
        """With its true length, if that was far from the expected one and was not a pause."""
        length = time - self.start
        if 0.9 * self.period <= length <= 1.3 * self.period or length > 3.3 * self.period:
            return self
        return self._replace(period=max(length, 1e-6))


class Symbols:
    """The chord symbols that have come during the current beat, and the one that it began with."""

    def __init__(self) -> None:
        self._changes = [(-inf, SILENCE)]
        self.latest = SILENCE

    def add(self, time: float, label: int) -> None:
        self._changes[_MOST_CHANGES - 1 :] = [(time, label)]
        self.latest = label

    def at(self, time: float) -> int:
        for when, label in reversed(self._changes):
            if when <= time:
                return label
        raise AssertionError("the first change is at the beginning of time")

    def settle(self) -> None:
        self._changes = [(-inf, self.latest)]
