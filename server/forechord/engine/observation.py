"""One beat, as everything after the listeners sees it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from forechord.engine.evidence import Evidence

REST = -1


@dataclass(frozen=True, slots=True)
class Observation:
    label: int  # the listeners' likeliest chord, or a guess where they have none
    position: int
    metre: int
    evidence: Evidence | None  # a guess is no evidence
    played: bool = True  # as symbols or on keys, and not inferred from a melody
    named: bool = True  # the label stands, whatever else is known
    held: bool = False  # the player is keeping the chord down
    certainty: float = 1.0  # how far a forecast can be trusted that rests on a guess
    melody: int = REST  # the pitch class of the beat before, which is over by now

    @property
    def silent(self) -> bool:
        return self.evidence is None and self.melody == REST


class Guide(Protocol):
    """A source of knowledge beside recall. It never changes: `after` gives another."""

    @property
    def sure(self) -> float:
        """How far it knows what is coming with nobody playing, from 0 to 1."""

    def after(self, seen: Observation, expected: np.ndarray) -> "Guide":
        """`expected` is the chance that recall gave to each chord on this beat."""

    def blend(self, chances: np.ndarray, doubt: float) -> np.ndarray:
        """Chances are [this beat and each step, label]. `doubt` is 0 for typed chords."""
