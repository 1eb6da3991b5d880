"""What goes into the engine, and what comes out. Chords are labels of `theory.alphabet`."""

from typing import NamedTuple

import numpy as np

SILENCE = -1  # nobody is playing chords
UNKNOWN = -2  # a chord is sounding, but it could not be read
LONGEST_BAR = 32
SLOWEST, FASTEST = 20.0, 400.0
BUTTONS = ("tap", "downbeat", "reset", "panic", "ping", "start", "stop", "next", "previous")


class Beat(NamedTuple):
    position: int = 0
    label: int | None = None


class ChordChange(NamedTuple):
    label: int


class KeyNote(NamedTuple):
    pitch: int
    velocity: int
    bass: bool = False


class Sustain(NamedTuple):
    down: bool


class MelodyNote(NamedTuple):
    pitch: int
    velocity: int


class Metre(NamedTuple):
    beats: int


class Tempo(NamedTuple):
    bpm: float


class Button(NamedTuple):
    name: str


class Hold(NamedTuple):
    on: bool


class MidiClock(NamedTuple):
    message: str  # clock, start, stop, continue or songpos
    sixteenths: int = 0


class LinkSync(NamedTuple):
    beat: float
    bpm: float


class Device(NamedTuple):
    name: str
    present: bool
    is_input: bool = True


class Cue(NamedTuple):
    title: str


class Jump(NamedTuple):
    bar: int


class Wake(NamedTuple):
    """Only time has passed."""


Input = (
    Beat
    | ChordChange
    | KeyNote
    | Sustain
    | MelodyNote
    | Metre
    | Tempo
    | Button
    | Hold
    | MidiClock
    | LinkSync
    | Device
    | Cue
    | Jump
    | Wake
)


class Forecast(NamedTuple):
    beat: int  # -1 before the first
    revision: int
    labels: tuple[int, ...]
    confidence: tuple[float, ...]
    chances: np.ndarray  # [step, label]


class Heard(NamedTuple):
    beat: int
    position: int
    label: int
    source: str
    bar: int
    metre: int
    period: float  # seconds


class Settled(NamedTuple):
    """A beat that is over: its chord as finally read, and the last forecast sent on it."""

    beat: int
    position: int
    label: int
    labels: tuple[int, ...]
    confidence: tuple[float, ...]


class Status(NamedTuple):
    state: str
    detail: str


class Problem(NamedTuple):
    text: str


class Key(NamedTuple):
    key: int  # the tonic, plus 12 if minor
    confidence: float


class Form(NamedTuple):
    length: int  # in beats; 0 once the form is lost
    place: int  # from 1


class Match(NamedTuple):
    title: str  # empty once the tune is lost
    transposition: int
    bar: int
    confidence: float


class CountIn(NamedTuple):
    left: int


class Cleared(NamedTuple):
    """Whatever is sounding should stop."""

    cause: str  # reset, panic or stop


Output = Forecast | Heard | Settled | Status | Problem | Key | Form | Match | CountIn | Cleared
