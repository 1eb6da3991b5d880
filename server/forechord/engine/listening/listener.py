"""What every listener is given, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

from forechord.engine.events import HeardFrom
from forechord.engine.evidence import Evidence
from forechord.engine.listening.span import Span
from forechord.engine.notes import PlayedNote

GAP = 4  # beats of silence that are still part of the playing
LASTS = 32  # beats of silence for which a listener keeps its thread


@dataclass(frozen=True, slots=True)
class Glimpse:
    """A beat, as far as it has been heard."""

    span: Span
    until: float  # nothing later is known
    cutoff: float  # a chord struck after this is the next beat's, pushed
    closed: bool  # the beat has no more to tell
    notes: tuple[PlayedNote, ...]  # of the last few beats, as they were at `until`


@dataclass(frozen=True, slots=True)
class Opinion:
    source: HeardFrom
    evidence: Evidence
    name: int | None = None  # what the chord must be called, whatever was expected
    held: bool = False  # the chord is plainly down
    unchanged: bool = False  # the same keys are down as last beat, and no other name is sure
    resting: bool = False  # nothing sounds, and this rests on the beats before


class Listener(Protocol):
    """It never changes, so any glimpse can be tried out, and tried again."""

    @property
    def active(self) -> bool:
        """Whether it has heard anything lately, and so must be told of silent beats too."""

    def listen(self, glimpse: Glimpse) -> tuple[Opinion | None, "Listener"]:
        """Its opinion, and itself as it will be if the beat ends with this glimpse."""
