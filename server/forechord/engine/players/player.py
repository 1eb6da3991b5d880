"""A player is a pure function from what is known on a beat to that beat's notes."""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from forechord.engine.events import Forecast, Heard, Sound
from forechord.engine.grid import Pulse
from forechord.engine.notes import NoteLog, Part

Memory = TypeVar("Memory")


@dataclass(frozen=True, slots=True)
class BeatNote:
    """A note, in beats from the start of the current one."""

    start: float  # negative to tie it: it goes on if it is sounding, and is struck if it is not
    end: float  # past 1, it waits for the next beat to tie it or end it
    pitch: int
    velocity: int
    part: Part


@dataclass(frozen=True, slots=True)
class Moment:
    pulse: Pulse
    called: Forecast | None  # the last one made before this beat
    forecast: Forecast | None  # the latest; in a count-in there may be none
    heard: Heard | None  # this beat's chord so far
    plan: tuple[Sound, ...]  # an agent's, for this beat
    notes: NoteLog  # what the people have played


@dataclass(frozen=True, slots=True)
class Phrase(Generic[Memory]):
    notes: tuple[BeatNote, ...]  # all that sound during the beat; any other is ended
    memory: Memory  # given back on the next beat


class Player(Protocol[Memory]):
    blank: Memory

    def play(self, moment: Moment, memory: Memory) -> Phrase[Memory]:
        """Asked on each beat, and again with the same memory whenever the beat is revised."""
