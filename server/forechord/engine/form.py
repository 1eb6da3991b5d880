"""Finds the length of the form, and the place in it, once a chorus has begun to come round.

Every lag keeps a score. It gains on a beat that is like the one so long ago, and loses on one that
is not. A section comes round too, but its lag loses at each bridge what it gained.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from forechord.engine.events import Form
from forechord.engine.frames import LONGEST_LAG
from forechord.engine.memory import LAGS, Memory


class _Standards(NamedTuple):
    """Likeness runs from 0, for any two beats, to 1. Scores are sums of it."""

    par: float  # the likeness at which a beat neither gains nor loses
    patience: float  # the run of losses that ends a lag's claim
    proof: float  # the score, with its head start, that a form needs


# Fitted to training and tuning takes, and to validation charts: typed, with slips, and in medleys.
_IN_DOUBT = _Standards(par=0.09, patience=30, proof=25)
_WHEN_CLEAR = _Standards(par=0.52, patience=12, proof=18)
_DOUBTFUL, _CLEAR = 0.5, 0.9  # the listener's mean chance for its best root and third
_CLARITY_RATE = 0.02
_MEMORY = 0.996  # for each beat
_LOWEST_SCORE = -20  # so that a lag that failed in one tune can be the form of the next
_LEAST_SCORE = 6  # a head start is never enough alone
_NEWCOMER = 22  # beats of no likeness in each mean, since a short run matches by chance
_BY_CHANCE = 0.12  # the share of the choruses' unlikeness by which two such means may differ
_HEAD_START_IN_MEANS = 0.006
# In finding the top: an intro is a little like the chorus, and most playing has no intro.
_STRICTER, _FROM_THE_TOP = 0.13, 7.0  # added to par; and the losses that the first bars may have
# Head starts. A short repeat is often only a section.
_IN_FOURS, _SHORT, _SHORT_BARS = 5, -6, 24
_BY_BARS = {
    12: 6,  # a blues
    24: -11,  # AABA comes round after three sections too, until its next bridge
    32: 15,  # half of all standards
}
_FEWEST_BARS, _FEWEST_BARS_IN_DOUBT = 2, 8  # a modal tune is much like itself two bars later


class FormFinder:
    def __init__(self) -> None:
        self.length = 0
        self._top = self._beats = 0
        self._clarity_sum = self._clarity_weight = 0.0
        self._scores = np.zeros(LONGEST_LAG)
        # For each lag, since its claim last ended: decaying sums, and its latest run of losses.
        self._likeness, self._compared, self._lost = np.zeros((3, LONGEST_LAG))
        # What it has gained since it began to match, and on which beat that was.
        self._gained = np.full(LONGEST_LAG, _FROM_THE_TOP)
        self._began = np.zeros(LONGEST_LAG, int)

    def observe(self, memory: Memory, position: int, metre: int) -> None:
        alike, compared = memory.likeness()
        compared = compared * (self._beats >= LAGS)  # the tune may have been started again
        self._beats += 1
        if compared.any():
            self._clarity_weight += _CLARITY_RATE * (1 - self._clarity_weight)
            self._clarity_sum += _CLARITY_RATE * (memory.families[0].max() - self._clarity_sum)
            self._count(alike, compared)
        if position == 1 and self._clarity_weight:
            self._choose(metre)

    @property
    def _clarity(self) -> float:
        """From 0, for the most doubtful playing, to 1."""
        mean = float(self._clarity_sum / self._clarity_weight)
        return min(max((mean - _DOUBTFUL) / (_CLEAR - _DOUBTFUL), 0), 1)

    @property
    def _standards(self) -> _Standards:
        clarity = self._clarity
        return _Standards(*(a + clarity * (b - a) for a, b in zip(_IN_DOUBT, _WHEN_CLEAR)))

    def _count(self, alike: np.ndarray, compared: np.ndarray) -> None:
        standards = self._standards
        any_two = min((alike * compared).sum() / compared.sum(), 0.9)
        likeness = (alike - any_two) / (1 - any_two) * compared
        gains = likeness - standards.par * compared
        self._scores = np.maximum(_MEMORY * self._scores + gains, _LOWEST_SCORE)
        self._likeness = _MEMORY * self._likeness + likeness
        self._compared = _MEMORY * self._compared + compared
        self._lost = np.maximum(self._lost - gains, 0)
        self._gained += gains - _STRICTER * compared
        over = self._lost > standards.patience
        self._scores[over & (self._scores > 0)] = 0
        for column in (self._likeness, self._compared, self._lost):
            column[over] = 0
        unmatched = over | (self._gained <= 0)
        self._gained[unmatched], self._began[unmatched] = 0, self._beats
        if self.length and over[self.length - 1]:
            self.length = 0

    def _choose(self, metre: int) -> None:
        standards = self._standards
        fewest = _FEWEST_BARS if self._clarity == 1 else _FEWEST_BARS_IN_DOUBT
        merits = np.where(fewest * metre <= LAGS, self._scores + _head_starts(metre), -np.inf)
        proven = (merits > standards.proof) & (self._scores > _LEAST_SCORE)
        if not proven[merits.argmax()]:
            return
        length = self._among_multiples(int(LAGS[merits.argmax()]), proven, metre)
        if length != self.length:
            self.length = length
            self._top = self._find_top(metre)

    def _among_multiples(self, best: int, proven: np.ndarray, metre: int) -> int:
        """Twice the form repeats as well as the form does, and half of it nearly as well."""
        starts = _head_starts(metre)
        # One slip makes the double match better, so it must be as usual a length too.
        longer = (LAGS % best == 0) & (starts >= starts[best - 1])
        kin = proven & (longer | (best % LAGS == 0))
        likeness, compared = self._likeness[kin], self._compared[kin]
        unlikeness = max(1 - (likeness / compared).max(), 0)
        means = likeness / (compared + _NEWCOMER)
        if self._clarity < 1:
            # Halves may differ only in their endings. Two choruses as one do less harm.
            means += _HEAD_START_IN_MEANS * starts[kin]
        return int(LAGS[kin][means >= means.max() - _BY_CHANCE * unlikeness][0])

    def _find_top(self, metre: int) -> int:
        """Where the repetition began, at the nearest bar line."""
        began = max(int(self._began[self.length - 1]) - self.length, 0)
        return began + (self._beats - 1 - began + metre // 2) % metre - metre // 2

    @property
    def beats_since_top(self) -> int:
        """Since the form first began."""
        return self._beats - self._top

    def ahead(self) -> Form:
        """The form, at the beat after the last one observed."""
        return Form(self.length, self.beats_since_top % self.length + 1 if self.length else 0)


@cache
def _head_starts(metre: int) -> np.ndarray:
    """For each lag. One that is not whole bars is never the form."""
    bars, spare = np.divmod(LAGS, metre)
    starts = _IN_FOURS * (bars % 4 == 0) + _SHORT * (bars < _SHORT_BARS)
    starts += [_BY_BARS.get(length, 0) for length in bars.tolist()]
    return np.where(spare == 0, starts, -np.inf)
