"""What was played."""

from dataclasses import dataclass
from enum import StrEnum
from math import inf


class Part(StrEnum):
    """Whose note it is. People play the first four; forechord may play any."""

    KEYS = "keys"
    BASS = "bass"
    MELODY = "melody"
    DRUMS = "drums"
    COMPING = "comping"
    CLICK = "click"
    PARTNER = "partner"


@dataclass(frozen=True, slots=True)
class PlayedNote:
    """Times are in seconds, and infinite until they have come."""

    pitch: int
    velocity: int
    part: Part
    source: str
    onset: float
    lifted: float = inf  # the finger may lift long before the pedal does
    ended: float = inf
