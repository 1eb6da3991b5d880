"""A player is a pure function from what is known on a beat to that beat's notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from forechord.engine.events import Forecast, Heard, Plan
from forechord.engine.grid import Pulse
from forechord.engine.notes import NoteLog, Part
from forechord.engine.players.manner import Manner

TIED = -1.0  # the start of a note that goes on from the last beat


@dataclass(frozen=True, slots=True)
class BeatNote:
    """A note, in beats from the start of the current one."""

    start: float  # negative to tie it: it goes on if it is sounding, and is struck if it is not
    end: float  # past 1, it waits for the next beat to tie it or end it
    pitch: int
    velocity: int
    part: Part
    voice: int = 0  # which agent, if it is the partner's


@dataclass(frozen=True, slots=True, eq=False)
class Harmony:
    """All that is known of the chords. Chances are [this beat and those after it, label]."""

    expected: np.ndarray  # before this beat was heard
    now: np.ndarray
    stated: int | None = None  # a chord that was typed or plainly played, and still stands
    stated_at: float = 0.0
    pushed: int | None = None  # one that has come too late for this beat
    typed: bool = False
    to_top: int | None = None  # beats until the form begins again; 0 on its first
    cued: bool = False
    home: int | None = None  # the tonic chord of a cued tune
    leads: bool = False  # in a practice, the chart stands whatever is played
    last_chord: int | None = None  # in the bar that ends a practice


@dataclass(frozen=True, slots=True)
class Moment:
    pulse: Pulse
    called: Forecast | None  # the last one made before this beat
    forecast: Forecast | None  # the latest; in a count-in there may be none
    heard: Heard | None  # this beat's chord so far
    plans: Mapping[int, Plan]  # the agents', for this beat
    notes: NoteLog  # what the people have played
    harmony: Harmony | None = None  # only if there is a band or an agent
    time: float = 0.0
    style: str = ""  # the band's
    seed: int = 0
    manners: Sequence[Manner] = ()  # the agents'
    has_soloist: bool = False  # a player who was asked earlier is taking a turn


@dataclass(frozen=True, slots=True)
class Phrase[Memory]:
    notes: tuple[BeatNote, ...]  # all that sound during the beat; any other is ended
    memory: Memory  # given back on the next beat
    ask_again: float | None = None  # when in this beat, even if nothing has happened
    carries_on: bool = False  # it wants the beats to go on, even if nobody is playing
    solos: bool = False  # it is taking a turn, so a silence from the player is not the end


class Player[Memory](Protocol):
    blank: Memory

    def play(self, moment: Moment, memory: Memory, earlier: Memory | None = None) -> Phrase[Memory]:
        """Asked on each beat, and again with the same memory whenever the beat is revised.

        Then `earlier` is the memory that it gave the last time.
        """
