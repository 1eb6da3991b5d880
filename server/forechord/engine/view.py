"""What a display may ask of the engine. Nothing here changes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from forechord.engine.accompanist import Accompanist
from forechord.engine.band.mixer import PARTS
from forechord.engine.cued_chart import CuedChart
from forechord.engine.ensemble import Ensemble
from forechord.engine.events import Match
from forechord.engine.notes import Part
from forechord.engine.performance import Performance
from forechord.engine.players.manner import Manner
from forechord.engine.practice import Practice
from forechord.engine.sheets import Sheet, book_sheet, learned_sheet
from forechord.engine.transport import Transport


class Controls(NamedTuple):
    """Where each thing that a player can set now stands."""

    tempo: float
    metre: int  # 0 if it is inferred
    clock: str
    follows: bool  # playing in time is enough to start it
    holding: bool
    style: str | None  # None if there is no band
    levels: dict[str, int]
    muted: list[str]
    practice: Practice
    agents: Sequence[Manner]


class NotesVersion(NamedTuple):
    """While it stays the same, `notes_ahead` has little that is new."""

    this_beat: object
    next_beat: object


class Foreseen(NamedTuple):
    part: Part
    voice: int  # which agent
    program: int | None  # General MIDI's
    pitch: int
    velocity: int
    start: float
    end: float  # infinite while it waits for a beat to end it


@dataclass(frozen=True, slots=True)
class View:
    """It is good until the engine's next input."""

    _transport: Transport
    _ensemble: Ensemble
    _accompanist: Accompanist
    _performance: Performance
    _chart: CuedChart

    @property
    def controls(self) -> Controls:
        transport, ensemble = self._transport, self._ensemble
        return Controls(
            tempo=60 / transport.period,
            metre=transport.bar.metre if transport.bar.stated else 0,
            clock=transport.chosen,
            follows=transport.follows,
            holding=transport.holding,
            style=ensemble.style if ensemble.has_band else None,
            levels={part.value: ensemble.mixer.strip(part).level for part in PARTS},
            muted=[part.value for part in PARTS if ensemble.mixer.strip(part).mute],
            practice=self._chart.practice,
            agents=ensemble.manners,
        )

    @property
    def next_pulse_at(self) -> float | None:
        pulse = self._transport.upcoming
        return pulse.time if pulse else None

    def notes_ahead(self) -> list[Foreseen]:
        """What forechord is sounding, and expects to until the end of the next beat."""
        transport, mixer = self._transport, self._ensemble.mixer
        programs = {setup.part: setup.program for setup in self._ensemble.setups}
        notes = []
        for timed in self._accompanist.foresee(transport.upcoming):
            note = timed.note
            sound = (note.part, note.voice, programs.get(note.part))
            velocity = mixer.velocity(note.part, note.velocity)
            notes.append(Foreseen(*sound, note.pitch, velocity, timed.start, timed.end))
        return notes

    @property
    def match(self) -> Match | None:
        """The tune of the book that is cued or being followed."""
        follower = self._performance.follower
        match = follower.match() if follower else None
        return match if match and match.is_named else None

    def sheet(self) -> Sheet | None:
        performance = self._performance
        if (match := self.match) and performance.follower:
            cues, (tune, _) = self._chart.cues, performance.follower.best_tune()
            beat_length = cues.beat_length(tune)
            return book_sheet(cues.book, tune, beat_length, match.transposition, match.confidence)
        if performance.form.length:
            settled, _ = performance.outlooks
            return learned_sheet(performance.insights, settled.recall.memory)
        return None
