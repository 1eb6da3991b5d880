"""What goes into the engine, and what comes out. Chords are labels of `theory.alphabet`.

An input's `source` names the port or the sender that it came from. A recording holds each input's
class name and its fields in order, so a new field goes last and has a default.
"""

from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum

import numpy as np

from forechord.engine.grid import Pulse
from forechord.engine.notes import Part, PlayedNote

SILENCE = -1  # nobody is playing chords
UNKNOWN = -2  # a chord is sounding, but it could not be read
LONGEST_BAR = 32
SLOWEST, FASTEST = 20.0, 400.0


@dataclass(frozen=True, slots=True)
class Beat:
    """A beat that the sender gives, as `/beat` does."""

    position: int = 0  # from 1; 0 if the sender does not say
    label: int | None = None
    source: str = ""


@dataclass(frozen=True, slots=True)
class ChordChange:
    label: int


@dataclass(frozen=True, slots=True)
class KeyNote:
    pitch: int
    velocity: int  # 0 releases it
    bass: bool = False
    source: str = ""


@dataclass(frozen=True, slots=True)
class Sustain:
    down: bool
    source: str = ""


@dataclass(frozen=True, slots=True)
class MelodyNote:
    pitch: int
    velocity: int
    source: str = ""


@dataclass(frozen=True, slots=True)
class DrumHit:
    """A drum has no length, so a velocity of 0 means nothing."""

    pitch: int
    velocity: int
    source: str = ""


@dataclass(frozen=True, slots=True)
class Metre:
    beats: int  # 0 to infer it


@dataclass(frozen=True, slots=True)
class Tempo:
    bpm: float


@dataclass(frozen=True, slots=True)
class ChooseClock:
    name: str  # a value of `--clock`


class Button(Enum):
    TAP = "tap"
    DOWNBEAT = "downbeat"
    RESET = "reset"
    PANIC = "panic"
    PING = "ping"
    START = "start"
    STOP = "stop"
    NEXT = "next"
    PREVIOUS = "previous"


BUTTONS = tuple(button.value for button in Button)


@dataclass(frozen=True, slots=True)
class Hold:
    on: bool


class ClockMessage(StrEnum):
    """The values are mido's names."""

    TICK = "clock"
    START = "start"
    STOP = "stop"
    CONTINUE = "continue"
    SONG_POSITION = "songpos"


@dataclass(frozen=True, slots=True)
class MidiClock:
    message: ClockMessage
    sixteenths: int = 0  # of a song position
    source: str = ""


@dataclass(frozen=True, slots=True)
class LinkSync:
    beat: float
    bpm: float
    playing: bool = False  # the session's transport; it stays false unless a peer shares its own


@dataclass(frozen=True, slots=True)
class Device:
    name: str  # of an input, the source of its events
    present: bool
    is_input: bool = True
    led: bool = False  # it is sent our MIDI clock


@dataclass(frozen=True, slots=True)
class Cue:
    title: str


@dataclass(frozen=True, slots=True)
class Jump:
    bar: int


@dataclass(frozen=True, slots=True)
class NewChart:
    """A text chart that has just been saved into the book."""

    text: str


@dataclass(frozen=True, slots=True)
class Sound:
    """A note of an agent's, in beats from the start of the beat that it is planned for."""

    start: float  # negative if it was already sounding
    end: float
    pitch: int
    velocity: int


@dataclass(frozen=True, slots=True)
class Plan:
    """What an agent means to play on a coming beat. It replaces any earlier plan for that beat."""

    beat: int
    sounds: tuple[Sound, ...]
    agent: int = 0  # its place among them
    label: int = 0  # the chord that they were played over, moved as they have been


@dataclass(frozen=True, slots=True)
class SetManner:
    """Sets one field of an agent's `Manner`."""

    setting: str
    value: int | str
    agent: str = ""  # or all of them


@dataclass(frozen=True, slots=True)
class BandStyle:
    name: str  # or "off"


@dataclass(frozen=True, slots=True)
class Mix:
    part: str  # of the band
    setting: str  # mute, level, channel or program
    value: int


@dataclass(frozen=True, slots=True)
class Practise:
    """Sets one option of `practice.Practice`."""

    option: str
    value: int = 0
    last: int = 0  # the bar on which a loop ends


@dataclass(frozen=True, slots=True)
class Backlog:
    """The process was frozen until now. What piled up meanwhile comes between two of these."""

    begins: bool


@dataclass(frozen=True, slots=True)
class Wake:
    """Only time has passed."""


