"""Tells the band what the performance knows of the chords."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from forechord.engine.book.drill import Drill
from forechord.engine.book.guiding import follower_of, from_the_top
from forechord.engine.events import HeardFrom
from forechord.engine.grid import Pulse
from forechord.engine.listening.hearing import Hearing
from forechord.engine.listening.reading import Reading
from forechord.engine.outlook import Outlook
from forechord.engine.performance import Performance
from forechord.engine.players.player import Harmony
from forechord.theory.alphabet import HORIZON, LABELS, TRANSPOSED, N

_NOTHING_YET = np.eye(1, LABELS, N, np.float32).repeat(HORIZON + 1, 0)


class Briefing:
    """Of one tune. `home` is its tonic chord as written, if it was cued."""

    def __init__(self, performance: Performance, hearing: Hearing, home: int | None) -> None:
        self._performance, self._hearing, self._home = performance, hearing, home
        self._stated, self._stated_at = N, -inf  # the last plain chord
        self._pushed: int | None = None
        self._plays_plainly = False  # when the player last played
        self._to_top: int | None = None  # as the current beat began

    def is_needed_at_once(self, pulse: Pulse) -> bool:
        """Whether the beat will take so long to read that the band should play first."""
        usual = self._performance.span and not (pulse.held or pulse.from_top or pulse.late)
        is_typed = pulse.label is not None or self._hearing.symbols.latest >= 0
        return bool(usual) and self._hearing.listening and not is_typed

    def begin(self, pulse: Pulse) -> None:
        """A beat has come, and has not been read yet."""
        self._note_manner()
        self._to_top = self._beats_to_top(pulse)

    def _beats_to_top(self, pulse: Pulse) -> int | None:
        performance = self._performance
        follower, form = performance.follower, performance.form
        left = follower.to_top() if follower else None
        if left is None and form.length and not isinstance(follower, Drill):
            left = form.length - form.place + 1
        known = performance.span and not (pulse.from_top or pulse.held)
        return left - 1 if known and left else None

    def foresee(self, pulse: Pulse) -> Harmony:
        """Of a beat that has not come."""
        performance = self._performance
        _, outlook = performance.outlooks
        outlook = from_the_top(outlook) if pulse.from_top else outlook
        typed = performance.reading.source is HeardFrom.SYMBOL
        harmony = self._expected(outlook, pulse)
        if not outlook.cued and (pulse.from_top or not outlook.seen):
            harmony = replace(harmony, expected=_NOTHING_YET, now=_NOTHING_YET)
        return replace(harmony, to_top=self._beats_to_top(pulse), typed=typed)

    def before_reading(self, pulse: Pulse) -> Harmony:
        """From the last beat alone, and any plain chord that has come since."""
        _, outlook = self._performance.outlooks
        return self._expected(outlook, pulse)

    def _expected(self, outlook: Outlook, pulse: Pulse) -> Harmony:
        if isinstance(drill := follower_of(outlook), Drill):
            return self._of_drill(drill.at(pulse.position))
        stated = _plain(self._performance.reading) if self._pushed is None else self._pushed
        return self._harmony(outlook.ahead, outlook.ahead, stated, outlook.cued)

    def beat_is_read(self) -> None:
        self._pushed = None

    def hear_late_chord(self, time: float) -> bool:
        """False unless the playing is plain: nothing else can be named before its beat."""
        self._note_manner()
        if not (self._plays_plainly or self._hearing.symbols.latest >= 0):
            return False
        self._pushed = _plain(self._performance.reading_at(time))
        self._note_chord(self._pushed, self._hearing.struck_at)
        return True

    def harmony(self) -> Harmony:
        performance = self._performance
        if isinstance(drill := performance.follower, Drill):
            return self._of_drill(drill)
        (before, outlook), reading = performance.outlooks, performance.reading
        # A line that strays from a cued chart is no reason for the band to.
        now = outlook.now if reading.evidence and not before.cued else before.ahead[0]
        chances = np.vstack([now, outlook.ahead]) if outlook.seen else _NOTHING_YET
        if self._pushed is None:
            self._note_chord(_plain(reading), performance.struck_at)
        harmony = self._harmony(before.ahead, chances, _plain(reading), outlook.cued)
        return replace(harmony, pushed=self._pushed, typed=reading.source is HeardFrom.SYMBOL)

    def _harmony(
        self, expected: np.ndarray, now: np.ndarray, stated: int | None, cued: bool
    ) -> Harmony:
        match, home = self._performance.match, None
        if cued and match and self._home is not None:
            home = TRANSPOSED.item(match.transposition % 12, self._home)
        return Harmony(
            expected, now, stated, self._stated_at, to_top=self._to_top, cued=cued, home=home
        )

    def _of_drill(self, drill: Drill) -> Harmony:
        chances, step = drill.chances(), drill.step
        last = N if not step else step.labels[0] if step.is_last else None
        return Harmony(
            chances, chances, to_top=self._to_top, cued=True, leads=True, last_chord=last
        )

    def _note_chord(self, stated: int | None, struck_at: Sequence[float]) -> None:
        """The first key or two of a new chord do not state the old one again."""
        if stated is not None:
            since = struck_at[0 if stated == self._stated else -1]
            self._stated, self._stated_at = stated, max(since, self._stated_at)

    def _note_manner(self) -> None:
        if (reading := self._performance.reading).played:
            self._plays_plainly = _plain(reading) is not None


def _plain(reading: Reading) -> int | None:
    is_plain = reading.played and reading.evidence and reading.evidence.certain
    return reading.label if is_plain else None
