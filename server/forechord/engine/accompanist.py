"""Brings the ensemble in on each beat of one tune, and keeps it abreast of what is heard."""

from collections.abc import Callable

from forechord.engine.briefing import Briefing
from forechord.engine.ensemble import Ensemble
from forechord.engine.grid import Pulse
from forechord.engine.listening.hearing import Hearing
from forechord.engine.performance import Performance
from forechord.engine.scheduler import TimedNote

LONGEST_JOB = 0.007  # seconds that reading a beat may take, which no note should wait for


class Accompanist:
    def __init__(
        self, ensemble: Ensemble, performance: Performance, hearing: Hearing, home: int | None
    ) -> None:
        """`home` is the tonic chord of a cued tune."""
        self._ensemble, self._performance = ensemble, performance
        self._briefing = Briefing(performance, hearing, home) if ensemble.listens else None

    def beat(self, pulse: Pulse, lead: Callable[[], None]) -> None:
        """The forecast goes first, then the clock that `lead` sends, and then the notes.

        But a band that would have to wait for the listener plays first, and is put right after.
        """
        performance, briefing = self._performance, self._briefing
        called = performance.forecast
        if briefing:
            briefing.begin(pulse)
        if briefing and briefing.is_needed_at_once(pulse):
            lead()
            expected = briefing.before_reading(pulse)
            self._ensemble.play(pulse, called, called, None, expected)
            performance.advance(pulse)
            briefing.beat_is_read()
            self.after_reading(pulse.time)
            return
        performance.advance(pulse)
        lead()
        if briefing:
            briefing.beat_is_read()
        harmony = briefing.harmony() if briefing else None
        self._ensemble.play(pulse, called, performance.forecast, performance.heard, harmony)

    def revise(self, time: float) -> None:
        performance, briefing = self._performance, self._briefing
        harmony = briefing.harmony() if briefing and performance.span else None
        self._ensemble.revise(performance.forecast, performance.heard, harmony, time)

    def foresee(self, pulse: Pulse | None) -> list[TimedNote]:
        performance, briefing = self._performance, self._briefing
        harmony = briefing.foresee(pulse) if briefing and pulse else None
        return self._ensemble.foresee(pulse, performance.forecast, performance.heard, harmony)

    def after_reading(self, time: float) -> None:
        """Reading takes time, so the band's answer is timed for when it can really be sent."""
        if self._briefing:
            self._ensemble.asks_at = min(self._ensemble.asks_at, time + LONGEST_JOB)
        else:
            self.revise(time)

    def hear_late_chord(self, time: float) -> bool:
        """It belongs to the next beat, but the band should not play on against it."""
        return bool(self._briefing and self._briefing.hear_late_chord(time))

    def clear_of_notes(self, due: float) -> float:
        """When to do a reading that is due: after any note of the band's that is near."""
        note = self._ensemble.due
        return note if self._briefing and due < note < due + LONGEST_JOB else due
