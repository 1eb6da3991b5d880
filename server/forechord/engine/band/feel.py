"""Where a beat falls in its bar's cells, and where its halves fall in time."""

from dataclasses import dataclass
from random import Random

import numpy as np

from forechord.engine.band.styles import Patterns, Style
from forechord.engine.grid import Pulse

RINGS_ON = 1.3  # beats: a note that waits to be tied, even into a beat that is late
_TRIPLET = 2 / 3
# Where the ride's skip note falls at each tempo, after the jazz drummers of Groove.
_TEMPOS, _SWING = (80, 120, 200, 290, 400), (0.70, 0.69, 0.645, 0.59, 0.53)
_CELLS = {1: (2,), 5: (3, 2), 6: (3, 3), 9: (3, 3, 3)}
_SOFTEST, _LOUDEST = 12, 120


@dataclass(frozen=True, slots=True)
class Feel:
    pulse: Pulse
    seed: int
    cell: int  # its beats
    beat: int  # in the cell, from 0
    half: float  # when the beat's second half starts
    loudness: float  # about 1

    @classmethod
    def of(cls, pulse: Pulse, style: Style, compound: bool, seed: int, loudness: float) -> "Feel":
        beat = pulse.position - 1
        for cell in _cells(pulse.metre):
            if beat < cell:
                break
            beat -= cell
        half = _TRIPLET if compound else swing(pulse.tempo) if style.swings else 0.5
        return cls(pulse, seed, cell, min(beat, cell - 1), half, loudness)

    def chance(self, who: object) -> Random:
        """The same whenever this beat is asked again, in this run or in a replay."""
        return Random(f"{self.seed} {who} {self.pulse.beat}")

    def pattern(self, patterns: Patterns, who: object, unlike: str = "") -> str:
        """One for the whole cell."""
        options = [x for x in patterns[self.cell] if x != unlike] or patterns[self.cell]
        return Random(f"{self.seed} {who} cell {self.pulse.beat - self.beat}").choice(options)

    def steps(self, pattern: str) -> str:
        return pattern[2 * self.beat : 2 * self.beat + 2]

    def start(self, step: int) -> float:
        return self.half if step else 0.0

    def end(self, pattern: str, step: int, gap: float) -> float:
        """Of what sounds on that half of the beat. `gap` parts it from whatever follows."""
        rest = pattern[2 * self.beat + step + 1 :]
        halves = step + 1 + len(rest) - len(rest.lstrip("-"))
        return RINGS_ON if halves > 2 else (self.half, 1.0)[halves - 1] - gap

    def velocity(self, usual: float, chance: Random, spread: float = 0.06) -> int:
        played = usual * self.loudness * chance.gauss(1, spread)
        return round(min(max(played, _SOFTEST), _LOUDEST))


def swing(tempo: float) -> float:
    return float(np.interp(tempo, _TEMPOS, _SWING))


def _cells(metre: int) -> tuple[int, ...]:
    """Five is three and two, and seven is four and three."""
    fours, rest = divmod(metre, 4)
    if metre in _CELLS:
        return _CELLS[metre]
    return (4,) * (fours - 1) + (3, 2) if rest == 1 else (4,) * fours + (rest,) * bool(rest)
