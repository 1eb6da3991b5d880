"""The evidence of the last 512 beats, and how well the present matches each earlier moment."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from forechord.engine.evidence import Evidence
from forechord.engine.frames import LONGEST_LAG
from forechord.theory.alphabet import HORIZON, LABELS, TRANSPOSED
from forechord.theory.families import BY_FAMILY, FAMILIES, TRANSPOSED_FAMILIES

CANDIDATES = 16
DECAYS = np.array([0.6, 0.85, 0.95, 0.988], np.float32)  # from a bar's memory to a chorus's
LAGS = np.arange(1, LONGEST_LAG + 1)
LAG_KINDS = 76
FEATURES = 2 * len(DECAYS) + 4
_MISREAD = 0.25  # how often the same passage is heard as different chords
_HABIT = 0.99  # the decay of how common each chord is, since sharing a common one says little
_RANKING = np.array([0.1, 0.3, 0.5, 0.9], np.float32)  # each trace's say in choosing candidates
_OTHER_KEY = 0.35  # the handicap of a match in another key, of which there are eleven
# More of it, in measuring likeness. A modal tune is like any part of itself in some other key.
_KEY_CHANGE = np.array([0] + [0.85] * 11, np.float32)[:, None]
_FORM_BARS = (2, 4, 8, 12, 16, 24, 32)
_STEPS = np.arange(HORIZON + 1)
_MOVED_BACK = TRANSPOSED[-np.arange(12)]
_UNREACHED = LAGS - 1e4  # scores with no ties, which each build of NumPy breaks its own way
_NO_EVIDENCE = np.zeros(LABELS, np.float32)
_EVERY_FAMILY = np.ones(FAMILIES, np.float32)  # a product is far quicker than a sum of short rows
_ROWS = LAGS - 1


class Recollection(NamedTuple):
    """The earlier moments that are most like the present."""

    features: np.ndarray  # [candidate, feature]
    kinds: np.ndarray  # [candidate]: the sort of lag
    votes: np.ndarray  # [candidate, this beat and each step, label]: what was heard there


@dataclass(frozen=True)
class Memory:
    """Rows are counted in beats ago. A beat with no evidence is a row of zeros."""

    chances: tuple[np.ndarray, ...]  # [beats ago][label]; shared, as one array is slow to copy
    families: np.ndarray  # [beats ago, family]
    traces: np.ndarray  # [decay, shift, lag]: running means of the log odds of a match
    support: np.ndarray  # [decay, lag]: how much of each mean rests on evidence
    common: np.ndarray  # [family]
    beats: int = 0

    def after(self, evidence: Evidence | None) -> "Memory":
        fresh = self._fresh_rows(evidence)
        chances = fresh + self.chances[len(fresh) - 1 : -1]
        families = np.concatenate([np.array(fresh) @ BY_FAMILY, self.families[len(fresh) - 1 : -1]])
        if evidence is None:
            return Memory(chances, families, self.traces, self.support, self.common, self.beats + 1)
        heard = families[1:] @ _EVERY_FAMILY
        odds = _MISREAD + (1 - _MISREAD) * families[0] / self.common
        # Where nothing was heard the product is 0, and the match is to be log 1.
        matches = np.log(odds[TRANSPOSED_FAMILIES] @ families[1:].T + (1 - heard))
        return Memory(
            chances,
            families,
            _decayed(self.traces, matches),
            _decayed(self.support, heard),
            _HABIT * self.common + (1 - _HABIT) * (families[0] + 1 / FAMILIES) / 2,
            self.beats + 1,
        )

    def _fresh_rows(self, evidence: Evidence | None) -> tuple[np.ndarray, ...]:
        """The new beat's, and those that it has read again."""
        if evidence is None:
            return (_NO_EVIDENCE,)
        rows = [evidence.chances]
        if evidence.hindsight is not None:
            # A chord that was certain stays so, and silence stays silence.
            first = np.array(self.chances[: len(evidence.hindsight)])
            surest = first.max(1, keepdims=True)
            rows += list(np.where((surest > 0) & (surest < 1), evidence.hindsight[::-1], first))
        return tuple(row.astype(np.float32) for row in rows)  # a view would keep its whole array

    def likeness(self) -> tuple[np.ndarray, np.ndarray]:
        """For each lag: how like the latest beat it is, from 0 to 1, and if both were heard."""
        roots, shifts = np.sqrt(self.families), (self._fits - _KEY_CHANGE).argmax(0)
        alike = (roots[0][TRANSPOSED_FAMILIES] @ roots[1:].T)[shifts, _ROWS]
        heard = self.families @ _EVERY_FAMILY > 0
        return alike, heard[1:] & heard[0]

    @cached_property
    def _fits(self) -> np.ndarray:
        """[shift, lag]."""
        fits = (_RANKING @ self.traces.reshape(len(DECAYS), -1)).reshape(12, -1)
        fits[1:] -= _OTHER_KEY
        return fits

    def recollect(self, metre: int) -> Recollection:
        fits, (kinds, bonus) = self._fits, _lag_priors(metre)
        # A lag that reaches just past the first beat says that the tune is about to start again.
        scores = np.where(self.beats + HORIZON > LAGS, fits.max(0) + bonus, _UNREACHED)
        chosen = np.argpartition(-scores, CANDIDATES)[:CANDIDATES]
        lags, shifts = LAGS[chosen], fits[:, chosen].argmax(0)
        since_the_top = self.beats - lags
        features = np.stack(
            [
                *self.traces[:, shifts, chosen],
                *self.support[:, chosen],
                shifts > 0,
                lags / LONGEST_LAG,
                np.exp(-since_the_top.clip(0) / 24),
                lags / (self.beats + HORIZON),
            ],
            1,
            dtype=np.float32,
        )
        # A lag shorter than the horizon wraps round, as a vamp does.
        ago = np.where(_STEPS > 0, -_STEPS % lags[:, None], lags[:, None])
        votes = np.concatenate([self.chances[row] for row in ago.ravel().tolist()])
        votes = votes.reshape(*ago.shape, LABELS)
        for index in np.flatnonzero(shifts):
            votes[index] = votes[index][:, _MOVED_BACK[shifts[index]]]
        return Recollection(features, kinds[chosen], votes)


def _decayed(means: np.ndarray, news: np.ndarray) -> np.ndarray:
    """Running means [decay, ...], one beat on."""
    result = means - news
    by_decay = result.reshape(len(DECAYS), -1)
    by_decay *= DECAYS[:, None]
    result += news
    return result


@cache
def blank_memory() -> Memory:
    return Memory(
        (_NO_EVIDENCE,) * (LONGEST_LAG + 1),
        np.zeros((LONGEST_LAG + 1, FAMILIES), np.float32),
        np.zeros((len(DECAYS), 12, LONGEST_LAG), np.float32),
        np.zeros((len(DECAYS), LONGEST_LAG), np.float32),
        np.full(FAMILIES, 1 / FAMILIES, np.float32),
    )


@cache
def _lag_priors(metre: int) -> tuple[np.ndarray, np.ndarray]:
    """The kind of each lag, and its head start: music repeats in whole bars, and in fours."""
    bars, spare = np.divmod(LAGS, metre)
    whole = spare == 0
    kinds = np.where(whole, np.where(bars <= 64, bars, 65 + bars % 8), 73 + spare % 2)
    bonus = whole * (0.3 + 0.1 * (bars % 2 == 0) + 0.1 * (bars % 4 == 0) + 0.1 * (bars % 8 == 0))
    return kinds, bonus + 0.15 * (whole & np.isin(bars, _FORM_BARS)) - 1e-5 * LAGS