Note = KeyNote | MelodyNote | DrumHit
Sourced = Note | Sustain | MidiClock | Beat
Input = (
    Sourced
    | ChordChange
    | Metre
    | Tempo
    | ChooseClock
    | Button
    | Hold
    | LinkSync
    | Device
    | Cue
    | Jump
    | NewChart
    | Plan
    | SetManner
    | BandStyle
    | Mix
    | Practise
    | Backlog
    | Wake
)


def from_source(event: Input, source: str) -> Input:
    """The event with its source named, if it is of a kind that has one."""
    return replace(event, source=source) if isinstance(event, Sourced) else event


@dataclass(frozen=True, slots=True)
class Forecast:
    beat: int  # -1 before the first
    revision: int
    labels: tuple[int, ...]
    confidence: tuple[float, ...]
    chances: np.ndarray = field(compare=False, repr=False)  # [step, label]


class HeardFrom(StrEnum):
    """What a beat's chord was read from."""

    SYMBOL = "symbol"
    KEYS = "keys"
    MELODY = "melody"
    EXPECTED = "expected"
    UNKNOWN = "unknown"
    SILENCE = "silence"
    HOLD = "hold"


@dataclass(frozen=True, slots=True)
class Heard:
    beat: int
    position: int
    label: int
    source: HeardFrom
    bar: int
    metre: int
    period: float  # seconds


@dataclass(frozen=True, slots=True)
class HeardInPause:
    """A chord played while the clock is stopped. It is no part of the tune."""

    label: int


@dataclass(frozen=True, slots=True)
class Settled:
    """A beat that is over. It holds only what was known by its end."""

    beat: int
    position: int
    label: int  # as finally read
    labels: tuple[int, ...]  # the last forecast sent on it
    confidence: tuple[float, ...]
    time: float  # when it sounded
    period: float  # seconds
    source: HeardFrom
    form: int = 0  # its length in beats, or 0
    tune: str | None = None  # the title, once it is likelier than not
    notes: tuple[PlayedNote, ...] = ()  # all that sounded during it
    # The evidence [label] for this beat, and for the one HINDSIGHT before it, now read for the last
    # time. Each is zeros if nothing was heard.
    evidence: np.ndarray | None = field(default=None, compare=False, repr=False)
    reread: np.ndarray | None = field(default=None, compare=False, repr=False)
    tempo: float = 120.0  # the clock's, as the beat fell; `period` is how long it really lasted
    sureness: float = 1.0  # that there really was a beat here


class State(StrEnum):
    WAITING = "waiting for clock"
    PLAYING = "playing"
    COASTING = "coasting"
    DEVICE_LOST = "device lost"


@dataclass(frozen=True, slots=True)
class Status:
    state: State
    detail: str


@dataclass(frozen=True, slots=True)
class Problem:
    text: str
    about: str = field(default="", compare=False)  # the `topics` name of what would put it right


@dataclass(frozen=True, slots=True)
class Key:
    key: int  # the tonic, plus 12 if minor
    confidence: float


@dataclass(frozen=True, slots=True)
class Form:
    length: int  # in beats; 0 once the form is lost
    place: int  # from 1
    bars: int = 0  # the same two, in bars
    bar: int = 0


@dataclass(frozen=True, slots=True)
class Match:
    title: str  # empty once the tune is lost
    transposition: int
    bar: int
    confidence: float

    @property
    def is_named(self) -> bool:
        """Whether the title is likely enough to show."""
        return self.confidence > 0.5


@dataclass(frozen=True, slots=True)
class CountIn:
    left: int


class Cause(StrEnum):
    RESET = "reset"
    PANIC = "panic"
    STOP = "stop"


@dataclass(frozen=True, slots=True)
class Cleared:
    """Whatever is sounding should stop."""

    cause: Cause


@dataclass(frozen=True, slots=True)
class NoteOut:
    """forechord starts a note, or ends it. Each start is followed by one end."""

    time: float
    part: Part
    channel: int  # from 1
    pitch: int
    velocity: int  # 0 ends it
    voice: int = 0  # which agent, if it is the partner's
    beat: float = 0.0  # the time again, in beats


@dataclass(frozen=True, slots=True)
class PartSetup:
    """Where a part plays from now on, and with what sound."""

    part: Part
    channel: int  # from 1
    program: int | None  # from 1
    voice: int = 0


@dataclass(frozen=True, slots=True)
class ClockOut:
    """A tick, Start or Stop of forechord's own MIDI clock."""

    time: float
    message: ClockMessage


Output = (
    Forecast
    | Heard
    | HeardInPause
    | Pulse
    | Settled
    | Status
    | Problem
    | Key
    | Form
    | Match
    | CountIn
    | Cleared
    | NoteOut
    | PartSetup
    | ClockOut
)
