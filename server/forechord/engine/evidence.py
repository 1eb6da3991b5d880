"""What a listener makes of a beat: a chance for every chord, not only the winner."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from forechord.theory.alphabet import LABELS


@dataclass(frozen=True, eq=False, slots=True)
class Evidence:
    """Compared by identity: a listener that hears the same thing gives the same object."""

    chances: np.ndarray  # [label], for this beat
    label: int  # the likeliest
    certain: bool = False
    hindsight: np.ndarray | None = None  # [beat, label]: the last few, read again; oldest first
    guesses: np.ndarray | None = None  # [step, label]: what the notes suggest is coming
    bare: bool = False  # it comes from a single line, with no chord or bass for some beats


@cache
def certainly(label: int) -> Evidence:
    return Evidence(np.eye(1, LABELS, label, np.float32)[0], label, certain=True)
