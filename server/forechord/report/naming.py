"""The chords of a bar as a player would write them down, spelt for the key."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from forechord.report.passages import Bar
from forechord.report.take import Beat, Sound, key_of
from forechord.theory.bars import middle_of_bar
from forechord.theory.families import BY_FAMILY, FAMILY
from forechord.theory.spelling import label_names, moved_key

_DOUBTFUL = 0.5  # the chance of its root and third under which a chord is only a guess


class Cell(NamedTuple):
    """Some beats of a bar that sounded alike."""

    sound: Sound
    label: int | None = None
    in_doubt: bool = False
    beats: int = 1


class Names:
    """A chorus in another key is spelt for that key."""

    def __init__(self, bars: Sequence[Bar]) -> None:
        shifts = Counter(bar.place.shift for bar in bars if bar.place)
        self._home_shift = max(shifts, key=shifts.__getitem__, default=0)
        at_home = (bar for bar in bars if not self.shift_of(bar) and bar.is_played)
        self.key = key_of(beat for bar in at_home for beat, _ in bar.beats)

    def shift_of(self, bar: Bar) -> int:
        """Semitones above the key in which most of the tune was played."""
        return (bar.place.shift - self._home_shift) % 12 if bar.place else 0

    def key_of(self, bar: Bar) -> int | None:
        if self.key is None:
            return None
        return moved_key(self.key, self.shift_of(bar))

    def of(self, bar: Bar) -> Sequence[str]:
        return _names_in(self.key_of(bar))


@cache
def _names_in(key: int | None) -> tuple[str, ...]:
    return ("N.C.", *label_names("jazz", key)[1:])


def cells_of(bar: Bar) -> list[Cell]:
    """A fermata is no part of the bar, unless it is all that there is."""
    beats = [beat for beat, _ in bar.counted or bar.beats]
    if all(_is_plain(beat) for beat in beats):
        cells = [_pooled([beat]) for beat in beats]
    else:  # beat by beat, a listener in doubt flickers between names
        middle = middle_of_bar(len(beats)) - 1 if len(beats) > 3 else len(beats)
        halves = [_pooled(half) for half in (beats[:middle], beats[middle:]) if half]
        is_one_chord = len({FAMILY[half.label] for half in halves if half.label is not None}) < 2
        cells = [_pooled(beats)] if is_one_chord else halves
    alike = groupby(cells, lambda cell: cell._replace(beats=1))
    return [cell._replace(beats=sum(each.beats for each in run)) for cell, run in alike]


def _is_plain(beat: Beat) -> bool:
    return beat.is_certain or not beat.evidence.any()


def _pooled(beats: Sequence[Beat]) -> Cell:
    heard = [beat for beat in beats if beat.evidence.any()]
    if not heard:
        return Cell(beats[0].sound, beats=len(beats))
    chances = np.mean([beat.evidence for beat in heard], 0)
    families = chances @ BY_FAMILY
    label = int((chances * (families.argmax() == FAMILY)).argmax())
    sound = Sound.CHORD if any(beat.sound is Sound.CHORD for beat in heard) else Sound.MELODY
    return Cell(sound, label, sound is Sound.MELODY or families.max() < _DOUBTFUL, len(beats))
